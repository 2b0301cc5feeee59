// Writing and reading the values of one thread. A long `data` string, such as an image, is kept beside the value that
// holds it, and only once, however many events and snapshots hold it.

import { ignore } from "../base/async.ts";
import { randomId } from "../base/ids.ts";
import type { Store } from "../contracts/store.ts";
import type { StoredEvent } from "../fold/recorded.ts";
import { padded } from "./format.ts";

/** What is thrown when something that should be in the store is not. */
export const MISSING = "a part of this thread is missing";

const MIN_ATTACHED = 16_384;

type Holder = { data: string };

/** The form of a value that has attachments. Each has an id, and a place among the value's `data` strings. */
interface WithAttachments {
  attached: [place: number, id: string][];
  json: string;
}

export interface Encoded {
  text: string;
  /** The attachments that are not stored yet. Store them with the text or before it, and then call `stored`. */
  put: [string, string][];
  stored(): void;
  /** The characters that it takes to read it back. */
  size: number;
}

export interface Decoded<T> {
  value: T;
  /** Reads the attachments, which are empty until then. Gives the characters read in all. */
  fill(isNeeded?: (holder: object) => boolean): Promise<number>;
}

export class Records {
  readonly epoch: string;
  readonly #store: Store;
  readonly #prefix: string;
  /** The ids of the attachments that are stored, by their data. Without it, none is remembered. */
  readonly #ids?: Map<string, string>;

  constructor(store: Store, thread: string, epoch: string, ids?: Map<string, string>) {
    this.epoch = epoch;
    this.#store = store;
    this.#prefix = `${thread}${epoch}/`;
    this.#ids = ids;
  }

  recordKey(seq: number): string {
    return `${this.#prefix}e/${padded(seq)}`;
  }

  blobKey(seq: number): string {
    return `${this.#prefix}b/${padded(seq)}`;
  }

  get snapshotKey(): string {
    return `${this.#prefix}snapshot`;
  }

  /** `value` must be an array, which is how its text is told from one with attachments. */
  encode(value: readonly unknown[], isLarge = false): Encoded {
    const plain = isLarge ? undefined : JSON.stringify(value);
    if (plain && (plain.length < MIN_ATTACHED || !plain.includes('"data":"')))
      return { text: plain, put: [], stored: ignore, size: plain.length };
    return this.#encodeLarge(value);
  }

  #encodeLarge(value: readonly unknown[]): Encoded {
    const attached: WithAttachments["attached"] = [];
    const fresh = new Map<string, string>();
    let [place, size] = [-1, 0];
    const json = JSON.stringify(value, (key, data) => {
      if (key !== "data" || typeof data !== "string") return data;
      place++;
      if (data.length < MIN_ATTACHED) return data;
      if (!this.#ids?.has(data) && !fresh.has(data)) fresh.set(data, randomId());
      attached.push([place, (this.#ids?.get(data) ?? fresh.get(data)) as string]);
      size += data.length;
      return "";
    });
    return {
      text: attached.length ? JSON.stringify({ attached, json } satisfies WithAttachments) : json,
      put: Array.from(fresh, ([data, id]) => [`${this.#prefix}a/${id}`, data]),
      stored: () => {
        for (const [data, id] of fresh) this.#ids?.set(data, id);
      },
      size: size + json.length,
    };
  }

  decode<T>(text: string): Decoded<T> {
    if (text[0] === "[") return { value: JSON.parse(text), fill: async () => text.length };
    const { attached, json }: WithAttachments = JSON.parse(text);
    const holders: Holder[] = [];
    const value = JSON.parse(json, function (this: Holder, key, item) {
      if (key === "data" && typeof item === "string") holders.push(this);
      return item;
    });
    const fill: Decoded<T>["fill"] = async (isNeeded) => {
      const read = new Map<string, string>();
      let size = text.length;
      for (const [place, id] of attached) {
        const holder = holders[place] as Holder;
        if (isNeeded && !isNeeded(holder)) continue;
        const data = read.get(id) ?? (await this.#store.get(`${this.#prefix}a/${id}`));
        if (data === undefined) throw MISSING;
        holder.data = data;
        read.set(id, data);
        this.#ids?.set(data, id);
        size += data.length;
      }
      return size;
    };
    return { value, fill };
  }

  /** The records after one `seq` and at least up to another, if that is known. With a `limit`, so many at a time. */
  async *read(after: number, until?: number, limit?: number): AsyncGenerator<Decoded<StoredEvent[]>[]> {
    let seq = after;
    while (seq !== until) {
      const entries = await this.#store.list(`${this.#prefix}e/`, { after: this.recordKey(seq), limit });
      const records: Decoded<StoredEvent[]>[] = [];
      for (const [key, text] of entries) {
        if (limit && seq === until) break;
        if (key !== this.recordKey(seq + 1)) throw MISSING;
        const record = this.decode<StoredEvent[]>(text);
        seq += record.value.length;
        records.push(record);
      }
      yield records;
      if (entries.length !== limit) break;
    }
    if (seq < (until ?? 0)) throw MISSING;
  }
}
