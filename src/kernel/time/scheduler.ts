// The scheduler: it ends waits, resumes what they held up or a crash cut off, and starts runs from the inbox.
// The journal says what is due. A timer or an alarm only has the thread look, so one that comes twice does no harm.

import { ignore, later, limiter } from "../base/async.ts";
import { coded, failureOf, isBusy, SeleError, threadBusy } from "../base/errors.ts";
import type { Address } from "../contracts/events.ts";
import type { Deadline, WakeOptions } from "../contracts/thread.ts";
import type { RunRecord } from "../fold/run-record.ts";
import type { Setup } from "../run/setup.ts";
import { Stretch } from "../run/stretch.ts";
import type { Driver } from "./driver.ts";
import { dueTimes, isFree, listDue, overdue, updateDue, waitEnds, wakingMessages } from "./due.ts";
import { begin, startRun, updateListing } from "./launch.ts";

/** A dead process says nothing, so its work is checked on this often. */
export const POLL_INTERVAL = 1000;
/** A thread that cannot be woken, as when its store is down, is tried this often, ever more slowly. */
const WAKE_ATTEMPTS = 8;

/** How one look at a thread goes. It `takesOver` if it comes from `agent.wake()`, and not from a timer. */
type Look = WakeOptions & { takesOver?: boolean };

const isOver = (deadline?: Deadline) => deadline && Date.now() >= deadline.lastStart;

/** An agent's timers. One holds its thread's address, and not the thread. */
export class Scheduler {
  readonly #setup: Setup;
  readonly #open: (address: Address) => Driver;
  /** What cancels each thread's timer, by its key. */
  readonly #timers = new Map<string, () => void>();
  /** Thousands of looks at once would hold up the renewal of leases, which waits behind them for the store. */
  readonly #fewAtOnce = limiter(16);
  readonly #stirred = new Set<Driver>();

  constructor(setup: Setup, open: (address: Address) => Driver) {
    this.#setup = setup;
    this.#open = open;
  }

