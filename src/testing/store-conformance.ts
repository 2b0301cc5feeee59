// The checks that every store must pass.

import { messageOf } from "../kernel/base/errors.ts";
import { randomId } from "../kernel/base/ids.ts";
import type { Store } from "../kernel/contracts/store.ts";
import { scriptedModel } from "../models/scripted.ts";
import { createAgent } from "../preset.ts";

export interface StoreCheck {
  name: string;
  /** Rejects, saying what was wrong, if the store fails. It uses keys of its own, and removes them if it passes. */
  run(store: Store): Promise<void>;
}

/** Reads and writes under a prefix that nothing else uses, laid out like a thread's. */
type Check = (store: Store, at: (name: string) => string) => Promise<void>;

function same(actual: unknown, expected: unknown, what: string): void {
  const [got, wanted] = [actual, expected].map((value) => String(JSON.stringify(value))) as [string, string];
  if (got === wanted) return;
  const brief = (text: string) =>
    text.length > 200 ? `${text.slice(0, 200)}… (${text.length} characters)` : text;
  throw new Error(`${what} should be ${brief(wanted)}, but is ${brief(got)}`);
}

/** Every stretch of it differs, and pairs of surrogates fall on both odd and even offsets. */
function longText(length: number, mark = ""): string {
  let text = "";
  for (let index = 0; text.length < length; index++) text += `${mark}${index}😀語😀😀😀😀😀😀`;
  return text;
}

