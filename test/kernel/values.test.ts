import { createAgent, memoryStore, tool } from "sele";
import { scriptedModel } from "sele/testing";
import { describe, expect, test, vi } from "vitest";
import { call, calls, dump, lastResults, never, resultsIn, simple } from "../support/kit.ts";

const oneTurn = (...list) =>
  scriptedModel((request) => (resultsIn(request).length ? "Done." : calls(...list)));
const cyclic = {};
cyclic.self = cyclic;

describe("bad input", () => {
  const file = (more) => [{ type: "file", mediaType: "text/csv", data: "YSxi", ...more }];
  const long = "x".repeat(2000);

  test.each([
    ["a data URL", (thread) => thread.run(file({ data: "data:text/csv;base64,YSxi" }))],
    ["base64 that is cut short", (thread) => thread.send(file({ data: "YSxiY" }))],
    ["a long media type", (thread) => thread.run(file({ mediaType: long }))],
    ["a name that is no text", (thread) => thread.run(file({ name: {} }))],
    ["a list with a hole", (thread) => thread.run(new Array(2))],
    ["too many parts", (thread) => thread.run(Array(100_000).fill({ type: "text", text: "a" }))],
    ["too much text", (thread) => thread.steer("x".repeat(49_000_000))],
    ["a blank steer", (thread) => thread.steer(" ")],
    ["a long id", (thread) => thread.run("Hi.", { id: long })],
    ["an id that would not come back as it is", (thread) => thread.send("Hi.", { id: "\ud83d" })],
    ["a time that is no number", (thread) => thread.send("Hi.", { at: new Date() })],
    ["a signal without a name", (thread) => thread.signal()],
    ["a signal that is not JSON", (thread) => thread.signal("a", cyclic)],
    ["a huge signal", (thread) => thread.signal("a", long.repeat(1000))],
    ["a title that is no text", (thread) => thread.update({ title: 5 })],
    ["a misspelt title", (thread) => thread.update({ tilte: "A" })],
    ["a huge meta", (thread) => thread.update({ meta: long.repeat(10) })],
    ["a seq that is no message's", (thread) => thread.rewind(thread.state.events.length)],
  ])("such as %s is refused, and the thread is as it was", async (_, use) => {
    const store = memoryStore();
    const thread = createAgent({ model: oneTurn(call("ask")), store, tools: [simple("ask")] }).thread("t");
    await thread.run("Go.");
    const before = await dump(store);
    await expect(use(thread)).rejects.toMatchObject({ code: "invalid_input" });
    expect([thread.state.status, await dump(store)]).toEqual(["paused", before]);
  });

  test.each([
    ["data:text/csv;base64,YSxi", "not a data: URL"],
    ["YSxiY", "cut short"],
    ["a,b", "other characters"],
  ])("such as the file data %s is refused with its cause", async (data, cause) => {
    await expect(createAgent({ model: oneTurn() }).run(file({ data }))).rejects.toThrow(cause);
  });

  test("keeps only the fields that a person may set", async () => {
    const thread = createAgent({ model: scriptedModel(["Hello."]) }).thread("t");
    await thread.run([
      { type: "text", text: "Hi.", provider: {} },
      ...file({ data: "YS\nxi", name: "a.csv", provider: {} }),
    ]);
    expect(thread.state.messages[0].content).toStrictEqual([
      { type: "text", text: "Hi." },
      ...file({ name: "a.csv" }),
    ]);
  });

  test.each([{ type: "run_end" }, { type: "todos" }, { type: "plan", steps: [null] }, undefined])(
    "emitted as %j is not stored",
    async (event) => {
      const thread = createAgent({
        model: scriptedModel([]),
        strategy: { name: "s", run: (scope) => scope.emit(event) },
      }).thread("t");
      await expect(thread.run("Go.")).rejects.toMatchObject({ code: "invalid_input" });
      expect(thread.state.events.map(({ type }) => type)).toEqual(["run_start", "run_error"]);
    },
  );

  test("in an edited export is refused, whichever field of whichever event it is in", async () => {
    const model = oneTurn(call("write_todos", { todos: [] }), call("task", { description: "Go." }));
    const agent = createAgent({ model, limits: { maxDepth: 1 } });
    await agent.thread("t").run("Go.");
    const good = await agent.thread("t").export();
    const outcomes = new Set();
    for (const [index, event] of good.events.entries()) {
      for (const [field, value] of Object.keys(event).flatMap((field) =>
        [null, 5, [null]].map((value) => [field, value]),
      )) {
        const events = good.events.with(index, { ...event, [field]: value });
        const use = async (thread) => (await thread.load()).status && (await thread.run("Again.")).status;
        const outcome = await createAgent({ model })
          .import({ ...good, events })
          .then(use, ({ code }) => code)
          .catch((error) => `${event.type}.${field}: ${error}`);
        outcomes.add(outcome);
      }
    }
    expect([...outcomes].sort()).toEqual(["done", "invalid_input"]);
  });
});

