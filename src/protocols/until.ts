// Waiting for a thread's state, or for a time.

import { later } from "../kernel/base/async.ts";
import type { ThreadState } from "../kernel/contracts/state.ts";
import type { Thread } from "../kernel/contracts/thread.ts";

export const sleep = (delay: number): Promise<void> => new Promise((resolve) => later(delay, resolve));

/** Resolves once the thread's state passes `test`, or `signal` has fired. */
export async function until(
  thread: Thread,
  test: (state: ThreadState) => unknown,
  signal?: AbortSignal,
): Promise<ThreadState> {
  const isOver = () => signal?.aborted || test(thread.state);
  // The state may change again before this goes on.
  while (!isOver()) {
    let stop = () => {};
    await new Promise<void>((resolve) => {
      const look = () => isOver() && resolve();
      const unsubscribe = thread.subscribe(look);
      signal?.addEventListener("abort", look);
      stop = () => {
        unsubscribe();
        signal?.removeEventListener("abort", look);
      };
    });
    stop();
  }
  return thread.state;
}
