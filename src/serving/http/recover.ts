// Resumes a run whose process died.

import { ignore } from "../../kernel/base/async.ts";
import { isBusy } from "../../kernel/base/errors.ts";
import type { Thread } from "../../kernel/contracts/thread.ts";
import type { OnError } from "./errors.ts";
import { opensRun } from "./protocol.ts";

export interface RecoveryOptions {
  /** How many times in a row a run is resumed without storing anything, before it is left. Default 5. */
  attempts?: number;
  onError?: OnError;
}

/**
 * Resumes the thread's run if it was interrupted, and resolves once that is stored or has failed. The journal
 * is the count of attempts: each leaves a `run_resume`, and anything after one is progress.
 */
export async function recover(thread: Thread, options: RecoveryOptions): Promise<void> {
  const { attempts = 5, onError = console.error } = options;
  const { status, events } = await thread.load();
  if (status !== "interrupted") return;
  // A run that a rewind or a copy left open goes on only when someone asks.
  if (!opensRun(events.findLast(({ type }) => /^(run_|rewind|copy)/.test(type)) ?? { type: "" })) return;
  const fruitless = events.length - 1 - events.findLastIndex(({ type }) => type !== "run_resume");
  if (fruitless >= attempts) {
    return onError(
      new Error(`The thread "${thread.id}" stays interrupted: ${fruitless} attempts made no progress.`),
    );
  }

  let stopListening = ignore;
  const opened = new Promise((resolve) => (stopListening = thread.on("run_resume", resolve)));
  const result = thread.resume().catch((error) => {
    // Someone else got there first.
    if (!isBusy(error)) onError(error);
  });
  await Promise.race([opened, result]);
  stopListening();
}
