import { createAgent, memoryStore, SeleError } from "sele";
import { scriptedModel } from "sele/testing";
import { describe, expect, test, vi } from "vitest";
import { call, calls, dump, gate, lastResults, next, resultsIn, simple, tick } from "../support/kit.ts";

const oneTurn = (...list) =>
  scriptedModel((request) => (resultsIn(request).length ? "Done." : calls(...list)));

/** Runs a tool that does `work` on its files, and then waits while the user does `meanwhile` on theirs. */
async function overlap(work, meanwhile) {
  const [worked, resumed] = [gate(), gate()];
  const model = oneTurn(call("work"));
  const tools = [
    simple("work", (_, { files }) =>
      work(files)
        .then(worked.open)
        .then(() => resumed.opened)
        .then(() => "ok"),
    ),
  ];
  const thread = createAgent({ model, tools }).thread("t");
  await thread.files.write("/a", "one");
  const run = thread.run("Go.");
  await worked.opened;
  await meanwhile(thread.files);
  resumed.open();
  await run;
  const paths = (await thread.files.list()).map(({ path }) => path);
  const texts = await Promise.all(paths.map(async (path) => [path, await thread.files.read(path)]));
  return { result: lastResults(model)[0], files: Object.fromEntries(texts) };
}

describe("a tool's changes are checked when they are stored", () => {
  const notKept = {
    isError: true,
    text: expect.stringMatching(/^work ran, but its changes to files were not kept/),
  };

  test("an update is made again on what the user wrote", async () => {
    const seen = await overlap(
      (files) => files.update("/a", (text) => `${text}!`),
      (files) => files.write("/a", "two"),
    );
    expect(seen).toMatchObject({ result: { text: "ok" }, files: { "/a": "two!" } });
  });

  test.each([
    [
      "a write that follows from a read",
      async (files) => files.write("/a", `${await files.read("/a")}!`),
      (files) => files.write("/a", "two"),
      { "/a": "two" },
    ],
    [
      "an update of a file since deleted",
      (files) => files.update("/a", (text) => text.trim()),
      (files) => files.delete("/a"),
      {},
    ],
    [
      "a file where there is now a directory",
      (files) => files.write("/b", ""),
      (files) => files.write("/b/c", ""),
      { "/a": "one", "/b/c": "" },
    ],
    [
      "a directory where there is now a file",
      (files) => files.write("/b/c", ""),
      (files) => files.write("/b", ""),
      { "/a": "one", "/b": "" },
    ],
  ])("%s is refused", async (_, work, meanwhile, files) => {
    const seen = await overlap(work, meanwhile);
    expect([seen.result, seen.files]).toEqual([expect.objectContaining(notKept), files]);
  });

  test("a plain write depends on nothing", async () => {
    const seen = await overlap(
      (files) => files.write("/a", "mine"),
      (files) => files.write("/a", "two"),
    );
    expect(seen.files).toEqual({ "/a": "mine" });
  });

  test("parallel updates each see the one before", async () => {
    const count = simple("count", async (_, { files }) => {
      let number = 0;
      await files.update("/n", (text = "0") => {
        number = Number(text) + 1;
        return String(number);
      });
      return number;
    });
    const model = oneTurn(call("count"), call("count"), call("count"));
    await createAgent({ model, tools: [count] }).run("Go.");
    expect(lastResults(model).map(({ text }) => text)).toEqual(["1", "2", "3"]);
  });

  test("an update that a tool starts after its timeout is not kept, and holds up no other", async () => {
    const [late, updated] = [gate(), gate()];
    const add = (word) => (_, context) => context.files.update("/log", (log = "") => log + word);
    const slow = (...args) => late.opened.then(() => add("late")(...args)).then(updated.open);
    const model = scriptedModel([calls(call("slow")), "Gave up.", calls(call("quick")), "Done."]);
    const tools = [simple("slow", slow, { timeout: 5 }), simple("quick", add("quick"))];
    const thread = createAgent({ model, tools }).thread("t");
    await thread.run("Go.");
    late.open();
    await updated.opened;
    await thread.run("Again.");
    expect(await thread.files.read("/log")).toBe("quick");
  });
});

