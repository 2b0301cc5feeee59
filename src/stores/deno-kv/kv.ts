type Key = readonly (Uint8Array | string | number | bigint | boolean | symbol)[];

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
}
