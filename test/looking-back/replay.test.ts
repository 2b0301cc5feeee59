import { createAgent, memoryStore, planExecute, reflexion, storeFiles, treeOfThoughts } from "sele";
import { codeTool } from "sele/code";
import { files, recorder } from "sele/plugins";
import { replay, scriptedModel } from "sele/testing";
import { describe, expect, test, vi } from "vitest";
import { byRole, json, judgement } from "../strategies/kit.ts";
import { approve, call, calls, lastResults, never, next, simple } from "../support/kit.ts";

const DAY = 86_400_000;
const seqOf = ({ events }, type, nth = 0) =>
  events.flatMap((event, index) => (event.type === type ? index + 1 : []))[nth];
const refusing = () => {
  throw new Error("This must not be used in a replay.");
};

/** Runs a scripted model's thread, approves what it asks, and gives the export. */
async function record(options, script, input = "Refund order 7.") {
  const thread = createAgent({ ...options, model: scriptedModel(script) }).thread("t");
  for (let result = await thread.run(input); result.pending.length; )
    result = await thread.resume(result.pending.map(approve));
  return thread.export();
}

function shop(more = {}) {
  const run = vi.fn(({ order }) => `Refunded ${order}.`);
  const options = {
    system: "Be kind.",
    tools: [simple("refund", run)],
    interruptOn: { refund: true },
    ...more,
  };
  return { run, options };
}
const REFUND = [calls(call("refund", { order: 7 })), "Done."];

