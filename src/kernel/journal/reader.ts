// A thread's events as this process has them, and the history folded from them. It may have only the latest turns,
// and a snapshot for the rest.

import { type Address, addressed } from "../contracts/events.ts";
import type { StoredFiles } from "../contracts/files.ts";
import type { Store } from "../contracts/store.ts";
import { History } from "../fold/history.ts";
import type { Recorded, StoredEvent } from "../fold/recorded.ts";
import { type Head, readHead, throwStoreError } from "./format.ts";
import { threadKey } from "./keys.ts";
import { MISSING, Records } from "./records.ts";
import { historyOf, partsIn, SNAPSHOT_VERSION, type Snapshot, snapshotOf } from "./snapshot.ts";

export interface ReaderListener {
  /** `own` tells this process's appends from what it read. */
  onEvents(events: Recorded[], own: boolean): void;
  /** These come before all that it has heard of. The first time, they come with what `summary` gave for a snapshot. */
  onEarlier(events: Recorded[], summary?: unknown): void;
  /** The thread was deleted or replaced. */
  onReset(): void;
  /** What observers need from a snapshot, as JSON. */
  summary(): unknown;
}

type Saved = [
  version: number,
  snapshot: Snapshot,
  summary: unknown,
  journalSize: number,
  countsFrom?: number,
];

/** In characters. A new snapshot is due when the events after the last take this much, and an eighth of what it does. */
const SNAPSHOT_AFTER = 131_072;
const RECORDS_AT_ONCE = 256;

export class Reader implements StoredFiles {
  history = new History();
  seq = 0;
  /** How many of the latest turns are wanted in memory. It only grows. */
  turns = 0;
  readonly key: string;

  protected readonly store: Store;
  /** As the store last had them. Both are absent for a thread that does not exist. */
  protected head?: Head;
  protected records?: Records;
  readonly #address: Address;
  readonly #listener: ReaderListener;
  /** How many events are left out at the start. */
  #earlier = 0;
  /** The size of the whole journal, and the size that it must reach for the next snapshot. */
  #size = 0;
  #snapshotAt = SNAPSHOT_AFTER;
  #interval = SNAPSHOT_AFTER;
  /** A rewind has made the last snapshot useless, so the next is stored one interval early, and the one after it late. */
  #spoilt = false;

  constructor(store: Store, address: Address, listener: ReaderListener) {
    this.key = threadKey(address.owner ?? "", address.threadId);
    this.store = store;
    this.#address = address;
    this.#listener = listener;
  }

  get index(): History["files"] {
    return this.history.files;
  }

  get folders(): History["folders"] {
    return this.history.folders;
  }

  async blob(seq: number): Promise<string> {
    const blob = this.records && (await this.store.get(this.records.blobKey(seq)).catch(throwStoreError));
    return blob ?? throwStoreError(MISSING);
  }

