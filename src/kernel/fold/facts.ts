// What happened in the world during the part of a thread that a cut drops. The model is told of it, and a UI can be.

import type { Outcome } from "../contracts/outcome.ts";
import { textOf } from "../contracts/parts.ts";
import { isEffect, standingEvents } from "./kept.ts";
import { jobScope } from "./paths.ts";
import type { Recorded } from "./recorded.ts";

/** A call that was made, a job that ended, or a signal that was used. */
export interface Fact {
  type: "call" | "job" | "signal";
  id: string;
  /** The tool's or the signal's. */
  name: string;
  input?: unknown;
  /** Absent if the call succeeded. */
  outcome?: Outcome;
  /** The call's result, or the signal's data as JSON. */
  text: string;
}

/** In characters. */
const MAX_PIECE = 600;
const MAX_NOTE = 4000;

/** The facts among the events after `since` that are gone once the thread is cut at `from`. */
export function factsLost(
  events: readonly Recorded[],
  from: number,
  since: number,
  isFork?: boolean,
): Fact[] {
  const kept = new Set(standingEvents(events.filter(({ seq }) => seq < from)));
  const goneJobs = new Set<string>();
  const isGone = (event: Recorded) =>
    event.seq > since &&
    ((isFork && event.seq >= from) || (event.job ? goneJobs.has(event.job) : !kept.has(event)));

  const lost = new Set<Fact>();
  /** By the id of a call, and for a job's own call by the job's too. */
  const calls = new Map<string | undefined, Fact>();
  const signalNames = new Map<string, string | undefined>();
  for (const event of events) {
    const gone = isGone(event);
    if (event.type === "job_start" && gone) goneJobs.add(event.id);
    if (event.type === "wait") signalNames.set(event.id, event.signal);
    if (event.type === "wait_end" && event.signalId !== undefined && gone) {
      const name = signalNames.get(event.id) ?? "";
      lost.add({ type: "signal", id: event.signalId, name, text: JSON.stringify(event.data) });
    }
    if (event.type === "tool_start") {
      const { id, name, input, job, scope } = event;
      const isJob = job !== undefined && scope === jobScope(job);
      const fact: Fact = { type: isJob ? "job" : "call", id, name, input, outcome: "unknown", text: "" };
      calls.set(id, fact);
      if (isJob) calls.set(job, fact);
      if (gone && isEffect(event) && (!isJob || goneJobs.has(job))) lost.add(fact);
    }
    if (event.type === "tool_result" && !event.unfinished) {
      const fact = calls.get(event.id);
      // A job's receipt has the job's id.
      if (fact?.id === event.id) Object.assign(fact, { outcome: event.outcome, text: textOf(event.content) });
    }
    const ended = event.type === "job_end" && event.outcome !== "cancelled" ? event.job : undefined;
    const job = gone && calls.get(event.type === "run_start" ? event.fromJob : ended);
    if (job) lost.add(job);
  }
  return [...lost];
}

/** One line for each fact that the model has not been told of, the latest if there are too many. */
export function noteOn(events: readonly Recorded[], from: number, isFork?: boolean): string {
  // The model heard of what was dropped earlier when a run last began or went on.
  const since =
    standingEvents(events.filter(({ seq }) => seq < from)).findLast(
      ({ type }) => type === "run_start" || type === "run_resume",
    )?.seq ?? 0;
  // A fork knows what its original went on to do from its note alone.
  const inherited = events.flatMap(
    (event) => (event.type === "copy" && event.seq > since && event.note?.split("\n")) || [],
  );
  const lines = [...new Set([...inherited, ...factsLost(events, from, since, isFork).map(lineFor)])];
  let room = MAX_NOTE;
  let leftOut = lines.length;
  while (leftOut && room > 0) room -= (lines[--leftOut] as string).length;
  return [...(leftOut ? [`- ${leftOut} earlier ones are not listed.`] : []), ...lines.slice(leftOut)].join(
    "\n",
  );
}

function lineFor({ type, id, name, input, outcome, text }: Fact): string {
  if (type === "signal") return `- The signal ${clip(name)} came, with ${clip(text)}`;
  const result =
    outcome === "unknown"
      ? "has an unknown outcome"
      : `${outcome ? "failed with" : "gave"} ${clip(JSON.stringify(text))}`;
  return `- The ${type} ${id}, ${name}(${clip(JSON.stringify(input))}), ${result}`;
}

function clip(text: string): string {
  const line = text.slice(0, MAX_PIECE).replace(/\s/g, " ").toWellFormed();
  return text.length > MAX_PIECE ? `${line}…` : line;
}