describe("with the recorded model", () => {
  test("the same code has no difference and no effect, and gives the same thread", async () => {
    const store = memoryStore();
    const { run, options } = shop({ store });
    const exported = await record(options, REFUND);
    const before = await store.list("");
    const { differences, thread } = await replay(JSON.stringify(exported), options);
    expect(differences).toEqual([]);
    expect(thread.state.result).toMatchObject({ status: "done", text: "Done." });
    expect(run).toHaveBeenCalledOnce();
    expect(await store.list("")).toEqual(before);
  });

  test.each([
    [
      "a rule that is gone",
      { interruptOn: {} },
      "pending",
      "approval",
      'refund({"order":7}) waits for an approval',
      'refund({"order":7}) runs',
    ],
    [
      "a new role",
      { interruptOn: { refund: { role: "staff" } } },
      "pending",
      "approval",
      'refund({"order":7}) waits for an approval',
      'refund({"order":7}) waits for an approval by staff',
    ],
    [
      "a tool that is gone",
      { tools: [], interruptOn: {} },
      "pending",
      "approval",
      'refund({"order":7}) waits for an approval',
      expect.stringContaining('no tool named "refund"'),
    ],
    [
      "a new toModel",
      { tools: [simple("refund", refusing, { toModel: () => "OK" })] },
      "tool_result",
      "result",
      "refund gives: Refunded 7.",
      "refund gives: OK",
    ],
    [
      "another strategy",
      { strategy: planExecute() },
      "run_start",
      "step",
      "a run of the strategy react",
      "a run of the strategy plan-execute",
    ],
  ])("%s is the first difference", async (_, change, type, kind, expected, got) => {
    const { run, options } = shop();
    const exported = await record(options, REFUND);
    const { differences } = await replay(exported, { ...options, ...change });
    expect(differences[0]).toEqual({ seq: seqOf(exported, type), kind, expected, got });
    expect(run).toHaveBeenCalledOnce();
  });

  test("limits that are lower or higher than they were", async () => {
    const { options } = shop();
    const whole = await record(options, REFUND);
    expect((await replay(whole, { ...options, limits: { maxSteps: 1 } })).differences).toEqual([
      {
        seq: seqOf(whole, "reply", 1),
        kind: "end",
        expected: "the model says: Done.",
        got: "the run stops with max_steps",
      },
    ]);
    for (const limits of [{ maxSteps: 1 }, { maxTokens: 10 }]) {
      const stopped = await record({ ...options, limits }, [
        { ...REFUND[0], usage: { inputTokens: 9, outputTokens: 1 } },
      ]);
      expect((await replay(stopped, { ...options, limits })).differences).toEqual([]);
      expect((await replay(stopped, options)).differences).toMatchObject([
        { seq: seqOf(stopped, "run_end") },
      ]);
    }
  });

  test("prompts are compared only if they were recorded, and a change is reported once", async () => {
    const { options } = shop({ system: `${"A long preamble. ".repeat(100)}Be kind.` });
    const change = {
      system: options.system.replace("kind", "firm"),
      tools: [{ ...options.tools[0], description: "Pays back." }],
    };
    expect((await replay(await record(options, REFUND), { ...options, ...change })).differences).toEqual([]);

    const exported = await record({ ...options, plugins: [recorder()] }, REFUND);
    const seq = seqOf(exported, "reply");
    expect((await replay(exported, options)).differences).toEqual([]);
    expect((await replay(exported, { ...options, ...change })).differences).toEqual([
      {
        seq,
        kind: "system",
        expected: expect.stringMatching(/^….{80}kind\./),
        got: expect.stringMatching(/^….{80}firm\./),
      },
      {
        seq,
        kind: "tools",
        expected: 'refund: refund {"type":"object"}',
        got: 'refund: Pays back. {"type":"object"}',
      },
    ]);
    const forgetful = {
      name: "forgetful",
      request: (request) => ({ ...request, messages: request.messages.slice(-2) }),
    };
    expect((await replay(exported, { ...options, plugins: [forgetful] })).differences).toMatchObject([
      { seq: seqOf(exported, "reply", 1), kind: "messages", expected: "user: Refund order 7." },
    ]);
  });

  test("no model is asked, of a subagent, a branch or a summary either", async () => {
    const own = scriptedModel(() => "From another model.");
    const options = (model) => ({
      subagents: [{ name: "clerk", description: "Helps.", model }],
      compaction: { summarizeAt: 1, keepMessages: 1, model },
      tools: [simple("check", undefined, { steps: (_, scope) => scope.ask("Well?", { model }) })],
    });
    const script = [
      calls(call("task", { description: "Help.", subagent_type: "clerk" })),
      calls(call("check")),
      "Done.",
    ];
    const exported = await record(options(own), script);
    expect(seqOf(exported, "compaction")).toBeDefined();
    const generate = vi.fn(refusing);
    expect((await replay(exported, options({ id: "scripted", generate }))).differences).toEqual([]);
    expect(generate).not.toHaveBeenCalled();
  });

  test.each(["mounts", "files()"])("a mount is never touched, when given through %s", async (way) => {
    const options = (mount) => {
      const given = { mounts: { "/shared/": mount }, memory: ["/shared/a.md"] };
      const tools = [simple("peek", undefined, { steps: (_, __, { files }) => files.read("/shared/a.md") })];
      return { tools, ...(way === "mounts" ? given : { plugins: [files(given)] }) };
    };
    const path = { file_path: "/shared/a.md" };
    const script = [
      calls(call("write_file", { ...path, content: "A" })),
      calls(call("read_file", path)),
      calls(call("peek")),
      "Done.",
    ];
    const exported = await record(options(storeFiles(memoryStore(), "shared")), script);
    const used = vi.fn(refusing);
    const { differences } = await replay(
      exported,
      options({ read: used, write: used, delete: used, list: used }),
    );
    expect(differences).toEqual([]);
    expect(used).not.toHaveBeenCalled();
  });

  test("a script gets its recorded time, chance, files and results, across an approval", async () => {
    const { run, options } = shop();
    const lookUp = vi.fn(() => 3);
    options.tools.push(codeTool({ functions: { lookUp: { description: "lookUp()", run: lookUp } } }));
    const code = `await files.write("/a.txt", String(Math.random()));
      const all = await Promise.all([tools.refund({ order: Date.now() }), lookUp(), files.read("/a.txt"), tools.ls({})]);
      return all;`;
    const exported = await record(options, [calls(call("run_code", { code })), "Done."]);
    expect((await replay(exported, options)).differences).toEqual([]);
    expect([run.mock.calls.length, lookUp.mock.calls.length]).toEqual([1, 1]);
  });

  test("a wait of days takes no time, and a timeout is not waited for", async () => {
    const store = { ...memoryStore(), time: 0, alarm() {}, now: () => store.time };
    const slow = simple("slow", never, { timeout: 1 });
    const napping = (days) => simple("nap", undefined, { steps: (_, scope) => scope.sleep(days * DAY) });
    const stuck = simple("stuck", undefined, { steps: (_, scope) => scope.call("hang", {}), timeout: 5 });
    const tools = [slow, stuck, simple("hang", never)];
    const model = scriptedModel([calls(call("slow"), call("stuck")), calls(call("nap")), "Rested."]);
    const agent = createAgent({ model, store, tools: [...tools, napping(3)] });
    await agent.thread("t").run("Rest.");
    store.time = 3 * DAY;
    await agent.wake();
    const exported = await agent.thread("t").export();

    const same = await replay(exported, { tools: [...tools, napping(3)] });
    expect([same.differences, same.thread.state.result.text]).toEqual([[], "Rested."]);
    const longer = await replay(exported, { tools: [...tools, napping(4)] });
    expect(longer.differences).toMatchObject([
      { expected: "a sleep of 259200 s", got: "a sleep of 345600 s" },
    ]);
    expect(longer.thread.state.status).toBe("done");
  });

  test("a reply that Stop cut short is cut short again", async () => {
    const model = {
      id: "slow",
      generate(_, onDelta) {
        onDelta({ type: "text", text: "Well, " });
        return never();
      },
    };
    const thread = createAgent({ model }).thread("t");
    await Promise.all([thread.run("Go."), next(thread, "text").then(() => thread.abort())]);
    const played = await replay(await thread.export());
    expect(played.differences).toEqual([]);
    expect(played.thread.state.messages).toEqual(thread.state.messages);
  });

  test("a built-in judge is played, and the app's own evaluate is answered from the record", async () => {
    const run = async (strategy, script) => {
      const thread = createAgent({ model: byRole(script), strategy }).thread("t");
      await thread.run("Solve it.");
      return thread.export();
    };
    const judged = await run(reflexion(), { task: "42", judge: judgement(true) });
    const reworded = reflexion({ prompts: { judge: () => "Is it right?" } });
    expect((await replay(judged, { strategy: reworded })).differences).toMatchObject([
      { kind: "prompt", got: "main is asked: Is it right?" },
    ]);

    const score = vi.fn((_, { scope }) => scope.ask("How good?").then(Number));
    const strategy = treeOfThoughts({ depth: 1, score });
    const scored = await run(strategy, { propose: json({ thoughts: ["a", "b"] }), task: "0.5", answer: "b" });
    expect((await replay(scored, { strategy })).differences).toEqual([]);
    expect(score).toHaveBeenCalledTimes(2);
  });

  test("the same steps with less in parallel are no difference", async () => {
    const strategy = (concurrency) => ({
      name: "own",
      run: async (scope) =>
        String(await scope.map(["A?", "B?"], (text, own) => own.ask(text), { concurrency })),
    });
    const exported = await record({ strategy: strategy(2) }, ["A.", "B."]);
    const { differences, thread } = await replay(exported, { strategy: strategy(1) });
    expect([differences, thread.state.result.text]).toEqual([[], "A.,B."]);
  });

  test("steps in another order, and one that is gone", async () => {
    const tools = [simple("a", () => 1), simple("b", () => 2)];
    const calling = (...names) => ({
      name: "own",
      async run(scope) {
        for (const name of names) await scope.call(name, {});
        return "Done.";
      },
    });
    const exported = await record({ tools, strategy: calling("a", "b") }, []);
    const differencesOf = async (...names) =>
      (await replay(exported, { tools, strategy: calling(...names) })).differences;
    expect(await differencesOf("b", "a")).toEqual([
      { seq: 2, kind: "call", expected: "a step calls a({})", got: "a step calls b({})" },
    ]);
    expect(await differencesOf("a")).toMatchObject([
      { expected: "a step calls b({})", got: "the run is done: Done." },
    ]);
  });
});