const CHECKS: Record<string, Check> = {
  async "gives back exactly what was put"(store, at) {
    same(await store.get(at("none")), undefined, "A missing key");
    for (const value of ["", "=", "@a:1", "null", "\0\r\n\ufeff'\"\\ blå 😀"]) {
      same(await store.write({ put: [[at("a"), value]] }), true, "The answer to a write");
      same(await store.get(at("a")), value, "The value");
    }
    const longKey = at("k".repeat(1900));
    await store.write({ put: [[longKey, "long"]], delete: [at("a"), at("none")] });
    same(await store.list(at("")), [[longKey, "long"]], "What is left");
    same(await store.write({}), true, "The answer to an empty batch");
  },

  async "lists by prefix in the order of code units"(store, at) {
    const names = [
      "%",
      "%41",
      "10",
      "9",
      "A",
      "_",
      "__proto__",
      "a",
      "a%2Fb",
      "a/",
      "a/b",
      "a0",
      "ab",
      "b",
      "~",
    ];
    await store.write({ put: names.toReversed().map((name) => [at(name), name]) });
    const list = async (prefix: string, options?: { after?: string; limit?: number }) =>
      (await store.list(at(prefix), options)).map(([, name]) => name);
    same(
      await store.list(at("")),
      names.map((name) => [at(name), name]),
      "The listing",
    );
    same(await list("a/"), ["a/", "a/b"], "The listing of a/");
    same(
      [await list("%"), await list("_")],
      [
        ["%", "%41"],
        ["_", "__proto__"],
      ],
      "The listings of % and _",
    );
    same(await list("a", { after: at("a"), limit: 2 }), ["a%2Fb", "a/"], "A page after a key");
    same(await list("a", { after: at("a1") }), ["ab"], "A page after a missing key");
    same(await list("b", { after: at("9") }), ["b"], "A page after a key before the prefix");
    same(await list("a", { after: at("b") }), [], "A page after a key beyond the prefix");
  },

  async "lists more keys than a database gives at once"(store, at) {
    const keys = Array.from({ length: 1200 }, (_, index) => at(String(index).padStart(4, "0")));
    for (let start = 0; start < keys.length; start += 400) {
      await store.write({ put: keys.slice(start, start + 400).map((key) => [key, "x"]) });
    }
    same(
      (await store.list(at(""))).map(([key]) => key),
      keys,
      "The keys",
    );
    same((await store.list(at(""), { limit: 1001 })).length, 1001, "The length of a page");
  },

  async "applies a batch only when expect holds"(store, at) {
    await store.write({
      put: [
        [at("a"), ""],
        [at("b"), "kept"],
      ],
    });
    const before = await store.list(at(""));
    const changes = { put: [[at("c"), "new"]] as [string, string][], delete: [at("b")] };
    for (const [name, value] of [
      ["a", undefined],
      ["a", "other"],
      ["none", ""],
    ] as const) {
      same(
        await store.write({ ...changes, expect: [at(name), value] }),
        false,
        "The answer to a failed expect",
      );
      same(await store.list(at("")), before, "The store after a failed expect");
    }
    same(
      await store.write({ ...changes, expect: [at("a"), ""] }),
      true,
      "The answer to an expect that holds",
    );
    same(
      await store.list(at("")),
      [
        [at("a"), ""],
        [at("c"), "new"],
      ],
      "The store",
    );
  },

  async "keeps to expect when it is given the hint unique"(store, at) {
    const append = (mark: string) =>
      store.write({
        put: [
          [at("head"), mark],
          [at("record"), mark],
        ],
        expect: [at("head"), undefined],
        unique: at("record"),
      });
    same([await append("first"), await append("second")], [true, false], "The answers to two writes");
    same([await store.get(at("head")), await store.get(at("record"))], ["first", "first"], "The values");
  },

  // As when a wrapper renames the keys of `put` and `expect`, and passes the rest of the batch on.
  async "keeps to expect when unique is none of the keys"(store, at) {
    const append = (mark: string) =>
      store.write({ put: [[at("head"), mark]], expect: [at("head"), undefined], unique: at("other") });
    same([await append("first"), await append("second")], [true, false], "The answers to two writes");
  },

  async "lets one of many racing writers win"(store, at) {
    for (const [round, size] of [10, 100_000].entries()) {
      const expected = await store.get(at("head"));
      const values = Array.from({ length: 8 }, (_, index) => longText(size, `${round}-${index}`));
      const won = await Promise.all(
        values.map((value) =>
          store.write({
            put: [
              [at("head"), value],
              [at("body"), value],
            ],
            expect: [at("head"), expected],
          }),
        ),
      );
      same(won.filter(Boolean).length, 1, "The number of winners");
      const value = values[won.indexOf(true)];
      same(
        await store.list(at("")),
        [
          [at("body"), value],
          [at("head"), value],
        ],
        "What the winner wrote",
      );
    }
  },

  async "keeps a value of several megabytes"(store, at) {
    const [first, second] = [longText(2_500_000), longText(1_100_000, "-")];
    await store.write({
      put: [
        [at("a"), first],
        [at("b"), "small"],
      ],
    });
    same(
      await store.list(at(""), { limit: 2 }),
      [
        [at("a"), first],
        [at("b"), "small"],
      ],
      "The listing",
    );
    same(
      await store.write({ put: [[at("a"), second]], expect: [at("a"), `${first}.`] }),
      false,
      "A wrong expect",
    );
    same(await store.get(at("a")), first, "The value after a failed expect");
    same(await store.write({ put: [[at("a"), second]], expect: [at("a"), first] }), true, "A right expect");
    same(await store.get(at("a")), second, "The value after it was replaced");
  },

  async "takes a large batch of small values"(store, at) {
    const put = Array.from({ length: 200 }, (_, index): [string, string] => [
      at(`${1000 + index}`),
      longText(5000, `${index}`),
    ]);
    await store.write({ put, expect: [at("1000"), undefined] });
    same(await store.list(at("")), put, "The listing");
  },

  async "never shows half of a write"(store, at) {
    const values = ["a", "b", "c", "d"].map((mark) => longText(600_000, mark));
    await store.write({ put: [[at("a"), values[0] as string]] });
    let writing = true;
    const writes = Promise.all(values.map((value) => store.write({ put: [[at("a"), value]] })));
    const written = writes.finally(() => (writing = false));
    for (let reads = 0; writing && reads < 100; reads++) {
      same(
        values.includes((await store.get(at("a"))) as string),
        true,
        "That a value is one of those written",
      );
    }
    await written;
  },

  async "gives a lock to one holder at a time, if it has locks"({ locks }, at) {
    if (!locks) return;
    const releases = (await Promise.all([1, 2, 3].map(() => locks.acquire(at("a"))))).filter(
      (each) => !!each,
    );
    same(releases.length, 1, "The number of holders");
    same([await locks.held(at("a")), await locks.held(at("b"))], [true, false], "Which locks are held");
    await releases[0]?.();
    same(await locks.held(at("a")), false, "That a released lock is held");
    const again = await locks.acquire(at("a"));
    same(typeof again, "function", "What a second acquire gives");
    await again?.();
  },

  async "carries messages in order, if it has a channel"({ channel }, at) {
    if (!channel) return;
    const heard: unknown[] = [];
    const stop = channel.listen(at("a"), (message) => heard.push(message));
    channel.post(at("b"), "for others");
    for (const number of [1, 2, 3]) channel.post(at("a"), { number });
    for (let waits = 0; waits < 250 && heard.length < 3; waits++)
      await new Promise((wake) => setTimeout(wake, 20));
    stop();
    // A poster need not hear itself.
    if (heard.length) same(heard, [{ number: 1 }, { number: 2 }, { number: 3 }], "What was heard");
  },

  async "holds a thread that one agent pauses and another finishes"(store) {
    const owner = randomId();
    const model = scriptedModel([
      { calls: [{ name: "write_file", input: { file_path: "/a", content: "b" } }] },
      "Done",
    ]);
    const agent = () => createAgent({ model, store, interruptOn: { write_file: true } });
    const { pending } = await agent().thread("a/å", { owner }).run("Write it");
    const thread = agent().thread("a/å", { owner });
    same(
      (await thread.resume(pending.map(({ id }) => ({ id, action: "approve" })))).text,
      "Done",
      "The answer",
    );
    const fork = await thread.fork({ id: "a" });
    await thread.delete();
    same(await fork.files.read("/a"), "b", "The fork's file");
    same(
      (await agent().threads({ owner })).threads.map(({ id }) => id),
      ["a"],
      "The threads",
    );
    await fork.delete();
  },
};

/**
 * What Sele relies on a store to do, as checks that fit any test runner and any runtime.
 *
 * @example
 * for (const { name, run } of storeChecks()) test(name, () => run(myStore()));
 */
export const storeChecks = (): StoreCheck[] =>
  Object.entries(CHECKS).map(([name, check]) => ({
    name,
    async run(store) {
      const prefix = `t/check/${randomId()}/`;
      try {
        await check(store, (key) => prefix + key);
        const keys = (await store.list(prefix)).map(([key]) => key);
        while (keys.length) await store.write({ delete: keys.splice(0, 100) });
        same(await store.list(prefix), [], "The listing after every key was deleted");
      } catch (cause) {
        throw new Error(`The store failed the check "${name}". ${messageOf(cause)}`, { cause });
      }
    },
  }));