  /** Has a thread look for what is due. Asked again before that has begun, it still looks once. */
  stir(thread: Driver, failures = 0): void {
    const { key, history } = thread.journal;
    const mayBeDue = history.timed || this.#timers.has(key);
    if (!(mayBeDue || this.#setup.store.recovers?.(thread.address)) || this.#stirred.has(thread)) return;
    this.#stirred.add(thread);
    const retry = () => {
      // Otherwise it was only to tidy up, and must not keep alive a process that has closed its database.
      if (!mayBeDue) return;
      const time = failures < WAKE_ATTEMPTS ? this.#setup.now() + POLL_INTERVAL * 2 ** failures : Infinity;
      this.#setTimer(thread, time, failures + 1);
    };
    thread
      .command(async () => this.#stirred.delete(thread))
      .then(() => look(thread))
      .then((time) => this.#setTimer(thread, time), retry);
  }

  /** Does all that is due in the store, and gives the next time at which something will be. */
  async wake(options: WakeOptions = {}): Promise<number | undefined> {
    const { store, now } = this.#setup;
    const { thread: only, onError = console.error } = options;
    const due = only ? [{ address: only }] : (await listDue(store)).filter(({ time }) => time <= now());
    // One thread's trouble does not keep the others asleep.
    const work = due.map(({ address }) => this.#work(address, { ...options, onError }).catch(onError));
    const times = await Promise.all(work);
    const soon = now() + POLL_INTERVAL;
    const next = only
      ? (times[0] ?? Infinity)
      : (await listDue(store)).reduce((next, { time }) => Math.min(next, time || soon), Infinity);
    return next < Infinity ? next : undefined;
  }

  async #work({ threadId, owner = "" }: Address, options: WakeOptions): Promise<number> {
    const { context, deadline } = options;
    const thread = this.#open({ threadId, owner });
    thread.contexts.meet({ threadContext: await context?.({ threadId, owner }) });
    // What ends may leave something else due, and so may a run that ends at an earlier request's deadline.
    for (let takesOver = true; ; takesOver = Boolean(deadline)) {
      const { seq } = thread.journal;
      const time = await this.#fewAtOnce(() => {
        if (!thread.deadline || !isOver(deadline)) thread.visit({ deadline });
        return look(thread, { ...options, takesOver });
      });
      this.#setTimer(thread, time);
      // Work that has more time than this is waited for by the request that gave it.
      const live = [...thread.live.values()].filter(
        ({ stretch }) => !deadline || (stretch.deadline?.cutOff ?? Infinity) <= deadline.cutOff,
      );
      await Promise.all(live.map(({ result }) => result.catch(ignore)));
      if (!live.length && seq === thread.journal.seq) return time;
    }
  }

  #setTimer({ address, deadline, journal: { key } }: Driver, time: number, failures = 0): void {
    this.#timers.get(key)?.();
    this.#timers.delete(key);
    if (time < Infinity && !deadline && !this.#setup.store.alarm)
      this.#timers.set(
        key,
        later(time - this.#setup.now(), () => this.stir(this.#open(address), failures)),
      );
  }
}

/** Starts all that is due in one thread, and gives the time at which to look again. */
async function look(thread: Driver, how: Look = {}): Promise<number> {
  const { journal, setup, live, address } = thread;
  const everyRun = how.takesOver && setup.store.recovers?.(address);
  // Without locks, work that is under way elsewhere looks like work whose process died.
  const isOurs = (job?: string) => {
    const record = job ? journal.history.jobs.get(job) : journal.history.run;
    return (
      !live.has(job) && (how.takesOver || setup.store.locks || record?.status !== "running" || record.dormant)
    );
  };
  const timesOfOurs = () => dueTimes(journal.history, everyRun).filter(([, job]) => isOurs(job));

  await thread.read(async () => {
    await journal.append(() => overdue(journal.history, setup.now()));
    const due = new Set(timesOfOurs().flatMap(([time, job]) => (time <= setup.now() ? [job] : [])));
    for (const job of due) {
      if (mustQueue(thread, job) || isOver(how.deadline ?? thread.deadline)) continue;
      const stretch = new Stretch(thread, job);
      await begin(thread, stretch, () => open(thread, stretch, everyRun, how.attempts)).then(
        ({ result }) =>
          void result.catch((error) => isBusy(error) || error.code === "time_limit" || how.onError?.(error)),
        (error) => isBusy(error) || Promise.reject(error),
      );
    }
  });
  await updateDue(setup.store, address, journal);
  await updateListing(thread);
  // What is due and could not start is another process's, which may yet die.
  const now = setup.now();
  return timesOfOurs().reduce(
    (next, [time]) => Math.min(next, time > now - POLL_INTERVAL && time ? time : now + POLL_INTERVAL),
    Infinity,
  );
}

/** Whether a job is a subagent that has to wait until fewer are at work. */
function mustQueue({ journal, setup }: Driver, job?: string): boolean {
  const { jobs } = journal.history;
  const record = jobs.get(job as string);
  if (!record?.start.delegates || record.status === "running") return false;
  const working = [...jobs.values()].filter(({ start, status }) => start.delegates && status === "running");
  return working.length >= setup.limits.maxSubagents;
}

/** By now this process has the lock and the latest events, which may show that another has been quicker. */
async function open(thread: Driver, stretch: Stretch, everyRun?: boolean, attempts = 5): Promise<undefined> {
  const { journal, setup } = thread;
  const { history } = journal;
  const { job } = stretch;
  const now = setup.now();
  if (!dueTimes(history, everyRun).some(([time, whose]) => whose === job && time <= now)) throw threadBusy();

  const record = job ? history.jobs.get(job) : isFree(history) ? undefined : history.run;
  if (record) {
    const fault = thread.faults.get(job);
    const after = fault ? failureOf(coded(fault, "server_error", "It failed")) : record.lastFault;
    if (record.stalls >= attempts) stretch.giveUp(crashLoop(thread.address, record, after));
    const entries = () => {
      if (mustQueue(thread, job)) throw threadBusy();
      const type = job ? "job_resume" : "run_resume";
      return [
        ...waitEnds(history, setup.now(), record),
        { type, unattended: !job || undefined, after } as const,
      ];
    };
    await journal.append(entries, { agent: record.start.agent, scope: record.root, job }, stretch);
    return;
  }
  const message = wakingMessages(history).find(({ at = 0 }) => at <= now);
  if (!message) throw threadBusy();
  await startRun(thread, stretch, message.content, () => {
    if (!journal.history.inbox.has(message.id)) throw threadBusy();
    const { id: messageId, note, fromJob, wakes, giver } = message;
    return { messageId, note, fromJob, wakes, giver, unattended: true };
  });
}

/** Work that brings its process down again and again is given up, with all that is known of the cause. */
function crashLoop(
  { threadId }: Address,
  { stalls, calls }: RunRecord,
  cause?: RunRecord["lastFault"],
): SeleError {
  const inFlight = [...calls.values()].filter(({ started, result }) => started && !result);
  const clues = [
    `Work in the thread "${threadId}" was resumed ${stalls} times, and stored nothing.`,
    inFlight.length && `It was in a call of ${[...new Set(inFlight.map(({ name }) => name))].join(", ")}.`,
    cause?.message,
  ];
  return new SeleError(cause?.code ?? "server_error", clues.filter(Boolean).join(" "));
}
