// The list of an owner's threads. Each has a small entry, so that listing them reads none of them.

import { demandInput } from "../base/checks.ts";
import type { Address } from "../contracts/events.ts";
import type { ThreadStatus } from "../contracts/state.ts";
import type { Store } from "../contracts/store.ts";
import type { ListOptions, ThreadInfo, ThreadPage } from "../contracts/thread.ts";
import type { History } from "../fold/history.ts";
import type { StoredEvent } from "../fold/recorded.ts";
import { headKey } from "./format.ts";
import { LISTINGS, listingKey, namesIn, threadKey } from "./keys.ts";

const TITLE_LENGTH = 80;

/** `rank` is `updatedAt` with a fraction, which orders threads that were used in the same millisecond. */
type Listed = ThreadInfo & { rank?: number };

let lastRank = 0;

/** The status that a commit will give its thread, if it resumes, pauses or ends the run. */
export function statusAfter(events: readonly StoredEvent[]): ThreadStatus | undefined {
  const last = events.at(-1) as StoredEvent;
  if (last.type === "run_end") return last.reason ? "stopped" : "done";
  if (last.type === "run_resume") return "running";
  if (last.type === "run_pause") return "paused";
  return last.type === "run_error" ? "failed" : undefined;
}

function entryOf(id: string, history: History, status = statusOf(history), input = ""): Listed {
  const { run, details, jobs } = history;
  const asking = [...(status === "paused" && run ? [run] : []), ...jobs.values()];
  lastRank = Math.max(Date.now(), lastRank + 0.001);
  return {
    id,
    title: details.title ?? (history.firstInput ?? input).slice(0, TITLE_LENGTH).toWellFormed(),
    createdAt: history.createdAt ?? Date.now(),
    updatedAt: Date.now(),
    rank: lastRank,
    status,
    pending: asking.reduce((count, record) => count + record.asking.size, 0) || undefined,
    jobs: jobs.size || undefined,
    meta: details.meta,
  };
}

const statusOf = ({ run, results }: History): ThreadStatus =>
  (run?.status === "ended" ? results.get(run.start.runId)?.status : run?.status) ?? "idle";

/** Puts a thread at the top of the list: a new one, or one that is about to run with this `input`. */
export async function enlist(
  store: Store,
  { owner = "", threadId }: Address,
  history: History,
  input?: string,
) {
  const entry = entryOf(threadId, history, input === undefined ? undefined : "running", input);
  await store.write({ put: [[listingKey(owner, threadId), JSON.stringify(entry)]] });
}

/** Lists a thread that exists and has no entry. */
export async function listAgain(store: Store, address: Address, history: History): Promise<void> {
  const { owner = "", threadId } = address;
  const key = listingKey(owner, threadId);
  if (await store.get(key)) return;
  await enlist(store, address, history);
  if (!(await store.get(headKey(threadKey(owner, threadId))))) await store.write({ delete: [key] });
}

/** Brings a thread's entry up to date, in its place. One that has been deleted stays away. True if it changed. */
export async function relist(
  store: Store,
  { owner = "", threadId }: Address,
  history: History,
  status?: ThreadStatus,
): Promise<boolean> {
  const key = listingKey(owner, threadId);
  for (;;) {
    const old = await store.get(key);
    if (old === undefined) return false;
    const { updatedAt, rank } = parseEntry([key, old]);
    const fresh = entryOf(threadId, history, status);
    // A new thread is listed just before its first event, which gives `createdAt`.
    const entry = JSON.stringify({ ...fresh, updatedAt: Math.max(updatedAt, history.createdAt ?? 0), rank });
    if (entry === old) return false;
    if (await store.write({ put: [[key, entry]], expect: [key, old] })) return true;
  }
}

/** A damaged entry still names its thread, which can then be opened or deleted. */
function parseEntry([key, text]: [string, string]): Listed {
  const known = { title: "", createdAt: 0, updatedAt: 0 };
  try {
    Object.assign(known, JSON.parse(text));
  } catch {}
  return { ...known, id: namesIn(key).threadId };
}

export async function listThreads(store: Store, options: ListOptions): Promise<ThreadPage> {
  const { owner = "", cursor, limit = 100, order = "id" } = options;
  demandInput(Number.isInteger(limit) && limit > 0, "limit must be a positive integer.");
  demandInput(order === "id" || order === "recent", 'order must be "id" or "recent".');
  const byId = order === "id";
  const range = byId ? { after: cursor ? listingKey(owner, cursor) : undefined, limit: limit + 1 } : {};
  let entries = (await store.list(listingKey(owner), range)).map(parseEntry);

  const place = ({ id, updatedAt, rank = updatedAt }: Listed) =>
    byId ? id : `${Number(rank).toFixed(3).padStart(20, "0")} ${id}`;
  if (!byId) {
    const places = new Map(entries.map((entry) => [place(entry), entry]));
    const rest = [...places.keys()].filter((each) => !cursor || each < cursor);
    entries = rest
      .sort()
      .reverse()
      .map((each) => places.get(each) as Listed);
  }
  const threads = await Promise.all(entries.slice(0, limit).map((entry) => infoOf(store, owner, entry)));
  return entries.length > limit ? { threads, cursor: place(entries[limit - 1] as Listed) } : { threads };
}

/** A run whose process died is still listed as running, which its lock shows to be untrue. */
export async function infoOf(store: Store, owner: string, { rank: _, ...info }: Listed): Promise<ThreadInfo> {
  const isDead = info.status === "running" && (await store.locks?.held(threadKey(owner, info.id))) === false;
  return isDead ? { ...info, status: "interrupted" } : info;
}

export async function* everyEntry(store: Store): AsyncGenerator<{ owner: string; entry: Listed }> {
  for (let after: string | undefined; ; ) {
    const page = await store.list(LISTINGS, { after, limit: 500 });
    if (!page.length) return;
    for (const stored of page) yield { owner: namesIn(stored[0]).owner, entry: parseEntry(stored) };
    after = page.at(-1)?.[0];
  }
}

/** Every owner's threads in which no run has started since `time`, and those whose entry is damaged. */
export async function* unusedSince(store: Store, time: number): AsyncGenerator<Required<Address>> {
  for await (const { owner, entry } of everyEntry(store))
    if (entry.updatedAt <= time) yield { owner, threadId: entry.id };
}
