import { createAgent, planExecute, rewoo, textOf } from "sele";
import { smallModel } from "sele/plugins";
import { scriptedModel } from "sele/testing";
import { describe, expect, test } from "vitest";
import { call, calls, expectSendable, lastText, noClock, simple } from "../support/kit.ts";

const ASKED = "How heavy is ship S1?";
const getShip = simple("get_ship", ({ ship_id }) => ({ ship_id, tons: 90 }), {
  description: "Look up a ship. It knows ferries too.",
  input: { type: "object", properties: { ship_id: { type: "string" } }, required: ["ship_id"] },
});
const LOOK_UP = { id: "#E1", tool: "get_ship", input: { ship_id: "S1" } };

async function attempt(strategy, script, plugins = [smallModel()]) {
  const model = scriptedModel(script);
  const thread = createAgent({ model, strategy, plugins, tools: [getShip] }).thread("t");
  const events = [];
  thread.on("*", (event) => events.push(event));
  const result = await thread.run(ASKED);
  for (const request of model.requests) expectSendable(request);
  return { requests: model.requests, result, of: (type) => events.filter((event) => event.type === type) };
}

describe("rewoo", () => {
  const noted = { ...LOOK_UP, task: "Weigh it." };
  const script = [JSON.stringify({ todo: ["Weigh it."], steps: [noted] }), "90 tons."];

  test("is asked for a plan after worked examples, with one line for each tool", async () => {
    const [planner] = (await attempt(rewoo(), script)).requests;
    expect(planner.system).toMatch(/^- get_ship\(ship_id\): Look up a ship\.$/m);
    expect(JSON.parse(textOf(planner.messages[1].content)).steps[0].id).toBe("#E1");
    expect(lastText(planner)).toContain(ASKED);
    expect(lastText(planner)).toContain("The ship_id is S1.");
  });

  test("has each step held to the arguments of its tool", async () => {
    const [{ output }] = (await attempt(rewoo(), script)).requests;
    const steps = output.anyOf[0].properties.steps.items.anyOf.map(({ properties }) => properties);
    expect(steps.find(({ tool }) => tool.const === "get_ship").input).toMatchObject({
      required: ["ship_id"],
      additionalProperties: false,
    });
  });

  test("must plan as many steps as it has listed, under a schema that servers enforce", async () => {
    const [{ output }] = (await attempt(rewoo(), script)).requests;
    const least = output.anyOf.map(({ properties: { todo, steps } }) => [todo.minItems, steps.minItems]);
    expect(least).toEqual([
      [0, 0],
      [2, 2],
      [3, 3],
    ]);
    expect(output.type).toBe("object");
  });

  test("drops a step that is copied from the examples", async () => {
    const copied = { id: "#E2", tool: "write_file", input: { file_path: "/example/a.txt", content: "#E1" } };
    const { of } = await attempt(rewoo(), [JSON.stringify({ steps: [LOOK_UP, copied] }), "90 tons."]);
    expect(of("tool_start").map(({ name }) => name)).toEqual(["get_ship"]);
  });

  test("does not write over a file that it has edited", async () => {
    const file_path = "/ship.txt";
    const steps = [
      { id: "#E1", tool: "edit_file", input: { file_path, old_string: "90", new_string: "95" } },
      { id: "#E2", tool: "write_file", input: { file_path, content: "#E1" } },
    ];
    const model = scriptedModel([JSON.stringify({ steps }), "Done."]);
    const thread = createAgent({ model, strategy: rewoo(), plugins: [smallModel()] }).thread("t");
    await thread.files.write(file_path, "tons: 90");
    await thread.run("Make it 95 tons.");
    expect(await thread.files.read(file_path)).toBe("tons: 95");
  });

  test("runs the plan, and listeners never see the model's notes", async () => {
    const { result, requests, of } = await attempt(rewoo(), script);
    expect(of("tool_start")).toMatchObject([{ name: "get_ship", input: { ship_id: "S1" } }]);
    expect(JSON.stringify(of("text"))).not.toContain("Weigh");
    expect(lastText(requests[1])).toContain("in as few sentences as will do");
    expect(result).toMatchObject({ status: "done", text: "90 tons." });
  });

  test("mends a plan that is no JSON", async () => {
    const { result } = await attempt(rewoo(), ["I would look it up.", ...script]);
    expect(result).toMatchObject({ status: "done", text: "90 tons." });
  });

  test.each([
    ["the part is off", rewoo(), { plans: false }],
    ["the app has prompts of its own", rewoo({ prompts: { plan: () => "Plan.", answer: () => "Say." } }), {}],
  ])("is left alone when %s", async (_, strategy, parts) => {
    const plain = [JSON.stringify({ steps: [LOOK_UP] }), "90 tons."];
    const sent = async (plugins) =>
      (await attempt(strategy, plain, [noClock, ...plugins])).requests.map(
        ({ system, messages, output }) => ({
          system,
          messages,
          output,
        }),
      );
    expect(await sent([smallModel(parts)])).toEqual(await sent([]));
  });
});

describe("planExecute", () => {
  const plan = (id) => JSON.stringify({ steps: [{ id, task: "Look up ship S1.", dependsOn: [] }] });
  const step = [calls(call("get_ship", { ship_id: "S1" })), "90."];

  test("is asked for a plan after worked examples, and carries it out", async () => {
    const { requests, result } = await attempt(planExecute(), [plan("1"), ...step, "90 tons."]);
    expect(JSON.parse(textOf(requests[0].messages[1].content)).steps[0]).toHaveProperty("task");
    expect(lastText(requests[0])).toContain(ASKED);
    expect(result).toMatchObject({ status: "done", text: "90 tons." });
  });

  test.each([
    ["It is 90 tons. I will now tell the harbour.", 0],
    ["I will look at it again. It is heavy.", 1],
  ])("sends a step back only for putting off its own work: %s", async (answer, times) => {
    const none = JSON.stringify({ call: { name: "none" } });
    const script = [plan("1"), step[0], answer, ...(times ? [none, "90."] : []), "90 tons."];
    const { of, result } = await attempt(planExecute(), script);
    expect(of("warning").filter(({ message }) => message.includes("Make the next call"))).toHaveLength(times);
    expect(result.text).toBe("90 tons.");
  });

  test("is still told what went wrong with the plan before", async () => {
    const script = [plan("1"), "REPLAN: the harbour is shut.", plan("2"), ...step, "90 tons."];
    const { requests, result } = await attempt(planExecute(), script);
    expect(lastText(requests[2])).toContain("the harbour is shut");
    expect(result.status).toBe("done");
  });
});
