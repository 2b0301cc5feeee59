import { askUser, createAgent, memoryStore, storeFiles, ToolError, textOf } from "sele";
import { codeTool } from "sele/code";
import { toolSearch } from "sele/plugins";
import { scriptedModel } from "sele/testing";
import { describe, expect, test } from "vitest";
import { approve, call, calls, never, next, simple } from "../support/kit.ts";

/** A scripted model that makes the call which its task spells as JSON, and then says back the result. */
const obedient = () =>
  scriptedModel(({ messages }) => {
    const [part] = messages.at(-1).content;
    if (part.type === "tool-result") return textOf(part.content);
    return part.text.startsWith("{") ? calls(JSON.parse(part.text)) : "Ok.";
  });
const order = (name, input = {}) => JSON.stringify(call(name, input));
const script = (code) => order("run_code", { code });
const task = (subagent_type, description) => order("task", { subagent_type, description });

function bank(options = {}, extra = {}) {
  const paid = [];
  const pay = simple("pay", ({ n = 1 }) => `paid ${paid.push(n)}`, extra);
  const given = typeof options === "function" ? options(pay) : { tools: [pay, codeTool()], ...options };
  const [model, store] = [obedient(), memoryStore()];
  const open = (user) => createAgent({ model, store, ...given }).thread("t", user);
  return { paid, model, open, thread: open() };
}

const outcomes = ({ state }) =>
  state.events.filter(({ type }) => type === "tool_result").map((e) => e.outcome);

describe("a hidden tool", () => {
  const refund = simple("refund", undefined, {
    steps: async (_, scope) => (await scope.call("pay", {})).text,
  });
  const hidden = () =>
    bank((pay) => ({ tools: [refund, codeTool()], plugins: [toolSearch([pay])] }), { hidden: true });

  test.each([
    ["a call", order("pay")],
    ["a script", script("await tools.pay({})")],
    ["a search", order("call_tool", { name: "pay" })],
    ["a subagent", task("general-purpose", order("pay"))],
  ])("is out of a model's reach by %s", async (_, input) => {
    const { thread, paid } = hidden();
    expect([(await thread.run(input)).text, paid]).toEqual([expect.stringContaining("no tool named"), []]);
  });

  test("runs for the app's steps, and is not found", async () => {
    const { thread } = hidden();
    expect((await thread.run(script("return tools.refund({})"))).text).toBe("paid 1");
    expect((await thread.run(order("find_tools", { query: "pay" }))).text).toBe("[]");
  });
});

describe("a subagent with a list of tools", () => {
  const confined = () =>
    bank((pay) => ({
      tools: [{ ...pay, name: "listed" }],
      plugins: [toolSearch([pay])],
      limits: { maxDepth: 4 },
      subagents: [
        { name: "reader", description: "Reads.", tools: [codeTool()] },
        { name: "cashier", description: "Pays.", tools: [pay] },
        { name: "later", description: "Works on.", background: true },
      ],
    }));

  test.each([
    ["by name", order("pay")],
    ["by a search", order("call_tool", { name: "pay" })],
    ["by a script", script("await tools.pay({})")],
    ["through the general subagent", task("general-purpose", order("listed"))],
    ["through one that has it", task("cashier", order("pay"))],
  ])("reaches no other %s", async (_, input) => {
    const { thread, paid } = confined();
    const { text } = await thread.run(task("reader", input));
    expect([text, paid]).toEqual([expect.stringContaining("no tool named"), []]);
  });

  test("reaches no other through a job", async () => {
    const { thread, paid } = confined();
    const outcome = next(thread, "inbox");
    await thread.run(task("reader", task("general-purpose", task("later", order("listed")))));
    expect([textOf((await outcome).content), paid]).toEqual([expect.stringContaining("no tool named"), []]);
  });

  test("hands on its own tool, and not the app's of the same name", async () => {
    const { thread, paid } = bank((pay) => ({
      tools: [pay],
      limits: { maxDepth: 4 },
      subagents: [{ name: "trainee", description: "Practises.", tools: [simple("pay", () => "pretended")] }],
    }));
    const { text } = await thread.run(task("trainee", task("general-purpose", order("pay"))));
    expect([text, paid]).toEqual(["pretended", []]);
  });

  test("has those on its list, and one without a list has the agent's", async () => {
    const { thread, paid } = confined();
    await thread.run(task("cashier", order("pay")));
    await thread.run(task("general-purpose", order("call_tool", { name: "pay", input: { n: 2 } })));
    expect(paid).toEqual([1, 2]);
  });
});

