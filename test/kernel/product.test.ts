import { createAgent, memoryStore, storeFiles, textOf } from "sele";
import { anthropic } from "sele/anthropic";
import { scriptedModel } from "sele/testing";
import { describe, expect, test } from "vitest";
import { KEY, standIn } from "../models/wire.ts";
import { faultyStore } from "../support/faulty-store.ts";
import {
  approve,
  call,
  calls,
  dump,
  expectSendable,
  firstText,
  lastText,
  never,
  next,
  resultsIn,
  simple,
} from "../support/kit.ts";

const usage = { inputTokens: 1000, outputTokens: 100 };
const echo = () => scriptedModel((request) => ({ text: `re: ${lastText(request)}`, usage }));
const texts = ({ messages }) => messages.map(({ content }) => textOf(content));

describe("a rewind", () => {
  test("takes back a message and all after it, in place, and keeps the usage and the app's files", async () => {
    const options = { model: echo(), store: memoryStore() };
    const thread = createAgent(options).thread("t");
    await thread.files.write("/a", "one");
    await thread.run("One.");
    await thread.run("Two.");
    await thread.files.write("/a", "two");
    await thread.files.write("/b", "");
    const before = thread.state;
    for (const text of ["Second.", "Other."]) {
      await thread.rewind(thread.state.messages[2].seq);
      await thread.run(text);
    }
    const expected = ["One.", "re: One.", "Other.", "re: Other."];
    expect([
      texts(thread.state),
      texts(options.model.requests.at(-1)).filter((text) => !text.includes("/a")),
      thread.state.usage.modelCalls,
    ]).toEqual([expected, expected.slice(0, 3), 4]);
    expect([await thread.files.read("/a"), (await thread.files.list()).length]).toEqual(["two", 2]);
    expect([thread.state.events.slice(0, before.events.length), texts(before).at(-1)]).toEqual([
      before.events,
      "re: Two.",
    ]);
    expect(await createAgent(options).thread("t").load()).toEqual(thread.state);
    expect(texts((await thread.fork()).state)).toEqual(expected);
    await expect(thread.rewind(before.messages[2].seq)).rejects.toMatchObject({ code: "invalid_input" });
  });

  test("changes no earlier state, not even one whose messages have yet to be read", async () => {
    const thread = createAgent({ model: echo() }).thread("t");
    const states = [];
    for (const text of ["One.", "Two."]) {
      await thread.run(text);
      states.push(thread.state);
      await thread.run("Wrong.");
      await thread.rewind(thread.state.messages[0].seq);
    }
    await thread.run("Three.");
    expect(states.map(texts)).toEqual([
      ["One.", "re: One."],
      ["Two.", "re: Two."],
    ]);
  });

  test("takes the todos back to what they were, and many in a row read back the same", async () => {
    const model = scriptedModel((request) => {
      const task = lastText(request);
      return task.startsWith("Plan")
        ? calls(call("write_todos", { todos: [{ task, status: "pending" }] }))
        : "Fine.";
    });
    const options = { model, store: memoryStore() };
    const thread = createAgent(options).thread("t");
    for (const text of ["Plan A", "Chat", "Plan B"]) await thread.run(text);
    await thread.rewind(thread.state.messages[6].seq);
    expect(thread.state).toMatchObject({ status: "done", todos: [{ task: "Plan A" }] });
    await thread.rewind(thread.state.messages[5].seq);
    await thread.resume();
    await thread.run("Plan C");
    await thread.rewind(thread.state.messages[6].seq);
    const reloaded = createAgent(options).thread("t");
    expect(await reloaded.load()).toEqual(thread.state);
    await reloaded.run("Last");
    expect(texts(model.requests.at(-1))).toEqual(["Plan A", "", "", "Fine.", "Chat", "Fine.", "Last"]);
  });

  test("of the first message empties the thread, and its title follows", async () => {
    const agent = createAgent({ model: echo() });
    const thread = agent.thread("t");
    await thread.run("Old.");
    await thread.rewind(thread.state.messages[0].seq);
    expect(thread.state).toMatchObject({ status: "idle", messages: [] });
    await thread.run("New.");
    expect((await agent.threads()).threads).toMatchObject([{ title: "New." }]);
  });

  test("of a reply leaves its run to be resumed, without repeating the calls before it", async () => {
    let paid = 0;
    const model = scriptedModel([calls(call("pay")), "First.", "Second."]);
    const thread = createAgent({ model, tools: [simple("pay", () => ++paid)] }).thread("t");
    await thread.run("Go.");
    await thread.rewind(thread.state.messages.at(-1).seq);
    expect([(await thread.resume()).text, paid, texts(thread.state).includes("First.")]).toEqual([
      "Second.",
      1,
      false,
    ]);
  });

  test("takes back a summary and an approval too, and is refused during a run", async () => {
    const model = scriptedModel((request) =>
      lastText(request) === "Pay."
        ? calls(call("pay"))
        : lastText(request) === "Hang."
          ? never()
          : "word ".repeat(400),
    );
    const compaction = { summarizeAt: 1500, keepMessages: 1, model: scriptedModel(() => "In short.") };
    const thread = createAgent({
      model,
      compaction,
      tools: [simple("pay", () => 1)],
      interruptOn: { pay: true },
    }).thread("t");
    for (const text of ["One.", "Two.", "Three."]) await thread.run(text);
    const { pending } = await thread.run("Pay.");
    expect(firstText(model.requests.at(-1))).toContain("In short.");
    await thread.rewind(thread.state.messages[1].seq);
    await expect(thread.resume(pending.map(approve))).rejects.toMatchObject({ code: "invalid_decision" });
    thread.run("Hang.");
    await next(thread, "model_start");
    expect([texts(model.requests.at(-1)), thread.state.pending]).toEqual([["One.", "Hang."], []]);
    await expect(thread.rewind(thread.state.messages[0].seq)).rejects.toMatchObject({ code: "thread_busy" });
    await thread.abort();
  });

  test("to any message leaves a history that Claude takes, with its signed thinking", async () => {
    const turn = [
      { thinking: "Hm", calls: [{ name: "ls" }] },
      { thinking: "So", text: "Fine" },
    ];
    for (let index = 0; index < 8; index++) {
      const { api } = await standIn([...turn, ...turn, ...turn]);
      const thread = createAgent({ model: anthropic({ apiKey: KEY, baseURL: api.url }) }).thread("t");
      for (const text of ["One.", "Two."]) await thread.run(text);
      await thread.rewind(thread.state.messages[index].seq);
      expect([(await thread.run("Else.")).text, api.rejections]).toEqual(["Fine", []]);
      const thoughts = api.requests
        .at(-1)
        .messages.flatMap(({ content }) => content)
        .filter(({ type }) => type === "thinking");
      expect(thoughts).toHaveLength(Math.floor(index / 2) + 1);
    }
  });
});