describe("with a paused thread", async () => {
  const ship = (steps) => simple("ship", undefined, { steps });
  const label = simple("label", refusing);
  const before = ship(async (_, scope) => [await scope.step("rate", () => 5), await scope.call("label", {})]);
  const options = { tools: [before, label], interruptOn: { label: true } };
  const thread = createAgent({ ...options, model: scriptedModel([calls(call("ship"))]) }).thread("t");
  await thread.run("Ship it.");
  const exported = await thread.export();

  test("the same code pauses in the same place, and its thread has no effect afterwards either", async () => {
    const played = await replay(exported, options);
    expect(played.differences).toEqual([]);
    expect(played.thread.state.pending).toEqual(thread.state.pending);
    await expect(played.thread.resume(thread.state.pending.map(approve))).rejects.toThrow(
      "The replay is over",
    );
    expect(JSON.stringify(played.thread.state.events)).not.toContain("must not be used");
  });

  test("a deploy that would break it is reported", async () => {
    const tools = [ship((_, scope) => scope.call("label", {})), label];
    expect((await replay(exported, { ...options, tools })).differences).toEqual([
      {
        seq: seqOf(exported, "record"),
        kind: "call",
        expected: "the step rate",
        got: "a step calls label({})",
      },
    ]);
  });
});

