import { createAgent, planExecute, reAct, reflexion, rewoo, treeOfThoughts } from "sele";
import { scriptedModel } from "sele/testing";
import { expect, test } from "vitest";
import { lastText } from "../support/kit.ts";
import { json, judgement, plan } from "./kit.ts";

test.each([
  [planExecute, { replans: -1 }, "replans"],
  [planExecute, { executor: reAct }, "executor: reAct()"],
  [planExecute, { prompts: { planner: () => "" } }, "prompts.planner"],
  [rewoo, { prompts: { plan: "Plan it." } }, "prompts.plan"],
  [reflexion, { trials: 0 }, "trials"],
  [reflexion, { actor: planExecute }, "actor: reAct()"],
  [treeOfThoughts, { breadth: 1.5 }, "breadth"],
  [treeOfThoughts, { depth: "3" }, "depth"],
])("a wrong option is refused at once (%#)", (strategy, options, named) => {
  expect(() => strategy(options)).toThrow(
    expect.objectContaining({ code: "invalid_config", message: expect.stringContaining(named) }),
  );
});

test.each([
  [planExecute, {}, { plan: plan(["1", "a"]), step: "Did it.", answer: "Done." }],
  [rewoo, {}, { plan: plan(), answer: "Done." }],
  [reflexion, { trials: 1 }, { judge: judgement(false), reflect: "Hm." }],
  [
    treeOfThoughts,
    { depth: 1 },
    { propose: json({ thoughts: ["a"] }), score: json({ reason: "", score: 1 }), answer: "Done." },
  ],
])("prompts can be replaced (%#)", async (strategy, options, replies) => {
  const prompts = Object.fromEntries(Object.keys(replies).map((name) => [name, () => name]));
  const model = scriptedModel((request) => replies[lastText(request)] ?? "An answer.");
  await createAgent({ model, strategy: strategy({ ...options, prompts }) }).run("Go.");
  expect(model.requests.map(lastText).filter((text) => text !== "Go.")).toEqual(Object.keys(replies));
});
