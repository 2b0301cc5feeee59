// What Sele uses of Deno KV, and reads and writes within its limits.

import { whileLocked } from "../while-locked.ts";

export type Key = readonly (Uint8Array | string | number | bigint | boolean | symbol)[];

export interface KvEntry<T> {
  key: Key;
  value: T | null;
  versionstamp: string | null;
}

interface KvAtomic {
  check(...checks: { key: Key; versionstamp: string | null }[]): KvAtomic;
  set(key: Key, value: unknown, options?: { expireIn?: number }): KvAtomic;
  delete(key: Key): KvAtomic;
  commit(): Promise<{ ok: true; versionstamp: string } | { ok: false }>;
}

/** What Sele uses of `Deno.Kv`. */
export interface Kv {
  get<T>(key: Key): Promise<KvEntry<T>>;
  list<T>(
    selector: { prefix: Key } | { start: Key; end: Key },
    options?: { limit?: number; batchSize?: number },
  ): AsyncIterable<KvEntry<T> & { value: T }>;
  atomic(): KvAtomic;
  watch?(keys: [Key]): ReadableStream<KvEntry<unknown>[]>;
}

export const get = <T>(kv: Kv, key: Key): Promise<KvEntry<T>> => whileLocked(() => kv.get<T>(key));

export const list = <T>(kv: Kv, ...args: Parameters<Kv["list"]>) =>
  whileLocked(async () => {
    const entries = [];
    for await (const entry of kv.list<T>(...args)) entries.push(entry);
    return entries;
  });

/** Resolves to false if a check failed. */
export const commit = async (atomic: KvAtomic): Promise<boolean> =>
  (await whileLocked(() => atomic.commit())).ok;

/** Deletes the keys under `prefix` whose next part starts with `start`, which is ASCII. */
export async function deleteFrom(kv: Kv, prefix: Key, start: string): Promise<void> {
  const range = { start: [...prefix, start], end: [...prefix, `${start}\uffff`] };
  for (;;) {
    // Few enough that the longest keys fit in one commit.
    const entries = await list(kv, range, { limit: 50 });
    if (!entries.length) return;
    await commit(entries.reduce((atomic, { key }) => atomic.delete(key), kv.atomic()));
  }
}
