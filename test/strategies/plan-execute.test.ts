import { createAgent, direct, memoryStore, planExecute, reflexion, rewoo } from "sele";
import { describe, expect, test } from "vitest";
import { approve, call, calls, gate, simple } from "../support/kit.ts";
import { blueprint, byRole, plan, start, statuses } from "./kit.ts";

const echo = { step: ({ step }) => `result of ${step}`, answer: "Done." };
const stepsRun = (model) => model.asked("step").map(({ step }) => step);

test("runs independent steps together, and gives each step only the results that it depends on", async () => {
  const second = gate();
  const { model, thread } = start(planExecute(), {
    // Out of order, and "a" ends only once "d", which waits for "b", has begun.
    plan: plan(["3", "c", "1"], ["1", "a"], ["2", "b"], ["4", "d", "2"]),
    async step({ step }) {
      if (step === "d") second.open();
      if (step === "a") await second.opened;
      return `result of ${step}`;
    },
    answer: "Done.",
  });
  expect(await thread.run("Go.")).toMatchObject({ status: "done", text: "Done.", usage: { modelCalls: 6 } });
  const seen = Object.fromEntries(
    model.asked("step").map(({ step, all }) => [step, all.match(/result of \w\b/g)]),
  );
  expect(seen).toEqual({ a: null, b: null, c: ["result of a"], d: ["result of b"] });
  expect(model.asked("answer")[0].prompt.match(/result of \w/g)).toHaveLength(4);
});

test("shows the plan as todos, and keeps write_todos from the steps", async () => {
  const { model, thread } = start(planExecute(), { plan: plan(["1", "a"], ["2", "b", "1"]), ...echo });
  const shown = new Set();
  thread.on("todos", ({ todos }) => shown.add(todos.map(({ status }) => status).join()));
  await thread.run("Go.");
  expect([...shown]).toEqual([
    "pending,pending",
    "in_progress,pending",
    "completed,pending",
    "completed,in_progress",
    "completed,completed",
  ]);
  expect(thread.state.plan[1]).toEqual({
    id: "2",
    task: "b",
    dependsOn: ["1"],
    status: "done",
    result: "result of b",
  });
  const tools = model.requests[1].tools.map(({ name }) => name);
  expect(tools).toContain("read_file");
  expect(tools).not.toContain("write_todos");
});

test("the planner and the steps see the user's image", async () => {
  const image = { type: "file", mediaType: "image/png", data: "AAAA" } as const;
  const { model, thread } = start(planExecute(), { plan: plan(["1", "a"]), ...echo });
  await thread.run([{ type: "text", text: "What is this?" }, image]);
  expect(model.requests.map(({ messages }) => messages[0].content[1])).toEqual([image, image, image]);
});

test("an empty plan goes straight to the answer", async () => {
  const { thread } = start(planExecute(), { plan: plan(), answer: "Hello." });
  expect(await thread.run("Hi.")).toMatchObject({ status: "done", text: "Hello.", usage: { modelCalls: 2 } });
});

test("another strategy can carry out the steps, and the outer plan is the one that stays", async () => {
  const { thread } = start(planExecute({ executor: rewoo() }), {
    plan: plan(["1", "a"]),
    rewoo: blueprint(["#E1", "write_file", { file_path: "/a", content: "A" }]),
    answer: "Done.",
  });
  await thread.run("Go.");
  expect(await thread.files.read("/a")).toBe("A");
  expect(statuses(thread)).toEqual({ 1: "done" });
});

describe("untidy plans", () => {
  test("a plan in prose and a code fence costs no repair", async () => {
    const { thread } = start(planExecute(), {
      plan: `Sure!\n\`\`\`json\n${plan(["1", "a"])}\n\`\`\`\nOK?`,
      ...echo,
    });
    expect(await thread.run("Go.")).toMatchObject({ status: "done", usage: { modelCalls: 3 } });
  });

  test.each([
    ["cycle: 1, 2", plan(["1", "a", "2"], ["2", "b", "1"])],
    ["cycle: 1", plan(["1", "a", "1"])],
    ['depends on "9"', plan(["1", "a", "9"])],
    ['"1" is taken', plan(["1", "a"], ["1", "b"])],
    ["no valid JSON", "First I will look around."],
  ])("%s goes back to the planner, twice at most", async (problem, bad) => {
    const { model, thread } = start(planExecute(), { plan: bad });
    await expect(thread.run("Go.")).rejects.toMatchObject({ code: "invalid_output" });
    const told = expect.stringContaining(problem);
    expect(model.asked("plan").map(({ repairs }) => repairs)).toEqual([[], [told], [told, told]]);
  });

  test("any text is a usable id", async () => {
    const { thread } = start(planExecute(), {
      plan: plan(["__proto__", "a"], ["a/b 😀", "b", "__proto__"], ["", "c", "a/b 😀"]),
      ...echo,
    });
    await thread.run("Go.");
    expect(thread.state.plan.map(({ result }) => result)).toEqual([
      "result of a",
      "result of b",
      "result of c",
    ]);
  });
});

