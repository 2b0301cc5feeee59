// The models here are scripted.
import { planExecute, rewoo } from "sele";
import { describe, expect, test } from "vitest";
import { lastText, simple } from "../support/kit.ts";
import { answer, attempt, choices, step, wants } from "../support/small-model.ts";

const weigh = simple("weigh", () => "90 tons", {
  input: { type: "object", properties: { ship: { type: "integer" } }, required: ["ship"] },
});
const given = { "/ships.txt": "1: ferry" };
const WEIGH = { id: "#E1", tool: "weigh", input: { ship: 1 } };
const SAVE = { id: "#E2", tool: "write_file", input: { file_path: "/ships.txt", content: "#E1" } };
const plan = (...steps) => JSON.stringify({ steps });
const ask = (strategy, script, options = {}) =>
  attempt("How heavy is ship 1?", script, { strategy, given, tools: [weigh], ...options });

describe("rewoo", () => {
  test("has each step held to its tool's arguments or an earlier result, whatever its prompt says", async () => {
    const strategy = rewoo({ prompts: { plan: () => "Planen." } });
    const { requests, ran } = await ask(strategy, [wants("neither"), plan(WEIGH), "90 tons."]);
    const steps = requests[1].output.properties.steps.items.anyOf.map(({ properties }) => properties);
    const { input } = steps.find(({ tool }) => tool.const === "weigh");
    expect(input.required).toEqual(["ship"]);
    expect(input.properties.ship.anyOf.map(({ type }) => type)).toEqual(["integer", "string"]);
    expect(lastText(requests[1])).toBe("Planen.");
    expect(ran).toEqual(["weigh"]);
  });

  test("keeps its own schema without `plans`", async () => {
    const script = [wants("neither"), plan(WEIGH), "90 tons."];
    const { requests } = await ask(rewoo(), script, { parts: { plans: false } });
    expect(requests[1].output.properties.steps.items.anyOf).toBeUndefined();
  });

  test.each([
    ["a plan", [plan(WEIGH, SAVE)]],
    ["a bare list", [JSON.stringify([WEIGH, SAVE]), plan(WEIGH, SAVE)]],
  ])("changes no file by %s when the request wants a reply", async (_, plans) => {
    const { files, ran, of } = await ask(rewoo(), [wants("neither"), ...plans, "90 tons."]);
    expect([files, ran]).toEqual([given, ["weigh"]]);
    expect(of("warning")).toMatchObject([{ code: "step_left_out" }]);
  });

  test("changes a file when the request wants that", async () => {
    const { files } = await ask(rewoo(), [wants("edit"), plan(WEIGH, SAVE), "Saved."]);
    expect(files).toEqual({ "/ships.txt": "90 tons" });
  });
});

test("a step of planExecute is bound by the user's request, and not by the plan", async () => {
  const script = [
    plan({ id: "1", task: "Weigh it, and save that.", dependsOn: [] }),
    wants("neither"),
    step("weigh", { ship: 1 }),
    answer("90 tons"),
    "It weighs 90 tons.",
  ];
  const { requests, result } = await ask(planExecute(), script);
  expect(lastText(requests[1])).not.toContain("save that");
  expect(lastText(requests[2])).toContain("save that");
  expect(choices(requests[2])).not.toContain("write_file");
  expect(result.text).toBe("It weighs 90 tons.");
});

test("a plugin is told the label that a strategy gave its call", async () => {
  const labels = [];
  const plugins = [{ name: "labels", request: (_, { label }) => void labels.push(label) }];
  const script = [plan({ id: "1", task: "Weigh it.", dependsOn: [] }), answer("90"), "90"];
  await ask(planExecute(), script, { plugins, builtins: false, given: {} });
  expect(labels).toEqual(["plan-execute:plan", "plan-execute:step", "plan-execute:step", undefined]);
});
