// A store on a database that limits the size of a value and of an update.

import { ignore } from "../kernel/base/async.ts";
import { SeleError } from "../kernel/base/errors.ts";
import { randomId } from "../kernel/base/ids.ts";
import type { Batch, Store } from "../kernel/contracts/store.ts";

// Values of any size, in atomic batches, on a database that limits both. What the database holds:
//   v/<key>            "=" and the value, or a pointer to it: "@<id>:<number of chunks>"
//   c/<id>/<n>         a chunk, which is never changed
//   g/<time>/<id>      a note of pointers whose chunks nothing refers to, not yet or not any more
//                      (a note that is written ahead ends with "/<owner>", so that an erasure finds it)
// Chunks are written ahead, under a note, and one small commit then swaps the pointers and the notes. So a batch
// appears whole, and whatever a crash leaves behind is on a note, for a later write to clear away.

type Entry = [key: string, value: string];
export type Changes = Omit<Batch, "expect">;

export interface Database extends Pick<Store, "get" | "list"> {
  /** The longest value, and the most text in one update, in UTF-16 code units. */
  limits: { value: number; update: number };
  /**
   * Reads `keys` and applies what `decide` makes of their values, atomically. Resolves to false if it gives
   * nothing. The keys that matter most come first.
   */
  update(keys: string[], decide: (values: (string | undefined)[]) => Changes | undefined): Promise<boolean>;
}

/** A note this old has lost its writer. One that is half this old may no longer commit. */
const ABANDONED = 60 * 60 * 1000;
const DELETES_AT_ONCE = 500;

const isPointer = (stored?: string) => stored?.[0] === "@";

function chunkKeys(pointer: string): string[] {
  const [id, count] = pointer.slice(1).split(":");
  return Array.from({ length: Number(count) }, (_, index) => `c/${id}/${String(index).padStart(6, "0")}`);
}

const noteKey = (time = Date.now()) => `g/${String(time).padStart(15, "0")}/${randomId()}`;

const ownerIn = (key = "") => key.split("/")[1]?.slice(0, 512) ?? "";

