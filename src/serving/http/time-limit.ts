// For a host that freezes a process between requests, and kills a request that takes too long. A thread's work is then
// done only on the time of a request, which keeps the process awake for it and stops it before the limit.

import { later } from "../../kernel/base/async.ts";
import { demand } from "../../kernel/base/checks.ts";
import type { Agent } from "../../kernel/contracts/agent.ts";
import type { ThreadState } from "../../kernel/contracts/state.ts";
import type { Deadline } from "../../kernel/contracts/thread.ts";
import { until } from "../../protocols/until.ts";
import type { OnError } from "./errors.ts";
import type { EventStream } from "./event-stream.ts";
import type { Handler } from "./guard.ts";
import { seqOf } from "./past.ts";
import { isRunning } from "./protocol.ts";

/**
 * The deadline of a request that begins now and may take `timeLimit` milliseconds. A step has at least the last third
 * of that to finish in, less a twentieth for letting go of the thread.
 *
 * @example
 * await agent.wake({ deadline: deadlineIn(60_000) });
 */
export function deadlineIn(timeLimit: number): Deadline {
  checkTimeLimit(timeLimit);
  const end = Date.now() + timeLimit;
  return { lastStart: end - timeLimit / 3, cutOff: end - timeLimit / 20 };
}

/** Platforms count in seconds, so a small number is a slip. */
function checkTimeLimit(timeLimit: number): void {
  demand(
    Number.isFinite(timeLimit) && timeLimit >= 1000,
    "A time limit must be at least 1,000, in milliseconds: 60_000 for a minute.",
  );
}

export interface TimeLimitOptions {
  /**
   * How long the platform lets one request take, `waitUntil` included, in milliseconds. A run then stops between two
   * steps before that, and goes on at the thread's next request or at `agent.wake()`.
   */
  timeLimit?: number;
}

interface Visit {
  agent: Agent;
  address: { owner: string; threadId: string };
  deadline: Deadline;
  onError?: OnError;
  /** It is ended once no more work can start, so that its reader comes back with a new request. */
  stream?: EventStream;
}

/** Makes the handler anew for each request, with that request's deadline, if there is a time limit. */
export function withTimeLimit(
  { timeLimit }: TimeLimitOptions,
  make: (deadline?: Deadline) => Handler,
): Handler {
  if (timeLimit === undefined) return make();
  checkTimeLimit(timeLimit);
  return (request) => make(deadlineIn(timeLimit))(request);
}

/** Does what is due in a thread, and what falls due before the deadline. Another instance's work is left to it. */
export async function workUntilDeadline({ agent, address, deadline, onError, stream }: Visit): Promise<void> {
  const { lastStart } = deadline;
  const thread = agent.thread(address.threadId, { owner: address.owner, deadline, turns: 0 });
  let isWatched = stream !== undefined;
  let wait = new AbortController();
  stream?.onEnd(later(lastStart - Date.now(), () => stream.end()));
  stream?.onEnd(() => {
    isWatched = false;
    wait.abort();
  });

  for (;;) {
    const due = (await agent.wake({ thread: address, deadline, onError })) ?? Infinity;
    const { state } = thread;
    const isElsewhere = isRunning(state.status) || state.jobs.some(({ status }) => status === "running");
    if (Date.now() >= lastStart || (!isWatched && (isElsewhere || due >= lastStart))) return;

    // The state tells when a run that is going on elsewhere ends or dies.
    const time = isRunning(state.status) ? lastStart : Math.min(due, lastStart);
    const hasChanged = (now: ThreadState) =>
      !isRunning(now.status) && (now.status !== state.status || seqOf(now) !== seqOf(state));
    wait = new AbortController();
    const cancel = later(time - Date.now(), () => wait.abort());
    await until(thread, hasChanged, wait.signal);
    cancel();
  }
}