describe("one failure takes nothing with it", () => {
  const refusing = (isRefused, { stores = false } = {}) => {
    const inner = memoryStore();
    async function write(batch) {
      if (!isRefused(JSON.stringify(batch.put ?? []))) return inner.write(batch);
      if (stores) await inner.write(batch);
      throw new SeleError("quota_exceeded", "Full.");
    }
    return { ...inner, write };
  };

  test.each([
    ["an upload", (thread) => thread.files.write("/a", "HUGE")],
    ["a steer", (thread) => thread.steer("HUGE")],
    ["a message", (thread) => thread.send("HUGE")],
  ])("%s that the store refuses leaves the run alone", async (_, attempt) => {
    for (const stores of [false, true]) {
      const { opened, open } = gate();
      const model = oneTurn(call("pay"));
      let refused = false;
      const once = (put) => {
        if (refused || !put.includes("HUGE")) return false;
        refused = true;
        return true;
      };
      const thread = createAgent({
        model,
        store: refusing(once, { stores }),
        tools: [simple("pay", () => opened)],
      }).thread("t");
      const run = thread.run("Go.");
      await next(thread, "tool_start");
      // A write that failed and was stored all the same counts as done.
      expect(await attempt(thread).catch(({ code }) => code)).toBe(stores ? undefined : "quota_exceeded");
      open("Receipt.");
      expect([(await run).status, lastResults(model)[0].text]).toEqual(["done", "Receipt."]);
    }
  });

  test("results that are too large together are stored apart", async () => {
    const model = oneTurn(...[1, 2, 3, 4].map((n) => call("get", { n })));
    const tools = [simple("get", () => "x".repeat(3000))];
    const result = await createAgent({ model, tools, store: refusing((put) => put.length > 5000) }).run(
      "Go.",
    );
    expect([result.status, lastResults(model).map(({ text }) => text.length)]).toEqual([
      "done",
      [3000, 3000, 3000, 3000],
    ]);
  });

  test("a result that the store refuses does not cost its siblings theirs", async () => {
    const model = oneTurn(call("big"), call("pay"));
    const tools = [simple("big", () => "HUGE"), simple("pay", () => tick().then(() => "Receipt."))];
    const thread = createAgent({ model, tools, store: refusing((put) => put.includes("HUGE")) }).thread("t");
    await expect(thread.run("Go.")).rejects.toMatchObject({ code: "quota_exceeded" });
    await thread.resume();
    expect(lastResults(model).map(({ text }) => text)).toEqual([
      expect.stringContaining("outcome is unknown"),
      "Receipt.",
    ]);
  });
});

test("without locks, a deleted thread's run takes no further step and stores nothing", async () => {
  const { get, list, write } = memoryStore();
  const pay = vi.fn(() => open().delete());
  const open = () =>
    createAgent({
      model: scriptedModel(() => calls(call("pay"))),
      store: { get, list, write, singleProcess: true },
      tools: [simple("pay", pay)],
    }).thread("t");
  await expect(open().run("Go.")).rejects.toMatchObject({ code: "thread_busy" });
  expect([pay.mock.calls.length, await list("")]).toEqual([1, []]);
});

test("a steer from another process is stored once, and needs no channel", async () => {
  const { channel: _, ...store } = memoryStore();
  const { opened, open } = gate();
  const model = oneTurn(call("wait"));
  const [here, there] = [0, 1].map(() =>
    createAgent({ model, store, tools: [simple("wait", () => opened)] }).thread("t"),
  );
  const run = here.run("Go.");
  await next(here, "tool_start");
  await Promise.all([
    there.steer("Same."),
    here.steer("Same."),
    there.steer("Once.", { id: "a" }),
    here.steer("Once.", { id: "a" }),
  ]);
  open();
  await run;
  const heard = model.requests[1].messages.slice(3).map(({ content }) => content[0].text);
  expect(heard.sort()).toEqual(["Once.", "Same.", "Same."]);
});

