// Rewinding, forking and moving: the events that carry out what `fold/cut.ts` decides. It is loaded on demand.

import { demandInput } from "../base/checks.ts";
import { SeleError } from "../base/errors.ts";
import { randomId } from "../base/ids.ts";
import { joinParts, type Parts } from "../contracts/export-parts.ts";
import { textOf, textPart } from "../contracts/parts.ts";
import type { Thread, ThreadExport, ThreadOptions } from "../contracts/thread.ts";
import type { CallRecord } from "../fold/call-record.ts";
import { filesThatStay, firstDropped, isSpending, jobsDropped } from "../fold/cut.ts";
import { noteOn } from "../fold/facts.ts";
import { type History, spareKey } from "../fold/history.ts";
import { isEffect } from "../fold/kept.ts";
import { callsAround } from "../fold/paths.ts";
import type { Entry, Recorded, StoredEvent } from "../fold/recorded.ts";
import type { RunRecord } from "../fold/run-record.ts";
import { exportParts, openOriginal, storeCopy } from "../journal/copies.ts";
import { throwStoreError } from "../journal/format.ts";
import { isHarmless } from "../run/gate.ts";
import { closeCall, errorResult, INTERRUPTED } from "../run/tool-output.ts";
import { screen } from "../time/driver.ts";
import { cancelJob, closeJob, endJob } from "../time/job.ts";
import { updateListing } from "../time/launch.ts";
import { handleOf } from "./handle.ts";
import { refuseIfRunning, type Writer } from "./writer.ts";

const IN_ORIGINAL = "This is a copy of the conversation, and the call goes on only in the original.";

export async function rewind(writer: Writer, user: ThreadOptions, seq: number): Promise<void> {
  const { journal, view } = writer;

  async function entries(): Promise<Entry[]> {
    const isMessage = view.state.messages.some((message) => message.seq === seq);
    demandInput(isMessage, `No message has the seq ${seq}. Take one from state.messages.`);
    const { kept, jobs, inbox } = journal.history;
    const from = firstDropped(view.events, seq);
    // A job that was started by what is taken back goes with it, and so does its outcome.
    const ended = jobsDropped(kept, from);
    const cancels: Entry[] = [];
    for (const { id, fromJob } of inbox.values())
      if (ended.has(fromJob)) cancels.push({ type: "cancel", id });
    for (const [id, job] of jobs) if (ended.has(id)) cancels.push(...cancelJob(job));
    const note = await screenedNote(writer, user, view.events, from);
    return [...cancels, { type: "rewind", from, files: filesThatStay(view.events, kept, from, ended), note }];
  }

  refuseIfRunning(writer);
  await writer.lock.holding(async () => {
    await journal.readWhole();
    await journal.append(entries);
    await updateListing(writer);
  });
  writer.stir();
}

/** `at` is the last event to keep, or the id of the last run to keep. */
export async function fork(
  writer: Writer,
  user: ThreadOptions,
  id: string,
  at?: number | string,
): Promise<Thread> {
  const { journal, registry, address, lock } = writer;
  const { history } = journal;
  try {
    const copy = registry.writer({ ...address, threadId: id });
    const handle = handleOf(copy, user);
    await copyUntil(writer, copy, user, at);
    return handle;
  } catch (error) {
    await lock.refresh();
    if (history === journal.history) throwStoreError(error);
    throw new SeleError("thread_not_found", "The thread was deleted while it was being forked.");
  }
}

async function copyUntil(
  writer: Writer,
  copy: Writer,
  user: ThreadOptions,
  at?: number | string,
): Promise<void> {
  const { events, partsUntil } = await openOriginal(writer.setup.store, writer.address);
  const from = firstDropped(events, lastWanted(events, at) + 1, true);
  const later = events.slice(from - 1);

  async function* parts(): Parts {
    let index = 0;
    for await (const part of partsUntil(from - 1)) {
      // A call that has started keeps its key. Later ones are the fork's own, and may be decided differently.
      for (const event of part.events as StoredEvent[]) {
        const original = events[index++] as Recorded;
        event.key = event.type === "tool_start" ? original.key : event.key && randomId();
      }
      yield part;
    }
  }
  const keys = later.flatMap((event) => (isEffect(event) ? [spareKey(event)] : (event.keys ?? [])));
  const note = await screenedNote(writer, user, events, from, true);
  await store(copy, parts(), { type: "copy", by: "fork", note, keys: keys.length ? keys : undefined }, later);
}

export async function* exportInParts({ setup, address }: Writer): AsyncGenerator<ThreadExport> {
  try {
    yield* exportParts(setup.store, address);
  } catch (error) {
    throwStoreError(error);
  }
}

export const exportWhole = (writer: Writer): Promise<ThreadExport> => joinParts(exportInParts(writer));

export const importParts = (writer: Writer, parts: Parts): Promise<void> =>
  store(writer, parts, { type: "copy", by: "import" });

