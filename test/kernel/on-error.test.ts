import { createAgent, ToolError } from "sele";
import { scriptedModel } from "sele/testing";
import { expect, test, vi } from "vitest";
import { call, calls, lastResults, next, simple } from "../support/kit.ts";

function brokenLookUp(): never {
  throw new TypeError("Cannot read the order.");
}

async function heard(options, script = [calls(call("find", {}, "c1")), "Sorry."]) {
  const errors = [];
  const model = scriptedModel(script);
  const onError = (error, source) => errors.push({ error, ...source });
  const tools = [simple("find", () => "Found.")];
  const thread = createAgent({ model, tools, onError, ...options }).thread("t", { owner: "ann", context: 7 });
  await thread.run("Go.").catch(() => {});
  return { errors, thread, model };
}

const plugin = (hooks) => ({ plugins: [{ name: "broken", ...hooks }] });
const emitting = simple("find", (_, { emit }) => emit({ type: "custom", name: "seen", data: 1 }));

test.each([
  ["a tool", { tools: [simple("find", brokenLookUp)] }],
  [
    "a tool's steps",
    { tools: [simple("find", undefined, { steps: (_, scope) => scope.step("a", brokenLookUp) })] },
  ],
  ["toModel", { tools: [simple("find", () => 1, { toModel: brokenLookUp })] }],
  ["a rule", { interruptOn: { find: brokenLookUp } }],
  ["a result hook", plugin({ result: brokenLookUp })],
  ["a data hook", { tools: [emitting], ...plugin({ data: brokenLookUp }) }],
])("onError gets what %s threw, once, with its stack and its call", async (_, options) => {
  const { errors, thread } = await heard(options);
  expect(errors).toEqual([
    {
      error: expect.any(TypeError),
      threadId: "t",
      owner: "ann",
      context: 7,
      agent: "main",
      tool: "find",
      callId: "c1",
    },
  ]);
  expect(errors[0].error.stack).toContain("brokenLookUp");
  expect(JSON.stringify(await thread.export())).not.toContain("brokenLookUp");
});

test.each([
  ...["input", "prompt", "memory", "fit", "request", "reply"].map((hook) => [
    `the ${hook} hook`,
    plugin({ [hook]: brokenLookUp }),
  ]),
  ["the system function", { system: brokenLookUp }],
  ["a strategy", { strategy: { name: "own", run: brokenLookUp } }],
])("onError gets what %s threw, or an error with that as its cause", async (_, options) => {
  const { errors } = await heard(options);
  expect(errors).toHaveLength(1);
  expect((errors[0].error.cause ?? errors[0].error).stack).toContain("brokenLookUp");
});

test("onError hears of a job, which nobody awaits", async () => {
  const errors = [];
  const agent = createAgent({
    model: scriptedModel([calls(call("find")), "Started.", "It failed."]),
    tools: [simple("find", brokenLookUp, { background: true })],
    onError: (error, { tool }) => errors.push([tool, error.message]),
  });
  const thread = agent.thread("t");
  await Promise.all([next(thread, "job_end"), thread.run("Go.")]);
  expect(errors).toEqual([["find", "Cannot read the order."]]);
});

test("a model's mistake and an outcome that a tool meant are no errors", async () => {
  const strict = simple("strict", () => 1, { input: { type: "object", required: ["id"] } });
  const unsure = simple("unsure", () => Promise.reject(new ToolError("unknown", "No answer.")));
  const { errors, model } = await heard({ tools: [strict, unsure] }, [
    calls(call("strict"), call("unsure"), call("none")),
    "Hm.",
  ]);
  expect(lastResults(model).map(({ isError }) => isError)).toEqual([true, true, true]);
  expect(errors).toEqual([]);
});

test("an onError that throws does not disturb the run", async () => {
  const logged = vi.spyOn(console, "error").mockImplementation(() => {});
  const { thread } = await heard({
    tools: [simple("find", brokenLookUp)],
    onError: async () => brokenLookUp(),
  });
  expect(thread.state.status).toBe("done");
  expect(logged).toHaveBeenCalledOnce();
  logged.mockRestore();
});
