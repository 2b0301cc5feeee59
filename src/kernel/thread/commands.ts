// Starting, resuming, steering and aborting a thread's runs.

import { ignore } from "../base/async.ts";
import { checkLabel, withDefaults } from "../base/checks.ts";
import { isBusy, SeleError } from "../base/errors.ts";
import { hash } from "../base/ids.ts";
import { jsonForm } from "../base/json.ts";
import { checkNote, type Input, inputParts, textOf, textPart } from "../contracts/parts.ts";
import type { Decision, Result } from "../contracts/result.ts";
import type { ResumeOptions, RunOptions, ThreadOptions } from "../contracts/thread.ts";
import type { Entry } from "../fold/recorded.ts";
import type { RunRecord } from "../fold/run-record.ts";
import { checkStrategy, endRun } from "../run/run.ts";
import { Stretch } from "../run/stretch.ts";
import { type Live, screen, screenAppNote } from "../time/driver.ts";
import { waitEnds } from "../time/due.ts";
import { begin, startRun } from "../time/launch.ts";
import { acceptDecisions, agentsForEdits, readDecisions } from "./decisions.ts";
import { refuseIfRunning, type Writer } from "./writer.ts";

/** How long an abort waits for another process to stop. The request is stored, so it holds either way. */
const ABORT_WAIT = 5000;

export async function run(
  writer: Writer,
  user: ThreadOptions,
  input: Input,
  options: RunOptions = {},
): Promise<Result> {
  const { journal, view } = writer;
  const { id } = options;
  const content = inputParts(input);
  checkLabel("A run's id", id ?? "");
  checkNote(options.note);
  const isOpen = () => id !== undefined && journal.history.openRun?.start.runId === id;
  const earlier = () => journal.history.results.get(id as string);

  writer.visit(user);
  const stretch = new Stretch(writer);
  const open = async () => {
    if (isOpen()) {
      writer.contexts.renew(journal.history.run as RunRecord, user);
      return reopen(writer, stretch, async () => []);
    }
    if (id !== undefined && !earlier() && journal.history.olderRuns.has(hash(id))) await journal.readWhole();
    const known = earlier();
    if (known) return known;
    const note = await screenAppNote(writer, options.note, user);
    return startRun(writer, stretch, await screen(writer, content, user), () => ({
      note,
      giver: writer.contexts.give(user, journal.history),
      ...(id !== undefined && { runId: id }),
    }));
  };
  try {
    return await outcome(writer, options.signal, async () => {
      if (writer.run && isOpen()) return writer.run;
      return launch(writer, stretch, open, options.signal);
    });
  } catch (error) {
    if (!isBusy(error) || !id) throw error;
    if (earlier() && !isOpen()) return jsonForm(earlier() as Result);
    if (!isOpen() || view.writer !== "elsewhere") throw error;
    // Another process has this very run, so joining it means waiting for it.
    await writer.tabs.untilFree();
    return run(writer, user, input, options);
  }
}

export async function resume(
  writer: Writer,
  user: ThreadOptions,
  given: readonly Decision[] = [],
  options: ResumeOptions = {},
): Promise<Result> {
  const { journal, lock } = writer;
  writer.visit(user);
  const stretch = new Stretch(writer);
  const limits = options.limits && storable(options.limits);
  let decisions = readDecisions(given);
  // Before the command, since a `tools` function may itself use the thread.
  const hasEdits = decisions.some(({ action }) => action === "edit");
  const agents = hasEdits ? await agentsForEdits(writer, stretch, user, decisions) : undefined;
  const accept = async () => [...wake(), ...(await acceptDecisions(writer, user, decisions, agents))];
  const wake = (): Entry[] => (journal.history.asleepBefore ? [{ type: "wake" }] : []);

  async function open(): Promise<Result | undefined> {
    const { run } = journal.history;
    // A copy may hold messages though it has never run.
    if (!run) await journal.append(wake);
    else writer.contexts.renew(run, user);
    return reopen(writer, stretch, accept, limits);
  }

  return outcome(writer, options.signal, async () => {
    if (decisions.length) await lock.refresh();
    if (decisions.length && decisions.every(({ id }) => journal.history.jobQuestions.has(id))) {
      // These are all for jobs, which go on by themselves, so the run is left as it is.
      await journal.append(accept);
      decisions = [];
      const latest = [...journal.history.results.values()].at(-1);
      if (writer.run || latest) return writer.run ?? { result: Promise.resolve(latest as Result) };
      await writer.tabs.untilFree();
    }
    return launch(writer, stretch, open, options.signal);
  });
}

/** JSON has no `Infinity`. */
function storable(limits: NonNullable<ResumeOptions["limits"]>): ResumeOptions["limits"] {
  withDefaults("limits", { maxSteps: 0, maxTokens: 0, maxCost: 0 }, limits);
  return Object.fromEntries(
    Object.entries(limits).map(([name, limit]) => [name, limit && Math.min(limit, Number.MAX_VALUE)]),
  );
}

