// A plan that is right but for its form is carried out, with no second call to the planner.
import { createAgent, memoryStore, planExecute, rewoo } from "sele";
import { scriptedModel } from "sele/testing";
import { expect, test } from "vitest";
import { approve, simple } from "../support/kit.ts";

const json = JSON.stringify;
const a = { id: "1", task: "Count.", dependsOn: [] };
const b = { id: "2", task: "Add.", dependsOn: ["1"] };

async function planned(strategy, text) {
  const model = scriptedModel(({ output }) => (output ? text : "Done."));
  const thread = createAgent({ model, strategy, tools: [simple("get", () => "ok")] }).thread("t");
  await thread.run("Go.");
  expect(model.requests.filter(({ output }) => output)).toHaveLength(1);
  return thread.state.plan;
}

test.each([
  ["a bare list", json([a, b])],
  ["one in prose", `Here it is:\n\`\`\`json\n${json([a, b])}\n\`\`\``],
  [
    "numbers for ids",
    json({
      steps: [
        { ...a, id: 1 },
        { ...b, id: 2, dependsOn: [1] },
      ],
    }),
  ],
  [
    "null, and an id without its list",
    json({
      steps: [
        { ...a, dependsOn: null },
        { ...b, dependsOn: "1" },
      ],
    }),
  ],
  ["a first step that says nothing of waiting", json([{ id: 1, task: "Count." }, b])],
  ["another name for the steps", json({ plan: [a, b] })],
  ["steps in a string", json({ steps: json([a, b]) })],
])("planExecute takes %s", async (_, text) => {
  expect(await planned(planExecute(), text)).toMatchObject(
    [a, b].map((step) => ({ ...step, status: "done" })),
  );
});

test("so does rewoo", async () => {
  const steps = [
    { id: 1, tool: "get", input: "{}", after: null },
    { id: 2, tool: "get", input: {}, after: [1] },
  ];
  expect(await planned(rewoo(), json(steps))).toMatchObject([
    { id: "#E1", status: "done" },
    { id: "#E2", dependsOn: ["#E1"], status: "done" },
  ]);
});

test.each([
  ["is cut short", json([a, b]).slice(0, -20)],
  ["is one step, bare", json(a)],
  [
    "leaves the order open",
    json([
      { id: 1, task: "Count." },
      { id: 2, task: "Add." },
    ]),
  ],
  ["has a cycle", json([{ ...a, dependsOn: [2] }, b])],
])("a plan that %s is not guessed at", async (_, text) => {
  await expect(planned(planExecute(), text)).rejects.toMatchObject({ code: "invalid_output" });
});

test("a paused run that asked again for such a plan goes on with the one that it got", async () => {
  const store = memoryStore();
  const open = (script, mend?) => {
    const output = { type: "object", required: ["steps"] };
    async function run(scope) {
      const plan = await scope.ask("Plan.", { output, mend });
      await scope.checkpoint("plan", plan);
      return json(plan.steps);
    }
    return createAgent({ model: scriptedModel(script), store, strategy: { name: "own", run } }).thread("t");
  };
  const { pending } = await open(['["old"]', '{"steps":["new"]}']).run("Go.");
  expect((await open([], (steps) => ({ steps })).resume(pending.map(approve))).text).toBe('["new"]');
});
