// One past: what a rewind or a fork keeps. Words can be taken back, but what happened in the world cannot.
// `cut.ts` says where the cut falls, and `takeBack` applies it for the history, the state and every other view.

import type { DurableEvent } from "../contracts/events.ts";
import type { Recorded } from "./recorded.ts";

/** An event, or anything that stands for one, such as a message. */
type Dated = { seq: number; type?: string; id?: string; job?: string };

/**
 * Removes from a list, which is in order, what a rewind takes back, and gives that. After the cut there stay the
 * work of jobs that began before it, the `files` named, and the mark of a copy.
 */
export function takeBack<Item extends Dated>(
  standing: Item[],
  { from, files = [] }: { from: number; files?: readonly number[] },
): Item[] {
  const dropped: Item[] = [];
  const droppedJobs = new Set<string | undefined>();
  for (const item of standing.splice(standing.findLastIndex(({ seq }) => seq < from) + 1)) {
    const { seq, type, id, job } = item;
    const stays = type === "file" ? files.includes(seq) : job ? !droppedJobs.has(job) : type === "copy";
    (stays ? standing : dropped).push(item);
    if (type === "job_start" && !stays) droppedJobs.add(id);
  }
  return dropped;
}

/**
 * The events that no rewind has taken back.
 *
 * @example
 * const runs = standingEvents(thread.state.events).filter(({ type }) => type === "run_start");
 */
export function standingEvents<Event extends DurableEvent>(events: readonly Event[]): Event[] {
  const standing: Event[] = [];
  for (const event of events) {
    if (event.type === "rewind") takeBack(standing, event);
    standing.push(event);
  }
  return standing;
}

/** Whether an event is a call starting whose effect no rewind undoes. */
export const isEffect = (event: Recorded): event is Recorded<"tool_start"> =>
  event.type === "tool_start" && !event.harmless;
