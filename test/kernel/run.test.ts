import { createAgent, memoryStore, SeleError } from "sele";
import { scriptedModel } from "sele/testing";
import { describe, expect, test, vi } from "vitest";
import * as z from "zod";
import {
  call,
  calls,
  dump,
  expectSendable,
  gate,
  lastResults,
  lastText,
  never,
  next,
  noClock,
  simple,
} from "../support/kit.ts";

const count = () => {
  let value = 0;
  return simple("count", () => ++value);
};

describe("a run", () => {
  test("reasons, acts, observes and answers", async () => {
    const usage = { inputTokens: 100, outputTokens: 10, cacheReadTokens: 40 };
    const model = scriptedModel([
      { text: "Let me count.", calls: [call("count")], usage },
      { text: "One.", usage },
    ]);
    const agent = createAgent({ model, tools: [count()], system: "Be exact." });
    const types = [];
    agent.on("*", (event) => event.seq && types.push(event.type));

    const result = await agent.run("Count.");
    expect(result).toMatchObject({ status: "done", text: "One.", pending: [] });
    expect(result.usage).toMatchObject({
      inputTokens: 200,
      outputTokens: 20,
      cacheReadTokens: 80,
      modelCalls: 2,
    });
    expect(types).toEqual(["run_start", "reply", "tool_start", "tool_result", "reply", "run_end"]);
    expect(model.requests[0].system).toMatch(/^Be exact\./);
    expect(lastResults(model)[0].text).toBe("1");
  });

  test("takes images and PDFs, and refuses blank or malformed input", async () => {
    const model = scriptedModel(["Seen."]);
    const agent = createAgent({ model });
    const input = [
      { type: "text", text: "Look." },
      { type: "file", mediaType: "application/pdf", data: "JVBERg==" },
    ];
    await agent.run(input);
    expect(model.requests[0].messages).toEqual([{ role: "user", content: input }]);
    for (const bad of ["", " \n", [], undefined, 5, [{ type: "tool-result", id: "x", content: [] }]]) {
      await expect(agent.run(bad)).rejects.toMatchObject({ code: "invalid_input" });
    }
  });

  test("requests only ever grow, across runs and agents", async () => {
    const store = memoryStore();
    const model = scriptedModel([calls(call("count")), "One.", calls(call("count")), "Again."]);
    for (const input of ["First.", "Second."])
      await createAgent({ model, store, tools: [count()] })
        .thread("t")
        .run(input);
    const texts = model.requests.map(({ system, tools, messages }) =>
      JSON.stringify([system, tools, messages]).slice(0, -2),
    );
    for (let index = 1; index < texts.length; index++)
      expect(texts[index].startsWith(texts[index - 1])).toBe(true);
  });

  test("stores each message once", async () => {
    const store = memoryStore();
    const model = scriptedModel([calls(call("echo", { word: "ARGUMENT" })), calls(call("ls")), "ANSWER"]);
    await createAgent({ model, store, tools: [simple("echo", () => "RESULT")] }).run("Go.");
    const stored = await dump(store);
    for (const word of ["ARGUMENT", "RESULT", "ANSWER"]) expect(stored.split(word).length - 1).toBe(1);
  });

  test("a second run is refused, and a repeated id joins the first", async () => {
    const { opened, open } = gate();
    const model = scriptedModel([() => opened.then(() => "Once."), "Later."]);
    const thread = createAgent({ model }).thread("t");
    const first = thread.run("Go.", { id: "a" });
    const joined = thread.run("Go.", { id: "a" });
    await expect(thread.run("Other.")).rejects.toMatchObject({ code: "thread_busy" });
    open();
    expect(await joined).toEqual(await first);
    await thread.run("More.");
    expect((await thread.run("Go.", { id: "a" })).text).toBe("Once.");
    expect(model.requests).toHaveLength(2);
  });

  test("resume gives the last result, or says that there is none", async () => {
    const thread = createAgent({ model: scriptedModel(["Done."]) }).thread("t");
    await expect(thread.resume()).rejects.toMatchObject({ code: "nothing_to_resume" });
    expect(await thread.run("Go.")).toEqual(await thread.resume());
  });

  test("goes on when the provider asks to continue", async () => {
    const model = scriptedModel([{ text: "Searching.", stop: "continue" }, "Found."]);
    expect((await createAgent({ model }).run("Go.")).text).toBe("Found.");
    expect(model.requests[1].messages.at(-1).role).toBe("assistant");
  });

  test.each([
    ["length", "Half a sen"],
    ["refusal", ""],
  ])("stops on %s", async (stop, text) => {
    const model = scriptedModel([{ text: "Half a sen", stop }]);
    expect(await createAgent({ model }).run("Go.")).toMatchObject({ status: "stopped", reason: stop, text });
  });
});

