import fc from "fast-check";
import { createAgent, memoryStore, textOf } from "sele";
import { scriptedModel } from "sele/testing";
import { describe, expect, test } from "vitest";
import { approve, call, calls, collect, dump, lastText, simple } from "../support/kit.ts";

/** A store that counts the characters read from it, and the most that were read between two writes. */
function counting(store) {
  const counts = { read: 0, held: 0, sinceWrite: 0 };
  const count = (value) => {
    counts.read += value?.length ?? 0;
    counts.sinceWrite += value?.length ?? 0;
    return value;
  };
  return Object.assign(counts, {
    ...store,
    get: (key) => store.get(key).then(count),
    list: async (...args) => (await store.list(...args)).map(([key, value]) => [key, count(value)]),
    write(batch) {
      counts.held = Math.max(counts.held, counts.sinceWrite);
      counts.sinceWrite = 0;
      return store.write(batch);
    },
  });
}

function script(request) {
  const [, name, input] = /^(\w+) (\{.*\})/.exec(lastText(request)) ?? [];
  const usage = { inputTokens: 0, outputTokens: 1 };
  return name
    ? { ...calls(call(name, JSON.parse(input), "call_0")), usage }
    : { text: `Seen ${request.messages.length}.`, usage };
}

const photo = (n, size = 40_000) => ({
  type: "file",
  mediaType: "image/png",
  data: `iVBORw0KGgoA${String(n).padStart(4, "0")}`.padEnd(size, "A"),
});
const summariser = () => scriptedModel(() => "In short.");
const open = (store, options = {}) =>
  createAgent({
    model: scriptedModel(script),
    store,
    compaction: { summarizeAt: 12_000, keepMessages: 2, model: summariser() },
    ...options,
  });
const snapshotKeys = async (store) =>
  (await store.list("t/")).map(([key]) => key).filter((key) => key.endsWith("/snapshot"));
const filler = " word".repeat(4000);

describe("a thread that is opened with its latest turns", () => {
  const ACTIONS = {
    chat: (thread, n) => thread.run(`Turn ${n}.${filler}`, { id: `r${n}` }),
    photo: (thread, n) =>
      thread.run([{ type: "text", text: `Photo ${n}.` }, photo(n, 100_000)], { id: `r${n}` }),
    todos: (thread, n) =>
      thread.run(`write_todos {"todos":[{"task":"${n}","status":"pending"}]}${filler}`, { id: `r${n}` }),
    write: (thread, n) => thread.files.write(`/dir${n % 2}/${n % 3}`, `${n}`),
    ask: (thread, n) => thread.run(`pay {"n":${n}}${filler}`, { id: `r${n}` }),
    approve: async (thread) => thread.resume((await thread.load()).pending.map(approve)),
    again: (thread) => thread.run("Never mind.", { id: "r0" }),
    later: (thread, n) => thread.send("Later.", { id: `m${n % 3}`, at: 4e12 }),
    signal: (thread, n) => thread.signal("news", n, { id: `s${n % 3}` }),
    rename: (thread, n) => thread.update({ title: `Title ${n}` }),
    rewind: async (thread, n, { messages }) =>
      thread.rewind(messages.filter(({ role }) => role === "user").at(-1 - (n % 3))?.seq),
  };
  const SNAPSHOTS = {
    kept: async () => {},
    lost: async (store) => store.write({ delete: await snapshotKeys(store) }),
    damaged: async (store) => store.write({ put: (await snapshotKeys(store)).map((key) => [key, "[1,{}]"]) }),
  };
  const comparable = (value) =>
    JSON.parse(
      JSON.stringify(value, (key, item) =>
        ["time", "duration", "key", "giver", "signal"].includes(key) ? undefined : item,
      ),
    );

  test("does all that the whole thread would, whatever becomes of its snapshots", async () => {
    let shortened = 0;
    const step = fc.tuple(
      fc.constantFrom(...Object.keys(ACTIONS), "chat", "chat", "chat", "photo"),
      fc.constantFrom(...Array(12).fill("kept"), "lost", "damaged"),
    );
    const property = fc.asyncProperty(fc.array(step, { minLength: 25, maxLength: 35 }), async (steps) => {
      const [whole, short] = [0, 1].map(() => ({
        store: { ...memoryStore(), alarm() {} },
        model: scriptedModel(script),
      }));
      const threadOf = ({ store, model }, turns) =>
        open(store, { model, tools: [simple("pay", () => "Paid.")], interruptOn: { pay: true } }).thread(
          "t",
          { turns },
        );
      for (const [n, [action, fate]] of [["chat", "kept"], ...steps].entries()) {
        const before = await threadOf(whole).load();
        const [left, right] = [threadOf(whole), threadOf(short, n % 3)];
        const outcome = (thread) => ACTIONS[action](thread, n, before).catch(({ code }) => code);
        expect(await outcome(right)).toEqual(await outcome(left));

        const { earlier = 0, events, messages, ...rest } = await threadOf(short, n % 3).load();
        const all = await left.load();
        if (earlier) shortened++;
        const expected = {
          ...all,
          events: all.events.slice(earlier),
          messages: all.messages.filter(({ seq }) => seq > earlier),
        };
        expect(comparable({ ...rest, events, messages })).toEqual(comparable(expected));
        await SNAPSHOTS[fate](short.store);
      }
      expect(comparable(short.model.requests)).toEqual(comparable(whole.model.requests));
      expect(comparable(await threadOf(short, 0).files.list()).map(({ path }) => path)).toEqual(
        (await threadOf(whole).files.list()).map(({ path }) => path),
      );
    });
    await fc.assert(property, { seed: 16, numRuns: 6 });
    expect(shortened).toBeGreaterThan(50);
  });

  async function chat(turns) {
    const store = memoryStore();
    const thread = open(store).thread("t");
    for (let n = 0; n < turns; n++) await thread.run(`Turn ${n}.${filler.slice(0, 3000)}`);
    return { store, thread };
  }

  test("reads no more for a message when it is five times as long", async () => {
    for (const turns of [100, 500]) {
      const store = counting((await chat(turns)).store);
      expect((await open(store).thread("t", { turns: 0 }).run("More.")).status).toBe("done");
      expect(store.read).toBeLessThan(220_000);
    }
  });

  test("keeps the todos of a turn that it left out, when a later one is rewound", async () => {
    const store = memoryStore();
    const todos = [{ task: "Pack", status: "pending" }];
    const thread = open(store).thread("t");
    await thread.run(`write_todos ${JSON.stringify({ todos })}`);
    for (let n = 0; n < 30; n++) await thread.run(`Turn ${n}.${filler}`);
    const recent = open(store).thread("t", { turns: 1 });
    const { earlier, messages } = await recent.load();
    expect(earlier).toBeGreaterThan(0);
    await recent.rewind(messages.at(-2).seq);
    expect(recent.state.todos).toEqual(todos);
  });

  test("pages back, and is whole for a handle that does not ask for less", async () => {
    const { store, thread } = await chat(150);
    const agent = open(store);
    const firstOf = async (turns) =>
      textOf((await agent.thread("t", { turns }).load()).messages[0].content).split(".")[0];
    expect([await firstOf(60), await firstOf(100), await firstOf(1)]).toEqual([
      "Turn 90",
      "Turn 50",
      "Turn 50",
    ]);
    const recent = agent.thread("t", { turns: 1 });
    expect(await collect(recent.events({ after: thread.state.events.length - 2 }))).toEqual(
      thread.state.events.slice(-2),
    );
    expect(await agent.thread("t").load()).toEqual(thread.state);
  });

  test("reads no photo that has been summarised away, and each is stored once", async () => {
    const store = memoryStore();
    const thread = open(store, { compaction: { summarizeAt: Infinity } }).thread("t");
    for (let n = 0; n < 12; n++) await thread.send([photo(n, 200_000)]);
    await expect.poll(() => thread.state.messages.length).toBe(24);
    expect((await dump(store)).length).toBeLessThan(12 * 200_000 + 50_000);
    await open(store).thread("t").run("Enough.");

    const counted = counting(store);
    await open(counted).thread("t", { turns: 0 }).load();
    expect(counted.read).toBeLessThan(50_000);
    expect((await open(store).thread("t").load()).messages[0].content).toEqual([photo(0, 200_000)]);
  });
});

