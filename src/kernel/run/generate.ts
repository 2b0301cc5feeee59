// Asking a model, within the limits. This is the only place where a call that failed is tried again.

import { isPromise, pause } from "../base/async.ts";
import { coded, failureOf, SeleError } from "../base/errors.ts";
import type { Retry } from "../contracts/events.ts";
import type { Delta, Model, ModelRequest, OnDelta, Reply } from "../contracts/model.ts";
import { isWhole } from "../contracts/parts.ts";
import { costOf } from "../contracts/result.ts";
import type { Entry } from "../fold/recorded.ts";
import type { Frame } from "./frame.ts";
import { ModelQueue, Place } from "./model-queue.ts";
import type { ReplyStream } from "./reply-stream.ts";

const MAX_WAIT = 60_000;

export type Spent = Entry & { type: "usage" };

export interface Asking {
  frame: Frame;
  model: Model;
  request: ModelRequest;
  /** It gains all that the model reports, for the caller to store. */
  spent: Spent[];
  /** Without one, as for a summary, listeners hear only of delays. */
  stream?: ReplyStream;
  /** It only tests whether the server takes the request. A refusal is its answer, and it is not one of `maxSteps`. */
  isTrial?: boolean;
}

export async function generate(asking: Asking): Promise<Reply> {
  const { frame, model, stream, isTrial } = asking;
  const { stretch, setting } = frame;
  const { retry, queues } = stretch.host.setup;
  const queue = queues.get(model) ?? new ModelQueue();
  queues.set(model, queue);
  const place = new Place();

  try {
    for (let number = 1, isFirst = true; ; isFirst = false) {
      if (queue.isOpen) queue.send(place);
      else {
        if (isFirst) tell(asking, queued(model, number));
        await queue.wait(place, setting.signal);
      }
      const attempt = { number, isFirst, current: true };
      try {
        const reply = await stretch.inSlot(() => ask(asking, attempt));
        queue.succeed(place);
        if (isTrial) stretch.refund();
        const seen = stream ? frame.race(stream.close(reply)) : reply;
        const kept = isPromise(seen) ? await seen : seen;
        return kept === reply ? reply : { ...kept, usage: reply.usage ?? kept.usage };
      } catch (cause) {
        attempt.current = false;
        stretch.refund();
        stretch.check();
        stream?.emit({ type: "reset" });
        const error = coded(cause, "model_error", `The model ${model.id} failed`);
        if (!error.retryable || (isTrial && error.rejected)) throw error;
        // The jitter keeps parallel branches from all coming back at once.
        const wait =
          error.retryAfter ?? Math.min(retry.delay * 2 ** (number - 1) * (1 - Math.random() / 4), MAX_WAIT);
        if (wait > MAX_WAIT) throw withWait(error, wait);
        const isLimited = error.code === "rate_limited";
        const isFree = isLimited && queue.hasOthers();
        if (!isFree && Math.max(number, isLimited ? ++queue.refusals : 0) >= retry.attempts) throw error;
        tell(asking, { attempt: number, error: failureOf(error), nextAt: Math.round(Date.now() + wait) });
        if (!isFree) number++;
        if (isLimited) queue.putBack(place, wait);
        else {
          queue.leave(place);
          await pause(wait, setting.signal);
        }
      } finally {
        attempt.current = false;
      }
    }
  } finally {
    queue.leave(place);
  }
}

/** One attempt. */
async function ask(
  asking: Asking,
  attempt: { number: number; isFirst: boolean; current: boolean },
): Promise<Reply> {
  const { frame, model, request, stream } = asking;
  const { stretch } = frame;
  const { number } = attempt;
  stretch.spend();
  if (attempt.isFirst) stream?.start(model);
  const show = stream?.open(attempt);

  let isQueued = false;
  const silence = stretch.silence.watch((since) => {
    if (isQueued) return;
    const message = `${model.id} has been silent for ${Math.round((Date.now() - since) / 1000)} seconds.`;
    const givesUpAt = since + (model.idleTimeout ?? Infinity);
    const hasMore = number < stretch.host.setup.retry.attempts;
    // Pings keep an attempt alive without our hearing of them, so that time may have passed.
    const nextAt = hasMore && givesUpAt > Date.now() && givesUpAt < Infinity ? givesUpAt : undefined;
    tell(asking, { attempt: number, error: { code: "model_timeout", message }, silent: true, nextAt });
  });

  const hear: OnDelta = (delta) => {
    silence.heard = true;
    if (delta.type === "usage") count(asking, delta);
    else if (delta.type !== "queued" && delta.type !== "dequeued") show?.(delta as Delta);
    else if (attempt.current) {
      isQueued = delta.type === "queued";
      if (isQueued) tell(asking, queued(model, number));
      else (stream ?? frame).emit({ type: "dequeued" });
    }
  };

  try {
    const reply = await frame.race(model.generate(request, hear));
    const usage = reply && count(asking, reply);
    if (
      !Array.isArray(reply?.content) ||
      !reply.content.every((part) => isWhole(part) && part.type !== "tool-result")
    )
      throw new Error("its content is not a list of parts");
    return reply.usage ? { ...reply, usage } : reply;
  } finally {
    stretch.silence.unwatch(silence);
  }
}

/** Counts tokens against the limits at once, and gives those of the counts that are numbers. */
function count(
  { frame, model, spent }: Asking,
  given: Pick<Reply, "usage" | "model" | "price">,
): Reply["usage"] {
  const counts = Object.entries(given.usage ?? {}).filter(([, count]) => Number.isFinite(count));
  if (!counts.length) return undefined;
  const usage = { inputTokens: 0, outputTokens: 0, ...Object.fromEntries(counts) };
  const cost = costOf(usage, given.price ?? model.price);
  spent.push({ type: "usage", model: given.model ?? model.id, usage, cost });
  frame.stretch.count(usage, cost);
  return usage;
}

const tell = ({ stream, frame }: Asking, retry: Retry): void =>
  (stream ?? frame).emit({ type: "retry", ...retry });

const queued = ({ id }: Model, attempt: number): Retry => ({
  attempt,
  error: { code: "rate_limited", message: `Waiting for a turn at ${id}.` },
  queued: true,
});

/** Only the message is stored, and sent to clients. */
function withWait(error: SeleError, wait: number): SeleError {
  const message = `${error.message} The server asks for a wait of ${Math.ceil(wait / 1000)} seconds.`;
  return new SeleError(error.code, message, { ...error, cause: error.cause });
}
