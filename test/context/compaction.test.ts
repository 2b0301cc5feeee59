import { createAgent, memoryStore, reAct, SeleError, textOf } from "sele";
import { scriptedModel } from "sele/testing";
import { describe, expect, test } from "vitest";
import { call, calls, expectSendable, firstText, lastResults, resultsIn, simple } from "../support/kit.ts";

const prose = (characters) =>
  "the quick brown fox jumps over a lazy dog ".repeat(characters / 42 + 1).slice(0, characters);
const tooLong = () => new SeleError("context_overflow", "prompt is too long");

/** The scripted provider's own count, which has nothing in common with the kernel's estimate. */
const tokensOf = ({ system, tools, messages }, perCharacter = 0.25) =>
  Math.ceil(
    (system.length + JSON.stringify(tools).length) / 4 +
      messages.reduce((sum, each) => sum + lengthOf(each), 0) * perCharacter,
  );
const lengths = new WeakMap();
function lengthOf(message) {
  const parts = (list) =>
    list.reduce(
      (sum, part) =>
        sum + (part.text?.length ?? (part.content ? parts(part.content) : JSON.stringify(part.input).length)),
      0,
    );
  if (!lengths.has(message)) lengths.set(message, parts(message.content));
  return lengths.get(message);
}

/** A scripted run of `steps` turns, each with `width` calls that return `result`. */
function long({
  steps,
  result,
  width = 1,
  contextWindow,
  perCharacter,
  report,
  summary = () => "SUMMARY",
  first = [],
  ...options
}) {
  let step = 0;
  const sizes = [];
  const model = scriptedModel(
    (request) => {
      const inputTokens = tokensOf(request, perCharacter);
      sizes.push(inputTokens);
      if (!request.tools.length) return summary(request);
      const usage = report && { inputTokens: report(inputTokens), outputTokens: 5 };
      if (step++ >= steps) return "Done.";
      return { calls: [...(step === 1 ? first : []), ...Array(width).fill(call("get", { step }))], usage };
    },
    { contextWindow },
  );
  const tools = [simple("get", ({ step }) => `#${step} ${result}`)];
  const thread = createAgent({ model, tools, limits: { maxSteps: Infinity }, ...options }).thread("t");
  const ofType = (type) => thread.state.events.filter((event) => event.type === type);
  return { thread, model, sizes, ofType, turns: () => model.requests.filter(({ tools }) => tools.length) };
}

describe("eviction", () => {
  test("a 5 MB line is evicted once, and grep and read_file find the value in it", async () => {
    const text = `${prose(2_500_000)}NEEDLE=4711${prose(2_500_000)}`;
    const path = "/large_tool_results/big.txt";
    const model = scriptedModel([
      calls(call("get", {}, "big")),
      calls(call("grep", { pattern: "NEEDLE" }), call("read_file", { file_path: path })),
      "Done.",
    ]);
    const thread = createAgent({ model, tools: [simple("get", () => text)] }).thread("t");
    await thread.run("Go.");
    const [preview, found, page] = lastResults(model).map((result) => result.text);
    expect([preview.includes(path), preview.includes("quick brown"), preview.length < 2500]).toEqual([
      true,
      true,
      true,
    ]);
    expect(found).toContain("NEEDLE=4711");
    expect(page).toContain(prose(1000));
    expect((await thread.files.list()).map((file) => file.path)).toEqual([path]);
    expect((await thread.files.read(path)) === text).toBe(true);
  });

  test("the threshold is 20,000 tokens", async () => {
    for (const [characters, evicted] of [
      [76_000, false],
      [84_000, true],
    ]) {
      const { thread, ofType } = long({ steps: 1, result: prose(characters) });
      await thread.run("Go.");
      expect(Boolean(ofType("tool_result")[0].evicted)).toBe(evicted);
    }
  });

  test("a preview never cuts a character in half", async () => {
    for (const pad of ["", "a"]) {
      const { thread, model } = long({ steps: 1, result: `${pad}${"😀".repeat(20_000)}${pad}` });
      await thread.run("Go.");
      expect(lastResults(model)[0].text).not.toContain("\ufffd");
      expectSendable(model.requests[1]);
    }
  });

  test("ten results just under the threshold fit a small window, and the model sees them all", async () => {
    const { thread, sizes, turns } = long({ steps: 4, width: 10, result: prose(3800), contextWindow: 8000 });
    await thread.run("Go.");
    expect(Math.max(...sizes)).toBeLessThan(8000);
    for (const request of turns().slice(1)) expect(request.messages.at(-1).content).toHaveLength(10);
  });
});