describe("what a tool returns", () => {
  async function resultOf(value, more) {
    const model = oneTurn(call("get"));
    const thread = createAgent({ model, tools: [simple("get", () => value, more)] }).thread("t");
    await thread.run("Go.");
    return {
      ...lastResults(model)[0],
      event: thread.state.events.find(({ type }) => type === "tool_result"),
    };
  }

  test.each([
    [{ id: 2n ** 64n }, '{"id":"18446744073709551616"}'],
    [new Map([["a", new Set([1])]]), '{"a":[1]}'],
    [new Map([[1, 2]]), "[[1,2]]"],
    [
      [Object.assign(new RangeError("Too far."), { code: 7 })],
      '[{"code":7,"name":"RangeError","message":"Too far."}]',
    ],
  ])("is shown though JSON has no form for it: %#", async (value, text) => {
    expect(await resultOf(value)).toMatchObject({ text, isError: false });
  });

  test.each([
    [cyclic],
    [{ toJSON: () => JSON.parse("{") }],
    [{ type: "file", mediaType: "image/png", data: "%" }],
  ])("is said to have come, if it cannot be shown: %#", async (value) => {
    expect((await resultOf(value)).text).toMatch(/^get ran and succeeded, so do not repeat it/);
  });

  test("goes whole to the UI, and through toModel to the model", async () => {
    const points = Array.from({ length: 50_000 }, (_, n) => n);
    const seen = await resultOf({ points }, { toModel: ({ points }) => `${points.length} points` });
    expect([seen.text, seen.event.value]).toEqual(["50000 points", { points }]);
  });
});

test("a timeout of 40 days fires then, and not before", async () => {
  vi.useFakeTimers();
  try {
    const days = (count) => count * 86_400_000;
    const model = oneTurn(call("slow"));
    const run = createAgent({ model, tools: [simple("slow", never, { timeout: days(40) })] }).run("Go.");
    await vi.advanceTimersByTimeAsync(days(40) - 1);
    expect(model.requests).toHaveLength(1);
    await vi.advanceTimersByTimeAsync(1);
    await run;
    expect(lastResults(model)[0].text).toMatch(/timed out/);
  } finally {
    vi.useRealTimers();
  }
});

test("what a caller, a strategy or a tool is given is theirs to change", async () => {
  const spoil = (value) => {
    for (const key of Object.keys(value ?? {})) {
      if (typeof value[key] === "object") spoil(value[key]);
      if (!Array.isArray(value)) value[key] = "spoilt";
    }
    if (Array.isArray(value)) value.length = 0;
  };
  const pay = tool({ name: "pay", description: "", input: { type: "object" }, run: spoil });
  async function run(scope) {
    const turn = await scope.think();
    await scope.act(turn.calls).then(spoil);
    spoil(turn.calls);
    return "Done.";
  }
  const options = {
    model: oneTurn(call("pay", { to: ["ada"] })),
    store: memoryStore(),
    tools: [pay],
    interruptOn: { pay: true },
    strategy: { name: "s", run },
  };
  const thread = createAgent(options).thread("t");
  spoil(await thread.run("Go."));
  spoil(await thread.resume());
  spoil(await thread.resume([{ id: thread.state.pending[0].id, action: "approve" }]));
  expect(thread.state).toEqual(await createAgent(options).thread("t").load());
  expect(await thread.resume()).toEqual(thread.state.result);
});