describe("failures", () => {
  const overloaded = () => new SeleError("model_error", "Overloaded.", { retryable: true });

  test("a retry withdraws the partial reply", async () => {
    let attempts = 0;
    const model = {
      id: "scripted",
      async generate(_request, onDelta) {
        onDelta({ type: "text", text: ++attempts < 3 ? "Part" : "Whole" });
        if (attempts < 3) throw overloaded();
        return { content: [{ type: "text", text: "Whole" }], stop: "end" };
      },
    };
    const thread = createAgent({ model, retry: { delay: 0 }, limits: { maxSteps: 1 } }).thread("t");
    const seen = [];
    thread.on("*", (event) => ["text", "reset"].includes(event.type) && seen.push(event.text ?? "reset"));
    expect((await thread.run("Go.")).text).toBe("Whole");
    expect(seen).toEqual(["Part", "reset", "Part", "reset", "Whole"]);
  });

  test("a failed run resumes where it failed", async () => {
    const model = scriptedModel([calls(call("count")), overloaded(), overloaded(), "Done."]);
    const thread = createAgent({ model, tools: [count()], retry: { attempts: 2, delay: 0 } }).thread("t");
    await expect(thread.run("Go.")).rejects.toMatchObject({ code: "model_error" });
    expect(thread.state).toMatchObject({ status: "failed", error: { code: "model_error" } });
    expect((await thread.resume()).text).toBe("Done.");
    expect(lastResults(model).map(({ text }) => text)).toEqual(["1"]);
  });

  test("a foreign error gets a code, keeps its cause and is not retried", async () => {
    const cause = new Error("Boom");
    const error = await createAgent({ model: scriptedModel([cause, "No."]) })
      .run("Go.")
      .catch((error) => error);
    expect(error).toBeInstanceOf(SeleError);
    expect(error).toMatchObject({ code: "model_error", cause });
  });

  test("a malformed reply is refused before it is stored, and malformed usage is ignored", async () => {
    const model = scriptedModel([
      { content: [{ type: "text", text: null }], stop: "end" },
      { text: "Fine.", usage: { outputTokens: 2 } },
      "Again.",
    ]);
    const thread = createAgent({ model }).thread("t");
    await expect(thread.run("Go.")).rejects.toMatchObject({ code: "model_error" });
    expect((await thread.resume()).usage).toMatchObject({ inputTokens: 0, outputTokens: 2 });
    await thread.run("More.");
    expect(thread.state.contextSize.tokens).toBeGreaterThan(500);
  });

  test("abort ends the wait between retries", async () => {
    const thread = createAgent({ model: scriptedModel(overloaded), retry: { delay: 50_000 } }).thread("t");
    const result = thread.run("Go.");
    await next(thread, "reset");
    await thread.abort();
    expect((await result).reason).toBe("aborted");
  });
});

describe("limits", () => {
  const looping = (usage?) => scriptedModel(() => ({ calls: [call("count")], usage }));

  test("steps", async () => {
    const model = looping();
    const thread = createAgent({ model, tools: [count()], limits: { maxSteps: 3 } }).thread("t");
    expect(await thread.run("Go.")).toMatchObject({ status: "stopped", reason: "max_steps" });
    expect(model.requests).toHaveLength(3);
    expect((await thread.resume()).reason).toBe("max_steps");
    await thread.run("Go on.");
    expect(model.requests).toHaveLength(6);
  });

  test("steps count across resumes", async () => {
    const model = looping();
    const options = {
      model,
      store: memoryStore(),
      tools: [count()],
      interruptOn: { count: true },
      limits: { maxSteps: 2 },
    };
    let result = await createAgent(options).thread("t").run("Go.");
    while (result.status === "paused") {
      result = await createAgent(options)
        .thread("t")
        .resume([{ id: result.pending[0].id, action: "approve" }]);
    }
    expect([result.reason, model.requests.length]).toEqual(["max_steps", 2]);
  });

  test("tokens", async () => {
    const model = looping({ inputTokens: 400, outputTokens: 100 });
    const result = await createAgent({ model, tools: [count()], limits: { maxTokens: 1200 } }).run("Go.");
    expect([result.reason, model.requests.length]).toEqual(["max_tokens", 3]);
  });

  test("a model that repeats itself is warned, then stopped", async () => {
    const model = scriptedModel(() => calls(call("ls")));
    expect((await createAgent({ model }).run("Go.")).reason).toBe("repetition");
    expect(model.requests.map((request) => /same call/.test(lastText(request)))).toEqual([
      false,
      false,
      false,
      true,
      false,
    ]);
    model.requests.forEach(expectSendable);
  });

  test("so is one that alternates, but not one whose results change, nor with the check off", async () => {
    const alternating = scriptedModel(({ messages }) =>
      calls(call("ls", { path: `/${(messages.length >> 1) % 2}` })),
    );
    expect((await createAgent({ model: alternating }).run("Go.")).reason).toBe("repetition");
    const polling = createAgent({ model: looping(), tools: [count()], limits: { maxSteps: 12 } });
    expect((await polling.run("Go.")).reason).toBe("max_steps");
    const limits = { maxSteps: 12, maxRepeats: Infinity };
    expect(
      (await createAgent({ model: scriptedModel(() => calls(call("ls"))), limits }).run("Go.")).reason,
    ).toBe("max_steps");
  });
});

