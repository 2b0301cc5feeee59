// When a thread will next have something to do by itself. The store keeps that time apart from the thread, so that
// `agent.wake()` reads only those that are due.

import { randomId } from "../base/ids.ts";
import type { Address } from "../contracts/events.ts";
import type { Store } from "../contracts/store.ts";
import type { History } from "../fold/history.ts";
import type { Recorded } from "../fold/recorded.ts";
import { throwStoreError } from "../journal/format.ts";
import type { Journal } from "../journal/journal.ts";
import { DUE, dueKey, namesIn } from "../journal/keys.ts";

/** The oldest signal that ends a wait. One that came after the timeout is too late, however late this is asked. */
export function signalFor(
  signals: Iterable<Recorded<"signal">>,
  { signal: name, until = Infinity }: Recorded<"wait">,
) {
  for (const signal of signals) if (signal.name === name && signal.time <= until) return signal;
  return undefined;
}

/** Whether a message may start a run. A run that will not go on by itself, and waits for nothing, gives way. */
export function isFree({ openRun: run }: History): boolean {
  if (!run) return true;
  return run.status === "failed"
    ? !run.asking.size && !run.waiting.size
    : run.status === "running" && run.dormant;
}

/** The times at which the run, or the job named, has something to do. 0 is at once. */
export function dueTimes(history: History): [time: number, job?: string][] {
  const times: [number, string?][] = [];
  for (const record of history.open) {
    const { status, dormant, ready, waiting, woken, asking } = record;
    if (dormant || status === "failed") continue;
    const job = record.start.type === "job_start" ? record.start.id : undefined;
    // Nobody is there to resume such work if its process dies, so it stays due for as long as it is running.
    if (ready || (status === "running" && (job || record.unattended || woken.size))) times.push([0, job]);
    for (const wait of waiting.values())
      times.push([signalFor(history.signals.values(), wait) ? 0 : (wait.until ?? Infinity), job]);
    for (const { expiresAt = Infinity } of asking.values()) times.push([expiresAt, job]);
  }
  if (isFree(history) || history.run?.status === "running")
    for (const { at = 0 } of history.inbox.values()) times.push([at]);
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
    // In this order, and with a value that never comes twice, nobody overwrites a mark for an event that they missed.
    const old = await store.get(key);
    await journal.sync();
    const time = Math.max(
      0,
      dueTimes(journal.history).reduce((soonest, [each]) => Math.min(soonest, each), Infinity),
    );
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