export function chunked(database: Database): Store & Required<Pick<Store, "erase">> {
  const { limits } = database;
  const apply = (changes: Changes) => database.update([], () => changes);

  /** Gives `undefined` if the chunks are gone, because the value was replaced after `stored` was read. */
  async function resolve(key: string, stored: string): Promise<string | undefined> {
    if (!isPointer(stored)) return stored.slice(1);
    const chunks = await database.list(`c/${stored.slice(1, stored.indexOf(":"))}/`);
    if (chunks.length === chunkKeys(stored).length) return chunks.map(([, chunk]) => chunk).join("");
    if ((await database.get(key)) !== stored) return undefined;
    throw new SeleError("store_error", `Part of the value at ${key.slice(2)} is missing from the database.`);
  }

  async function read(key: string): Promise<{ stored?: string; value?: string }> {
    const stored = await database.get(key);
    if (stored === undefined) return {};
    const value = await resolve(key, stored);
    return value === undefined ? read(key) : { stored, value };
  }

  async function list(prefix: string, { after, limit }: { after?: string; limit?: number } = {}) {
    const entries: Entry[] = [];
    for (const [key, stored] of await database.list(`v/${prefix}`, { after: after && `v/${after}`, limit })) {
      const value = await resolve(key, stored);
      if (value === undefined) return list(prefix, { after, limit });
      entries.push([key.slice(2), value]);
    }
    return entries;
  }

  /** Keeps in the batch the values that fit, and cuts up the others. */
  function split(put: Entry[]): { entries: Entry[]; chunks: Entry[] } {
    const chunks: Entry[] = [];
    let room = limits.update;
    const entries = [...new Map(put)].map(([key, value]): Entry => {
      if (value.length < Math.min(limits.value, room) || !value) {
        room -= value.length + 1;
        return [`v/${key}`, `=${value}`];
      }
      const pointer = `@${randomId()}:${Math.ceil(value.length / limits.value)}`;
      chunkKeys(pointer).forEach((chunkKey, index) => {
        chunks.push([chunkKey, value.slice(index * limits.value, (index + 1) * limits.value)]);
      });
      return [`v/${key}`, pointer];
    });
    return { entries, chunks };
  }

  async function writeAhead(note: Entry, chunks: Entry[]): Promise<void> {
    const began = Date.now();
    await apply({ put: [note] });
    const atOnce = Math.floor(limits.update / limits.value);
    for (let start = 0; start < chunks.length; start += atOnce) {
      await apply({ put: chunks.slice(start, start + atOnce) });
    }
    if (Date.now() - began > ABANDONED / 2) throw new SeleError("store_error", "A write took too long.");
  }

  async function discard([key, pointers]: Entry): Promise<void> {
    const keys = [...pointers.split(",").flatMap(chunkKeys), key];
    for (let start = 0; start < keys.length; start += DELETES_AT_ONCE) {
      await apply({ delete: keys.slice(start, start + DELETES_AT_ONCE) });
    }
  }

  async function tidy(garbage?: Entry): Promise<void> {
    if (garbage) await discard(garbage);
    const cutoff = noteKey(Date.now() - ABANDONED);
    for (const note of await database.list("g/", { limit: 100 })) if (note[0] < cutoff) await discard(note);
  }

  async function write(batch: Batch): Promise<boolean> {
    const { put = [], delete: remove = [], expect } = batch;
    // A value that is expected may lie in chunks, so it is compared here, and the commit checks its pointer.
    const expected = expect?.[1] === undefined ? {} : await read(`v/${expect[0]}`);
    if (expected.value !== expect?.[1]) return false;

    const { entries, chunks } = split(put);
    const added = entries.filter(([, stored]) => isPointer(stored));
    const ahead: Entry | undefined = chunks.length
      ? [`${noteKey()}/${ownerIn(put[0]?.[0])}`, added.map(([, pointer]) => pointer).join()]
      : undefined;
    if (ahead) await writeAhead(ahead, chunks);

    const written = new Set([...added, ...entries].map(([key]) => key));
    const deleted = remove.map((key) => `v/${key}`).filter((key) => !written.has(key));
    const touched = new Set([...written, ...deleted]);
    const keys = [
      ...new Set([...(expect ? [`v/${expect[0]}`] : []), ...(ahead ? [ahead[0]] : []), ...touched]),
    ];
    let erased = false;
    let replaced: (string | undefined)[] = [];
    const applied = await database.update(keys, (values) => {
      erased = ahead !== undefined && values[keys.indexOf(ahead[0])] === undefined;
      if (erased || (expect && values[0] !== expected.stored)) return undefined;
      replaced = values.filter((stored, index) => isPointer(stored) && touched.has(keys[index] as string));
      // The replaced chunks are garbage already, so their note gets the time 0, and the next tidying removes them.
      const behind: Entry[] = replaced.length ? [[noteKey(0), replaced.join()]] : [];
      return { put: [...entries, ...behind], delete: ahead ? [...deleted, ahead[0]] : deleted };
    });

    // The outcome is settled, and what cannot be cleared now stays on its note.
    if (ahead || replaced.length) await tidy(applied ? undefined : ahead).catch(ignore);
    if (erased) throw new SeleError("store_error", "The owner was erased during this write.");
    // The pointer changes when the same value is written again.
    return applied || (isPointer(expected.stored) && write(batch));
  }

  /** Clears away the chunks that a crash left of an owner's values, however recently. */
  async function erase(owner: string): Promise<void> {
    const cutoff = noteKey(Date.now() - ABANDONED);
    for (const [key, pointers] of await database.list("g/")) {
      if (key < cutoff) await discard([key, pointers]);
      else if (key.split("/")[3] === encodeURIComponent(owner)) {
        // Taking the note first stops a writer that is still alive from committing.
        const taken: Entry = [noteKey(0), pointers];
        const take = ([found]: unknown[]) => (found ? { put: [taken], delete: [key] } : undefined);
        if (await database.update([key], take)) await discard(taken);
      }
    }
  }

  return { get: async (key) => (await read(`v/${key}`)).value, list, write, erase };
}
