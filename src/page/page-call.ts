// One call in this page: claiming it, running it, and bringing its outcome to the thread.

import { ignore, later, race } from "../kernel/base/async.ts";
import { isBusy, messageOf, type SeleError } from "../kernel/base/errors.ts";
import { randomId } from "../kernel/base/ids.ts";
import { toJson } from "../kernel/base/json.ts";
import { ToolError } from "../kernel/contracts/outcome.ts";
import type { Claim, Decision } from "../kernel/contracts/result.ts";
import type { Thread } from "../kernel/contracts/thread.ts";
import { sleep, until } from "../protocols/until.ts";
import { whileAlive } from "./signs-of-life.ts";

/** What a page's tool is given besides its input. */
export interface PageCall {
  /** Fires on abort and on the tool's timeout. */
  signal: AbortSignal;
  /** The same for every attempt at this call. */
  idempotencyKey: string;
}

export type Handler = (input: unknown, call: PageCall) => unknown;

/** A page that has been silent for this many milliseconds is taken for dead. */
const LEASE = 30_000;
const MAX_REASON = 2000;
/** The outcome is sent again after these. Any other error means that the thread will not take it. */
const PASSING = ["thread_busy", "server_unreachable", "server_error", "store_error"];

/** It does nothing if another page has the call, and throws only if the claim could not be made. */
export function runCall(thread: Thread, id: string, name: string, handler: Handler): Promise<void> {
  const by = randomId();
  return whileAlive(by, async () => {
    /** Fires once the thread no longer waits for this page. */
    const over = new AbortController();
    // Events from before the claim may still be on their way, and are about an earlier attempt.
    let isClaimed = false;
    const stops = [
      thread.on("*", (event) => {
        isClaimed ||= event.type === "claim" && event.by === by;
        const about = event.type === "decision" ? event.decision : event.type === "tool_result" && event;
        if (isClaimed && about && about.id === id) over.abort();
      }),
    ];
    try {
      const claim = await thread.claim(id, { by, lease: LEASE });
      if (!claim) return;
      const renew = () => thread.claim(id, { by, lease: LEASE }).then((held) => held || over.abort(), ignore);
      stops.push(repeat(claim.lease / 3, renew));
      await deliver(thread, await outcomeOf(id, name, handler, claim, over.signal), name, over.signal);
    } finally {
      for (const stop of stops) stop();
    }
  });
}

/** Each turn waits for the last, which also keeps a browser from slowing the timer of a hidden tab. */
function repeat(delay: number, work: () => Promise<unknown>): () => void {
  let isOn = true;
  let stopTimer = ignore;
  const plan = () => {
    if (isOn) stopTimer = later(delay, () => work().then(plan));
  };
  plan();
  return () => {
    isOn = false;
    stopTimer();
  };
}

async function outcomeOf(
  id: string,
  name: string,
  handler: Handler,
  { input, idempotencyKey, timeout, idempotent }: Claim,
  over: AbortSignal,
): Promise<Decision> {
  // It has a signal of its own, which must not fire once the handler has returned.
  const stop = new AbortController();
  const { signal } = stop;
  const onOver = () => stop.abort();
  over.addEventListener("abort", onOver);
  const late = `${name} timed out after ${timeout} ms.`;
  // Nothing makes a handler stop at its timeout, so its effect may yet come.
  const reason = idempotent
    ? new Error(late)
    : new ToolError("unknown", `${late} It may have gone on, so its outcome is unknown.`);
  const stopTimer = timeout ? later(timeout, () => stop.abort(reason)) : ignore;
  try {
    over.throwIfAborted();
    return answerWith(id, name, await race(handler(input, { signal, idempotencyKey }), signal));
  } catch (thrown) {
    const error = signal.aborted ? signal.reason : thrown;
    const outcome = error instanceof ToolError ? error.outcome : undefined;
    return { id, action: "fail", reason: messageOf(error).slice(0, MAX_REASON), outcome };
  } finally {
    stopTimer();
    over.removeEventListener("abort", onOver);
  }
}

function answerWith(id: string, name: string, value: unknown): Decision {
  try {
    const json = toJson(value);
    return { id, action: "answer", value: json && JSON.parse(json) };
  } catch (error) {
    return unshown(id, name, error);
  }
}

const unshown = (id: string, name: string, error: unknown): Decision => ({
  id,
  action: "fail",
  reason: `${name} ran and succeeded, so do not repeat it. Its result cannot be shown: ${messageOf(error)}`,
});

/** Resolves once the decision is stored, which is before the run that it resumes has ended. */
async function deliver(thread: Thread, given: Decision, name: string, over: AbortSignal): Promise<void> {
  const { id } = given;
  let decision = given;
  for (let failures = 0; ; failures++) {
    // A run that another answer has set going takes no decision until it pauses again.
    await until(
      thread,
      ({ status, pending }) => !status.startsWith("running") || pending.some((item) => item.id === id),
      over,
    );
    if (over.aborted) return;
    try {
      await race(thread.resume([decision]), over);
      return;
    } catch (error) {
      if (over.aborted) return;
      if (PASSING.includes((error as SeleError).code))
        await sleep(Math.min(10 * 2 ** failures, isBusy(error) ? 500 : 5000));
      else if (decision !== given) return;
      else if (given.action === "fail") decision = { ...given, reason: `${name} failed.` };
      else decision = unshown(id, name, error);
    }
  }
}