describe("summarising", () => {
  test("starts at 170,000 tokens, keeps six messages, the task and the todos, and files the rest", async () => {
    const todos = [{ task: "Count the foxes", status: "in_progress" }];
    const { thread, sizes, turns, ofType } = long({
      steps: 20,
      result: prose(40_000),
      first: [call("write_todos", { todos })],
    });
    const spoken = [];
    thread.on("text", ({ text }) => spoken.push(text));
    const result = await thread.run("Find the dog.");

    const [compaction, ...others] = ofType("compaction");
    expect([others, spoken]).toEqual([[], ["Done."]]);
    const before = turns().findIndex((request) => firstText(request).includes("SUMMARY"));
    expect(sizes[before - 1]).toBeGreaterThan(155_000);
    expect(Math.max(...sizes)).toBeLessThan(170_000);
    expect(turns()[before].messages).toHaveLength(7);
    expect(firstText(turns()[before])).toMatch(/Find the dog\..*SUMMARY.*in_progress. Count the foxes/s);
    expect(await thread.files.read(compaction.path)).toContain(`#1 ${prose(40_000)}`);
    expect(result.usage.modelCalls).toBe(22);
    expect(textOf(thread.state.messages[0].content)).toBe("Find the dog.");
  });

  test("a boundary between a call and its result moves to a whole step", async () => {
    const { thread, turns } = long({
      steps: 30,
      result: prose(1000),
      compaction: { summarizeAt: 4000, keepMessages: 3 },
    });
    await thread.run("Go.");
    turns().forEach(expectSendable);
    expect(turns().find((request) => firstText(request).includes("SUMMARY")).messages).toHaveLength(5);
  });

  test("the size is measured again, and a tail that is still too big is cut further", async () => {
    const { thread, sizes } = long({ steps: 12, result: prose(8000), compaction: { summarizeAt: 6000 } });
    await thread.run("Go.");
    expect(Math.max(...sizes)).toBeLessThan(6000);
  });

  test("a cheaper model with a smaller window summarises from bounded input", async () => {
    const cheap = scriptedModel(() => "CHEAP", { contextWindow: 4096 });
    const { thread, turns } = long({
      steps: 30,
      result: prose(8000),
      compaction: { summarizeAt: 50_000, model: cheap },
    });
    await thread.run("Go.");
    expect(firstText(turns().at(-1))).toContain("CHEAP");
    expect(tokensOf(cheap.requests[0])).toBeLessThan(3072);
    expect(firstText(cheap.requests[0])).toContain("#10 ");
  });

  test("a summariser that keeps overflowing gets less each time, and then it is a coded error", async () => {
    const { thread, model } = long({
      steps: 30,
      result: prose(2000),
      summary: tooLong,
      compaction: { summarizeAt: 8000 },
    });
    await expect(thread.run("Go.")).rejects.toMatchObject({ code: "compaction_failed" });
    const attempts = model.requests.filter(({ tools }) => !tools.length).map((request) => tokensOf(request));
    expect(attempts).toHaveLength(3);
    expect(attempts[2]).toBeLessThan(attempts[0] / 3);
  });

  test.each([new Error("Boom"), " "])(
    "a summariser that gives %j leaves the history unchanged",
    async (failure) => {
      const replies = [failure, "SUMMARY"];
      const { thread, model, ofType } = long({
        steps: 14,
        result: prose(2000),
        summary: () => replies.shift(),
        compaction: { summarizeAt: 8000 },
      });
      await expect(thread.run("Go.")).rejects.toMatchObject({ code: "compaction_failed" });
      expect([ofType("compaction"), await thread.files.list()]).toEqual([[], []]);
      expect((await thread.resume()).text).toBe("Done.");
      const [failed, second] = model.requests.filter(({ tools }) => !tools.length);
      expect(second.messages).toEqual(failed.messages);
    },
  );

  test("a reload sends the very same compacted history", async () => {
    const store = memoryStore();
    const { thread, turns } = long({
      steps: 20,
      result: prose(2000),
      store,
      compaction: { summarizeAt: 8000 },
    });
    await thread.run("Go.");
    const again = long({ steps: 0, store });
    await again.thread.run("More.");
    expect(again.turns()[0].messages.slice(0, -2)).toEqual(turns().at(-1).messages);
  });

  test("an input larger than the window is filed, not sent", async () => {
    const { thread, sizes, ofType } = long({ steps: 0, contextWindow: 4096 });
    await thread.run(prose(100_000));
    expect(Math.max(...sizes)).toBeLessThan(4096);
    expect(await thread.files.read(ofType("compaction")[0].path)).toContain(prose(100_000));
  });

  test("a system prompt larger than the window is a coded error", async () => {
    const { thread, model } = long({ steps: 0, contextWindow: 4096, system: prose(40_000) });
    await expect(thread.run("Go.")).rejects.toMatchObject({ code: "context_overflow" });
    expect(model.requests).toEqual([]);
  });
});

