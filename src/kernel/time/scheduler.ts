// Doing what has fallen due: ending waits, resuming what they held up, and starting runs from the inbox.
// The journal says what that is. A timer or an alarm only has the thread look, so one that comes twice does no harm.

import { isBusy, SeleError, threadBusy } from "../base/errors.ts";
import type { Entry } from "../fold/recorded.ts";
import { Stretch } from "../run/stretch.ts";
import { waitEnds } from "../run/waits.ts";
import { POLL_INTERVAL } from "../thread/other-tabs.ts";
import type { Writer } from "../thread/writer.ts";
import { dueTimes, isFree, updateDue } from "./due.ts";
import { begin, startRun, updateListing } from "./launch.ts";

/** Work that brings its process down again and again is given up after this many tries. */
const MAX_STALLS = 5;

/**
 * Starts all that is due, and gives the time at which to look again. Without locks, work that is under way elsewhere
 * looks like work whose process died, so it is taken over only if `insistent`.
 */
export async function wake(writer: Writer, insistent?: boolean): Promise<number> {
  const { journal, setup, live, address } = writer;
  const isOurs = (job?: string) => {
    const record = job ? journal.history.jobs.get(job) : journal.history.run;
    return (
      !live.has(job) && (insistent || setup.store.locks || record?.status !== "running" || record.dormant)
    );
  };
  const timesOfOurs = () => dueTimes(journal.history).filter(([, job]) => isOurs(job));

  await writer.read(async () => {
    const { history } = journal;
    await journal.append(() =>
      waitEnds(
        history,
        writer.setup.now(),
        ...history.open.filter(({ status, dormant }) => status === "paused" && !dormant),
      ),
    );
    const due = new Set(timesOfOurs().flatMap(([time, job]) => (time <= writer.setup.now() ? [job] : [])));
    for (const job of due) {
      const stretch = new Stretch(writer, writer.context, job);
      await begin(writer, stretch, () => open(writer, stretch)).catch((error) => {
        if (!isBusy(error)) throw error;
      });
    }
  });
  await updateDue(setup.store, address, journal);
  await updateListing(writer);
  // What is due and could not start is another process's, which may yet die.
  const now = writer.setup.now();
  return timesOfOurs().reduce(
    (next, [time]) => Math.min(next, time > now - POLL_INTERVAL && time ? time : now + POLL_INTERVAL),
    Infinity,
  );
}

/** By now this process has the lock and the latest events, which may show that another has been quicker. */
async function open(writer: Writer, stretch: Stretch): Promise<undefined> {
  const { journal } = writer;
  const { history } = journal;
  const { job } = stretch;
  const now = writer.setup.now();
  if (!dueTimes(history).some(([time, whose]) => whose === job && time <= now)) throw threadBusy();

  const record = job ? history.jobs.get(job) : isFree(history) ? undefined : history.run;
  if (record) {
    if (record.stalls >= MAX_STALLS)
      stretch.fatal = new SeleError(
        "server_error",
        `It was resumed ${MAX_STALLS} times, and stored nothing.`,
      );
    const resumed: Entry = job ? { type: "job_resume" } : { type: "run_resume", unattended: true };
    const entries = () => [...waitEnds(history, writer.setup.now(), record), resumed];
    await journal.append(entries, { agent: record.start.agent, scope: record.root, job }, stretch);
    return;
  }
  const message = [...history.inbox.values()].find(({ at = 0 }) => at <= now);
  if (!message) throw threadBusy();
  await startRun(writer, stretch, message.content, () => {
    if (!journal.history.inbox.has(message.id)) throw threadBusy();
    return { messageId: message.id, fromJob: message.fromJob, wakes: message.wakes, unattended: true };
  });
}