function lastWanted(events: readonly Recorded[], at: number | string = events.length): number {
  let end = at as number;
  if (typeof at === "string") {
    const start = events.findIndex((event) => event.type === "run_start" && event.runId === at);
    const next = events.findIndex((event, index) => index > start && event.type === "run_start");
    // A run that went on after a limit has ended twice.
    const last = events.findLastIndex(
      (event, index) => event.type === "run_end" && (next < 0 || index < next),
    );
    end = start < 0 ? -1 : last > start ? last + 1 : events.length;
  }
  demandInput(
    Number.isInteger(end) && end >= 0 && end <= events.length,
    `This thread has no event or run "${at}" to fork at.`,
  );
  return end;
}

/** The note reaches the model as input does, so the plugins see it as input. */
async function screenedNote(
  writer: Writer,
  user: ThreadOptions,
  events: readonly Recorded[],
  from: number,
  isFork?: boolean,
): Promise<string | undefined> {
  const note = noteOn(withMarks(writer, events), from, isFork);
  if (!note) return undefined;
  return screen(writer, [textPart(note)], user).then(
    textOf,
    () => "- Some calls, whose details are withheld.",
  );
}

/** A release that stored no giver did not mark its calls as harmless or hidden either, so their tools are asked now. */
function withMarks({ setup }: Writer, events: readonly Recorded[]): Recorded[] {
  const marksFrom = events.find(({ giver }) => giver)?.seq ?? Infinity;
  return events.map((event) => {
    if (event.seq > marksFrom || !isEffect(event)) return event;
    const tool = setup.fixedTools.get(event.name);
    const input = (tool?.undoable && tool.normalize?.(event.input)) || event.input;
    return tool ? { ...event, harmless: isHarmless(tool, input), hidden: tool.hidden } : event;
  });
}

/** `later` is what the original of a fork went on to do. */
function store(
  { lock, setup, address }: Writer,
  parts: Parts,
  mark: Entry,
  later?: Recorded[],
): Promise<void> {
  function ending(history: History): Entry[] {
    const { openRun, jobs, timed, kept } = history;
    const closed = [
      ...(openRun ? closeInCopy(openRun, later) : []),
      ...[...jobs.values()].flatMap((job) => endInCopy(job, later)),
    ];
    // Unmarked, a fork would let a page run its open call, and a rewind use a checkpoint's approval again.
    const needsMark =
      later &&
      kept.some(
        (event) => event.type === "pending" && (event.schema || openRun?.asking.get(event.id)?.handout),
      );
    const isAtRest = !timed && !closed.length && !needsMark && (!openRun || openRun.status === "paused");
    return isAtRest && !mark.note && !mark.keys ? [] : [...closed, mark];
  }
  return lock.holding(() =>
    storeCopy(setup.store, address, parts, ending).then(() => lock.sync(), throwStoreError),
  );
}

/** The open calls that cannot go on in a copy: those under way, and in a fork those that have spent something. */
function callsLeftBehind({ calls, status, spentIn }: RunRecord, isFork: boolean): CallRecord[] {
  const ids = new Set(isFork ? spentIn.flatMap(callsAround) : []);
  return [...calls.values()].filter(({ id, scope, result, started, approval, pending, decision }) => {
    // A checkpoint has no result, so it is open until it is decided.
    if (result || (pending?.schema && decision)) return false;
    if ((started && (status === "running" || pending?.handout)) || (isFork && approval)) ids.add(id);
    return [id, ...callsAround(scope)].some((each) => ids.has(each));
  });
}

function closeInCopy(run: RunRecord, later?: Recorded[]): Entry[] {
  const calls = callsLeftBehind(run, Boolean(later));
  const ids = new Set(calls.map(({ id }) => id));
  const waits = [...run.waiting.values()].filter(({ scope }) => callsAround(scope).some((id) => ids.has(id)));
  return [
    ...waits.map(({ id, agent, scope }): Entry => ({ type: "wait_end", id, agent, scope })),
    ...calls.reverse().map((call): Entry => {
      const { id, agent, scope, started, approval } = call;
      return approval && !started
        ? { ...errorResult(id, IN_ORIGINAL, "unknown"), agent, scope }
        : closeCall(call);
    }),
  ];
}

function endInCopy(job: RunRecord<Recorded<"job_start">>, later?: Recorded[]): Entry[] {
  const since = (later ?? []).filter((event) => event.job === job.start.id);
  // The note tells the fork of such an outcome.
  const hasOutcome = since.some((event) => event.type === "job_end" && event.outcome !== "cancelled");
  if (job.cancelled || hasOutcome) return closeJob(job, job.cancelled ? "cancelled" : "unknown");
  const hasSteps = new Set(since.map((event) => event.type === "scope_start" && event.callId));
  const hasActed = since.some((event) => isSpending(event) || (isEffect(event) && !hasSteps.has(event.id)));
  const isBehind = callsLeftBehind(job, Boolean(later)).length > 0;
  // One that is only on its way to its first wait, as a new reminder is, has nothing to repeat.
  const isIdle = !job.events.some((event) => isEffect(event) || isSpending(event));
  if (!hasActed && (!isBehind || isIdle)) return [];
  return endJob(job, "unknown", [textPart(`${later ? IN_ORIGINAL : ""} ${INTERRUPTED}`.trim())]);
}
