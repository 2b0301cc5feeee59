// The store on Deno KV.

import { checkOptions, misconfigured } from "../../kernel/base/checks.ts";
import { SeleError } from "../../kernel/base/errors.ts";
import type { Locks, Store } from "../../kernel/contracts/store.ts";
import { ownerKey } from "../../kernel/journal/keys.ts";
import { chunked, type Database } from "../chunked.ts";
import { sharing } from "../sharing/share.ts";
import { doorbell } from "./doorbell.ts";
import { dueIndexKey, nextDue } from "./due.ts";
import { commit, deleteFrom, get, type Kv, list } from "./kv.ts";

export interface DenoKvOptions {
  /** The first part of every key. Default `sele`. */
  name?: string;
  /** How long a dead process keeps its threads, in milliseconds. Default 10,000. */
  lease?: number;
  /**
   * How often a process that runs or watches threads looks for word from the others, in milliseconds. By default a
   * busy one looks every 250 ms, and an idle one relies on `kv.watch`.
   */
  poll?: number;
}

export interface DenoKvStore extends Store {
  locks: Locks;
  /** The earliest time at which a thread has something due, if any has. It takes one read. */
  nextDue?(): Promise<number | undefined>;
}

// A value may take 65,536 bytes and a commit 819,200, keys included. A code unit takes two bytes at most.
const LIMITS = { value: 30_000, update: 300_000 };
// A self-hosted server takes no more checks than this.
const MAX_CHECKS = 10;
const MAX_MUTATIONS = 1000;

function database(kv: Kv, name: string): Database {
  const keyOf = (key: string) => [name, "data", key];
  return {
    limits: LIMITS,
    get: async (key) => (await get<string>(kv, keyOf(key))).value ?? undefined,

    async list(prefix, { after = "", limit = Infinity } = {}) {
      // Keys are ASCII, so every key with this prefix sorts below `end`.
      const [start, end] = [after < prefix ? prefix : `${after}\u0001`, `${prefix}\uffff`];
      if (start >= end || limit < 1) return [];
      const options = { limit: limit < Infinity ? limit : undefined, batchSize: Math.min(limit, 100) };
      const entries = await list<string>(kv, { start: keyOf(start), end: keyOf(end) }, options);
      return entries.map(({ key, value }) => [key.at(-1) as string, value]);
    },

    async update(keys, decide) {
      for (;;) {
        const entries = await Promise.all(keys.map((key) => get<string>(kv, keyOf(key))));
        const changes = decide(entries.map(({ value }) => value ?? undefined));
        if (!changes) return false;
        const { put = [], delete: remove = [] } = changes;
        if (put.length + remove.length > MAX_MUTATIONS) {
          throw new SeleError(
            "store_error",
            `Deno KV changes at most ${MAX_MUTATIONS} keys at once. Write fewer files in one step.`,
          );
        }
        // A batch with more keys is a step that writes files, which its first key's `expect` covers, or a deletion.
        const atomic = kv.atomic().check(...entries.slice(0, MAX_CHECKS));
        for (const key of remove) atomic.delete(keyOf(key));
        for (const [key, value] of put) atomic.set(keyOf(key), value);
        const values = new Map(put);
        for (const [index, key] of keys.entries()) {
          if (!values.has(key) && !remove.includes(key)) continue;
          const before = dueIndexKey(name, key, entries[index]?.value);
          const after = dueIndexKey(name, key, values.get(key));
          if (before) atomic.delete(before);
          if (after) atomic.set(after, "");
        }
        if (await commit(atomic)) return true;
      }
    },
  };
}

/**
 * Keeps threads in Deno KV. Processes that share the database share its threads, and never run one at once.
 *
 * @example
 * const agent = createAgent({ model, store: denoKvStore(await Deno.openKv()) });
 */
export function denoKvStore(kv: Kv, options: DenoKvOptions = {}): DenoKvStore {
  checkOptions("denoKvStore", options, ["name", "lease", "poll"]);
  const { name = "sele", lease, poll = 250 } = options;
  if (typeof kv?.atomic !== "function") {
    throw misconfigured("denoKvStore takes a database, as in denoKvStore(await Deno.openKv()).");
  }
  const entries = chunked(database(kv, name));
  const shared = sharing(entries, { lease, poll }, doorbell(kv, name, options.poll !== undefined));
  return {
    ...entries,
    ...shared,
    nextDue: () => nextDue(kv, name),
    async erase(owner) {
      await shared.erase(owner);
      // A process that died may have left a lease in the place where earlier releases kept them.
      await deleteFrom(kv, [name, "lease"], ownerKey("t", owner));
    },
  };
}
