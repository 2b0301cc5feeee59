// Waits for the work that a thread starts by itself, so that a platform can be told to keep it alive.

import { ignore } from "../../kernel/base/async.ts";
import type { ThreadState } from "../../kernel/contracts/state.ts";
import type { Thread } from "../../kernel/contracts/thread.ts";
import { seqOf } from "./past.ts";

const isWorking = ({ status, jobs }: ThreadState): boolean =>
  status === "running" || jobs.some((job) => job.status === "running");

/** Resolves once no run or job is going and none is about to. It waits for no timer, and never rejects. */
export async function untilQuiet(thread: Thread): Promise<void> {
  let stop = ignore;
  try {
    // A load takes its turn after whatever the thread has set itself to do, so two that agree mean that it is done.
    for (let before: number | undefined; ; ) {
      const state = await thread.load();
      if (!isWorking(state) && seqOf(state) === before) return;
      before = seqOf(state);
      await new Promise<void>((resolve) => (stop = thread.subscribe((now) => isWorking(now) || resolve())));
      stop();
    }
  } catch {}
}