test("a branch has a searched tool only with the tool that calls it", async () => {
  const tries = (tools) => (scope) =>
    scope.branch(tools.join(), async (child) => (await child.call("pay", {}, { byModel: true })).outcome, {
      tools,
    });
  const run = async (scope) => `${await tries(["ls"])(scope)} ${await tries(["call_tool"])(scope)}`;
  const { thread } = bank((pay) => ({ plugins: [toolSearch([pay])], strategy: { name: "s", run } }));
  expect((await thread.run("Go.")).text).toBe("not_run undefined");
});

describe("a tool without run", () => {
  const move = simple("move", undefined, { toModel: ({ to }) => `moved to ${to}` });

  test("is approved by its role, and then answered by anyone", async () => {
    const { open } = bank({ tools: [move], interruptOn: { move: { role: "staff" } } });
    const [customer, staff] = [open({ roles: [] }), open({ roles: ["staff"] })];
    const [{ id, needs }] = (await customer.run(order("move", { to: "a" }))).pending;
    const answer = { id, action: "answer", value: { to: "b" } };
    await expect(staff.resume([answer])).rejects.toMatchObject({ code: "invalid_decision" });
    const edit = { id, action: "edit", input: { to: "b" } };
    const { pending } = await staff.resume([edit]);
    expect([needs, pending]).toEqual([
      "approval",
      [{ id, needs: "answer", name: "move", input: { to: "b" }, agent: "main" }],
    ]);
    expect((await staff.resume([edit])).pending).toEqual(pending);
    expect((await customer.resume([answer])).text).toMatch(/^moved to b\n\[The user edited/);
  });

  test("keeps a role for its answer under a rule that never asks", async () => {
    const { thread } = bank({ tools: [askUser], interruptOn: { ask_user: { when: false, role: "staff" } } });
    const { pending } = await thread.run(order("ask_user", { question: "Well?" }));
    expect(pending).toMatchObject([{ needs: "answer", role: "staff" }]);
  });
});

describe("a rule on a file tool", () => {
  const inVault = ({ file_path }) => file_path.startsWith("/vault/");
  const file_path = "/open/../vault/key.txt";
  const functions = {
    peek: { description: "peek(path)", run: ([path], { files }) => files.read(path).catch(() => "caught") },
    poke: { description: "poke(path)", run: ([path], { files }) => files.write(path, "changed") },
  };
  async function vault(interruptOn, mounts = {}) {
    const world = bank({ tools: [codeTool({ functions })], interruptOn, mounts });
    await world.thread.files.write(file_path, "the secret");
    await world.thread.files.write("/open/note.txt", "no secret");
    return world;
  }
  const changes = [
    order("write_file", { file_path, content: "changed" }),
    order("edit_file", { file_path, old_string: "the", new_string: "changed" }),
    order("delete_file", { file_path }),
    script(`await files.write("${file_path}", "changed")`),
  ];

  test.each(["write_file", "edit_file"])("on %s holds every change, with its role", async (name) => {
    const { thread } = await vault({ [name]: { when: inVault, role: "staff" } });
    for (const input of changes) expect((await thread.run(input)).pending).toMatchObject([{ role: "staff" }]);
    expect((await thread.run(script(`await poke("${file_path}")`))).text).toContain("needs approval");
    expect(await thread.files.read(file_path)).toBe("the secret");
    expect((await thread.run(order("delete_file", { file_path: "/open/note.txt" }))).status).toBe("done");
  });

  test("gives way to a tool's own", async () => {
    const { thread } = await vault({ write_file: true, read_file: true, edit_file: false, grep: false });
    expect((await thread.run(changes[1])).text).toMatch(/^Edited/);
    expect((await thread.run(order("grep", { pattern: "changed" }))).text).toContain("changed secret");
  });

  test.each([
    ["own", {}],
    ["mounted", { "/vault/": storeFiles(memoryStore(), "vault") }],
  ])("on read_file holds every look at an %s file", async (_, mounts) => {
    const { thread, model } = await vault({ read_file: inVault, grep: ({ path }) => path === "/x" }, mounts);
    for (const input of [
      order("edit_file", { file_path, old_string: "the secrets", new_string: "" }),
      script(`return files.read("${file_path}", { encoding: "base64" })`),
      script(`return peek("${file_path}")`),
    ])
      expect((await thread.run(input)).status).toBe("paused");
    const { text } = await thread.run(order("grep", { pattern: "secret" }));
    expect(text).toMatch(/needs approval: 1 \(\/vault\/key.txt\).*no secret/s);
    expect(JSON.stringify(model.requests)).not.toMatch(/the secret\b/);
  });

  test.each([
    [{ action: "approve" }, "the secret, the secret"],
    [{ action: "edit", input: { file_path: "/open/note.txt" } }, "no secret, no secret"],
    [{ action: "reject" }, "The user rejected this call., The user rejected this call."],
  ])("lets a script go on in another process after %j", async (decision, expected) => {
    const { thread, open } = await vault({ read_file: inVault });
    const reads = `[files.read("${file_path}"), peek("${file_path}")].map((read) => read.catch((e) => e.message))`;
    const { pending } = await thread.run(script(`return (await Promise.all(${reads})).join(", ")`));
    let result = { pending };
    while (result.pending.length)
      result = await open().resume(result.pending.map(({ id }) => ({ id, ...decision })));
    expect(result.text).toBe(expected);
  });
});

describe("an outcome", () => {
  const thrown = (error) => simple("pay", () => Promise.reject(error));

  test.each([
    ["failed", thrown(new Error("No."))],
    ["unknown", thrown(new ToolError("unknown", "No answer."))],
    ["unknown", simple("pay", never, { timeout: 1 })],
    ["failed", simple("pay", never, { timeout: 1, idempotent: true })],
    ["not_run", simple("pay", never, { input: { type: "object", required: ["n"] } })],
  ])("is %s, for a direct and for a searched call (%#)", async (outcome, tool) => {
    const { thread, model } = bank(() => ({ plugins: [toolSearch([tool])] }));
    await thread.run(order("pay"));
    await thread.run(order("call_tool", { name: "pay" }));
    expect(outcomes(thread)).toEqual([outcome, outcome, outcome]);
    expect(model.requests.at(-1).messages.at(-1).content[0]).toMatchObject({ isError: true, outcome });
  });

  test("is unknown for a call that the timeout of the steps around it cut off", async () => {
    const outer = simple("outer", undefined, { timeout: 200, steps: (_, scope) => scope.call("pay", {}) });
    const { thread } = bank({ tools: [outer, simple("pay", never)] });
    expect((await thread.run(order("outer"))).text).toContain("unknown");
    expect(new Set(outcomes(thread))).toEqual(new Set(["unknown"]));
  });

  test("tells a rejection from a call that a new run closed", async () => {
    const { thread } = bank({ interruptOn: { pay: true } });
    await thread.run(order("pay"));
    const [{ id }] = (await thread.run(order("pay"))).pending;
    await thread.resume([{ id, action: "reject" }]);
    expect(outcomes(thread)).toEqual(["not_run", "rejected"]);
  });
});

test("a tool that was renamed under a waiting approval gives a warning", async () => {
  const store = memoryStore();
  const open = (name) => bank({ store, tools: [simple(name, never)], interruptOn: { [name]: true } });
  const { pending } = await open("pay").thread.run(order("pay"));
  const { thread } = open("pay_out");
  await thread.resume(pending.map(approve));
  expect(thread.state.events.find(({ type }) => type === "warning")).toMatchObject({
    code: "unknown_tool",
    message: expect.stringContaining("pay"),
  });
  expect(outcomes(thread)).toEqual(["not_run"]);
});

describe("calls that are made together keep their order, though the first one's checks end last", () => {
  const ticks = async (count) => {
    for (let left = count; left > 0; left--) await new Promise((resolve) => setTimeout(resolve));
  };
  const slowInput = {
    "~standard": {
      version: 1,
      vendor: "test",
      validate: (value) => ticks(3 - value.n).then(() => ({ value })),
      jsonSchema: { input: () => ({ type: "object" }) },
    },
  };
  const three = [1, 2, 3].map((n) => call("pay", { n }));
  const open = (extra, options = {}) =>
    createAgent({
      model: scriptedModel([calls(...three), "Ok."]),
      tools: [simple("pay", never, extra)],
      ...options,
    }).thread("t");
  const numbers = (list) => list.map(({ input }) => input.n);

  test("as approvals", async () => {
    const thread = open({}, { interruptOn: { pay: ({ n }) => ticks(3 - n).then(() => true) } });
    expect(numbers((await thread.run("Pay.")).pending)).toEqual([1, 2, 3]);
  });

  test("as jobs, of which the last is the one too many", async () => {
    const thread = open({ input: slowInput, background: true }, { limits: { maxJobs: 2 } });
    await thread.run("Pay.");
    expect(numbers(thread.state.jobs)).toEqual([1, 2]);
    await thread.delete();
  });

  test("as the calls of a strategy, one of which is refused", async () => {
    const started = [];
    const rule = ({ n }) => (n === 2 ? Promise.reject(new Error("No.")) : ticks(3 - n).then(() => false));
    const strategy = {
      name: "together",
      run: (scope) => Promise.all([1, 2, 3].map((n) => scope.call("pay", { n }))).then(() => "Ok."),
    };
    const tools = [simple("pay", ({ n }) => started.push(n))];
    await open({}, { tools, strategy, interruptOn: { pay: rule }, onError() {} }).run("Pay.");
    expect(started).toEqual([1, 3]);
  });
});