describe("abort", () => {
  test("keeps a finished result, reports the other as interrupted, and leaves a valid history", async () => {
    let signal: AbortSignal;
    const slow = simple("slow", (_, context) => {
      signal = context.signal;
      return never();
    });
    const model = scriptedModel([calls(call("slow"), call("count")), "Next."]);
    const thread = createAgent({ model, tools: [slow, count()] }).thread("t");
    const result = thread.run("Go.");
    await next(thread, "tool_result");
    await thread.abort();
    expect(await result).toMatchObject({ status: "stopped", reason: "aborted" });
    expect(signal.aborted).toBe(true);

    await thread.run("Something else.");
    expect(lastResults(model)).toMatchObject([
      { text: expect.stringMatching(/interrupted/), isError: true },
      { text: "1" },
    ]);
    expectSendable(model.requests[1]);
  });

  test("works by signal, at once, and on a model that ignores it", async () => {
    const agent = createAgent({ model: scriptedModel(never) });
    expect((await agent.run("Go.", { signal: AbortSignal.abort() })).reason).toBe("aborted");
    expect((await agent.run("Go.", { signal: AbortSignal.timeout(5) })).reason).toBe("aborted");
    const thread = agent.thread("t");
    const [result] = await Promise.all([thread.run("Go."), thread.abort()]);
    expect(result.reason).toBe("aborted");
  });

  test("ends a paused run, and does nothing to an idle thread", async () => {
    const store = memoryStore();
    const thread = createAgent({
      model: scriptedModel([calls(call("ls"))]),
      store,
      interruptOn: { ls: true },
    }).thread("t");
    await thread.abort();
    expect(await dump(store)).toBe("");
    await thread.run("Go.");
    await thread.abort();
    expect(await thread.resume()).toMatchObject({ status: "stopped", reason: "aborted", pending: [] });
  });
});

describe("steer", () => {
  test("reaches the next request, after the results", async () => {
    const model = scriptedModel([calls(call("work")), "Done."]);
    const work = simple("work", () => thread.steer("Use metric."));
    const thread = createAgent({ model, tools: [work] }).thread("t");
    await thread.run("Go.");
    expect(lastText(model.requests[1])).toBe("Use metric.");
    expectSendable(model.requests[1]);
  });

  test("is not lost when it comes during the last reply", async () => {
    const model = scriptedModel([() => thread.steer("In French.").then(() => "Hello."), "Bonjour."]);
    const thread = createAgent({ model }).thread("t");
    expect((await thread.run("Greet.")).text).toBe("Bonjour.");
  });

  test("waits in a paused run, and needs a run", async () => {
    const model = scriptedModel([calls(call("ls")), "Done."]);
    const thread = createAgent({ model, interruptOn: { ls: true } }).thread("t");
    await expect(thread.steer("Hm.")).rejects.toMatchObject({ code: "not_running" });
    const { pending } = await thread.run("Go.");
    await thread.steer("Be brief.");
    await thread.resume([{ id: pending[0].id, action: "approve" }]);
    expect(lastText(model.requests[1])).toBe("Be brief.");
  });
});