test("a fork, an export and an import go a part at a time", async () => {
  const store = counting(memoryStore());
  const thread = open(store, { compaction: { summarizeAt: Infinity } }).thread("t");
  for (let n = 0; n < 12; n++) {
    await thread.files.write("/a", new Uint8Array(300_000).fill(n));
    await thread.run([photo(n, 300_000)]);
  }
  const agent = open(store);
  for (const copy of [
    () => thread.fork({ id: "a" }),
    () => agent.import(thread.exportInParts(), { id: "b" }),
  ]) {
    store.held = store.sinceWrite = 0;
    const made = await copy();
    expect(store.held).toBeLessThan(1_500_000);
    expect([(await made.load()).messages, (await made.files.readBytes("/a"))[0]]).toEqual([
      thread.state.messages,
      11,
    ]);
  }
  expect((await collect(thread.exportInParts())).length).toBeGreaterThan(10);
});

test("an import whose later part is damaged leaves nothing behind", async () => {
  const source = open(memoryStore()).thread("t");
  await source.run("Hi.");
  const store = memoryStore();
  async function* parts() {
    yield await source.export();
    yield { format: 2, id: "t", events: [5], files: {} };
  }
  await expect(open(store).import(parts(), { id: "t" })).rejects.toMatchObject({ code: "invalid_input" });
  expect(await store.list("")).toEqual([]);
});

test("ten times as many nested subagents store ten times as much, and read back with their paths", async () => {
  const sizes = [];
  for (const depth of [20, 200]) {
    const store = memoryStore();
    const model = scriptedModel((request) => {
      const left = Number(lastText(request));
      return left ? calls(call("task", { description: `${left - 1}` })) : "Done.";
    });
    const agent = () => open(store, { model, limits: { maxDepth: Infinity, maxSteps: Infinity } });
    const thread = agent().thread("t");
    await thread.run(`${depth}`);
    sizes.push((await dump(store)).length);
    const paths = ({ events }) => events.map(({ scope, parent }) => [scope, parent]);
    expect(Math.max(...thread.state.events.map(({ scope }) => scope.split("/").length))).toBe(depth + 1);
    for (const copy of [
      await agent().thread("t").load(),
      await thread.export(),
      await (await thread.fork()).load(),
      await agent()
        .thread((await thread.fork()).id)
        .load(),
    ])
      expect(paths(copy)).toEqual(paths(thread.state));
  }
  expect(sizes[1] / sizes[0]).toBeLessThan(10.5);
});
