// The kernel and the adapters together, judged by what goes over the wire. All replies are scripted.
import { createAgent, fallback, memoryStore, tool } from "sele";
import { anthropic } from "sele/anthropic";
import { describe, expect, test, vi } from "vitest";
import * as z from "zod";
import { chunk, failure, fakeOpenAI, KEY, sse, standIn, text, user } from "./wire.ts";

const agentOf = (model, options = {}) =>
  createAgent({ model, builtins: false, retry: { attempts: 3, delay: 1 }, ...options });
const toolOf = (name, run, input = z.object({})) => tool({ name, description: `Does ${name}.`, input, run });
const calling = (...names) => ({ calls: names.map((name) => ({ name })) });
const blocks = (body, type) =>
  body.messages.flatMap(({ content }) => content).filter((block) => block.type === type);
const done = { text: "Done" };

/** The text that a listener would be showing, with resets applied. */
function screen(thread) {
  const shown = { text: "" };
  thread.on("text", (event) => (shown.text += event.text));
  thread.on("reset", () => (shown.text = ""));
  return shown;
}

describe("history", () => {
  test("after an abort, a finished call keeps its result and a running one is interrupted", async () => {
    const { api, model } = await standIn([{ thinking: "Both", ...calling("a", "b") }, done]);
    const tools = [toolOf("a", () => "From A"), toolOf("b", () => new Promise(() => {}))];
    const thread = agentOf(model, { tools }).thread("t");
    const off = thread.on("tool_result", () => {
      off();
      return thread.abort();
    });
    expect((await thread.run("Go")).reason).toBe("aborted");
    expect((await thread.run("And now?")).text).toBe("Done");
    expect(blocks(api.requests[1], "tool_result")).toMatchObject([
      { content: [text("From A")] },
      { is_error: true, content: [text(expect.stringMatching(/interrupted/i))] },
    ]);
  });

  test("an empty thinking block goes back unchanged, across a reload, until the prefix or model changes", async () => {
    const { api, model } = await standIn([{ thinking: "", redacted: true, ...calling("a") }, done]);
    const tools = [toolOf("a", () => "Found")];
    const other = anthropic({ model: "claude-opus-5-6", apiKey: KEY, baseURL: api.url });
    const store = memoryStore();
    await agentOf(model, { tools, store }).thread("t").run("Go");
    const reloaded = agentOf(model, { tools, store }).thread("t");
    await reloaded.run("Again");
    expect(api.requests[2].messages.slice(0, 3)).toEqual(api.requests[1].messages);
    expect(api.requests[2].messages[1].content).toMatchObject([
      { type: "thinking", thinking: "", signature: expect.any(String) },
      { type: "redacted_thinking" },
      { type: "tool_use" },
    ]);

    for (const change of [{ model: other }, { system: "New" }, { tools: [] }]) {
      const thread = await agentOf(model, { tools, ...change }).import(await reloaded.export());
      expect((await thread.run("Once more")).text).toBe("Done");
      expect(JSON.stringify(api.requests.at(-1).messages)).not.toContain("thinking");
    }
    expect(api.rejections).toEqual([]);
  });

  test("blank text, empty results and half characters leave the request valid", async () => {
    const returns = { empty: "", nothing: undefined, half: "😀".slice(0, 1), long: `a${"😀".repeat(9000)}` };
    const names = Object.keys(returns);
    const { api, model } = await standIn([{ text: " \n", ...calling(...names) }, { text: "" }, done]);
    const tools = names.map((name) => toolOf(name, () => returns[name]));
    const thread = agentOf(model, { tools, compaction: { evictOver: 500 } }).thread("t");
    await thread.run("Half \ud83d");
    expect((await thread.run("Well?")).text).toBe("Done");
    expect(blocks(api.requests.at(-1), "tool_result")).toHaveLength(4);
    expect(api.rejections).toEqual([]);
  });

  test("a throw, a cycle, an unknown tool and bad arguments each give a short error", async () => {
    const cycle = { self: {} };
    cycle.self = cycle;
    const tools = [
      toolOf("throws", () => Promise.reject(new Error("Broken"))),
      toolOf("cycle", () => cycle),
      toolOf("strict", () => "Ran", z.object({ n: z.number() })),
    ];
    const { api, model } = await standIn([calling("throws", "cycle", "unknown", "strict"), done]);
    expect((await agentOf(model, { tools }).run("Go")).text).toBe("Done");
    const results = blocks(api.requests[1], "tool_result");
    expect(results.map((result) => result.is_error)).toEqual([true, true, true, true]);
    for (const { content } of results) {
      expect(content[0].text.length).toBeLessThan(400);
      expect(content[0].text).not.toMatch(/\.ts:\d/);
    }
  });

  test("images and PDFs reach the model from the input and from a tool", async () => {
    const file = (mediaType) => ({ type: "file", mediaType, data: "AAAA" });
    const { api, model } = await standIn([calling("photo"), done]);
    const tools = [toolOf("photo", () => [file("image/png")])];
    await agentOf(model, { tools }).run([text("Compare"), file("application/pdf")]);
    expect(blocks(api.requests[1], "document")).toHaveLength(1);
    expect(blocks(api.requests[1], "tool_result")[0].content).toMatchObject([{ type: "image" }]);
  });

  test("a paused turn goes on with its server tool's blocks", async () => {
    const search = { type: "server_tool_use", id: "s", name: "web_search", input: { query: "x" } };
    const found = { type: "web_search_tool_result", tool_use_id: "s", content: [] };
    const { api, model } = await standIn([
      { thinking: "Search", blocks: [search], stop: "pause_turn" },
      { blocks: [found], thinking: "Read", ...done },
      done,
    ]);
    const thread = agentOf(model).thread("t");
    expect((await thread.run("Go")).text).toBe("Done");
    await thread.run("Thanks");
    expect([search, found].flatMap(({ type }) => blocks(api.requests[2], type))).toEqual([search, found]);
  });

  test("structured output is enforced in shape and repaired in bounds", async () => {
    const { api, model } = await standIn([{ thinking: "Hm", text: '{"stars":9}' }, { text: '{"stars":4}' }]);
    const output = z.object({ stars: z.number().max(5) });
    expect((await agentOf(model, { output }).run("Rate it")).output).toEqual({ stars: 4 });
    expect(api.requests[0].output_config.format.schema.required).toEqual(["stars"]);
  });
});

