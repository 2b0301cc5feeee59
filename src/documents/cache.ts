// Keeps what was slow to work out, up to a total size. What was used longest ago goes first.

export class Cache<Value> {
  readonly #entries = new Map<string, { value: Value; size: number }>();
  #room: number;

  constructor(room: number) {
    this.#room = room;
  }

  get(key: string): Value | undefined {
    const entry = this.#entries.get(key);
    if (!entry) return;
    this.#entries.delete(key);
    this.#entries.set(key, entry);
    return entry.value;
  }

  set(key: string, value: Value, size: number): Value {
    this.delete(key);
    this.#room -= size;
    // The newest stays even if it is too large, since it is about to be read a page at a time.
    for (const oldest of this.#entries.keys()) {
      if (this.#room >= 0) break;
      this.delete(oldest);
    }
    this.#entries.set(key, { value, size });
    return value;
  }

  delete(key: string): void {
    this.#room += this.#entries.get(key)?.size ?? 0;
    this.#entries.delete(key);
  }
}