test("Stop keeps the text that was read, marked as cut short, and counts the call", async () => {
  const requests = [];
  async function generate(request, onDelta) {
    if (requests.push(request) > 1) return { content: [{ type: "text", text: "Again." }], stop: "end" };
    for (const delta of [
      { type: "text", text: "Half a sent" },
      { type: "tool-input", name: "ls", text: "{" },
    ])
      onDelta(delta);
    return never();
  }
  const thread = createAgent({ model: { id: "scripted", generate } }).thread("t");
  thread.on("tool_input", () => thread.abort());
  expect(await thread.run("Go.")).toMatchObject({
    reason: "aborted",
    text: "Half a sent",
    usage: { modelCalls: 1 },
  });
  expect(thread.state).toMatchObject({
    drafts: [],
    messages: [{}, { content: [{ text: "Half a sent" }], cutShort: true }],
  });
  await thread.run("More.");
  expectSendable(requests[1]);
  expect(texts(requests[1])).toEqual(["Go.", "Half a sent", "More."]);
});

test("a call's id is the same while it streams as when it is stored, though the server repeats its own", async () => {
  let turns = 0;
  async function generate(_, onDelta) {
    const content =
      turns++ < 2
        ? [0, 1].map(() => ({ type: "tool-call", id: "call_0", name: "ls", input: {} }))
        : [{ type: "text", text: "Done." }];
    for (const text of turns < 3 ? ["{", "}"] : [])
      for (const index of [0, 1]) onDelta({ type: "tool-input", id: "call_0", name: "ls", index, text });
    return { content, stop: "end" };
  }
  const thread = createAgent({ model: { id: "scripted", generate } }).thread("t");
  const streamed = new Map();
  thread.on("tool_input", () => {
    for (const { id, text } of thread.state.drafts[0].calls) streamed.set(id, text);
  });
  await thread.run("Go.");
  expect([...streamed]).toEqual(
    thread.state.events.filter(({ type }) => type === "tool_start").map(({ id }) => [id, "{}"]),
  );
  expect(streamed.size).toBe(4);
});

