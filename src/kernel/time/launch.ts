// Beginning a stretch of a run or a job: taking its lock, storing how it opens, and tidying up when it is over.

import { ignore, later } from "../base/async.ts";
import { randomId } from "../base/ids.ts";
import type { Part } from "../contracts/model.ts";
import { textOf } from "../contracts/parts.ts";
import type { Result } from "../contracts/result.ts";
import type { Entry } from "../fold/recorded.ts";
import type { RunRecord } from "../fold/run-record.ts";
import { throwStoreError } from "../journal/format.ts";
import { enlist, listAgain, relist } from "../journal/listing.ts";
import { drive, endRun } from "../run/run.ts";
import type { Stretch } from "../run/stretch.ts";
import type { Driver, Live } from "./driver.ts";
import { driveJob } from "./job.ts";

/** Stores the events that open the stretch, or else gives the result that makes it needless. */
export type Open = () => Promise<Result | undefined>;

/** Resolves once the stretch is open in the journal, and rejects if it cannot be. */
export async function begin(thread: Driver, stretch: Stretch, open: Open): Promise<Live<Result>> {
  const { journal } = thread;
  const { job } = stretch;
  const release = await thread.hold(job);
  const opened = open();
  stretch.deadline = thread.deadline;
  const stopTimer = stretch.deadline && later(stretch.deadline.cutOff - Date.now(), () => stretch.cutOff());

  async function work(): Promise<unknown> {
    try {
      const known = await opened;
      stretch.record = (job ? journal.history.jobs.get(job) : journal.history.run) as RunRecord;
      stretch.epoch = journal.epoch;
      stretch.giver = stretch.record?.start.giver;
      return known ?? (await (job ? driveJob(stretch) : drive(stretch)));
    } finally {
      stretch.ending = true;
      if (stretch.unstored && !stretch.lost) thread.faults.set(job, stretch.fatal);
      else thread.faults.delete(job);
      stretch.silence.stop();
      stopTimer?.();
      await release();
      thread.setLive(job);
      if (stretch.record) thread.stir();
    }
  }
  const live = { stretch, result: work() as Promise<Result> };
  live.result.catch(ignore);
  thread.setLive(job, live);
  await opened.catch(() => live.result);
  return live;
}

/** In the journal's turn, so that it cannot undo what a commit that is under way has listed. */
export async function updateListing({ setup, address, journal }: Driver): Promise<void> {
  for (;;) {
    let listedAt: number | undefined;
    await journal.append(async () => {
      if (await relist(setup.store, address, journal.history).catch(throwStoreError)) listedAt = journal.seq;
      return [];
    });
    // What it wrote may be older than what another process had listed.
    if (listedAt !== undefined) await journal.sync();
    if ((listedAt ?? journal.seq) === journal.seq) return;
  }
}

/** A thread is listed before its first event is stored, so that none can exist and not be found. */
export async function listIfNew({ setup, address, journal }: Driver): Promise<void> {
  if (!journal.seq) await enlist(setup.store, address, journal.history).catch(throwStoreError);
}

/** A deletion in another process may have taken that entry away just before the event was stored. */
export const keepListed = ({ setup, address, journal }: Driver): Promise<unknown> =>
  journal.append(() => listAgain(setup.store, address, journal.history).then(() => []));

/** Stores the start of a run, after the end of one that was still open. */
export async function startRun(
  { setup, address, journal }: Driver,
  stretch: Stretch,
  content: readonly Part[],
  more: () => Partial<Entry & { type: "run_start" }>,
): Promise<undefined> {
  await enlist(setup.store, address, journal.history, textOf(content)).catch(throwStoreError);
  const entries = (): Entry[] => {
    const { openRun } = journal.history;
    const start = {
      type: "run_start",
      runId: randomId(),
      content,
      strategy: setup.strategy.name,
      key: randomId(),
      ...more(),
    } as const;
    return [...(openRun ? endRun(openRun, "superseded") : []), start];
  };
  await journal.append(entries, undefined, stretch);
}
