import type { ThreadState } from "../kernel/contracts/state.ts";
import type { Thread, ThreadExport } from "../kernel/contracts/thread.ts";

/** What is being inspected. */
export interface Subject {
  thread: Thread;
  state: ThreadState;
  /** If it is an export, of which `thread` is only a copy in memory. */
  exported?: ThreadExport;
}

/** Without those that making the copy added. */
export const eventsOf = ({ state, exported }: Subject): ThreadState["events"] =>
  exported ? state.events.slice(0, exported.events.length) : state.events;
