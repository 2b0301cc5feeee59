// Doing what a request asks of its thread, without cancelling what the thread does by itself.

import { isBusy, SeleError } from "../../kernel/base/errors.ts";
import { type Input, textPart } from "../../kernel/contracts/parts.ts";
import type { Decision, Result } from "../../kernel/contracts/result.ts";
import type { ThreadState } from "../../kernel/contracts/state.ts";
import type { Thread } from "../../kernel/contracts/thread.ts";
import { isRunning } from "../../serving/http/protocol.ts";
import { askedIn, decisionsIn } from "./interrupts.ts";
import { fromContent } from "./protocol.ts";
import { pendingIn, type Turn } from "./turn.ts";

/** Gives the result that the response ends with. Runs that follow at once, as for a job's outcome, are waited for. */
export async function carryOut(turn: Turn, signal?: AbortSignal): Promise<Result | undefined> {
  const { thread, unsent } = turn;
  const { ofJobs, ofRun } = checkedDecisions(turn);
  if (ofJobs.length) await thread.resume(ofJobs);
  const own = await (unsent.length ? say(turn, ofRun, signal) : goOn(turn, signal));
  await untilQuiet(thread, signal);

  const { result, error } = thread.state;
  if (error) throw new SeleError(error.code, error.message);
  return result?.status === "done" && own && own.status !== "paused" ? own : result;
}

function checkedDecisions(turn: Turn): { ofJobs: Decision[]; ofRun: Decision[] } {
  const { state } = turn.thread;
  const decisions = decisionsIn(turn);
  const { interrupts } = pendingIn(turn);
  const uncovered = interrupts.filter((item) => !decisions.some(({ id }) => id === item.id));
  // A request that touches none of them is told of them again, unless its message would cancel them.
  const cancels = turn.unsent.length && !hasOwnLife(state);
  if (uncovered.length && (cancels || uncovered.length < interrupts.length)) {
    const ids = uncovered.map(({ id }) => id).join(", ");
    throw new SeleError(
      "invalid_decision",
      `resume must resolve or cancel every open interrupt. It lacks: ${ids}.`,
    );
  }
  const ofJobs = decisions.filter(({ id }) => askedIn(state.events, id)?.job);
  return { ofJobs, ofRun: decisions.filter((decision) => !ofJobs.includes(decision)) };
}

/** A request with no message joins the run that is under way, and continues one that is paused or has failed. */
async function goOn(turn: Turn, signal?: AbortSignal): Promise<Result | undefined> {
  const { thread } = turn;
  await untilQuiet(thread, signal);
  if (signal?.aborted) return undefined;
  const { ofRun } = checkedDecisions(turn);
  return thread.state.status === "idle" && !ofRun.length ? undefined : resume(thread, ofRun, signal);
}

async function say(turn: Turn, decisions: Decision[], signal?: AbortSignal): Promise<Result | undefined> {
  const { thread, unsent } = turn;
  const latest = unsent.at(-1);
  const parts = unsent.flatMap((message) =>
    fromContent(message).map((part) =>
      part.type === "text" && message !== latest ? textPart(`${part.text}\n\n`) : part,
    ),
  );
  if (hasOwnLife(thread.state)) {
    // The message will wait for this run, so the run must not wait for calls that the client has passed over.
    const skipped = pendingIn(turn)
      .frontendCalls.filter((call) => !decisions.some(({ id }) => id === call.id))
      .map(({ id }): Decision => ({ id, action: "reject" }));
    await resume(thread, [...decisions, ...skipped], signal);
  } else if (decisions.some(({ action }) => action !== "reject")) {
    // A new run closes the open calls by itself, so refusing them needs no model call.
    await resume(thread, decisions, signal);
  }

  // Under the message's id, a request that is sent twice runs once.
  const id = latest?.id as string;
  const mustQueue = () => hasOwnLife(thread.state) || hasMail(thread.state);
  try {
    if (!mustQueue()) return await thread.run(parts, { id, signal });
  } catch (error) {
    if (!isBusy(error) || !mustQueue()) throw error;
  }
  return enqueue(thread, parts, id, signal);
}

async function resume(thread: Thread, decisions: Decision[], signal?: AbortSignal) {
  // A client that only looks in on a paused run does not stop it by leaving.
  const looksIn = !decisions.length && thread.state.status === "paused";
  try {
    return await thread.resume(decisions, { signal: looksIn ? undefined : signal });
  } catch (error) {
    // The run has gone on by itself, which is all that was asked.
    if (isBusy(error) && !decisions.length && isRunning(thread.state.status)) return undefined;
    throw error;
  }
}

/** Puts a message in the inbox. If its turn comes while the client is there, leaving stops its run like any other. */
async function enqueue(thread: Thread, input: Input, id: string, signal?: AbortSignal): Promise<undefined> {
  await thread.send(input, { id });
  await untilQuiet(thread, signal);
  const start = thread.state.events.findLast((event) => event.type === "run_start");
  if (signal?.aborted && start?.messageId === id) await thread.abort({ runId: start.runId });
}

/** Whether the open run is more than the client's turn: it began in the inbox, or has waited for time or for staff. */
function hasOwnLife(state: ThreadState): boolean {
  const { status, events } = state;
  if (isFree(state) && status !== "interrupted") return false;
  return events
    .slice(events.findLastIndex(({ type }) => type === "run_start"))
    .some(
      (event) =>
        !event.job &&
        (event.type === "wait" ||
          (event.type === "run_start" && event.messageId) ||
          (event.type === "pending" && (event.role || event.expiresAt))),
    );
}

/** Whether a message in the inbox may start a run. */
function isFree({ status, pending, waits }: ThreadState): boolean {
  if (status === "failed") return [...pending, ...waits].every(({ job }) => job);
  return status === "idle" || status === "done" || status === "stopped";
}

/** Whether a message in the inbox is about to start a run. */
const hasMail = (state: ThreadState): boolean =>
  isFree(state) && state.inbox.some(({ at = 0 }) => at <= Date.now());

/** Waits until no run is under way or about to start, or until `signal` fires. Jobs are not waited for. */
async function untilQuiet(thread: Thread, signal?: AbortSignal): Promise<void> {
  // A store that cannot be read will start nothing.
  const isQuiet = (state: ThreadState) =>
    signal?.aborted || state.error?.code === "store_error" || !(isRunning(state.status) || hasMail(state));
  while (!isQuiet(thread.state)) {
    let stop = () => {};
    await new Promise<void>((resolve) => {
      const look = () => isQuiet(thread.state) && resolve();
      const unsubscribe = thread.subscribe(look);
      signal?.addEventListener("abort", look);
      stop = () => {
        unsubscribe();
        signal?.removeEventListener("abort", look);
      };
    });
    stop();
  }
}
