import { createAgent as createPreset } from "sele";
import { createAgent, memoryStore, reAct, tool } from "sele/core";
import { compaction, files, jsonSchema, subagents, todos } from "sele/plugins";
import { scriptedModel } from "sele/testing";
import { describe, expect, test, vi } from "vitest";
import * as z from "zod";
import {
  approve,
  call,
  calls,
  firstText,
  lastResults,
  lastText,
  never,
  resultsIn,
  simple,
} from "../support/kit.ts";

const typed = (name, more) => tool({ name, description: name, input: z.looseObject({}), ...more });
const oneTurn = (...list) => scriptedModel((request) => resultsIn(request).at(-1)?.text ?? calls(...list));
const names = (request) => request.tools.map(({ name }) => name);

describe("the core", () => {
  test("has no tool and no prompt of its own, and runs, pauses and resumes", async () => {
    const model = oneTurn(call("pay"));
    const options = {
      model,
      store: memoryStore(),
      tools: [typed("pay", { run: () => "Paid." })],
      interruptOn: { pay: true },
    };
    const { pending } = await createAgent(options).thread("t").run("Go.");
    expect((await createAgent(options).thread("t").resume(pending.map(approve))).text).toBe("Paid.");
    expect(model.requests[0]).toMatchObject({
      system: "",
      tools: [{ name: "pay" }],
      threadId: "t",
      agent: "main",
    });
  });

  test("names the plugin that it lacks", async () => {
    const model = scriptedModel([]);
    const lacks = (plugin) => ({ code: "invalid_config", message: expect.stringContaining(plugin) });
    await expect(async () => createAgent({ model, tools: [simple("a")] })).rejects.toMatchObject(
      lacks("jsonSchema()"),
    );
    await expect(async () => createAgent({ model, output: { type: "object" } })).rejects.toMatchObject(
      lacks("jsonSchema()"),
    );
    await expect(createAgent({ model }).thread("t").files.list()).rejects.toMatchObject(lacks("files()"));
    for (const run of [
      (scope) => scope.ask("A", { output: { type: "object" } }),
      (scope) => scope.checkpoint("a", 1, z.number()),
    ]) {
      await expect(createAgent({ model, strategy: { name: "s", run } }).run("Go.")).rejects.toMatchObject(
        lacks("jsonSchema()"),
      );
    }
    expect(model.requests).toEqual([]);
  });

  test("files, todos and subagents check their input without the validator", async () => {
    const model = oneTurn(
      call("write_file", { file_path: "/a", content: "x" }),
      call("read_file", { file_path: 5, offset: -1 }),
      call("write_todos", { todos: [{ task: "Rest", status: "later" }] }),
      call("task", {}),
    );
    const thread = createAgent({ model, plugins: [files(), todos(), subagents()] }).thread("t");
    await thread.run("Go.");
    expect(lastResults(model).map(({ text }) => text)).toEqual([
      "Wrote /a",
      "Invalid arguments for read_file: file_path must be a string; offset must be at least 0",
      "Invalid arguments for write_todos: todos[0].status must be one of pending, in_progress, completed",
      "Invalid arguments for task: description is required",
    ]);
    expect(await thread.files.read("/a")).toBe("x");
  });

  test("with the standard plugins, offers the preset's tools", async () => {
    const model = scriptedModel(() => "Hello.");
    await createAgent({ model, plugins: [files(), todos(), subagents(), compaction(), jsonSchema()] }).run(
      "Hi.",
    );
    await createPreset({ model }).run("Hi.");
    expect(model.requests[0].tools).toEqual(model.requests[1].tools);
  });
});

describe("a plugin", () => {
  test("adds tools and prompt text, and sees input, deltas, replies and results before they are kept", async () => {
    const shout = (parts) =>
      parts.map((part) => (part.type === "text" ? { ...part, text: part.text.toUpperCase() } : part));
    const plugin = {
      name: "loud",
      tools: [typed("get", { run: () => "got" })],
      prompt: (tools) => `${tools.length} tool.`,
      input: shout,
      result: (result) => ({ ...result, content: shout(result.content) }),
      stream: (show) => (delta) => show(shout([delta])[0]),
      reply: (reply) => ({ ...reply, content: shout(reply.content) }),
    };
    const model = scriptedModel([calls(call("get")), "done"]);
    const thread = createAgent({ model, system: "Be.", plugins: [plugin] }).thread("t");
    const heard = [];
    thread.on("text", ({ text }) => heard.push(text));
    expect((await thread.run("go")).text).toBe("DONE");
    const request = model.requests[1];
    expect([request.system, firstText(request), resultsIn(request)[0].text, heard]).toEqual([
      "Be.\n\n1 tool.",
      "GO",
      "GOT",
      ["DONE"],
    ]);
  });

  test("that refuses an input leaves nothing stored", async () => {
    const store = memoryStore();
    const plugins = [{ name: "no", input: () => Promise.reject(new Error("Not that.")) }];
    const thread = createAgent({ model: scriptedModel([]), store, plugins }).thread("t");
    for (const use of [thread.run, thread.send])
      await expect(use("Hi.")).rejects.toMatchObject({ code: "invalid_input" });
    expect(await store.list("")).toEqual([]);
  });

  test("takes the place of the preset's plugin of its name", async () => {
    const model = scriptedModel(["Hello."]);
    await createPreset({ model, plugins: [{ name: "files" }, { name: "subagents" }] }).run("Hi.");
    expect(names(model.requests[0])).toEqual(["write_todos"]);
  });

  test.each([
    [[files], /plugin files takes an object/],
    [[{ name: "a", tool: [] }], /"tool"/],
    [[todos(), todos()], /Two plugins/],
    [[todos(), { ...todos(), name: "b" }], /Two tools/],
  ])("that is wrong is refused: %#", (plugins, message) => {
    for (const create of [createAgent, createPreset].slice(0, /files/.test(message.source) ? 1 : 2))
      expect(() => create({ model: scriptedModel([]), plugins })).toThrow(message);
  });
});