test("a steer from another process during the last reply is answered in that run", async () => {
  const { channel: _, ...store } = memoryStore();
  const { opened, open } = gate();
  const model = scriptedModel([() => opened, "Briefly."]);
  const [here, there] = [0, 1].map(() => createAgent({ model, store }).thread("t"));
  const run = here.run("Go.");
  await next(here, "model_start");
  await there.steer("Be brief.");
  open("At length.");
  expect((await run).text).toBe("Briefly.");
});

test("an abort that names a run stops no other", async () => {
  const thread = createAgent({
    model: oneTurn(call("pay")),
    tools: [simple("pay", () => 1)],
    interruptOn: { pay: true },
  }).thread("t");
  const { runId } = await thread.run("Go.");
  await thread.abort({ runId: "earlier" });
  expect(thread.state.status).toBe("paused");
  await thread.abort({ runId });
  expect(thread.state.status).toBe("stopped");
});

describe("a damaged thread", () => {
  const DAMAGE = {
    "a record that is cut short": (records) => ({ put: [[records[1], "[{"]] }),
    "a record that is no list of events": (records) => ({ put: [[records[1], "[5]"]] }),
    "a missing first record": (records) => ({ delete: [records[0]] }),
    "a missing record in the middle": (records) => ({ delete: [records[1]] }),
    "a missing last record": (records) => ({ delete: [records.at(-1)] }),
    "a head that is cut short": () => ({ put: [["t//a/head", "{"]] }),
  };

  test.each(Object.entries(DAMAGE))("with %s is noticed, listed and deleted", async (_, damage) => {
    const store = memoryStore();
    const agent = () => createAgent({ model: scriptedModel(() => "Hello."), store });
    for (const id of ["a", "b"]) await agent().thread(id).run("Hi.");
    await store.write(
      damage((await store.list("t//a/")).map(([key]) => key).filter((key) => key.includes("/e/"))),
    );
    await store.write({ put: [["i//a", "null"]] });

    const thread = agent().thread("a");
    const before = await dump(store);
    for (const use of [thread.load, thread.load, thread.export, () => thread.run("Again.")])
      await expect(use()).rejects.toMatchObject({ code: "store_error" });
    expect([thread.state.status, await dump(store)]).toEqual(["failed", before]);
    for (const order of ["id", "recent"]) expect((await agent().threads({ order })).threads).toHaveLength(2);
    await thread.delete();
    expect([thread.state.status, await store.list("t//a/"), (await agent().threads()).threads]).toMatchObject(
      ["idle", [], [{ id: "b" }]],
    );
  });
});

describe("small edits of a long file", () => {
  test("are stored as edits, and every version can be forked", async () => {
    const store = memoryStore();
    const thread = createAgent({ model: scriptedModel([]), store }).thread("t");
    const version = (n) =>
      `${"😀 ".repeat(n)}😁${"😀 ".repeat(20_000 - n)}${n % 7 ? "" : "end"}`.slice(n % 2 ? 3 : 0);
    const edit = (n) => version(0).replace("😁", `😁${n}😂`);
    const texts = [...Array.from({ length: 100 }, (_, n) => edit(n)), version(5), version(6), "", edit(1)];
    for (const text of texts) await thread.files.write("/a", text);
    expect((await dump(store)).length).toBeLessThan(8 * texts[0].length);
    for (const at of [1, 2, 41, 42, 100, 101, 102, 103, 104])
      expect(await (await thread.fork({ at })).files.read("/a")).toBe(texts[at - 1]);
  });
});

test("five calls that start and end together take no more writes than two", async () => {
  async function writesFor(count) {
    const store = memoryStore();
    const write = vi.spyOn(store, "write");
    const model = oneTurn(...Array.from({ length: count }, () => call("look")));
    await createAgent({ model, store, tools: [simple("look", () => "ok")] }).run("Go.");
    return write.mock.calls.length;
  }
  expect(await writesFor(5)).toBe(await writesFor(2));
});
