import { toStandardJsonSchema } from "@valibot/to-json-schema";
import { type } from "arktype";
import { createAgent, memoryStore, tool } from "sele";
import { scriptedModel } from "sele/testing";
import * as v from "valibot";
import { describe, expect, test, vi } from "vitest";
import * as z from "zod";
import { call, calls, dump, expectSendable, gate, lastResults, never, simple } from "../support/kit.ts";

async function turn(tools, ...list) {
  const model = scriptedModel([calls(...list), "Done."]);
  expect((await createAgent({ model, tools }).run("Go.")).status).toBe("done");
  expectSendable(model.requests[1]);
  return { results: lastResults(model), model };
}

describe("schemas", () => {
  const plain = Object.freeze({
    type: "object",
    properties: { n: Object.freeze({ type: "number" }) },
    required: ["n"],
  });

  test.each([
    ["zod", z.object({ n: z.number() })],
    ["valibot", toStandardJsonSchema(v.object({ n: v.number() }))],
    ["arktype", type({ n: "number" })],
    ["JSON Schema", plain],
  ])("%s describes and validates the input", async (_, input) => {
    const run = vi.fn(({ n }) => n * 2);
    const double = tool({ name: "double", description: "", input, run });
    const { results, model } = await turn(
      [double],
      call("double", { n: 2 }),
      call("double", { n: "two" }),
      call("double"),
    );
    expect(model.requests[0].tools.at(-1).input).toMatchObject(plain);
    expect(results.map(({ isError }) => isError)).toEqual([false, true, true]);
    expect(results[1].text).toMatch(/Invalid arguments for double: (\/n:|n must be)/);
    expect(run).toHaveBeenCalledOnce();
  });

  test("a schema that cannot describe itself is refused with the remedy", () => {
    const bare = tool({ name: "a", description: "", input: v.object({}) });
    expect(() => createAgent({ model: scriptedModel([]), tools: [bare] })).toThrow(/toStandardJsonSchema/);
  });

  test("the tool gets the parsed value, and cannot change the history through it", async () => {
    const input = z.object({
      list: z.any(),
      day: z.string().transform((day) => new Date(day)),
      n: z.number().default(7),
    });
    const run = ({ list, day, n }) => [list.push(0), day.getUTCFullYear(), n];
    const sent = { list: [1], day: "2020-02-02" };
    const { results, model } = await turn(
      [tool({ name: "a", description: "", input, run })],
      call("a", sent),
    );
    expect(results[0].text).toBe("[2,2020,7]");
    expect(model.requests[1].messages[1].content[0].input).toEqual({ list: [1], day: "2020-02-02" });
  });
});

