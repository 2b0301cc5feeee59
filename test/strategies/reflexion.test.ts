import { createAgent, memoryStore, reflexion, storeFiles, treeOfThoughts } from "sele";
import { scriptedModel } from "sele/testing";
import { describe, expect, test, vi } from "vitest";
import { approve, call, calls, simple } from "../support/kit.ts";
import { byRole, json, judgement, start } from "./kit.ts";

/** Answers "try 1", "try 2" and so on, and reflects on each. */
function counting() {
  let tries = 0;
  const next = () => `try ${++tries}`;
  return { task: next, retry: next, reflect: ({ prompt }) => `lesson ${prompt.match(/try (\d+)/)[1]}` };
}

test("the judge and the reflection see what the actor did; the next trial sees only the reflection", async () => {
  const { model, thread } = start(
    reflexion(),
    {
      task: ({ results }) => (results.length ? "41" : calls(call("look"))),
      retry: "42",
      judge: ({ prompt }) => (prompt.includes("42") ? judgement(true) : judgement(false, 3, "One short.")),
      reflect: "Add one.",
    },
    { tools: [simple("look", () => "a clue")] },
  );
  expect(await thread.run("Go.")).toMatchObject({ status: "done", text: "42" });
  expect(model.requests.map(({ messages }) => json(messages).includes("a clue"))).toEqual([
    false,
    true,
    true,
    true,
    false,
    false,
  ]);
  expect(model.asked("reflect")[0].prompt).toContain("One short.");
  expect(model.asked("retry")[0].all).toMatch(/^Go\.\n.*Add one/s);
  expect(thread.state.trials).toEqual([
    { trial: 1, passed: false, score: 0.3, feedback: "One short.", reflection: "Add one." },
    { trial: 2, passed: true, score: 1, feedback: "" },
  ]);
});

test.each([
  [[0.2, 0.9, 0.5], "try 2"],
  [[-3, -1, -2], "try 2"],
  [[0, 0, 0], "try 3"],
])("when none passes, scores %j give %s, marked as not passed", async (scores, text) => {
  const { thread } = start(
    reflexion({ evaluate: () => ({ passed: false, score: scores.shift() }) }),
    counting(),
  );
  expect(await thread.run("Go.")).toMatchObject({ status: "stopped", reason: "not_passed", text });
  expect(thread.state.trials.map(({ reflection }) => reflection)).toEqual([
    "lesson 1",
    "lesson 2",
    "lesson 3",
  ]);
});

test("a pass wins over a higher score", async () => {
  const evaluate = ({ text }) => (text === "try 1" ? { passed: false, score: 5 } : true);
  const { thread } = start(reflexion({ evaluate }), counting());
  expect(await thread.run("Go.")).toMatchObject({ status: "done", text: "try 2" });
});

test("evaluate gets the files, the context and the model, and a resume does not call it again", async () => {
  const evaluate = vi.fn(async (_, { files, context, scope }) => {
    const opinion = await scope.ask(`${context}, ${scope.task}: ${await files.read("/out")}`);
    return opinion === "Ann, Go.: second";
  });
  const writes =
    (content) =>
    ({ results }) =>
      results.length ? "Written." : calls(call("write_file", { file_path: "/out", content }));
  const model = byRole({
    task: (now) => (now.prompt === "Go." ? writes("first")(now) : now.prompt),
    retry: writes("second"),
    reflect: "Again.",
  });
  const store = memoryStore();
  const open = () =>
    createAgent({
      model,
      store,
      strategy: reflexion({ evaluate }),
      interruptOn: { write_file: true },
    }).thread("t", { context: "Ann" });
  let result = await open().run("Go.");
  while (result.status === "paused") result = await open().resume(result.pending.map(approve));
  expect(result).toMatchObject({ status: "done", usage: { modelCalls: 7 } });
  expect(evaluate).toHaveBeenCalledTimes(2);
});

test.each([
  ["throws", () => Promise.reject(new Error("No test runner.")), /No test runner/],
  ["returns nothing", () => undefined, /evaluate must return/],
  ["returns a bare score", () => 0.5, /evaluate must return/],
  ["returns no number", () => ({ passed: false, score: Number.NaN }), /evaluate must return/],
])("an evaluator that %s fails the run, which resumes at the same trial", async (_, broken, message) => {
  const evaluate = vi.fn(() => true).mockImplementationOnce(broken);
  const { thread } = start(reflexion({ evaluate }), counting());
  await expect(thread.run("Go.")).rejects.toMatchObject({
    code: "strategy_failed",
    message: expect.stringMatching(message),
  });
  expect(await thread.resume()).toMatchObject({ status: "done", text: "try 1" });
});

