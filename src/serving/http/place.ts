// Where the reader of an event stream stands in a thread: what it has, and how much of the past it wants.

import { SeleError } from "../../kernel/base/errors.ts";
import type { ThreadState } from "../../kernel/contracts/state.ts";
import type { Thread } from "../../kernel/contracts/thread.ts";
import { countIn } from "./fields.ts";
import { between, cutsIn, loadAfter, type OpenThread } from "./past.ts";
import { eventId } from "./protocol.ts";

export interface Place {
  /** The id of the last stored event that it has, or `0`. */
  lastId: string;
  /** How many of the latest turns it wants. By default, all. */
  turns?: number;
  /** How many events it lacks at the start. */
  earlier?: number;
}

export const placeIn = (query: URLSearchParams, lastId?: string | null): Place => ({
  lastId: lastId || query.get("after") || "0",
  turns: countIn(query, "turns"),
  earlier: countIn(query, "earlier"),
});

/** Loads as much of the thread as the reader has to be told. */
export async function loadFor(open: OpenThread, place: Place): Promise<Thread> {
  const seq = seqIn(place.lastId);
  if (seq) {
    const thread = await loadAfter(open, seq - 1);
    if (!place.earlier && positionOf(place, thread.state)) return thread;
  }
  const thread = open(place.turns ?? Infinity);
  await thread.load();
  return thread;
}

/** The `seq` of the reader's last event, or `undefined` if what it has is of a thread since deleted. */
export function positionOf({ lastId }: Place, { events }: ThreadState): number | undefined {
  const seq = seqIn(lastId);
  const [event] = between(events, seq - 1, seq);
  return seq === 0 || (event && (!lastId.includes("-") || eventId(event) === lastId)) ? seq : undefined;
}

/** How many events a reader may go on lacking, if it lacks `earlier` now. */
export function mayLack(state: ThreadState, turns: number | undefined, earlier = Infinity): number {
  if (turns === undefined || !earlier) return 0;
  const cuts = cutsIn(state);
  const wanted = cuts.at(-Math.max(turns, 1)) ?? (cuts[0] as number);
  // If a rewind has taken back the reader's first turn, it needs the one before.
  return Math.min(wanted, cuts.findLast((cut) => cut <= earlier) ?? earlier);
}

function seqIn(lastId: string): number {
  const match = /^(\d{1,16})(-.{0,64})?$/.exec(lastId);
  if (!match) throw new SeleError("invalid_input", "Last-Event-ID and after take an event's id or its seq.");
  return Number(match[1]);
}