describe("with a live model", () => {
  test("it gets the new prompt and the recorded result, and its words are a difference", async () => {
    const { run, options } = shop();
    const exported = await record(options, REFUND);
    const model = scriptedModel([REFUND[0], "It is refunded."]);
    const { differences, thread } = await replay(exported, { ...options, system: "Be firm.", model });
    expect(model.requests[0].system).toContain("Be firm.");
    expect(lastResults(model)).toMatchObject([{ text: "Refunded 7." }]);
    expect(differences).toEqual([
      {
        seq: seqOf(exported, "reply", 1),
        kind: "reply",
        expected: "the model says: Done.",
        got: "the model says: It is refunded.",
      },
    ]);
    expect(thread.state.result.text).toBe("It is refunded.");
    expect(run).toHaveBeenCalledOnce();
  });

  test.each([{ refund: true }, {}])(
    "the first call that the record cannot answer ends it (rules: %j)",
    async (interruptOn) => {
      const { run, options } = shop({ interruptOn });
      const exported = await record(options, REFUND);
      const model = scriptedModel(() => calls(call("refund", { order: 8 })));
      expect((await replay(exported, { ...options, model })).differences).toEqual([
        {
          seq: seqOf(exported, "reply"),
          kind: "call",
          expected: 'the model calls refund({"order":7})',
          got: 'the model calls refund({"order":8})',
        },
      ]);
      expect(model.requests).toHaveLength(1);
      expect(run).toHaveBeenCalledOnce();
    },
  );

  test("it may take another way to the recorded call, with the thread's own files, and later runs follow", async () => {
    const { run, options } = shop();
    const thread = createAgent({ ...options, model: scriptedModel([...REFUND, "Bye."]) }).thread("t");
    await thread.resume((await thread.run("Refund order 7.")).pending.map(approve));
    await thread.run("Thanks.");

    const note = calls(call("write_file", { file_path: "/note.md", content: "7" }));
    const played = await replay(await thread.export(), {
      ...options,
      model: scriptedModel([note, ...REFUND, "Bye."]),
    });
    expect(played.differences[0]).toMatchObject({ kind: "call", got: expect.stringContaining("write_file") });
    expect(await played.thread.files.read("/note.md")).toBe("7");
    expect(played.thread.state.result.text).toBe("Bye.");
    expect(run).toHaveBeenCalledOnce();
  });

  test("it is told the recorded time, in each run", async () => {
    const store = { ...memoryStore(), time: Date.UTC(2020, 1, 3, 9), now: () => store.time };
    const options = { timeZone: "UTC", plugins: [recorder()] };
    const thread = createAgent({ ...options, store, model: scriptedModel(["Hello.", "Bye."]) }).thread("t");
    await thread.run("Hi.");
    store.time += DAY;
    await thread.run("Bye.");

    const model = scriptedModel(["Hello.", "Bye."]);
    expect((await replay(await thread.export(), { ...options, model })).differences).toEqual([]);
    expect(model.requests[0].system).toContain("2020-02-03 09:00");
    expect(JSON.stringify(model.requests[1].messages)).toContain("2020-02-04 09:00");
  });

  test("a new call on a mount ends it", async () => {
    const used = vi.fn(refusing);
    const mounts = { "/shared/": { read: used, write: used, delete: used, list: used } };
    const model = scriptedModel(() => calls(call("write_file", { file_path: "/shared/a.md", content: "A" })));
    const { differences } = await replay(await record({}, ["Hello."]), { model, mounts });
    expect([differences.length, model.requests.length, used.mock.calls.length]).toEqual([1, 1, 0]);
  });
});

test("an export that cannot be used, and options that are none", async () => {
  const exported = await record({}, ["Hello."]);
  await expect(replay({ ...exported, format: 3 })).rejects.toMatchObject({ code: "unsupported_format" });
  await expect(replay({ ...exported, events: exported.events.slice(1) })).rejects.toThrow(
    "event 1 does not follow",
  );
  await expect(replay(" ".repeat(101 * 2 ** 20))).rejects.toMatchObject({ code: "file_too_large" });
  await expect(replay(exported, createAgent({ model: scriptedModel([]) }))).rejects.toThrow("not an agent");
  await expect(replay(exported, { sytem: "Be kind." })).rejects.toThrow('names "sytem"');
  expect((await replay({ ...exported, events: [] })).differences).toEqual([]);
});
