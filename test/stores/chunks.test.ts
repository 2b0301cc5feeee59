import { durableObjectStore } from "sele/cloudflare";
import { afterEach, expect, test, vi } from "vitest";

/** A stand-in for an object's storage, which dies before or after a chosen transaction. */
function fragile() {
  const rows = new Map<string, string>();
  const storage = {
    rows,
    diesAt: Infinity,
    kv: {
      get: (key) => rows.get(key),
      put: (key, value) => rows.set(key, value),
      delete: (key) => rows.delete(key),
      list: ({ prefix, startAfter = "", limit }) =>
        [...rows]
          .filter(([key]) => key.startsWith(prefix) && key > startAfter)
          .sort(([a], [b]) => (a < b ? -1 : 1))
          .slice(0, limit),
    },
    transactionSync(work) {
      if (storage.diesAt-- <= 0) throw new Error("Died");
      const value = work();
      if (storage.diesAt-- <= 0) throw new Error("Died");
      return value;
    },
  };
  return storage;
}

const [OLD, NEW] = ["o", "n"].map((letter) => letter.repeat(9_000_000));
afterEach(() => void vi.useRealTimers());

test("a large batch is whole or absent wherever the process dies, and what is left gets cleared", async () => {
  vi.useFakeTimers();
  const outcomes = new Set();
  for (let point = 0, survived = false; !survived; point++) {
    const storage = fragile();
    const store = durableObjectStore(storage);
    await store.write({
      put: [
        ["file", OLD],
        ["record", "old"],
      ],
    });
    storage.diesAt = point;
    await store
      .write({
        put: [
          ["file", NEW],
          ["record", "new"],
        ],
        expect: ["record", "old"],
      })
      .catch(() => {});
    survived = storage.diesAt >= 0;
    storage.diesAt = Infinity;

    const record = await store.get("record");
    outcomes.add(record);
    expect((await store.get("file")) === (record === "old" ? OLD : NEW)).toBe(true);
    vi.advanceTimersByTime(2 * 60 * 60 * 1000);
    await store.write({ delete: ["file", "record"] });
    expect([...storage.rows.keys()]).toEqual([]);
  }
  expect([...outcomes]).toEqual(["old", "new"]);
});

test("a value with a missing chunk is an error, not a shorter value", async () => {
  const storage = fragile();
  const store = durableObjectStore(storage);
  await store.write({ put: [["file", OLD]] });
  storage.rows.delete([...storage.rows.keys()].find((key) => key.startsWith("c/")));
  await expect(store.get("file")).rejects.toMatchObject({ code: "store_error" });
});
