// What happened in the world during the part of a thread that a cut drops. The model is told of it, and a UI can be.

import { opensRun } from "../contracts/events.ts";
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
  /** The tool is `hidden`, so the model is told neither its input nor its result. */
  hidden?: boolean;
  /** Absent if the call succeeded. */
  outcome?: Outcome;
  /** The call's result, or the signal's data as JSON. */
  text: string;
}

/** In characters. */
const MAX_PIECE = 600;
const MAX_NOTE = 4000;

/** The facts among the events after `since` that are gone once the thread is cut at `from`, which leaves `standing`. */
export function factsLost(
  events: readonly Recorded[],
  standing: readonly Recorded[],
  from: number,
  since: number,
  isFork?: boolean,
): Fact[] {
  const kept = new Set(standing);
  const goneJobs = new Set<string>();
  const isGone = (event: Recorded) =>
    event.seq > since &&
    ((isFork && event.seq >= from) || (event.job ? goneJobs.has(event.job) : !kept.has(event)));

  const lost = new Set<Fact | undefined>();
  const jobs = new Map<string | undefined, Fact>();
  const calls = new Map<string, Fact>();
  /** The calls that wait for an answer. Whoever gives it may have acted without claiming the call. */
  const handedOut = new Map<string, Fact>();
  const signalNames = new Map<string, string | undefined>();
  for (const event of events) {
    const gone = isGone(event);
    if (event.type === "job_start") {
      jobs.set(event.id, factOf("job", event));
      if (gone) goneJobs.add(event.id);
    } else if (event.type === "tool_call" && event.job && event.scope === jobScope(event.job)) {
      calls.set(event.call.id, jobs.get(event.job) ?? factOf("job", event.call));
    } else if (event.type === "tool_start" || (event.type === "pending" && event.handout)) {
      const fact = calls.get(event.id) ?? factOf("call", event);
      calls.set(event.id, Object.assign(fact, { input: event.input }, event.hidden && { hidden: true }));
      if (event.handout && !event.handout.harmless) handedOut.set(event.id, fact);
      // A job that is kept tells of its own outcome.
      if (gone && isEffect(event) && (fact.type === "call" || goneJobs.has(fact.id))) lost.add(fact);
    } else if (event.type === "tool_result" && !event.unfinished) {
      Object.assign(calls.get(event.id) ?? {}, { outcome: event.outcome, text: textOf(event.content) });
    } else if (event.type === "wait") signalNames.set(event.id, event.signal);

    if (!gone) continue;
    if (event.type === "decision" && event.decision.action !== "reject")
      lost.add(handedOut.get(event.decision.id));
    if (event.type === "job_end" && event.outcome !== "cancelled") lost.add(jobs.get(event.job));
    if (event.type === "run_start") lost.add(jobs.get(event.fromJob));
    if (event.type === "wait_end" && event.signalId !== undefined) {
      const name = signalNames.get(event.id) ?? "";
      lost.add({ type: "signal", id: event.signalId, name, text: JSON.stringify(event.data) });
    }
  }
  return [...lost].filter((fact) => fact !== undefined);
}

function factOf(type: Fact["type"], { id, name, input }: Pick<Fact, "id" | "name" | "input">): Fact {
  return { type, id, name, input, outcome: "unknown", text: "" };
}

/** One line for each fact that the model has not been told of, the latest if there are too many. */
export function noteOn(events: readonly Recorded[], from: number, isFork?: boolean): string {
  const standing = standingEvents(events.filter(({ seq }) => seq < from));
  // The model heard of what was dropped earlier when a run last began or went on.
  const since = standing.findLast(opensRun)?.seq ?? 0;
  // A fork knows what its original went on to do from its note alone.
  const inherited = events.flatMap(
    (event) => (event.type === "copy" && event.seq > since && event.note?.split("\n")) || [],
  );
  const lines = [
    ...new Set([...inherited, ...factsLost(events, standing, from, since, isFork).map(lineFor)]),
  ];
  let room = MAX_NOTE;
  let leftOut = lines.length;
  while (leftOut && room > 0) room -= (lines[--leftOut] as string).length;
  return [...(leftOut ? [`- ${leftOut} earlier ones are not listed.`] : []), ...lines.slice(leftOut)].join(
    "\n",
  );
}

function lineFor({ type, id, name, input, outcome, text, hidden }: Fact): string {
  if (type === "signal") return `- The signal ${clip(name)} came, with ${clip(text)}`;
  const show = (value: unknown) => (hidden ? "…" : clip(JSON.stringify(value)));
  const result =
    outcome === "unknown" ? "has an unknown outcome" : `${outcome ? "failed with" : "gave"} ${show(text)}`;
  return `- The ${type} ${id}, ${name}(${show(input)}), ${result}`;
}

function clip(text: string): string {
  const line = text.slice(0, MAX_PIECE).replace(/\s/g, " ").toWellFormed();
  return text.length > MAX_PIECE ? `${line}…` : line;
}