describe("replanning", () => {
  const first = plan(["1", "a"], ["2", "bad"], ["3", "c", "2"]);
  const step = ({ step }) =>
    step === "bad" ? "I looked.\n**REPLAN**: the shop is shut." : `result of ${step}`;

  test("keeps finished work, and skips what depended on the failure", async () => {
    const { model, thread } = start(planExecute(), {
      plan: first,
      replan: ({ repairs }) => (repairs.length ? plan(["2", "d", "1"]) : plan(["1", "a"], ["2", "d", "1"])),
      step,
      answer: "Done.",
    });
    expect(await thread.run("Go.")).toMatchObject({ status: "done" });
    expect(stepsRun(model)).toEqual(["a", "bad", "d"]);
    expect(model.asked("replan")[0].prompt).toMatch(/result of a.*the shop is shut.*\(not run\): c/s);
    expect(model.asked("step")[2].prompt).toContain("result of a");
    expect(thread.state.todos).toEqual(["a", "d"].map((task) => ({ task, status: "completed" })));
  });

  test.each([0, 2])("ends as not passed after %i replans", async (replans) => {
    const { model, thread } = start(planExecute({ replans }), {
      plan: first,
      replan: plan(["2", "bad"], ["3", "c", "2"]),
      step,
      answer: "The shop is shut.",
    });
    expect(await thread.run("Go.")).toMatchObject({
      status: "stopped",
      reason: "incomplete",
      text: "The shop is shut.",
    });
    expect(model.asked("replan")).toHaveLength(replans);
    expect(statuses(thread)).toEqual({ 1: "done", 2: "failed", 3: "pending" });
  });

  test("an executor's answer that falls short is a failed step", async () => {
    const executor = reflexion({ actor: direct(), trials: 1, evaluate: () => false });
    const { thread } = start(planExecute({ executor, replans: 0 }), {
      plan: plan(["1", "a"]),
      reflect: "Hm.",
      ...echo,
    });
    await thread.run("Go.");
    expect(statuses(thread)).toEqual({ 1: "failed" });
  });

  test("a refusal stops the run, and is not planned around", async () => {
    const { thread } = start(planExecute(), { plan: first, step: { stop: "refusal" } });
    expect(await thread.run("Go.")).toMatchObject({ status: "stopped", reason: "refusal" });
  });
});

describe("the checkpoint", () => {
  async function paused(script = {}) {
    const store = memoryStore();
    const model = byRole({
      plan: ({ prompt }) => plan(["1", prompt.includes("turned down") ? "b" : "a"]),
      ...echo,
      ...script,
    });
    const open = () => createAgent({ model, store, strategy: planExecute({ checkpoint: true }) }).thread("t");
    const { pending } = await open().run("Go.");
    const thread = open();
    await thread.load();
    return { model, thread, pending, id: pending[0].id };
  }

  test("shows the plan, and runs nothing until it is approved", async () => {
    const { model, thread, pending } = await paused();
    expect(pending).toMatchObject([{ name: "plan", needs: "approval", input: JSON.parse(plan(["1", "a"])) }]);
    expect(statuses(thread)).toEqual({ 1: "pending" });
    expect(stepsRun(model)).toEqual([]);
    expect(await thread.resume(pending.map(approve))).toMatchObject({ status: "done" });
    expect(stepsRun(model)).toEqual(["a"]);
  });

  test("runs an edited plan, and refuses one of the wrong shape", async () => {
    const { model, thread, id } = await paused();
    await expect(thread.resume([{ id, action: "edit", input: { steps: ["x"] } }])).rejects.toMatchObject({
      code: "invalid_decision",
    });
    const shown = [];
    thread.on("plan_step", () => shown.push(thread.state.plan.length));
    await thread.resume([{ id, action: "edit", input: JSON.parse(plan(["x", "x"], ["y", "y", "x"])) }]);
    expect(stepsRun(model)).toEqual(["x", "y"]);
    expect(shown).toEqual([2, 2, 2, 2]);
  });

  test.each([
    ["Too dear.", { action: "reject", reason: "Too dear." }],
    ["turned down", { action: "reject" }],
    ["cycle: x", { action: "edit", input: JSON.parse(plan(["x", "x", "x"])) }],
  ])("tells the planner %j, and asks again", async (feedback, decision) => {
    const { model, thread, id } = await paused();
    const { pending } = await thread.resume([{ id, ...decision }]);
    expect(model.asked("plan")[1].prompt).toContain(feedback);
    await thread.resume(pending.map(approve));
    expect(stepsRun(model)).toEqual(["b"]);
  });

  test("comes before a new plan too", async () => {
    const { model, thread, pending } = await paused({ step: "REPLAN", replan: plan(["2", "z"]) });
    const result = await thread.resume(pending.map(approve));
    expect(result.pending).toMatchObject([{ input: { steps: [{ task: "z" }] } }]);
    expect(stepsRun(model)).toEqual(["a"]);
  });
});

test("while one step waits for approval, an independent chain runs to its end", async () => {
  const { thread } = start(
    planExecute(),
    {
      plan: plan(["1", "pay"], ["2", "b"], ["3", "c", "2"], ["4", "d", "1"]),
      step: ({ step, results }) => (step === "pay" && !results.length ? calls(call("pay")) : "ok"),
    },
    { tools: [simple("pay", () => "paid")], interruptOn: { pay: true } },
  );
  expect(await thread.run("Go.")).toMatchObject({ status: "paused" });
  expect(statuses(thread)).toEqual({ 1: "running", 2: "done", 3: "done", 4: "pending" });
});
