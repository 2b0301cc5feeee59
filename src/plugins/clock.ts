// Tells the model the date and the time.

import { checkOptions, type ModelHistory, type Plugin, SeleError } from "../kernel/index.ts";
import { type Zone, zoneNamed } from "./local-time.ts";
import { lastNote } from "./notes.ts";

export interface ClockOptions {
  /** An IANA name, such as `Europe/Oslo`. By default, the host's zone. */
  timeZone?: string;
}

const HEADING = "Local time (the latest such note counts): ";
const MINUTE = 60_000;

/** A new message gets a note if the last one is this old, or from another day. */
const STALE = 2 * MINUTE;

/**
 * Tells the model the date and time when a conversation starts, and again when they have moved on. Each note is stored,
 * so earlier requests stay as they were.
 *
 * @example
 * createAgent({ model, plugins: [clock({ timeZone: "Europe/Oslo" })] });
 */
export function clock(options: ClockOptions = {}): Plugin {
  checkOptions("clock", options, ["timeZone"]);
  const { timeZone } = options;
  let zone: Zone | undefined;
  try {
    // The first use of Intl is slow, so only a name that may be wrong is looked up this early.
    if (timeZone !== undefined) zone = zoneNamed(timeZone);
  } catch {
    throw new SeleError(
      "invalid_config",
      `timeZone must be an IANA name such as "Europe/Oslo", not "${timeZone}".`,
    );
  }
  /** The conversations that have had a note since their first. */
  const retold = new WeakSet<ModelHistory>();

  return {
    name: "clock",
    timeZone,
    fit(call) {
      const { messages } = call.history;
      const last = messages.at(-1);
      if (last?.role !== "user") return;
      // In the middle of a turn a note can cost a model its reasoning, so it comes only if a summary took the last one.
      const isMidTurn = last.content[0]?.type === "tool-result";
      if (isMidTurn && !retold.has(call.history)) return;
      const { text, index } = lastNote(call, HEADING);
      if (index >= 0) retold.add(call.history);
      if (isMidTurn && index >= 0) return;

      zone ??= zoneNamed();
      const { offsetAt, show } = zone;
      const dayOf = (time: number) => Math.floor((time + offsetAt(time)) / (1440 * MINUTE));
      const [, date, time, offset] = text?.slice(HEADING.length).split(" ") ?? [];
      const told = Date.parse(`${date}T${time}${offset}`);
      const now = call.now();
      if (Math.abs(now - told) < STALE && dayOf(now) === dayOf(told)) return;
      call.note = HEADING + show(now);
      if (text) retold.add(call.history);
    },
  };
}