describe("the listing", () => {
  test("gives the latest first, by the page, with each status, and reads no thread", async () => {
    const store = memoryStore();
    const model = scriptedModel(
      (request) =>
        ({ Ask: calls(call("ask")), Fail: new Error("Down."), Hang: never() })[lastText(request)] ?? "Hello.",
    );
    const agent = createAgent({ model, store, tools: [simple("ask")] });
    await agent.thread("e").run("Hi");
    await agent.thread("a").run("Ask");
    await agent
      .thread("d")
      .run("Fail")
      .catch(() => {});
    await agent.thread("b").files.write("/a", "");
    agent.thread("c").run("Hang");
    await next(agent.thread("c"), "model_start");
    await agent.thread("e").run("Again");
    await agent.thread("a").update({ title: "Renamed", meta: { pinned: true } });

    const blind = createAgent({
      model,
      store: {
        ...store,
        get: never,
        list: (prefix, range) => (prefix[0] === "i" ? store.list(prefix, range) : never()),
      },
    });
    const first = await blind.threads({ order: "recent", limit: 3 });
    const rest = await blind.threads({ order: "recent", cursor: first.cursor });
    expect([...first.threads, ...rest.threads].map(({ id, status }) => `${id} ${status}`)).toEqual([
      "e done",
      "c running",
      "b idle",
      "d failed",
      "a paused",
    ]);
    expect([rest.cursor, rest.threads.at(-1)]).toMatchObject([
      undefined,
      { title: "Renamed", meta: { pinned: true }, pending: 1 },
    ]);
    expect(first.threads.filter(({ createdAt, updatedAt }) => updatedAt < createdAt)).toEqual([]);
    const afterCrash = createAgent({ model, store: { ...store, locks: memoryStore().locks } });
    expect((await afterCrash.threads()).threads[2]).toMatchObject({ id: "c", status: "interrupted" });
    await agent.thread("c").abort();
  });

  test("keeps a title and meta through later runs, and the state shows them", async () => {
    const agent = createAgent({ model: echo() });
    const thread = agent.thread("t");
    await thread.update({ title: "Mine", meta: 1 });
    await thread.run("Hi.");
    await thread.update({ meta: null });
    expect([thread.state, (await agent.threads()).threads[0]]).toMatchObject(
      Array(2).fill({ title: "Mine", meta: null }),
    );
  });
});

