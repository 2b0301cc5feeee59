// Where a rewind or a fork cuts a thread, and which jobs and files outlast that. It is needed only to make a cut, and
// not to read one, so it is loaded on demand.

import { callsOf } from "../contracts/parts.ts";
import { approves } from "../contracts/result.ts";
import { isEffect, standingEvents, takeBack } from "./kept.ts";
import { callsAround } from "./paths.ts";
import type { Recorded } from "./recorded.ts";

/** Whether an event uses up an approval or a signal. */
export const isSpending = (event: Recorded): boolean =>
  event.type === "decision" ? approves(event.decision) : event.type === "wait_end" && "signalId" in event;

/** Whether an event ends a run that a higher limit would let go on. */
const isLimitStop = (event?: Recorded): boolean =>
  event?.type === "run_end" && String(event.reason).startsWith("max_");

/** Whether the next event belongs to the same commit. In format 1, a call's files and todos just precede its result. */
export const isJoined = (event: Recorded, next?: Recorded): boolean =>
  event.joined ??
  (event.step === undefined &&
    (event.type === "file" || event.type === "todos") &&
    event.time === next?.time &&
    next.type !== "run_start");

/** One of a run's own calls, with all that happens in its steps. The numbers are seqs. */
interface Span {
  asked: number;
  /** Its first decision, or its start. */
  began: number;
  last: number;
  hasEffect?: boolean;
  approved?: boolean;
  /** It, or one of its steps, has used an approval or a signal. */
  hasSpent?: boolean;
  /** Its run ended before it did. */
  unfinished?: boolean;
}

/**
 * The `seq` at which a cut really falls, when it is `wanted` at that one. It moves back until it splits no commit and
 * no call, and leaves no approval or signal that could be used again.
 */
export function firstDropped(events: readonly Recorded[], wanted: number, isFork?: boolean): number {
  const at = (seq: number) => events[seq - (events[0]?.seq ?? 1)];
  // What shares a commit with the start of a run is the end of the run before, which a rewind leaves ended.
  if (!isFork && at(wanted)?.type === "run_start") return wanted;

  const kept = standingEvents(events.filter(({ seq }) => seq < wanted)).filter(({ job }) => !job);
  const run = kept.slice(kept.findLastIndex(({ type }) => type === "run_start"));
  const later = events.filter(({ seq, job }) => seq >= wanted && !job);
  const spans = spansOf(run, later);
  // With a higher limit, both a fork and its original could finish such a call.
  if (isFork && isLimitStop(run.findLast(({ type }) => type === "run_end")))
    for (const span of spans) if (span.unfinished && span.hasSpent) span.last = Infinity;
  const isShared = isFork || later.some((event) => event.type === "copy" && event.by === "fork");

  for (let from = wanted; ; ) {
    let next = from;
    const last = at(from - 1);
    if (last && isJoined(last, at(from))) next--;
    const split = spans.filter((span) => span.last >= from);
    // If the request for an effect stayed, a resume would repeat it. One that was approved asks for approval again.
    for (const { asked, began, hasEffect, approved } of split)
      next = Math.min(next, hasEffect && !approved ? asked : began);
    // Any number of forks could use what the strategy was allowed, whatever the original did with it.
    if (isShared || split.some(({ hasEffect }) => hasEffect))
      next = Math.min(next, firstOwnSpending(run, from));
    if (next === from) return from;
    from = next;
  }
}

/** The call that an event takes a step further. The `cancel` of a job has its call's id too, but comes long after it. */
function callOf(event: Recorded): string | undefined {
  if (event.type === "decision") return event.decision.id;
  return /^(pending|claim|tool_|job_start)/.test(event.type) ? (event as { id: string }).id : undefined;
}

function spansOf(run: readonly Recorded[], later: readonly Recorded[]): Span[] {
  const nextRun = later.find(({ type }) => type === "run_start")?.seq ?? Infinity;
  const spans = new Map<string | undefined, Span>();
  for (const event of [...run, ...later]) {
    const { seq, type } = event;
    const [outermost] = callsAround(event.scope);
    if (!outermost && seq < nextRun) {
      const made = type === "reply" ? callsOf(event.content) : type === "tool_call" ? [event.call] : [];
      for (const { id } of made) spans.set(id, { asked: seq, began: Infinity, last: seq });
    }
    const span = spans.get(outermost ?? callOf(event));
    if (!span) continue;
    span.last = seq;
    if (type === "decision" || type === "tool_start" || type === "job_start")
      span.began = Math.min(span.began, seq);
    span.hasEffect ||= isEffect(event) || type === "job_start";
    span.hasSpent ||= isSpending(event);
    if (!outermost) span.unfinished = event.unfinished;
    span.approved ||= !outermost && type === "decision" && isSpending(event);
  }
  return [...spans.values()];
}

/**
 * Where a strategy, outside all of its calls, took its first signal or its latest approval. The approval does not count
 * while another question is open, since nothing goes on until a person has answered that.
 */
function firstOwnSpending(run: readonly Recorded[], before: number): number {
  let signal = Infinity;
  let approval = Infinity;
  const open = new Map<string, Recorded<"pending">>();
  for (const event of run) {
    if (event.seq >= before) break;
    if (event.type === "run_end" && !isLimitStop(event)) return Infinity;
    if (event.type === "pending") open.set(event.id, event);
    if (isSpending(event) && !callsAround(event.scope).length) {
      if (event.type !== "decision") signal = Math.min(signal, event.seq);
      else if (open.get(event.decision.id)?.schema) approval = event.seq;
    }
    if (event.type === "decision") open.delete(event.decision.id);
  }
  return open.size ? signal : Math.min(signal, approval);
}

/** The ids of the jobs that a rewind ends, because it takes back their start. */
export const jobsDropped = (standing: readonly Recorded[], from: number): Set<string | undefined> =>
  new Set(takeBack(standing.slice(), { from }).flatMap((each) => (each.type === "job_start" ? each.id : [])));

/** The seqs of the `file` events that a rewind leaves: each path's latest by the app, and by each job that goes on. */
export function filesThatStay(
  events: readonly Recorded[],
  standing: readonly Recorded[],
  from: number,
  dropped: ReturnType<typeof jobsDropped>,
): number[] {
  const latest = new Map<string, number>();
  for (const event of standing) {
    if (event.type !== "file" || event.seq < from) continue;
    // A run stores its files together with what wrote them, and the app stores them alone.
    let end = event.seq - 1;
    while (events[end]?.type === "file" && isJoined(events[end] as Recorded, events[end + 1])) end++;
    if (event.job ? !dropped.has(event.job) : events[end]?.type === "file")
      latest.set(`${event.job} ${event.path}`, event.seq);
  }
  return [...latest.values()];
}