describe("the window", () => {
  test.each([
    [4096, 200, 1500],
    [8000, 2000, 3000],
    [8000, 200, 30_000],
    [200_000, 2000, 30_000],
  ])("of %i holds over %i steps of %i characters", async (contextWindow, steps, characters) => {
    const { thread, sizes, turns, ofType } = long({ steps, result: prose(characters), contextWindow });
    expect((await thread.run("Go.")).text).toBe("Done.");
    expect(Math.max(...sizes)).toBeLessThan(contextWindow);
    expect(ofType("compaction").length).toBeLessThan(steps / 2);
    // No result is summarised before the model has seen it.
    turns()
      .slice(1)
      .forEach((request, index) => {
        expect(resultsIn({ messages: request.messages.slice(-1) })[0].text).toContain(`#${index + 1} `);
      });
  });

  const bytes = Uint8Array.from({ length: 600 }, (_, index) => (index * 7919 + (index * index) / 3) % 256);
  test.each([
    ["Chinese", "敏捷的棕色狐狸跳过了懒狗".repeat(40), 1.5],
    ["base64", btoa(String.fromCharCode(...bytes)), 0.75],
    ["digits", "8675309142".repeat(80), 1],
  ])("holds for %s, with no usage to go by", async (_, result, perCharacter) => {
    const { thread, sizes } = long({ steps: 60, result, contextWindow: 8000, perCharacter });
    await thread.run("Go.");
    expect(Math.max(...sizes)).toBeLessThan(8000);
  });

  test("holds when the provider counts three times what we would", async () => {
    const { thread, sizes } = long({
      steps: 60,
      result: prose(800),
      contextWindow: 8000,
      perCharacter: 0.75,
      report: (tokens) => tokens,
    });
    await thread.run("Go.");
    expect(Math.max(...sizes)).toBeLessThan(8000);
  });

  test("a provider that says the prompt is too long gets a compacted one, once", async () => {
    const steps = [1, 2, 3, 4].map((step) => calls(call("get", { step })));
    const tools = [simple("get", () => prose(2000))];
    const model = scriptedModel([...steps, tooLong(), "SUMMARY", "Done."]);
    expect((await createAgent({ model, tools }).run("Go.")).text).toBe("Done.");
    expect(model.requests[6].messages.length).toBeLessThan(6);

    const stubborn = scriptedModel([...steps, tooLong(), "SUMMARY", tooLong()]);
    await expect(createAgent({ model: stubborn, tools }).run("Go.")).rejects.toMatchObject({
      code: "context_overflow",
    });
  });

  test("a server that counts far too few tokens draws one warning", async () => {
    const dropping = long({ steps: 4, result: prose(28_000), report: (tokens) => Math.min(tokens, 2000) });
    await dropping.thread.run("Go.");
    expect(dropping.ofType("warning")).toMatchObject([{ code: "messages_dropped", seq: 5 }]);
    const honest = long({ steps: 4, result: prose(28_000), report: (tokens) => tokens });
    await honest.thread.run("Go.");
    expect(honest.ofType("warning")).toEqual([]);
  });
});

test("a strategy that works in branches has the main conversation compacted too", async () => {
  const model = scriptedModel(({ tools }) => (tools.length ? prose(1200) : "SUMMARY"), {
    contextWindow: 8000,
  });
  const strategy = { name: "branching", run: (scope) => scope.delegate("work", reAct()) };
  const thread = createAgent({ model, strategy }).thread("t");
  for (let run = 0; run < 100; run++) await thread.run(prose(400));
  const scopes = thread.state.events.filter(({ type }) => type === "compaction").map(({ scope }) => scope);
  expect([new Set(scopes), scopes.length < 15]).toEqual([new Set([""]), true]);
});

test.each([
  ["a server-side search", [{ type: "provider", provider: { results: prose(60_000) } }], 400_000],
  ["a long PDF", [], 60_000],
])("the tokens of %s do not inflate the count of what follows", async (_, blocks, inputTokens) => {
  const content = [...blocks, { type: "tool-call", id: "a", name: "get", input: {} }];
  const model = scriptedModel([{ content, stop: "end", usage: { inputTokens, outputTokens: 9 } }, "Done."]);
  expect((await createAgent({ model, tools: [simple("get", () => prose(40_000))] }).run("Go.")).text).toBe(
    "Done.",
  );
});
