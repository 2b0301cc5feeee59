import { createAgent } from "sele";
import { durableObjectStore } from "sele/cloudflare";
import { denoKvStore } from "sele/deno";
import { scriptedModel } from "sele/testing";
import { afterEach, expect, test, vi } from "vitest";
import { call, calls, simple } from "../support/kit.ts";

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

test("on Deno KV, no commit has more than the ten checks that a self-hosted server takes", async () => {
  const rows = new Map();
  const checks = [];
  const kv = {
    get: async (key) => ({ key, value: rows.get(key.join("\0")) ?? null }),
    list: ({ start, end }, { limit }) =>
      [...rows.keys()]
        .filter((key) => key >= start.join("\0") && key < end.join("\0"))
        .sort()
        .slice(0, limit)
        .map((key) => ({ key: key.split("\0"), value: rows.get(key) })),
    atomic: () => ({
      check(...entries) {
        checks.push(entries.length);
        return this;
      },
      set: (key, value) => rows.set(key.join("\0"), value),
      delete: (key) => rows.delete(key.join("\0")),
      commit: async () => ({ ok: true }),
    }),
  };
  const split = simple("split", async (_, { files }) => {
    for (let count = 0; count < 40; count++) await files.write(`/${count}`, "Text.");
  });
  const model = scriptedModel([calls(call("split")), "Done."]);
  const thread = createAgent({ model, tools: [split], store: denoKvStore(kv) }).thread("t");
  await thread.run("Split it.");
  expect(await thread.files.list()).toHaveLength(40);
  await thread.delete();
  expect(Math.max(...checks)).toBe(10);
});
