// A model whose calls queue, so that many threads on one key stay within its limits.
import { ignore, pause } from "../kernel/base/async.ts";
import { checkOptions, demand } from "../kernel/base/checks.ts";
import type { SeleError } from "../kernel/base/errors.ts";
import type { Model, ModelRequest, OnDelta } from "../kernel/contracts/model.ts";

export interface ThrottleOptions {
  /** The most calls under way at once. */
  concurrency?: number;
  /** The most calls in any minute. */
  perMinute?: number;
}

const MINUTE = 60_000;

/**
 * A model whose calls wait until they are within the limits. The threads that share it take turns.
 *
 * @example
 * const model = throttle(anthropic({ apiKey }), { concurrency: 8, perMinute: 500 });
 */
export function throttle(model: Model, options: ThrottleOptions): Model {
  demand(typeof model?.generate === "function", "throttle takes a model, and then its limits.");
  checkOptions("throttle", options, ["concurrency", "perMinute"]);
  const { concurrency = Infinity, perMinute = Infinity } = options;
  for (const [name, limit] of Object.entries({ concurrency, perMinute }))
    demand(
      limit === Infinity || (Number.isInteger(limit) && limit > 0),
      `throttle's ${name} must be a whole number, 1 or more.`,
    );

  /** The calls that wait, by thread. The thread whose turn is next comes first. */
  const threads = new Map<string, Set<{ wake(): void }>>();
  const nextInLine = () => threads.values().next().value?.values().next().value;
  /** The calls that count against `perMinute`, and until when. */
  const recent = new Set<{ until: number }>();
  let active = 0;
  let pausedUntil = 0;

  /** How long the next call has to wait, as far as is known. */
  function timeToWait(): number {
    const now = Date.now();
    let soonest = now + MINUTE;
    for (const call of recent.size < perMinute ? [] : recent) {
      if (call.until <= now) recent.delete(call);
      else soonest = Math.min(soonest, call.until);
    }
    return Math.max(active < concurrency && recent.size < perMinute ? 0 : soonest, pausedUntil) - now;
  }

  /** Each call waits on a timer of its own, since on Cloudflare a timer ends with the request that set it. */
  async function takeTurn(
    { owner, threadId, signal }: ModelRequest,
    onDelta: OnDelta,
  ): Promise<{ until: number }> {
    signal.throwIfAborted();
    const key = JSON.stringify([owner, threadId]);
    const waiter = { wake: ignore };
    const own = threads.get(key) ?? new Set();
    threads.set(key, own.add(waiter));
    try {
      let isQueued = false;
      for (;;) {
        const wait = nextInLine() === waiter ? timeToWait() : MINUTE;
        if (wait <= 0) break;
        if (!isQueued) onDelta({ type: "queued" });
        isQueued = true;
        await pause(wait, signal, waiter);
      }
      if (isQueued) onDelta({ type: "dequeued" });
      // The thread's other calls go to the back.
      threads.delete(key);
      threads.set(key, own);
      const call = { until: Infinity };
      if (perMinute < Infinity) recent.add(call);
      active++;
      return call;
    } finally {
      own.delete(waiter);
      if (!own.size) threads.delete(key);
      nextInLine()?.wake();
    }
  }

  const { id, contextWindow, price, idleTimeout } = model;
  return {
    id,
    contextWindow,
    price,
    idleTimeout,
    accepts: model.accepts?.bind(model),
    async generate(request, onDelta) {
      const call = await takeTurn(request, onDelta);
      // The server's minute starts when the request reaches it, and only its answer shows that it has.
      const arrived = () => {
        if (call.until === Infinity) call.until = Date.now() + MINUTE;
      };
      try {
        return await model.generate(request, (delta) => {
          if ("text" in delta) arrived();
          onDelta(delta);
        });
      } catch (error) {
        const { code, retryAfter = 0 } = Object(error) as SeleError;
        if (code === "rate_limited" && retryAfter <= MINUTE)
          pausedUntil = Math.max(pausedUntil, Date.now() + retryAfter);
        throw error;
      } finally {
        arrived();
        active--;
        nextInLine()?.wake();
      }
    },
  };
}