  /** Reads what was appended since this process last looked. */
  protected async read(): Promise<void> {
    // What is missing may be of a thread that is being deleted, which a second look at the head will show.
    await this.#read()
      .catch((error) => (error === MISSING ? this.#read() : Promise.reject(error)))
      .catch(throwStoreError);
  }

  async #read(): Promise<void> {
    const head = await readHead(this.store, this.key);
    if (this.head && head?.epoch !== this.head.epoch) this.#reset();
    if (!head) return;
    const records = this.records ?? new Records(this.store, this.key, head.epoch, new Map());
    if (!this.seq && this.turns < Infinity && (await this.#restore(records, head)))
      return this.readEarlier(this.turns);

    const news = await readAll(records, this.seq, head.seq);
    // A rewind folds again all that it leaves.
    await this.readEarlier(news.some(hasRewind) ? Infinity : this.turns);
    this.#opened(records, head, this.seq, news);
    this.accept(news, false);
  }

  /** The records may have run ahead of the head that was read. */
  #opened(records: Records, { epoch, seq }: Head, after: number, news: Sized[]): void {
    this.records = records;
    this.head = {
      epoch,
      seq: seq === undefined ? seq : news.reduce((last, { events }) => last + events.length, after),
    };
  }

  /** Opens the thread from its snapshot, if it has one that can be used. */
  async #restore(records: Records, head: Head): Promise<boolean> {
    const text = await this.store.get(records.snapshotKey);
    if (!text) return false;
    try {
      const { value, fill } = records.decode<Saved>(text);
      const [version, snapshot, summary, size, countsFrom = size] = value;
      if (!(version >= 1 && version <= SNAPSHOT_VERSION)) return false;
      this.#interval = intervalAfter(text);
      this.#snapshotAt = countsFrom + this.#interval;
      const { start, main } = snapshot;
      const news = await readAll(records, start.seq, Math.max(start.seq, head.seq as number));
      if (news.some(hasRewind)) return false;

      const history = historyOf(snapshot);
      const saved = partsIn(main.messages);
      await fill((holder) => !saved.has(holder));
      const events = this.#fold(history, start.seq, news);
      // An image that has been summarised away since is never read.
      const conversations = [
        history.main,
        ...history.open.concat(history.run ?? []).flatMap((each) => [...each.conversations.values()]),
      ];
      const needed = partsIn(conversations.flatMap(({ messages, task }) => [...messages, task ?? []].flat()));
      await fill((holder) => saved.has(holder) && needed.has(holder));

      this.#opened(records, head, start.seq, news);
      this.history = history;
      this.seq = start.seq + events.length;
      this.#earlier = start.seq - 1;
      this.#size = news.reduce((sum, record) => sum + record.size, size);
      this.#listener.onEarlier([start], summary);
      this.#listener.onEvents(events, false);
      return true;
    } catch {
      // If the fault is not the snapshot's, reading the whole journal meets it again.
      return false;
    }
  }

  /** Reads back until it has this many of the latest turns. */
  protected async readEarlier(turns: number): Promise<void> {
    const { history, records } = this;
    const before = (count: number) => (history.turns[history.turns.length - count] ?? 1) - 1;
    let count = Math.max(turns, 1);
    if (!records || before(count) >= this.#earlier) return;
    // Each turn starts a record. Whole turns can be folded by themselves, unless an earlier job works on in them.
    let news = await readAll(records, before(count), this.#earlier, RECORDS_AT_ONCE);
    for (; before(count) && !standAlone(news); count *= 2)
      news = [...(await readAll(records, before(count * 2), before(count), RECORDS_AT_ONCE)), ...news];
    const after = before(count);
    const past = new History();
    const events = this.#fold(past, after, news);
    history.kept = [...past.kept, ...history.kept];
    history.results = new Map([...past.results, ...history.results]);
    this.#earlier = after;
    this.#listener.onEarlier(events);
  }

  /** Stores a snapshot, if one is due and the latest event is the start of a turn. */
  protected async saveSnapshot(expect: [string, string | undefined]): Promise<void> {
    const { history, records } = this;
    const dueAt = Math.max(SNAPSHOT_AFTER, this.#snapshotAt - (this.#spoilt ? this.#interval : 0));
    if (!records || this.#size < dueAt || history.turns.at(-1) !== this.seq) return;
    const from = Math.max(this.#size, this.#snapshotAt);
    const saved: Saved = [SNAPSHOT_VERSION, snapshotOf(history), this.#listener.summary(), this.#size, from];
    const { text, put, stored } = records.encode(saved, true);
    this.#interval = intervalAfter(text);
    this.#snapshotAt = from + this.#interval;
    this.#spoilt = false;
    // One that is nearly as large as the journal saves nothing.
    if (
      text.length < this.#size / 2 &&
      (await this.store.write({ put: [...put, [records.snapshotKey, text]], expect }))
    )
      stored();
  }

  /** Takes in records that follow the latest. */
  protected accept(news: Sized[], own: boolean): Recorded[] {
    let events: Recorded[];
    try {
      events = this.#fold(this.history, this.seq, news);
    } catch (error) {
      // The history is now partly updated, so the next read starts afresh, and reports the same damage.
      this.#reset();
      throw error;
    }
    this.seq += events.length;
    for (const { size } of news) this.#size += size;
    if (news.some(hasRewind)) this.#spoilt = true;
    if (events.length) this.#listener.onEvents(events, own);
    return events;
  }

  #fold(history: History, after: number, records: Sized[]): Recorded[] {
    const events: Recorded[] = [];
    for (const { events: record } of records) {
      if (record[0]?.type === "run_start") history.turns.push(after + events.length + 1);
      for (const event of record as Recorded[])
        history.read(addressed(event, this.#address), after + events.push(event));
    }
    history.settle();
    return events;
  }

  #reset(): void {
    this.history = new History();
    this.seq = this.#earlier = this.#size = 0;
    this.#snapshotAt = SNAPSHOT_AFTER;
    this.head = this.records = undefined;
    this.#listener.onReset();
  }
}

/** A record, and the characters that it takes to read. */
export interface Sized {
  events: StoredEvent[];
  size: number;
}

const intervalAfter = (snapshot: string): number => Math.max(SNAPSHOT_AFTER, snapshot.length / 8);

/** Whether records have the start of every job that they have events of. */
function standAlone(records: Sized[]): boolean {
  const jobs = new Set<string | undefined>([undefined]);
  return records.every(({ events }) =>
    events.every((event) => jobs.has(event.job) && (event.type !== "job_start" || jobs.add(event.id))),
  );
}

const hasRewind = ({ events }: Sized): boolean => events.some((event) => event?.type === "rewind");

async function readAll(records: Records, after: number, until?: number, limit?: number): Promise<Sized[]> {
  const all: Sized[] = [];
  for await (const page of records.read(after, until, limit))
    for (const { value, fill } of page) all.push({ events: value, size: await fill() });
  return all;
}
