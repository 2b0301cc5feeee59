import { askUser, createAgent, memoryStore, tool } from "sele";
import { scriptedModel } from "sele/testing";
import { expect, test } from "vitest";
import * as z from "zod";
import { approve, call, calls, collect, expectSendable, lastResults, next, simple } from "../support/kit.ts";

/** `open()` is the thread as a page sees it after a reload. */
function shop(script, options = {}) {
  const effects = [];
  const refund = tool({
    name: "refund",
    description: "",
    input: z.object({ amount: z.number().max(500) }),
    run: ({ amount }) => `Refund ${effects.push(amount)}`,
  });
  const tools = [refund, simple("email", () => effects.push("email")), askUser];
  const model = scriptedModel(script);
  const store = memoryStore();
  const interruptOn = { refund: ({ amount }) => amount > 50 };
  const open = (change = {}) =>
    createAgent({ model, store, tools, interruptOn, ...options, ...change }).thread("t");
  return { effects, model, open };
}

const refund = (amount) => call("refund", { amount });

test("a rule that returns nothing asks", async () => {
  const { effects, open } = shop([calls(refund(80))], { interruptOn: { refund() {} } });
  expect(await open().run("Go.")).toMatchObject({ status: "paused", pending: [{ name: "refund" }] });
  expect(effects).toEqual([]);
});

test("a checkpoint's edit must fit a Standard Schema too", async () => {
  const run = async (scope) =>
    (await scope.checkpoint("word", { word: "a" }, z.object({ word: z.string() }))).input.word;
  const { open } = shop([], { strategy: { name: "word", run } });
  const [{ id }] = (await open().run("Go.")).pending;
  const edit = (word) => open().resume([{ id, action: "edit", input: { word } }]);
  await expect(edit(5)).rejects.toMatchObject({ code: "invalid_decision" });
  expect(await edit("b")).toMatchObject({ status: "done", text: "b" });
});

test("a rule decides by the input, and siblings run once", async () => {
  const { effects, model, open } = shop([calls(refund(99), refund(5), call("email")), "Done."]);
  const { status, pending } = await open().run("Go.");
  expect(status).toBe("paused");
  expect(pending).toEqual([
    { id: expect.any(String), needs: "approval", name: "refund", input: { amount: 99 }, agent: "main" },
  ]);
  expect((await open().load()).pending).toEqual(pending);
  expect((await open().resume()).pending).toEqual(pending);
  expect((await open().resume(pending.map(approve))).text).toBe("Done.");
  expect(effects.toSorted()).toEqual([5, 99, "email"]);
  expect(model.requests).toHaveLength(2);
});

test("of two pending calls, only the approved one runs", async () => {
  const { effects, open } = shop([calls(refund(60), refund(70)), "Done."]);
  const { pending } = await open().run("Go.");
  expect((await open().resume([approve(pending[1])])).pending).toEqual([pending[0]]);
  expect(effects).toEqual([70]);
});

test("an edit runs the new input and a rejection nothing, and the model is told of both", async () => {
  const { effects, model, open } = shop([calls(refund(60), refund(70)), "Done."]);
  const [first, second] = (await open().run("Go.")).pending;
  await open().resume([
    { id: second.id, action: "reject", reason: "Too old." },
    { id: first.id, action: "edit", input: { amount: 55 } },
  ]);
  expect(effects).toEqual([55]);
  expect(lastResults(model)).toMatchObject([
    { text: expect.stringMatching(/Refund 1.*edited.*55/s), isError: false },
    { text: expect.stringMatching(/rejected.*Too old/), isError: true },
  ]);
});

test("a wrong decision is refused, with all beside it, and leaves the call pending", async () => {
  const { effects, open } = shop([calls(refund(60), refund(70)), "Done."]);
  const { pending } = await open().run("Go.");
  const { id } = pending[0];
  const wrong = [
    { id: "nope", action: "approve" },
    { id, action: "edit", input: { amount: 900 } },
    { id, action: "edit" },
    { id, action: "edit", input: { amount: 5n } },
    { id, action: "answer", value: "Refunded." },
    { id, action: "yes" },
    null,
  ];
  for (const decision of wrong) {
    await expect(open().resume([approve(pending[1]), decision])).rejects.toMatchObject({
      code: "invalid_decision",
    });
  }
  expect(await open().load()).toMatchObject({ status: "paused", pending });
  expect(effects).toEqual([]);
});

test("the same approval twice runs once, and cannot be taken back", async () => {
  const { effects, open } = shop([calls(refund(60)), "Done."]);
  const [pending] = (await open().run("Go.")).pending;
  await open().resume([approve(pending), approve(pending)]);
  expect((await open().resume([approve(pending)])).text).toBe("Done.");
  await expect(open().resume([{ id: pending.id, action: "reject" }])).rejects.toMatchObject({
    code: "invalid_decision",
  });
  expect(effects).toEqual([60]);
});

test("an approval does not carry over to a later call with the same id", async () => {
  const same = (amount) => calls(call("refund", { amount }, "call_0"));
  const { effects, open } = shop([same(60), same(400)]);
  const decisions = (await open().run("Go.")).pending.map(approve);
  await open().resume(decisions);
  expect((await open().resume(decisions)).status).toBe("paused");
  expect(effects).toEqual([60]);
});

