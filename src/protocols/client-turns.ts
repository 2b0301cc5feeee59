// What the chat protocols share. Their clients name each message and hold a whole conversation, and their turns must
// not cancel what a thread does by itself.

import { checkLabel } from "../kernel/base/checks.ts";
import { isBusy } from "../kernel/base/errors.ts";
import { hash } from "../kernel/base/ids.ts";
import { checkNote, type Input, inputParts } from "../kernel/contracts/parts.ts";
import type { Result } from "../kernel/contracts/result.ts";
import type { ThreadState } from "../kernel/contracts/state.ts";
import type { Thread } from "../kernel/contracts/thread.ts";
import { isRunning } from "../serving/http/protocol.ts";
import { until } from "./until.ts";

/** A message keeps its id when it is edited or asked again, but a thread runs each id once. */
export const attemptId = (messageId: string, attempt: string): string => `${messageId}~try-${hash(attempt)}`;

/** The client's id for the message that a run or an inbox entry has this id for. */
export const messageIdOf = (id: string): string => id.replace(/~try-\w+$/, "");

export interface ClientMessage {
  input: Input;
  /** The id of its run, and the one under which it waits if the thread is not free. */
  runId: string;
  inboxId: string;
  note?: string;
}

/** Stops the run and takes back a message with all after it, unless what replaces it could never be sent. */
export async function takeBack(
  thread: Thread,
  seq: number,
  { input, runId, note }: ClientMessage,
): Promise<void> {
  inputParts(input);
  checkNote(note);
  checkLabel("A message's id", runId);
  if (isRunning(thread.state.status)) await thread.abort();
  await thread.rewind(seq);
}

/** Runs a message, or puts it in the inbox if a run would cancel the thread's own work. Then there is no result. */
export async function deliver(
  thread: Thread,
  { input, runId, inboxId, note }: ClientMessage,
  signal?: AbortSignal,
): Promise<Result | undefined> {
  const mustQueue = () => hasOwnLife(thread.state) || hasMail(thread.state);
  try {
    if (!mustQueue()) return await thread.run(input, { id: runId, signal, note });
  } catch (error) {
    if (!isBusy(error) || !mustQueue()) throw error;
  }
  await thread.send(input, { id: inboxId, note });
  await untilQuiet(thread, signal);
  // If its turn comes while the client is there, leaving stops its run like any other.
  const start = thread.state.events.findLast((event) => event.type === "run_start");
  if (signal?.aborted && start?.messageId === inboxId) await thread.abort({ runId: start.runId });
  return undefined;
}

/** Whether the open run is more than the client's turn: it began in the inbox, or has waited for time or for staff. */
export function hasOwnLife(state: ThreadState): boolean {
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

/** Whether a message in the inbox is about to start a run. Those that a copy holds asleep are not. */
const hasMail = (state: ThreadState): boolean =>
  !state.asleep && isFree(state) && state.inbox.some(({ at = 0 }) => at <= Date.now());

/** Waits until no run is under way or about to start, or until `signal` fires. Jobs are not waited for. */
export const untilQuiet = (thread: Thread, signal?: AbortSignal): Promise<ThreadState> =>
  until(
    thread,
    // A store that cannot be read will start nothing.
    (state) => state.error?.code === "store_error" || !(isRunning(state.status) || hasMail(state)),
    signal,
  );