describe("a tool with steps", () => {
  test("calls tools and the model, pauses halfway, and repeats nothing", async () => {
    const paid = [];
    const settle = typed("settle", {
      async steps(_, scope, { idempotencyKey }) {
        const key = await scope.step("key", () => idempotencyKey);
        for (const n of [1, 2, 3]) await scope.call("pay", { n });
        return `${await scope.ask("Thank them.")} ${key === idempotencyKey}`;
      },
    });
    const model = scriptedModel((request) =>
      lastText(request) === "Thank them."
        ? "Thanks."
        : (resultsIn(request)[0]?.text ?? calls(call("settle"))),
    );
    const pay = typed("pay", { hidden: true, run: ({ n }) => paid.push(n) });
    const options = {
      model,
      store: memoryStore(),
      tools: [settle, pay],
      interruptOn: { pay: ({ n }) => n === 2 },
    };
    const { pending } = await createAgent(options).thread("t").run("Go.");
    expect([paid, pending.map(({ input }) => input)]).toEqual([[1], [{ n: 2 }]]);
    const thread = createAgent(options).thread("t");
    const running = [];
    thread.on("tool_start", () => running.push(thread.state.calls.map(({ name }) => name).join()));
    expect((await thread.resume(pending.map(approve))).text).toBe("Thanks. true");
    expect([paid, running, names(model.requests[0])]).toEqual([
      [1, 2, 3],
      ["settle,pay", "settle,pay"],
      ["settle"],
    ]);
  });

  test("can be a subagent tool of the user's own", async () => {
    const consult = typed("consult", {
      delegates: true,
      branch: ({ question }) => ({ agent: "lawyer", input: question }),
      steps: (_, scope) => reAct().run(scope),
    });
    const model = scriptedModel((request) =>
      request.system
        ? `${request.system} ${firstText(request)}`
        : (resultsIn(request)[0]?.text ?? calls(call("consult", { question: "May I?" }))),
    );
    const plugins = [{ name: "law", tools: [consult], agents: [{ name: "lawyer", system: "No." }] }];
    const result = await createAgent({ model, plugins }).run("Go.");
    expect([result.text, Object.keys(result.usage.byAgent)]).toEqual(["No. May I?", ["main", "lawyer"]]);
  });

  test("that times out takes no further step", async () => {
    const after = vi.fn();
    const slow = typed("slow", {
      timeout: 5,
      steps: (_, scope) => scope.call("hang", {}).finally(() => scope.call("after", {})),
    });
    const tools = [slow, typed("hang", { run: never }), typed("after", { run: after })];
    expect((await createAgent({ model: oneTurn(call("slow")), tools }).run("Go.")).text).toBe(
      "slow timed out after 5 ms. It may have gone on, so its outcome is unknown. Check its effect before you repeat it.",
    );
    expect(after).not.toHaveBeenCalled();
  });

  test("that is sequential may call sequential tools", async () => {
    const save = typed("save", {
      sequential: true,
      steps: async (_, scope) => (await scope.call("write_file", { file_path: "/a", content: "" })).text,
    });
    expect(
      (await createAgent({ model: oneTurn(call("save")), tools: [save], plugins: [files()] }).run("Go."))
        .text,
    ).toBe("Wrote /a");
  });

  test("cannot have run too", () => {
    expect(() => createAgent({ model: oneTurn(), tools: [typed("a", { run() {}, steps() {} })] })).toThrow(
      /both run and steps/,
    );
  });
});

describe("system and tools as functions", () => {
  const pay = typed("pay", { run: () => "Paid." });

  test("are asked once for each start and resume, and a tool that is left out cannot run", async () => {
    const model = oneTurn(call("pay"));
    const asked = [];
    const agent = createAgent({
      model,
      system: ({ owner }) => `For ${owner}.`,
      tools: async (thread) => (asked.push(thread) && thread.context.pays ? [pay] : []),
      interruptOn: { pay: true },
    });
    const open = (pays) => agent.thread("t", { owner: "ada", context: { pays } });
    const { pending } = await open(true).run("Go.");
    expect((await open(false).resume(pending.map(approve))).text).toMatch(/no tool named "pay"/);
    expect(asked).toEqual([true, false].map((pays) => ({ threadId: "t", owner: "ada", context: { pays } })));
    expect(model.requests[0].system).toBe("For ada.");
  });

  test("a rule for a tool that never comes is warned of", async () => {
    const thread = createAgent({
      model: oneTurn(call("pay")),
      tools: () => [pay],
      interruptOn: { pai: true, pay: false },
    }).thread("t");
    await thread.run("Go.");
    expect(thread.state.events.filter(({ type }) => type === "warning")).toMatchObject([
      { code: "unknown_tool", message: expect.stringContaining('"pai"') },
    ]);
  });

  test("one that throws fails a run that can be resumed, and one that hangs can be stopped", async () => {
    const tools = vi
      .fn()
      .mockRejectedValueOnce(new Error("Down."))
      .mockImplementationOnce(never)
      .mockResolvedValue([pay]);
    const thread = createAgent({ model: oneTurn(call("pay")), tools }).thread("t");
    await expect(thread.run("Go.")).rejects.toMatchObject({
      code: "invalid_config",
      message: expect.stringContaining("Down."),
    });
    expect((await thread.resume([], { signal: AbortSignal.timeout(5) })).reason).toBe("aborted");
    expect((await thread.run("Again.")).text).toBe("Paid.");
  });
});
