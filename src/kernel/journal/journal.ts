// One thread's append-only list of events. Each is stored first, then folded into the history, then announced.

import { ignore, limiter } from "../base/async.ts";
import { SeleError, threadBusy } from "../base/errors.ts";
import { randomId } from "../base/ids.ts";
import { jsonForm } from "../base/json.ts";
import { type Address, MAIN, type Source } from "../contracts/events.ts";
import type { Batch, Store } from "../contracts/store.ts";
import type { Entry, Recorded, StoredEvent } from "../fold/recorded.ts";
import { type Head, headKey, headValue, storeError, throwStoreError } from "./format.ts";
import { Reader, type ReaderListener } from "./reader.ts";
import { type Encoded, Records } from "./records.ts";

export interface JournalListener extends ReaderListener {
  /** Asked before this process stores events. */
  beforeWrite(events: readonly StoredEvent[]): Promise<unknown> | undefined;
}

/** Works out a commit from the latest history. It is asked again if another process appends first. */
export type Decide = () => readonly Entry[] | Promise<readonly Entry[]>;

/** The run or job that makes a commit. */
export interface Author {
  /** Another process has taken its work over, or has deleted the thread. */
  readonly lost: boolean;
  /** It has taken the thread's lock, which a deletion needs too. */
  readonly locked: boolean;
  /** A write failed, and may or may not have been stored. */
  onFailure(error: unknown): void;
}

/** Events as they will be stored, and at the same places, what each keeps beside the journal. */
interface Stamped {
  events: StoredEvent[];
  blobs: (string | undefined)[];
}

/** Events that are stored together or not at all. */
interface Commit {
  stamped: Stamped;
  /** Works out `stamped` before each try. */
  decide?: () => Promise<Stamped>;
  author?: Author;
  resolve(last: Recorded): void;
  reject(error: unknown): void;
}

/** One write to the store, and how the thread lies there after it. */
interface Write {
  batch: Batch;
  record: Encoded;
  recordKey: string;
  records: Records;
  head: Head;
}

/** The source of an event that names none. */
const OWN: Source = { agent: MAIN, scope: "" };

export class Journal extends Reader {
  /** Resolves when the changes that tools are making outside the journal have ended. */
  outside?: Promise<void>;

  readonly #listener: JournalListener;
  readonly #headKey = headKey(this.key);
  readonly #inTurn = limiter(1);
  /** The commits that will share the next write. */
  #group?: Commit[];

  constructor(store: Store, address: Address, listener: JournalListener) {
    super(store, address, listener);
    this.#listener = listener;
  }

  /** Reads what was appended since this process last looked. */
  sync(): Promise<void> {
    return this.#inTurn(() => this.read());
  }

  /** Tells this thread from an earlier or a later one with the same id. */
  get epoch(): string | undefined {
    return this.head?.epoch;
  }

  /** Nothing makes a tool stop, so it may work on after its thread was deleted. It must then store nothing. */
  demandEpoch(epoch: string | undefined): void {
    if (epoch !== this.epoch) throw new SeleError("thread_not_found", "This thread has been deleted.");
  }

  storeOutside<T>(epoch: string | undefined, change: () => Promise<T>): Promise<T> {
    const changing = this.sync()
      .then(() => this.demandEpoch(epoch))
      .then(change);
    this.outside = Promise.allSettled([this.outside, changing]).then(ignore);
    return changing;
  }

  /** Reads all that a snapshot stood in for. */
  readWhole(): Promise<void> {
    return this.#inTurn(() => this.readEarlier(Infinity)).catch(throwStoreError);
  }