describe("output", () => {
  const output = z.object({ total: z.number() });

  test.each(['{"total":3}', 'Here:\n```json\n{"total": 3}\n```', 'It is {"total": 3}, as in [1].'])(
    "is found in %j",
    async (text) => {
      const model = scriptedModel([text]);
      expect((await createAgent({ model, output }).run("Add.")).output).toEqual({ total: 3 });
      expect(model.requests[0].output).toMatchObject({ required: ["total"] });
    },
  );

  test("is repaired a bounded number of times, and resume tries again", async () => {
    const model = scriptedModel([
      "three",
      '{"total":"3"}',
      { text: "{", stop: "length" },
      "no",
      '{"total":3}',
    ]);
    const thread = createAgent({ model, output }).thread("t");
    await expect(thread.run("Add.")).rejects.toMatchObject({
      code: "invalid_output",
      message: expect.stringContaining("cut off"),
    });
    expect(model.requests).toHaveLength(3);
    expect(lastText(model.requests[2])).toMatch(/\/total: .*number/);
    expect(await thread.resume()).toMatchObject({
      status: "done",
      output: { total: 3 },
      text: '{"total":3}',
    });
  });
});

describe("configuration", () => {
  const model = scriptedModel([]);
  test.each([
    [{ model: undefined }, /needs a model/],
    [{ tools: [simple("a"), simple("a")] }, /Two tools are named "a"/],
    [{ tools: [simple("a.b")] }, /letters, digits/],
    [{ tools: [{ name: "a", description: "" }] }, /input of the tool a/],
    [{ interruptOn: { refnud: true }, tools: [simple("refund")] }, /"refnud".*refund/],
    [{ subagents: [{ name: "main", description: "" }] }, /Rename/],
    [{ limits: { maxStep: 1 } }, /"maxStep".*maxSteps/],
    [{ limits: { maxSteps: Number.NaN } }, /must be a number/],
    [{ compaction: { summarizeAt: "big" } }, /must be a number/],
    [{ builtins: { cat: false } }, /"cat"/],
    [{ interrupt_on: {} }, /"interrupt_on".*interruptOn/],
    [{ subagents: [{ name: "a", description: "", systemPrompt: "" }] }, /"systemPrompt"/],
    [{ memory: "/a.md" }, /must be a list/],
    [{ strategy: () => {} }, /Call the strategy/],
    [{ model: "claude" }, /such as anthropic/],
    [{ store: () => {} }, /such as memoryStore\(\)/],
    [{ interruptOn: ["ls"] }, /interruptOn takes an object/],
  ])("refuses %j", (options, message) => {
    expect(() => createAgent({ model, ...options })).toThrow(
      expect.objectContaining({ code: "invalid_config", message: expect.stringMatching(message) }),
    );
  });

  test("built-in tools and prompts can be left out, reworded or replaced", async () => {
    const model = scriptedModel([calls(call("ls")), "Done.", "Bare."]);
    const builtins = { grep: false, glob: { description: "Mine." } };
    await createAgent({
      model,
      builtins,
      tools: [simple("ls", () => "own")],
      prompts: { tools: "Go." },
      plugins: [noClock],
    }).run("Go.");
    const { tools, system } = model.requests[0];
    expect(tools.map(({ name }) => name)).not.toContain("grep");
    expect(tools.find(({ name }) => name === "glob").description).toBe("Mine.");
    expect([system, lastResults(model)[0].text]).toEqual(["Go.", "own"]);
    await createAgent({ model, builtins: false, plugins: [noClock] }).run("Go.");
    expect(model.requests[2]).toMatchObject({ system: "", tools: [] });
  });

  test("the default prompt and all nine tools stay under 5,000 characters", async () => {
    const model = scriptedModel(["Done."]);
    await createAgent({ model }).run("Go.");
    const { system, tools } = model.requests[0];
    expect(tools).toHaveLength(9);
    expect(system.length + JSON.stringify(tools).length).toBeLessThan(5000);
  });

  test("creating an agent and a thread uses no store, timer or random value", () => {
    const store = { get: vi.fn(), list: vi.fn(), write: vi.fn() };
    const spies = [
      vi.spyOn(globalThis, "setTimeout"),
      vi.spyOn(Math, "random"),
      vi.spyOn(crypto, "getRandomValues"),
    ];
    expect(createAgent({ model, store }).thread("t").state.status).toBe("loading");
    for (const spy of [...spies, ...Object.values(store)]) expect(spy).not.toHaveBeenCalled();
    vi.restoreAllMocks();
  });
});