test("a pending call stays pending when the rule is gone, and a rule that throws runs nothing", async () => {
  const { effects, open } = shop([calls(refund(60), refund(70)), calls(refund(80)), "Done."]);
  const { pending } = await open().run("Go.");
  expect((await open({ interruptOn: {} }).resume([approve(pending[0])])).pending).toEqual([pending[1]]);
  await open({ interruptOn: { refund: () => Promise.reject(new Error("No rules.")) } }).resume([
    approve(pending[1]),
  ]);
  expect(effects).toEqual([60, 70]);
});

test("a tool with no run waits for an answer", async () => {
  const { model, open } = shop([calls(call("ask_user", { question: "Which?" })), "Done."]);
  const [pending] = (await open().run("Go.")).pending;
  expect(pending).toMatchObject({ needs: "answer", input: { question: "Which?" } });
  await expect(open().resume([approve(pending)])).rejects.toMatchObject({ code: "invalid_decision" });
  await open().resume([{ id: pending.id, action: "answer", value: { colour: "blue" } }]);
  expect(lastResults(model)[0].text).toBe('{"colour":"blue"}');
});

test("typing instead of approving closes the open calls", async () => {
  const { effects, model, open } = shop([calls(refund(60)), "Fine."]);
  const { pending } = await open().run("Go.");
  expect((await open().run("Never mind.")).text).toBe("Fine.");
  expectSendable(model.requests[1]);
  expect(lastResults(model)[0].text).toMatch(/did not run/);
  await expect(open().resume(pending.map(approve))).rejects.toMatchObject({ code: "invalid_decision" });
  expect(effects).toEqual([]);
});

test("a listener may resume as soon as it hears of the pause", async () => {
  const { effects, open } = shop([calls(refund(60)), "Done."]);
  const thread = open();
  thread.on("run_pause", ({ result }) => thread.resume(result.pending.map(approve)));
  const ended = next(thread, "run_end");
  expect((await thread.run("Go.")).status).toBe("paused");
  expect((await ended).result.text).toBe("Done.");
  expect(effects).toEqual([60]);
});

test("a change to a file waits behind an earlier one that needs approval", async () => {
  const write = call("write_file", { file_path: "/a", content: "one" });
  const edit = call("edit_file", { file_path: "a", old_string: "one", new_string: "two" });
  const { open } = shop([calls(write, edit), "Done."], { interruptOn: { write_file: true } });
  await open().resume((await open().run("Go.")).pending.map(approve));
  expect(await open().files.read("/a")).toBe("two");
});

test("calls on a thread take effect in the order made, so an aborted run stays aborted", async () => {
  const { effects, open } = shop([calls(refund(60))]);
  const thread = open();
  const { pending } = await thread.run("Go.");
  const outcomes = await Promise.allSettled([
    thread.abort(),
    thread.abort(),
    thread.resume(pending.map(approve)),
    thread.steer("Hm."),
  ]);
  expect(outcomes.map(({ reason }) => reason?.code)).toEqual([
    undefined,
    undefined,
    "invalid_decision",
    "not_running",
  ]);
  expect(thread.state.events.slice(-3).map(({ type }) => type)).toEqual([
    "run_pause",
    "tool_result",
    "run_end",
  ]);
  expect(effects).toEqual([]);
});

test("changing a result or an event changes nothing that is run or sent", async () => {
  const { effects, model, open } = shop([calls(refund(60)), "Done."]);
  const thread = open();
  thread.on("reply", ({ content: [part] }) => part.input && Object.assign(part.input, { amount: 1 }));
  thread.on("pending", ({ input }) => Object.assign(input, { amount: 2 }));
  const { pending } = await thread.run("Go.");
  pending[0].input.amount = 3;
  await thread.resume(pending.map(approve));
  expect([effects, model.requests[1].messages[1].content[0].input]).toEqual([[60], { amount: 60 }]);
});

test("sequential tools keep their order across an approval", async () => {
  const order = [];
  const tools = ["backup", "wipe"].map((name) => simple(name, () => order.push(name), { sequential: true }));
  const { open } = shop([calls(call("backup"), call("wipe")), "Done."], {
    tools,
    interruptOn: { backup: true },
  });
  await open().resume((await open().run("Go.")).pending.map(approve));
  expect(order).toEqual(["backup", "wipe"]);
});

test("a call keeps its idempotency key when it is moved, and gets another in a fork", async () => {
  const keys = [];
  const tools = [simple("pay", (_, { idempotencyKey }) => keys.push(idempotencyKey))];
  const options = {
    model: scriptedModel(({ messages }) => (messages.length > 1 ? "Done." : calls(call("pay")))),
    tools,
    interruptOn: { pay: true },
  };
  const thread = createAgent(options).thread("t");
  const decisions = (await thread.run("Go.")).pending.map(approve);
  for (const each of [thread, await createAgent(options).import(await thread.export()), await thread.fork()])
    await each.resume(decisions);
  expect(keys.map((key) => key === keys[0])).toEqual([true, true, false]);
});

test("a stream holds one run, without the end of the one that it replaces, and repeats it for its id", async () => {
  const { open } = shop([calls(refund(60)), "Fine.", "Later."]);
  await open().run("Go.");
  const stored = async () =>
    (await collect(open().stream("Never mind.", { id: "a" }))).filter(({ seq }) => seq);
  const events = await stored();
  expect(events.map(({ type }) => type)).toEqual(["run_start", "reply", "run_end"]);
  await open().run("More.");
  expect(await stored()).toEqual(events);
});
