// Deleting threads that have been idle for long, as both hosts do.

import { demand } from "../../kernel/base/checks.ts";
import type { Thread } from "../../kernel/contracts/thread.ts";
import { isRunning } from "./protocol.ts";

export interface KeepOptions {
  /**
   * Deletes a thread in which nothing has happened for this many milliseconds, unless it still waits for a decision, a
   * timer, a signal, a job or a message. By default, threads are kept for ever.
   */
  keepFor?: number;
}

export function checkKeepFor({ keepFor = Infinity }: KeepOptions): void {
  demand(typeof keepFor === "number" && keepFor > 0, "keepFor must be a number of milliseconds, above 0.");
}

/** Deletes the thread if it has been idle for `keepFor`. Otherwise it gives the time at which to ask again. */
export async function deleteIfIdle(thread: Thread, keepFor: number): Promise<number | undefined> {
  const { status, events, jobs, inbox, waits, pending } = await thread.load();
  const isWaiting = jobs.length || inbox.length || waits.length || pending.length;
  const idleSince = isWaiting || isRunning(status) ? Date.now() : (events.at(-1)?.time ?? 0);
  if (idleSince + keepFor > Date.now()) return idleSince + keepFor;
  await thread.delete();
  return undefined;
}
