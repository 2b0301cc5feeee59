// Reading a thread that may hold only its latest turns. A server opens each from its snapshot, and reads further back
// only when a request needs that.

import type { DurableEvent } from "../../kernel/contracts/events.ts";
import type { ThreadState } from "../../kernel/contracts/state.ts";
import type { Thread } from "../../kernel/contracts/thread.ts";
import { standingEvents } from "../../kernel/fold/kept.ts";

/** Gives a handle on one thread that asks for this many turns. */
export type OpenThread = (turns: number) => Thread;

/** The `seq` of the latest event. */
export const seqOf = ({ events }: ThreadState): number => events.at(-1)?.seq ?? 0;

/** Those of the events whose `seq` is above `after`, and not above `until`. */
export function between(events: readonly DurableEvent[], after: number, until = Infinity): DurableEvent[] {
  const leftOut = (events[0]?.seq ?? 1) - 1;
  return events.slice(Math.max(0, after - leftOut), Math.max(0, until - leftOut));
}

/** Loads ever more of a thread's past, until its state is `enough` or whole. */
export async function loadUntil(open: OpenThread, enough: (state: ThreadState) => boolean): Promise<Thread> {
  for (let turns = 0; ; turns = turns * 2 || 2) {
    const thread = open(turns);
    const state = await thread.load();
    if (!state.earlier || enough(state)) return thread;
  }
}

/** Loads a thread with all its events after a `seq`. */
export const loadAfter = (open: OpenThread, seq: number): Promise<Thread> =>
  loadUntil(open, ({ earlier = 0 }) => earlier <= seq);

/** The numbers of events that can be left out at the start, in rising order. Each ends just before a run that stands. */
export function cutsIn({ events, earlier }: ThreadState): number[] {
  const cuts = standingEvents(events).flatMap(({ type, seq }) => (type === "run_start" ? seq - 1 : []));
  // What comes before the very first run, such as a file, is no turn of its own.
  cuts[0] = earlier ?? 0;
  return cuts;
}
