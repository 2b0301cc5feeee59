// Doing what a request asks of its thread, without cancelling what the thread does by itself.

import { isBusy, SeleError } from "../../kernel/base/errors.ts";
import type { Decision, Result } from "../../kernel/contracts/result.ts";
import type { Thread } from "../../kernel/contracts/thread.ts";
import { isRunning } from "../../serving/http/protocol.ts";
import { deliver, hasOwnLife, untilQuiet } from "../client-turns.ts";
import { askedIn, decisionsIn } from "./interrupts.ts";
import { messageIn, pendingIn, type Turn } from "./turn.ts";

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
  const { thread } = turn;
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
  return deliver(thread, messageIn(turn), signal);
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