test("a tool that evaluate calls sees the files that it has just changed", async () => {
  async function evaluate({ text }, { files, scope }) {
    await files.write("/old", "");
    await files.write("/solution", text);
    await files.update("/solution", (saved) => `${saved}, checked`);
    await files.delete("/old");
    const { text: listing } = await scope.call("ls", {});
    const { text: content } = await scope.call("read_file", { file_path: "/solution" });
    return (
      content.includes("try 1, checked") && !listing.includes("old") && (await files.list()).length === 1
    );
  }
  const { thread } = start(reflexion({ evaluate }), counting());
  expect(await thread.run("Go.")).toMatchObject({ status: "done", text: "try 1" });
});

test("a judge that gives no verdict is an error, not a pass", async () => {
  const { thread } = start(reflexion(), { task: "42", judge: "Looks good!" });
  await expect(thread.run("Go.")).rejects.toMatchObject({ code: "invalid_output" });
});

describe("an actor that gives no answer", () => {
  const actor = {
    name: "json",
    run: async (scope) => ({ text: "Done.", output: await scope.answer({ output: { type: "object" } }) }),
  };

  test("has failed that trial, on a replay too", async () => {
    const evaluate = async (_, { scope }) => (await scope.checkpoint("verdict", {})).action === "approve";
    const { thread } = start(reflexion({ actor, evaluate }), {
      task: "Hm.",
      reflect: "Use JSON.",
      retry: '{"a":1}',
    });
    const { pending } = await thread.run("Go.");
    expect(await thread.resume(pending.map(approve))).toMatchObject({
      status: "done",
      output: { a: 1 },
      usage: { modelCalls: 5 },
    });
    expect(thread.state.trials[0]).toMatchObject({
      passed: false,
      feedback: expect.stringContaining("no valid JSON"),
    });
  });

  test("in every trial fails the run", async () => {
    const { thread } = start(reflexion({ actor }), { task: "Hm.", reflect: "Use JSON.", retry: "Hm." });
    await expect(thread.run("Go.")).rejects.toMatchObject({ code: "invalid_output" });
    expect(thread.state.trials).toHaveLength(3);
  });
});

test("the tree in the state is the latest trial's", async () => {
  const actor = treeOfThoughts({ depth: 1, propose: () => ["a"], score: () => 1 });
  const { thread } = start(reflexion({ actor, evaluate: () => false }), { answer: "A", reflect: "Hm." });
  await thread.run("Go.");
  expect(thread.state.tree).toHaveLength(1);
});

describe("the reflections file", () => {
  const file = "/memories/lessons.md";
  function agentWith(script, options = {}) {
    const store = memoryStore();
    const model = byRole(script);
    const strategy = reflexion({ file, trials: 1, evaluate: () => false, ...options });
    return {
      model,
      agent: createAgent({ model, store, strategy, mounts: { "/memories/": storeFiles(store, "memories") } }),
    };
  }

  test("teaches later threads, and loses nothing to threads that write at once", async () => {
    const { model, agent } = agentWith({
      task: "No.",
      retry: "No.",
      reflect: ({ all }) => `About ${all[0]}:\n\ndo better.`,
    });
    await Promise.all(["A", "B", "C"].map((task) => agent.run(task)));
    const thread = agent.thread("later");
    await thread.run("A");
    expect(
      model
        .asked("retry")
        .at(-1)
        .prompt.match(/About \w: do better/g),
    ).toHaveLength(3);
    expect((await thread.files.read(file)).split("\n").sort()).toEqual([
      "",
      ...["A", "B", "C"].map((task) => `- About ${task}: do better.`),
    ]);
  });

  test("may be written by hand, and keeps its form", async () => {
    const { model, agent } = agentWith({ retry: "No.", reflect: "four" }, { remember: 2 });
    const thread = agent.thread("t");
    const written = "\uFEFF# Lessons\r\n\r\n- one\r\n* two\r\n\r\nthree";
    await thread.files.write(file, written);
    await thread.run("Go.");
    expect(model.asked("retry")[0].prompt).toContain(":\n- two\n- three\n\n");
    expect(await thread.files.read(file)).toBe(`${written}\n- four\n`);
  });

  test("gets no blank reflection", async () => {
    const { agent } = agentWith({ task: "No.", reflect: " " });
    const thread = agent.thread("t");
    await thread.run("Go.");
    expect(await thread.files.list()).toEqual([]);
  });
});

test("an actor that goes round in circles fails its trial, and the next one learns from it", async () => {
  const model = scriptedModel(({ tools, messages }) => {
    if (!tools.length) return "Stop listing.";
    return JSON.stringify(messages).includes("Stop listing.") ? "Done." : { calls: [{ name: "ls" }] };
  });
  const thread = createAgent({ model, strategy: reflexion({ evaluate: () => true }) }).thread("t");
  expect((await thread.run("Go.")).text).toBe("Done.");
  expect(thread.state.trials.map(({ passed }) => passed)).toEqual([false, true]);
});