describe("streams", () => {
  test.each(["max_tokens", "end_turn"])("a call cut off before %s does not run", async (stop) => {
    const run = vi.fn();
    const { api, model } = await standIn([
      { calls: [{ name: "a", input: '{"path":"a","content":"hal' }], stop },
      done,
    ]);
    expect((await agentOf(model, { tools: [toolOf("a", run)] }).run("Go")).text).toBe("Done");
    expect(run).not.toHaveBeenCalled();
    expect(blocks(api.requests[1], "tool_result")[0].content[0].text).toContain("cut off");
  });

  test.each(["call_0", undefined])(
    "with the id %s on every call, no result is lost or mixed up",
    async (id) => {
      const callOf = (n) =>
        chunk({ tool_calls: [{ index: 0, id, function: { name: "echo", arguments: { n } } }] });
      const model = fakeOpenAI((turn) =>
        turn < 2
          ? sse(callOf(turn * 2), callOf(turn * 2 + 1), chunk({}, "stop"))
          : sse(chunk({ content: "Done" }, "stop")),
      );
      const tools = [toolOf("echo", (input) => input, z.object({ n: z.number() }))];
      await agentOf(model, { tools }).run("Go");
      const { messages } = model.sent[2].body;
      const calls = messages.flatMap((message) => message.tool_calls ?? []);
      const answers = calls.map(
        (call) => messages.find((message) => message.tool_call_id === call.id).content,
      );
      expect(answers).toEqual(['{"n":0}', '{"n":1}', '{"n":2}', '{"n":3}']);
    },
  );
});

