/** The everyday globals of the web that touch nothing outside the sandbox. */
export const WEB = `(borrow) => {
  const bytesOf = (data) =>
    ArrayBuffer.isView(data) ? new Uint8Array(data.buffer, data.byteOffset, data.byteLength) : new Uint8Array(data);

  class TextEncoder {
    encode(text = "") { return Uint8Array.from(borrow("encode", String(text))); }
  }

  class TextDecoder {
    #settings;
    constructor(label = "utf-8", options = {}) { this.#settings = [label, options]; }
    decode(data, options) {
      if (options?.stream) throw new TypeError("TextDecoder cannot stream here. Decode all the bytes at once.");
      return borrow("decode", [...bytesOf(data)], ...this.#settings);
    }
  }

  class URLSearchParams {
    #pairs;
    #changed;
    constructor(given = "", changed) {
      const pairs = typeof given === "string" ? borrow("parseQuery", given) : given[Symbol.iterator] ? given : Object.entries(given);
      this.#pairs = Array.from(pairs, (pair) => pair.map(String));
      this.#changed = changed;
    }
    #keep(pairs) { this.#pairs = pairs; this.#changed?.(String(this)); }
    getAll(name) { return this.#pairs.filter(([key]) => key === name).map(([, value]) => value); }
    get(name) { return this.getAll(name)[0] ?? null; }
    has(name) { return this.get(name) !== null; }
    append(name, value) { this.#keep([...this.#pairs, [String(name), String(value)]]); }
    delete(name) { this.#keep(this.#pairs.filter(([key]) => key !== name)); }
    set(name, value) {
      const first = this.#pairs.find(([key]) => key === name);
      if (!first) return this.append(name, value);
      first[1] = String(value);
      this.#keep(this.#pairs.filter((pair) => pair === first || pair[0] !== name));
    }
    sort() { this.#keep(this.#pairs.sort(([a], [b]) => (a > b) - (a < b))); }
    forEach(visit) { for (const [key, value] of this.#pairs) visit(value, key, this); }
    keys() { return this.#pairs.map(([key]) => key).values(); }
    values() { return this.#pairs.map(([, value]) => value).values(); }
    entries() { return this.#pairs.values(); }
    [Symbol.iterator]() { return this.entries(); }
    get size() { return this.#pairs.length; }
    toString() { return borrow("writeQuery", this.#pairs); }
    toJSON() { return String(this); }
  }

  class URL {
    constructor(address, base) {
      let parts = borrow("url", String(address), base && String(base), {});
      for (const part in parts) {
        const set = (value) => void (parts = borrow("url", parts.href, null, { [part]: String(value) }));
        Object.defineProperty(this, part, { get: () => parts[part], set });
      }
    }
    get searchParams() { return new URLSearchParams(this.search, (query) => (this.search = query)); }
    toString() { return this.href; }
    toJSON() { return this.href; }
  }

  function clone(value, seen) {
    if (typeof value === "function") throw new TypeError("A function cannot be cloned.");
    if (typeof value !== "object" || !value) return value;
    if (seen.has(value)) return seen.get(value);
    if (value instanceof Date || value instanceof RegExp) return new value.constructor(value);
    if (value instanceof ArrayBuffer || ArrayBuffer.isView(value)) return value.slice();
    if (value instanceof Error) return new value.constructor(value.message);
    const copy = Array.isArray(value) ? [] : value instanceof Map ? new Map() : value instanceof Set ? new Set() : {};
    seen.set(value, copy);
    if (value instanceof Map) for (const [key, each] of value) copy.set(clone(key, seen), clone(each, seen));
    else if (value instanceof Set) for (const each of value) copy.add(clone(each, seen));
    else for (const key of Object.keys(value)) copy[key] = clone(value[key], seen);
    return copy;
  }

  Object.assign(globalThis, {
    TextEncoder, TextDecoder, URL, URLSearchParams,
    atob: (text) => borrow("atob", String(text)),
    btoa: (text) => borrow("btoa", String(text)),
    structuredClone: (value) => clone(value, new Map()),
    queueMicrotask: (work) => void Promise.resolve().then(work),
  });
}`;