  /** Stores one commit, and resolves to its last event. Commits that are asked for during a write share the next. */
  append(entries: readonly Entry[] | Decide, source = OWN, author?: Author): Promise<Recorded> {
    return new Promise((resolve, reject) => {
      const decides = typeof entries === "function";
      const decide = decides ? async () => stamp(await entries(), this.store, source) : undefined;
      const commit = {
        stamped: stamp(decides ? [] : entries, this.store, source),
        decide,
        author,
        resolve,
        reject,
      };
      if (this.#group && !decides) return void this.#group.push(commit);

      // A commit that depends on the history has a write of its own, so that it sees all before it.
      const group = [commit];
      this.#group = decides ? undefined : group;
      this.#inTurn(() => this.#store(group));
    });
  }

  /** A commit that fails takes no other with it: if a shared write fails, each is tried alone. */
  async #store(group: Commit[]): Promise<void> {
    // Gives others in this tick the chance to join. Nothing depends on whether they do.
    await undefined;
    if (this.#group === group) this.#group = undefined;
    try {
      while (!(await this.#write(group))) await this.#catchUp(group);
    } catch (error) {
      if (group.length === 1) return group[0]?.reject(error);
      for (const commit of group) await this.#store([commit]);
    }
  }

  /** Reads what another process appended first. If that fails, it is the store's failure, and not the step's. */
  async #catchUp(group: Commit[]): Promise<void> {
    const { seq, history } = this;
    try {
      await this.read();
      if (seq === this.seq && history === this.history) throw threadBusy();
    } catch (error) {
      if (group.length === 1) group[0]?.author?.onFailure(error);
      throw error;
    }
  }

  /** False if another process appended first. */
  async #write(group: Commit[]): Promise<boolean> {
    for (const commit of group) {
      if (commit.author?.lost) throw threadBusy();
      if (commit.decide) commit.stamped = await commit.decide();
    }
    const stamped = group.length === 1 ? (group[0] as Commit).stamped : together(group);
    const { events } = stamped;
    let size = 0;
    if (events.length) {
      const write = this.#prepare(stamped, group[0]?.author);
      try {
        const before = this.#listener.beforeWrite(events);
        if (before) await before;
        if (!(await this.store.write(write.batch))) return false;
      } catch (cause) {
        await this.#throwUnlessStored(cause, write, group);
      }
      write.record.stored();
      ({ records: this.records, head: this.head } = write);
      size = write.record.size;
    }

    const recorded = this.accept([{ events, size }], true);
    // Before the run goes on, while the history is still as the start of its turn left it.
    if (events[0]?.type === "run_start") await this.saveSnapshot(this.#expected()).catch(ignore);
    let end = 0;
    for (const { stamped, resolve } of group) {
      end += stamped.events.length;
      resolve(recorded[end - 1] as Recorded);
    }
    return true;
  }

  #prepare({ events, blobs }: Stamped, author?: Author): Write {
    const { key, seq, store } = this;
    const records = this.records ?? new Records(store, key, randomId(), new Map());
    const record = records.encode(events.map((event) => this.history.scopes.shorten(event)));
    const recordKey = records.recordKey(seq + 1);
    const last = seq + events.length;
    const head = { epoch: records.epoch, seq: last, text: headValue(records.epoch, last) };
    const put: [string, string][] = [
      [this.#headKey, head.text],
      [recordKey, record.text],
    ];
    if (record.put.length) put.unshift(...record.put);
    blobs.forEach((blob, index) => {
      if (blob !== undefined) put.push([records.blobKey(seq + 1 + index), blob]);
    });
    // A writer of format 1 leaves the head alone, and is kept out by the record instead.
    const expect: Batch["expect"] =
      this.head && this.head.seq === undefined ? [recordKey, undefined] : this.#expected();
    // Whoever appends first takes this record's key, so only a deletion can go unnoticed by it.
    const unique = store.locks && this.head && author?.locked ? recordKey : undefined;
    const flush = events.some((event) => event.type === "tool_start" && !event.harmless && !event.repeatable);
    return { batch: { put, expect, unique, flush }, records, head, record, recordKey };
  }

  /** A write may fail and yet be stored. A run finds that out when it is resumed; all others must know now. */
  async #throwUnlessStored(cause: unknown, { record, recordKey }: Write, group: Commit[]): Promise<void> {
    const error = storeError(cause);
    const author = group.length === 1 && group[0]?.author;
    if (author) author.onFailure(error);
    if (author || (await this.store.get(recordKey).catch(() => "")) !== record.text) throw error;
  }

  /** The head must be as this process last saw it, so a second writer loses, and so does one whose thread was deleted. */
  #expected(): [string, string | undefined] {
    const { head } = this;
    return [this.#headKey, head && (head.text ?? headValue(head.epoch, head.seq as number))];
  }
}

export function stamp(entries: readonly Entry[], store: Store, { agent, scope, job } = OWN): Stamped {
  const time = store.now?.() ?? Date.now();
  const events = entries.map((entry, index) => {
    const event = jsonForm(entry.blob === undefined ? entry : { ...entry, blob: undefined }) as StoredEvent;
    event.time = time;
    event.agent ??= agent;
    event.scope ??= scope;
    if (job && !("job" in entry)) event.job = job;
    // A file that ends its commit says so, which tells it from one in format 1.
    if (index < entries.length - 1 || entry.type === "file") event.joined = index < entries.length - 1;
    return event;
  });
  return { events, blobs: entries.map(({ blob }) => blob) };
}

const together = (group: Commit[]): Stamped => ({
  events: group.flatMap(({ stamped }) => stamped.events),
  blobs: group.flatMap(({ stamped }) => stamped.blobs),
});
