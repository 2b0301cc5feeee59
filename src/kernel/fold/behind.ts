// What a state does not show. It has a file of its own, so that a UI can read it without bundling the fold.

import type { DurableEvent } from "../contracts/events.ts";
import type { RunningCall, ThreadState } from "../contracts/state.ts";

/** What lies behind each state: its journal and how long that was then, and the calls of its paused jobs. */
export const behind = new WeakMap<
  ThreadState,
  { events: readonly DurableEvent[]; length: number; parked: readonly RunningCall[] }
>();
