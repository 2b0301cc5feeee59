// What is due: when a thread has something to do by itself. This follows from the history alone. The store keeps the
// earliest such time apart from the thread, so that `agent.wake()` reads only those that are due.

import { randomId } from "../base/ids.ts";
import type { Address } from "../contracts/events.ts";
import type { Store } from "../contracts/store.ts";
import type { History } from "../fold/history.ts";
import type { Entry, Recorded } from "../fold/recorded.ts";
import type { RunRecord } from "../fold/run-record.ts";
import { throwStoreError } from "../journal/format.ts";
import type { Journal } from "../journal/journal.ts";
import { DUE, dueKey, namesIn } from "../journal/keys.ts";

/** The oldest signal that ends a wait. One that came after the timeout is too late, however late this is asked. */
function signalFor(
  signals: Iterable<Recorded<"signal">>,
  { signal: name, until = Infinity }: Recorded<"wait">,
) {
  for (const signal of signals) if (signal.name === name && signal.time <= until) return signal;
  return undefined;
}

/** The events that end the waits and the questions that are over by now. Each signal ends one wait. */
export function waitEnds(
  history: History,
  now: number,
  ...records: Pick<RunRecord, "waiting" | "asking">[]
): Entry[] {
  const signals = new Set(history.signals.values());
  const ends: Entry[] = [];
  for (const { waiting, asking } of records) {
    for (const wait of waiting.values()) {
      const { id, agent, scope, job, until = Infinity } = wait;
      const signal = signalFor(signals, wait);
      if (signal) signals.delete(signal);
      if (signal || until <= now)
        ends.push({ type: "wait_end", agent, scope, job, id, signalId: signal?.id, data: signal?.data });
    }
    for (const { id, agent, scope, job, expiresAt = Infinity } of asking.values()) {
      if (expiresAt <= now)
        ends.push({ type: "decision", agent, scope, job, decision: { id, action: "reject" }, expired: true });
    }
  }
  return ends;
}

/** The same for all the work that nobody drives. A run that a rewind holds takes no signal, but its questions expire. */
export const overdue = (history: History, now: number): Entry[] =>
  waitEnds(
    history,
    now,
    ...history.open.flatMap((record) => {
      if (!record.isHeld) return record.status === "running" ? [] : record;
      return record.dormant === "rewound" ? { asking: record.asking, waiting: new Map() } : [];
    }),
  );

/** Whether a message may start a run. A run that will not go on by itself, and waits for nothing, gives way. */
export function isFree({ openRun: run }: History): boolean {
  if (!run) return true;
  if (run.status === "failed") return run.isHeld || !(run.asking.size || run.waiting.size || run.ready);
  return run.status === "running" && run.isHeld;
}

/** The messages that may start a run once their time has come. */
export const wakingMessages = ({ inbox, asleepBefore }: History): Recorded<"inbox">[] =>
  [...inbox.values()].filter(({ seq }) => seq > asleepBefore);

/**
 * The times at which the run, or the job named, has something to do. 0 is at once. Work that is under way stays due, in
 * case its process dies, unless a caller waits for it. With `everyRun`, it does so even then.
 */
export function dueTimes(history: History, everyRun?: boolean): [time: number, job?: string][] {
  const times: [number, string?][] = [];
  for (const record of history.open) {
    const { start, status, dormant, ready, unattended, retryAt, waiting, woken, asking } = record;
    const job = start.type === "job_start" ? start.id : undefined;
    if (dormant !== "copied")
      for (const { expiresAt = Infinity } of asking.values()) times.push([expiresAt, job]);
    if (record.isHeld) continue;
    if (retryAt) times.push([retryAt, job]);
    if (ready || (status === "running" && (everyRun || job || unattended || woken.size)))
      times.push([0, job]);
    for (const wait of waiting.values())
      times.push([signalFor(history.signals.values(), wait) ? 0 : (wait.until ?? Infinity), job]);
  }
  if (isFree(history) || history.run?.status === "running")
    for (const { at = 0 } of wakingMessages(history)) times.push([at]);
  return times;
}

const keyOf = ({ owner = "", threadId }: Address): string => dueKey(owner, threadId);

/** Called before an event that may make something due, so that a crash straight after it cannot hide that. */
export async function markDue(store: Store, address: Address): Promise<void> {
  await store.write({ put: [[keyOf(address), `0 ${randomId()}`]] });
  await store.alarm?.(0, address);
}

export async function updateDue(store: Store, address: Address, journal: Journal): Promise<void> {
  const key = keyOf(address);
  for (;;) {
    // The mark is read before the journal, and no two marks are equal, so one for an unseen event is never overwritten.
    const old = await store.get(key);
    await journal.sync();
    const time = Math.max(
      0,
      dueTimes(journal.history, store.recovers?.(address)).reduce(
        (soonest, [each]) => Math.min(soonest, each),
        Infinity,
      ),
    );
    // Whoever has the lock may have made the mark for a run that is about to start, and updates it when it lets go.
    if (time && old?.startsWith("0 ") && store.recovers?.(address) && (await store.locks?.held(journal.key)))
      return;
    const value = time < Infinity ? `${time} ${journal.seq}` : undefined;
    const change = value ? { put: [[key, value] as [string, string]] } : { delete: [key] };
    if (value === old || (await store.write({ ...change, expect: [key, old] })))
      return store.alarm?.(value ? time : undefined, address);
  }
}

export async function listDue(store: Store): Promise<{ address: Required<Address>; time: number }[]> {
  const entries = await store.list(DUE).catch(throwStoreError);
  return entries.map(([key, value]) => ({ address: namesIn(key), time: Number.parseFloat(value) || 0 }));
}