describe("a budget", () => {
  const priced = (model) => ({ ...model, price: { input: 3, output: 15, cacheRead: 0.3 } });

  test("counts cost by the model's price, and none without one", async () => {
    const model = scriptedModel(() => ({ text: "Hi.", usage: { ...usage, cacheReadTokens: 500 } }));
    expect((await createAgent({ model: priced(model) }).run("Hi.")).usage.cost).toBeCloseTo(
      (500 * 3 + 500 * 0.3 + 100 * 15) / 1e6,
      12,
    );
    const thread = createAgent({ model, limits: { maxCost: 1 } }).thread("t");
    expect((await thread.run("Hi.")).usage).not.toHaveProperty("cost");
    expect(thread.state.events.find(({ type }) => type === "warning").code).toBe("no_price");
  });

  test.each([
    ["max_cost", { maxCost: 0.02 }, { maxCost: 1 }],
    ["max_steps", { maxSteps: 5 }, { maxSteps: Infinity }],
    ["max_tokens", { maxTokens: 5000 }, { maxTokens: 1e6 }],
  ])(
    "that stopped a run with %s lets it go on, and pays for nothing twice",
    async (reason, limits, higher) => {
      const model = echo();
      const run = async (scope) => {
        const parts = await scope.map([1, 2, 3, 4, 5, 6, 7, 8], (n, own) => own.ask(`${n}`), {
          concurrency: 1,
        });
        await scope.checkpoint("go", null);
        return scope.ask(`${parts.length}`);
      };
      const options = { model: priced(model), store: memoryStore(), limits, strategy: { name: "s", run } };
      const open = () => createAgent(options).thread("t");
      const stopped = await open().run("Go.");
      expect([stopped.reason, await open().resume(), (await open().resume([], { limits })).reason]).toEqual([
        reason,
        stopped,
        reason,
      ]);
      const { pending } = await open().resume([], { limits: higher });
      expect(await open().resume(pending.map(approve))).toMatchObject({
        text: "re: 8",
        runId: stopped.runId,
        usage: { modelCalls: 9 },
      });
      expect([model.requests.length, (await open().run("Anew.")).reason]).toEqual([9, reason]);
    },
  );

  test("that stopped a subagent lets it go on where it was, or leaves a sendable history", async () => {
    const script = (request) => {
      expectSendable(request);
      if (lastText(request) === "Main") return calls(call("task", { description: "Sub" }));
      if (firstText(request) === "Main") return resultsIn(request)[0].text;
      return resultsIn(request).length < 3
        ? calls(call("ls", { path: "/".repeat(resultsIn(request).length + 1) }))
        : "Found.";
    };
    for (const goOn of [
      (thread) => thread.resume([], { limits: { maxSteps: 9 } }),
      (thread) => thread.run("Else."),
    ]) {
      const thread = createAgent({ model: scriptedModel(script), limits: { maxSteps: 3 } }).thread("t");
      await thread.run("Main");
      const { text, usage } = await goOn(thread);
      expect([text, usage.modelCalls]).toEqual(
        goOn.toString().includes("resume")
          ? ["Found.", 6]
          : [expect.stringContaining("outcome is unknown"), 1],
      );
    }
  });
});

test("erase removes all of one owner's and nothing of another's, and can be repeated after a crash at any write", async () => {
  const open = (store) =>
    createAgent({ model: echo(), store, mounts: { "/memories/": storeFiles(store, "memories") } });
  const filled = memoryStore();
  for (const owner of ["ada", "ada2", "ada/b"]) {
    for (const id of ["a", "b"]) {
      const thread = open({ ...filled, alarm() {} }).thread(id, { owner });
      await thread.run("Hi.");
      for (const path of ["/a", "/memories/a"]) await thread.files.write(path, "x");
      await thread.send("Later.", { at: Date.now() + 1e9 });
    }
  }
  const all = await filled.list("");
  const others = all.filter(([key]) => key.split("/")[1] !== "ada");
  for (let at = 1, died = true; died; at++) {
    const store = memoryStore();
    await store.write({ put: all });
    const faulty = faultyStore(store, { at, commit: at % 2 === 0 });
    await open(faulty)
      .erase("ada")
      .catch(() => {});
    died = faulty.dead;
    if (died) await open(store).erase("ada");
    expect(await store.list("")).toEqual(others);
  }
  await expect(open(filled).erase()).rejects.toMatchObject({ code: "invalid_input" });
  expect(await dump(filled)).toBe(all.map(([, value]) => value).join("\n"));
});
