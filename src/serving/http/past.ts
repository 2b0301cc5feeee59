// Reading a thread that may hold only its latest turns. A server opens each from its snapshot, and reads further back
// only when a request needs that.

import type { DurableEvent } from "../../kernel/contracts/events.ts";
import type { ThreadState } from "../../kernel/contracts/state.ts";
import type { Thread } from "../../kernel/contracts/thread.ts";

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

/**
 * The numbers of events that can be left out at the start, in rising order. Each ends just before a run that no
 * rewind has taken back and that began with no job open, so what follows it can be folded by itself.
 */
export function cutsIn({ events, earlier }: ThreadState): number[] {
  const cuts: number[] = [];
  const jobs = new Set<string | undefined>();
  for (const event of events) {
    if (event.type === "run_start" && !jobs.size) cuts.push(event.seq - 1);
    else if (event.type === "job_start") jobs.add(event.id);
    else if (event.type === "job_end") jobs.delete(event.job);
    else if (event.type === "copy") jobs.clear();
    else if (event.type === "rewind") cuts.length = cuts.findLastIndex((cut) => cut + 1 < event.from) + 1;
  }
  // What comes before the very first run, such as a file, is no turn of its own.
  cuts[0] = earlier ?? 0;
  return cuts;
}