describe("results", () => {
  test("calls run concurrently, and come back in call order", async () => {
    const { opened, open } = gate();
    const first = simple("first", () => opened.then(() => "a"));
    const second = simple("second", () => void setTimeout(open) ?? "b");
    expect(
      (await turn([first, second], call("first"), call("second"))).results.map(({ text }) => text),
    ).toEqual(["a", "b"]);
  });

  test.each([
    ["", "(no output)"],
    [" \n", "(no output)"],
    [undefined, "(no output)"],
    [null, "null"],
    [0, "0"],
    [[], "[]"],
    [[{ type: "text", text: "Hi", id: 7 }], '[{"type":"text","text":"Hi","id":7}]'],
    [{ a: [1] }, '{"a":[1]}'],
    ["half \ud83d", "half \ufffd"],
  ])("%j is sent as %j", async (value, text) => {
    expect((await turn([simple("a", () => value)], call("a"))).results).toMatchObject([
      { text, isError: false },
    ]);
  });

  test("an image stays an image", async () => {
    const image = { type: "file", mediaType: "image/png", data: "iVBORw==" };
    const { model } = await turn([simple("a", () => image)], call("a"));
    expect(model.requests[1].messages[2].content[0].content).toEqual([image]);
  });

  test("every kind of failure is a short error with no stack, and the run goes on", async () => {
    const cyclic = {};
    cyclic.self = cyclic;
    const tools = [
      simple("throws", () => Promise.reject(new Error("x".repeat(100_000)))),
      simple("throws_nothing", () => Promise.reject()),
      simple("cyclic", () => cyclic),
      simple("slow", never, { timeout: 5 }),
      simple("throws_data", () => Promise.reject({ status: 404 })),
    ];
    const { results } = await turn(
      tools,
      ...[...tools.map(({ name }) => name), "constructor"].map((name) => call(name)),
    );
    for (const { text, isError } of results) {
      expect([isError, text.length <= 2000, /\n\s+at /.test(text)]).toEqual([true, true, false]);
    }
    expect(results[3].text).toBe(
      "slow timed out after 5 ms. It may have gone on, so its outcome is unknown. Check its effect before you repeat it.",
    );
    expect(results[4].text).toBe('{"status":404}');
    expect(results[5].text).toMatch(/no tool named "constructor".*read_file/);
  });

  test("blank text beside a call is not sent", async () => {
    const model = scriptedModel([{ text: "\n\n", calls: [call("ls")] }, "", "Again."]);
    const thread = createAgent({ model }).thread("t");
    await thread.run("Go.");
    await thread.run("Hello?");
    model.requests.forEach(expectSendable);
  });

  test("a call in a reply that was cut off does not run", async () => {
    const run = vi.fn();
    const model = scriptedModel([{ calls: [call("a")], stop: "length" }, "Done."]);
    await createAgent({ model, tools: [simple("a", run)] }).run("Go.");
    expect(run).not.toHaveBeenCalled();
    expect(lastResults(model)[0].text).toMatch(/cut off/);
  });

  test("ids that are missing, illegal or repeated mix nothing up", async () => {
    const echo = (n, id) => call("echo", { n }, id);
    const model = scriptedModel([
      calls(echo(1, "call_0"), echo(2, "call_0")),
      calls(echo(3, "call_0"), echo(4), echo(5, "../a")),
      "Done.",
    ]);
    await createAgent({ model, tools: [simple("echo", ({ n }) => n)] }).run("Go.");
    const results = lastResults(model);
    expect(results.map(({ text }) => text)).toEqual(["1", "2", "3", "4", "5"]);
    expect(new Set(results.map(({ id }) => id).filter((id) => /^\w+$/.test(id))).size).toBe(5);
    expectSendable(model.requests[2]);
  });
});

test("a tool knows its thread, reports progress, and its context is never stored", async () => {
  const store = memoryStore();
  let seen: unknown;
  const work = simple("work", (_, { progress, threadId, owner, context, agent }) => {
    progress({ done: 0.5 });
    seen = { threadId, owner, context, agent, calls: thread.state.calls };
  });
  const model = scriptedModel([calls(call("work")), "Done."]);
  const thread = createAgent({ model, store, tools: [work] }).thread("t", {
    owner: "ada",
    context: "SECRET",
  });
  await thread.run("Go.");
  expect(seen).toMatchObject({
    threadId: "t",
    owner: "ada",
    context: "SECRET",
    agent: "main",
    calls: [{ name: "work", progress: { done: 0.5 } }],
  });
  expect(await dump(store)).not.toContain("SECRET");
});

describe("provider data", () => {
  const signed = [
    { type: "reasoning", text: "", provider: { signature: "s" } },
    { type: "provider", provider: { search: 1 } },
    { type: "text", text: "Hi.", provider: { citation: 1 } },
  ];

  async function secondRequest(options, id = "scripted") {
    const store = memoryStore();
    await createAgent({ model: scriptedModel([{ content: signed, stop: "end" }]), store })
      .thread("t")
      .run("One.");
    const model = scriptedModel(() => "Two.", { id });
    await createAgent({ model, store, ...options })
      .thread("t")
      .run("Two.");
    const back = scriptedModel(["Three."]);
    await createAgent({ model: back, store }).thread("t").run("Three.");
    return [model, back].map(({ requests }) => requests[0].messages[1].content);
  }

  test("goes back unchanged", async () => {
    expect(await secondRequest({})).toEqual([signed, signed]);
  });

  test("loses signed reasoning for good when the prompt changes", async () => {
    expect(await secondRequest({ system: "New." })).toEqual([signed.slice(1), signed.slice(1)]);
  });

  test("never reaches another model", async () => {
    expect((await secondRequest({}, "other"))[0]).toEqual([{ type: "text", text: "Hi." }]);
  });
});

test("parallel tools that update one of the thread's files both land", async () => {
  const add = simple("add", ({ word }, { files }) => files.update("/log", (log = "") => log + word));
  const model = scriptedModel([calls(...["a", "b", "c"].map((word) => call("add", { word }))), "Done."]);
  const thread = createAgent({ model, tools: [add] }).thread("t");
  await thread.run("Go.");
  expect(await thread.files.read("/log")).toBe("abc");
});
