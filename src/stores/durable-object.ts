// The store on one Durable Object's storage.

import type { Store } from "../kernel/contracts/store.ts";
import { chunked } from "./chunked.ts";

/** What Sele uses of a SQLite-backed Durable Object's `ctx.storage`. */
export interface ObjectStorage {
  kv: {
    get<T>(key: string): T | undefined;
    list<T>(options?: { prefix?: string; startAfter?: string; limit?: number }): Iterable<[string, T]>;
    put(key: string, value: unknown): void;
    delete(key: string): unknown;
  };
  transactionSync<T>(work: () => T): T;
}

// A key and its value may take 2 MB together, and a code unit takes two bytes at most.
const LIMITS = { value: 500_000, update: 8_000_000 };

/**
 * Keeps threads in one Durable Object, for an object class of your own. `hostAgent` needs no call to this.
 *
 * @example
 * const agent = createAgent({ model, store: durableObjectStore(ctx.storage) });
 */
export function durableObjectStore(storage: ObjectStorage): Store {
  const entries = chunked({
    limits: LIMITS,
    get: async (key) => storage.kv.get(key),
    async list(prefix, { after, limit = Infinity } = {}) {
      if (limit < 1) return [];
      return [
        ...storage.kv.list<string>({
          prefix,
          startAfter: after || undefined,
          limit: limit < Infinity ? limit : undefined,
        }),
      ];
    },
    update: async (keys, decide) =>
      storage.transactionSync(() => {
        const changes = decide(keys.map((key) => storage.kv.get(key)));
        for (const key of changes?.delete ?? []) storage.kv.delete(key);
        for (const [key, value] of changes?.put ?? []) storage.kv.put(key, value);
        return changes !== undefined;
      }),
  });
  return { ...entries, singleProcess: true };
}