/** Opens the latest run again, or gives its result if there is nothing to do. */
async function reopen(
  { journal, setup }: Writer,
  stretch: Stretch,
  accept: () => Promise<Entry[]>,
  limits?: ResumeOptions["limits"],
): Promise<Result | undefined> {
  let known: Result | undefined;
  const entries = async (): Promise<Entry[]> => {
    const { history } = journal;
    const { run } = history;
    if (!run) throw new SeleError("nothing_to_resume", "This thread has never run. Start it with run().");
    const decided = await accept();
    known = history.results.get(run.start.runId);
    if (run.status === "ended" && !(limits && known?.reason?.startsWith("max_"))) return decided;

    checkStrategy(run.start, setup.strategy.name);
    // A page's answer that comes after its lease must not expire in the same commit.
    const asking = new Map(run.asking);
    for (const entry of decided) if (entry.type === "decision") asking.delete(entry.decision.id);
    const ends =
      run.status === "running" ? [] : waitEnds(history, setup.now(), { waiting: run.waiting, asking });
    const news = [...decided, ...ends];
    if (run.status === "paused" && !news.length && !run.ready && !run.dormant && !limits) return [];
    known = undefined;
    return [...news, { type: "run_resume", limits }];
  };
  await journal.append(entries, undefined, stretch);
  return known;
}

async function launch(
  writer: Writer,
  stretch: Stretch,
  open: Parameters<typeof begin>[2],
  signal?: AbortSignal,
): Promise<Live<Result>> {
  refuseIfRunning(writer);
  if (signal?.aborted) stretch.abort();
  return begin(writer, stretch, open);
}

/** Waits for the run that a command starts or joins. The result is a copy, which the caller may change. */
async function outcome(
  writer: Writer,
  signal: AbortSignal | undefined,
  start: () => Promise<{ stretch?: Stretch; result: Promise<Result> }>,
): Promise<Result> {
  try {
    const { stretch, result } = await writer.command(start);
    const abort = () => stretch?.abort();
    if (signal?.aborted) abort();
    signal?.addEventListener("abort", abort);
    return jsonForm(await result.finally(() => signal?.removeEventListener("abort", abort)));
  } catch (error) {
    // The state should show what a failed write left behind, or what the process that won is doing.
    await writer.lock.refresh().catch(ignore);
    throw error;
  }
}

/** A command that first stops the run that this process is driving; with `runId`, only if it is that one. */
export function afterAbort(writer: Writer, work: () => Promise<void>, runId?: string): Promise<void> {
  const stop = () => {
    const live = (runId === undefined || runId === writer.journal.history.openRun?.start.runId) && writer.run;
    // A stretch that has no record yet may be opening another run than the one named.
    if (!live || (runId !== undefined && !live.stretch.record)) return undefined;
    live.stretch.abort();
    return live.result.catch(ignore);
  };
  // At once, and again in turn, for a run that was asked for but had not yet begun.
  stop();
  return writer.command(async () => {
    await stop();
    await work();
  });
}

export async function abort(writer: Writer, { runId }: { runId?: string } = {}): Promise<void> {
  const { journal, lock, tabs } = writer;
  checkLabel("A run's id", runId ?? "");
  let id = runId;
  const target = () => {
    const { openRun } = journal.history;
    return (id ?? openRun?.start.runId) === openRun?.start.runId ? openRun : undefined;
  };
  // The run may be paused, failed or interrupted.
  const endHere = () =>
    lock.holding(async () => {
      await journal.append(() => {
        const record = target();
        return record ? endRun(record, "aborted") : [];
      });
      writer.stir();
    });

  async function askElsewhere(error: unknown): Promise<void> {
    if (!isBusy(error)) throw error;
    await lock.refresh();
    id ??= target()?.start.runId;
    if (!(await journal.append(() => (id !== undefined && target() ? [{ type: "abort" }] : [])))) return;
    await tabs.untilFree(() => !target(), ABORT_WAIT);
    if (target()) await endHere().catch((error) => isBusy(error) || Promise.reject(error));
  }
  await afterAbort(writer, () => endHere().catch(askElsewhere), runId);
}

export async function steer(
  writer: Writer,
  user: ThreadOptions,
  given: string,
  { id }: { id?: string } = {},
): Promise<void> {
  const { journal } = writer;
  const parts = inputParts([textPart(given)]);
  checkLabel("A steer's id", id ?? "");
  await writer.read(async () => {
    const text = textOf(await screen(writer, parts, user));
    await journal.append(() => {
      if (id !== undefined && journal.history.has("steer", id)) return [];
      if (journal.history.openRun) return [{ type: "steer", text, steerId: id }];
      throw new SeleError("not_running", "There is no run to steer. Send the text with run().");
    });
  });
}
