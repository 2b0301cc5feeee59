import { createAgent, memoryStore } from "sele";
import { scriptedModel } from "sele/testing";
import { expect, test, vi } from "vitest";
import {
  approve,
  call,
  calls,
  firstText,
  lastResults,
  never,
  noClock,
  resultsIn,
  simple,
  tick,
} from "../support/kit.ts";

const task = (description, subagent_type?) => call("task", { description, subagent_type });
const usage = { inputTokens: 10, outputTokens: 1 };

/** A scripted model whose main agent hands out `tasks`, and whose subagents follow `work`. */
const delegating = (tasks, work) =>
  scriptedModel((request) => {
    if (firstText(request) !== "Go.") return work(request, firstText(request));
    return request.messages.length === 1 ? { calls: tasks, usage } : { text: "Done.", usage };
  });

test("a subagent has its own prompt, tools, model and context, shares files, and returns only its answer", async () => {
  const own = scriptedModel([
    { text: "Secret thought.", calls: [call("write_file", { file_path: "/n", content: "x" })], usage },
    { text: "Found.", usage },
  ]);
  const model = delegating([task("Dig.", "digger")]);
  const subagents = [
    { name: "digger", description: "Digs deep.", system: "You dig.", tools: [simple("spade")], model: own },
  ];
  const thread = createAgent({ model, system: "You lead.", tools: [simple("whistle")], subagents }).thread(
    "t",
  );
  const spoken = [];
  thread.on("text", ({ agent, text }) => spoken.push(`${agent}: ${text}`));
  const result = await thread.run("Go.");

  const [request] = own.requests;
  expect(request.messages).toEqual([{ role: "user", content: [{ type: "text", text: "Dig." }] }]);
  expect([request.system.includes("You dig."), request.system.includes("You lead.")]).toEqual([true, false]);
  expect(request.tools.map(({ name }) => name).filter((name) => /spade|whistle/.test(name))).toEqual([
    "spade",
  ]);
  expect(JSON.stringify(model.requests[0].tools)).toContain("digger: Digs deep.");
  expect(JSON.stringify(model.requests[1].messages)).not.toContain("Secret");
  expect([lastResults(model)[0].text, await thread.files.read("/n")]).toEqual(["Found.", "x"]);
  expect(spoken.slice(-2)).toEqual(["digger: Found.", "main: Done."]);
  expect(result.usage).toMatchObject({
    inputTokens: 40,
    byAgent: { main: { modelCalls: 2 }, digger: { inputTokens: 20 } },
  });
});

test("the general-purpose one mirrors the parent, but keeps its todos to itself", async () => {
  const todos = [{ task: "Mine", status: "pending" }];
  const model = delegating([task("Help.")], ({ messages }) =>
    messages.length > 1 ? "Helped." : calls(call("write_todos", { todos })),
  );
  const thread = createAgent({
    model,
    system: "You lead.",
    tools: [simple("whistle")],
    plugins: [noClock],
  }).thread("t");
  await thread.run("Go.");
  const [{ system, tools }, child] = model.requests;
  expect(child).toMatchObject({ system, tools });
  expect(thread.state.todos).toEqual([]);
});

test("one of three fails, and two succeed", async () => {
  const model = delegating([task("a"), task("b"), task("c"), task("d", "nobody")], (_, name) =>
    name === "b" ? new Error("Boom") : name,
  );
  expect((await createAgent({ model }).run("Go.")).status).toBe("done");
  expect(lastResults(model)).toMatchObject([
    { text: "a", isError: false },
    { text: expect.stringContaining("Boom"), isError: true },
    { text: "c", isError: false },
    { text: expect.stringContaining("general-purpose"), isError: true },
  ]);
});

test("they run in parallel up to a limit", async () => {
  let active = 0;
  let most = 0;
  const model = delegating(
    [..."abcde"].map((name) => task(name)),
    async () => {
      most = Math.max(most, ++active);
      await tick();
      return `${active--}`;
    },
  );
  await createAgent({ model, limits: { maxSubagents: 2 } }).run("Go.");
  expect([most, lastResults(model).length]).toEqual([2, 5]);
});

test("depth is bounded", async () => {
  const model = scriptedModel((request) => resultsIn(request)[0]?.text ?? calls(task("Deeper.")));
  expect((await createAgent({ model }).run("Go.")).text).toMatch(/cannot nest/);
  expect(model.requests.slice(0, 3).map(({ tools }) => tools.some(({ name }) => name === "task"))).toEqual([
    true,
    true,
    false,
  ]);
});

test("they share the run's limits", async () => {
  let count = 0;
  const model = delegating([task("a"), task("b")], () => calls(call("ls", { path: `/${count++}` })));
  expect((await createAgent({ model, limits: { maxSteps: 6 } }).run("Go.")).reason).toBe("max_steps");
  expect(model.requests).toHaveLength(6);
});

test("abort stops every descendant, and their usage is reported", async () => {
  const signals = [];
  const hang = simple("hang", (_, { signal }) => signals.push(signal) && never());
  const model = delegating([task("a"), task("b")], (_, name) => ({
    calls: [name === "a" ? task("c") : call("hang")],
    usage,
  }));
  const thread = createAgent({ model, tools: [hang] }).thread("t");
  const result = thread.run("Go.");
  await vi.waitFor(() => expect(signals).toHaveLength(2));
  await thread.abort();
  expect(await result).toMatchObject({ reason: "aborted", usage: { inputTokens: 40 } });
  expect(signals.map(({ aborted }) => aborted)).toEqual([true, true]);
  expect(thread.state.calls).toEqual([]);
});

test("two pause; after a reload each goes on by itself, with no repeated model call", async () => {
  const paid = [];
  const model = delegating([task("a"), task("b")], ({ messages }, name) =>
    messages.length > 1 ? "Paid." : calls(call("pay", { name }, "same")),
  );
  const options = {
    model,
    store: memoryStore(),
    tools: [simple("pay", ({ name }) => paid.push(name))],
    interruptOn: { pay: true },
  };
  const open = () => createAgent(options).thread("t");
  const { pending } = await open().run("Go.");
  expect(pending.map(({ agent }) => agent)).toEqual(["general-purpose", "general-purpose"]);
  expect((await open().resume([approve(pending[1])])).pending).toEqual([pending[0]]);
  expect(paid).toEqual(["b"]);
  expect((await open().resume([approve(pending[0])])).text).toBe("Done.");
  expect([paid, model.requests.length]).toEqual([["b", "a"], 6]);
});

test("one that repeats itself fails alone", async () => {
  const model = delegating([task("loop"), task("fine")], (_, name) =>
    name === "loop" ? calls(call("ls")) : "Fine.",
  );
  expect((await createAgent({ model }).run("Go.")).status).toBe("done");
  expect(lastResults(model)).toMatchObject([
    { text: expect.stringContaining("same call"), isError: true },
    { text: "Fine." },
  ]);
});
