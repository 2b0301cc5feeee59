// What the handler and its client agree on.

import type { DurableEvent, EventOf } from "../../kernel/contracts/events.ts";
import type { ThreadStatus } from "../../kernel/contracts/state.ts";

// What the handler and the client agree on.

/** A quiet stream sends a comment this often, in milliseconds, so that both ends can tell that it is alive. */
export const HEARTBEAT = 15_000;

export interface Status {
  status: ThreadStatus;
  /** The `seq` of the latest stored event. */
  seq: number;
  /** The id of the open run. Only the status route gives it. */
  runId?: string;
}

/** A frame that lets its reader open one WebSocket, by naming `SOCKET_PROTOCOL` and the ticket as its protocols. */
export interface SocketOffer {
  ticket: string;
}

export const SOCKET_PROTOCOL = "sele";
/** A socket's client sends this in place of a heartbeat, and the platform answers it. */
export const PING = "ping";

/** A run is under way, and ends with the first `run_pause`, `run_end` or `run_error` after this `seq`. */
export interface Accepted {
  after: number;
}

/** URLs swallow the segments `.` and `..`, even when escaped, so a segment may start with a `~` that is dropped. */
export const encodeId = (id: string): string => encodeURIComponent(id).replace(/^[.~]/, "~$&");
export const decodeId = (segment: string): string => decodeURIComponent(segment.replace(/^~/, ""));

/** The time tells this event from the one with its `seq` in a thread that was deleted and begun again. */
export const eventId = ({ seq, time }: DurableEvent): string => `${seq}-${time}`;

export const isRunning = (status: ThreadStatus): boolean => status.startsWith("running");

/** The start of the run that has not ended, be it running, paused, failed or interrupted. */
export function openRunIn(events: readonly DurableEvent[]): EventOf<"run_start"> | undefined {
  const last = events.findLast(({ type }) => type === "run_start" || type === "run_end");
  return last?.type === "run_start" ? last : undefined;
}