describe("retries", () => {
  test.each([
    { thinking: "Half a thought", cut: true },
    { text: "Half a reply", cut: true },
    { text: "Half a reply", cut: "end" },
    { text: "Half a reply", cut: "error" },
    { text: "Half a reply", cut: "silence" },
    { text: "Half a reply", stop: "schema_enforcement_failed" },
    { status: 529 },
    { status: 429, headers: { "retry-after-ms": "5" } },
  ])("%j is tried again, and leaves no trace", async (fault) => {
    const idleTimeout = fault.cut === "silence" ? 1000 : undefined;
    const { api, model } = await standIn([fault, done], { idleTimeout });
    const thread = agentOf(model).thread("t");
    const shown = screen(thread);
    expect((await thread.run("Go")).text).toBe("Done");
    expect(shown.text).toBe("Done");
    expect(api.requests.map((body) => body.messages)).toEqual([[user(text("Go"))], [user(text("Go"))]]);
    expect(JSON.stringify(await thread.export())).not.toContain("Half");
  });

  test("the attempts are the kernel's alone, and the run stays resumable", async () => {
    const { api, model } = await standIn([{ status: 500 }, { status: 500 }, { status: 500 }, done]);
    const thread = agentOf(model).thread("t");
    expect((await failure(thread.run("Go"))).code).toBe("model_error");
    expect(api.requests).toHaveLength(3);
    expect((await thread.resume()).text).toBe("Done");
  });

  test("a wrong key is not tried again, and reaches neither the journal nor the events", async () => {
    const { api, model } = await standIn([{ status: 401, message: `Unknown key ${KEY}` }]);
    const thread = agentOf(model).thread("t");
    const events = [];
    thread.on("*", (event) => events.push(event));
    expect((await failure(thread.run("Go"))).code).toBe("model_auth");
    expect(api.requests).toHaveLength(1);
    const kept = JSON.stringify([events, await thread.export()]);
    expect(kept).toContain("Unknown key [redacted]");
    expect(kept).not.toContain(KEY);
  });

  test("a prompt that is too long is compacted, without its thinking, and sent again", async () => {
    const steps = Array.from({ length: 5 }, (_, n) => ({
      thinking: "Hm",
      calls: [{ name: "a", input: { n } }],
    }));
    const tooLong = { status: 400, message: "prompt is too long: 9000 tokens > 8000 maximum" };
    const { api, model } = await standIn([...steps, tooLong, { text: "The summary" }, done]);
    const tools = [toolOf("a", ({ n }) => `Page ${n} `.repeat(200), z.object({ n: z.number() }))];
    expect((await agentOf(model, { tools }).run("Go")).text).toBe("Done");
    expect(JSON.stringify(api.requests.at(-1).messages)).toContain("The summary");
    expect(api.rejections).toEqual([]);
  });
});

test("under fallback, each model gets back its own thinking and no other", async () => {
  const step = (thinking, n) => ({ thinking, calls: [{ name: "a", input: { n } }] });
  const broken = { text: "Half a reply", cut: "error" };
  const first = await standIn([step("First's", 1), broken, step("First's again", 3), broken]);
  const second = await standIn([step("Second's", 2), done], { model: "claude-opus-5-6" });
  const tools = [toolOf("a", ({ n }) => n, z.object({ n: z.number() }))];
  const thread = agentOf(fallback(first.model, second.model), { tools }).thread("t");
  const shown = screen(thread);
  const repliers = [];
  thread.on("reply", (event) => repliers.push(event.model));

  await thread.run("Go");
  expect(shown.text).toBe("Done");
  expect(repliers).toEqual([first, second, first, second].map(({ model }) => model.id));
  const thoughts = ({ api }) => blocks(api.requests.at(-1), "thinking").map((block) => block.thinking);
  expect([thoughts(first), thoughts(second)]).toEqual([["First's", "First's again"], ["Second's"]]);
  expect([first.api.rejections, second.api.rejections]).toEqual([[], []]);
});

test("a thread with signed thinking is accepted through many compactions, a reload and a subagent", async () => {
  const steps = Array.from({ length: 30 }, (_, n) => ({
    thinking: "Hm",
    calls: [{ name: "a", input: { n } }],
  }));
  const delegation = { thinking: "Help", calls: [{ name: "task", input: { description: "Help" } }] };
  const { api, model } = await standIn([...steps, done, delegation, steps[0], done, done]);
  const options = {
    builtins: true,
    store: memoryStore(),
    tools: [toolOf("a", ({ n }) => `Page ${n} `.repeat(200), z.object({ n: z.number() }))],
    compaction: { summarizeAt: 5000, model: (await standIn(Array(30).fill({ text: "The summary" }))).model },
  };
  await agentOf(model, options).thread("t").run("Go");
  const thread = agentOf(model, options).thread("t");
  expect((await thread.run("More")).status).toBe("done");
  expect(thread.state.events.filter(({ type }) => type === "compaction").length).toBeGreaterThan(2);
  expect(api.requests.filter((body) => blocks(body, "thinking").length).length).toBeGreaterThan(15);
  expect(api.rejections).toEqual([]);
});
