// AG-UI on threads that wait, have jobs and wake by themselves. The real client verifies every stream.

import { HttpAgent } from "@ag-ui/client";
import { createAgent, memoryStore, SeleError, textOf } from "sele";
import { agUiHandler } from "sele/ag-ui";
import { scriptedModel } from "sele/testing";
import { beforeEach, describe, expect, onTestFinished, test, vi } from "vitest";
import { call, calls, gate, lastText, never, next, simple } from "../support/kit.ts";
import { listen } from "./loopback.ts";

const DAY = 86_400_000;

// The client warns of any field that the protocol does not have, and of events for messages that it lacks.
beforeEach(() => {
  const warnings = vi.spyOn(console, "warn").mockClear();
  return () => expect(warnings.mock.calls).toEqual([]);
});

/** A message such as `pay {"n":1}` has the scripted model make that call. It says back anything else. */
function script(request) {
  const [part] = request.messages.at(-1).content;
  if (part.type === "tool-result") return `result: ${textOf(part.content).replace(/^Started.*/, "started")}`;
  const [, name, input] = /^(\w+) (\{.*\})$/.exec(lastText(request)) ?? [];
  return name ? calls(call(name, JSON.parse(input))) : `heard: ${lastText(request).replace(/^\[.*\]\n/, "")}`;
}

/** Each request gets an agent of its own, so jobs and timers run in another one than that which answers. */
function serve({ tools = [], model = scriptedModel(script), ...options } = {}) {
  const paid = [];
  const store = memoryStore();
  const waiting = (_, scope) => scope.waitFor("paid");
  const paying = async (input, scope) => (await scope.call("pay", input)).text;
  const own = [
    simple("pay", ({ n }) => paid.push(n) && `paid ${n}`),
    simple("wait", undefined, { steps: waiting }),
    simple("nap", undefined, { steps: ({ ms }, scope) => scope.sleep(ms).then(() => "awake") }),
    simple("order", undefined, { steps: paying }),
    simple("watch", undefined, { steps: waiting, background: true }),
    simple("pay_later", undefined, { steps: paying, background: true }),
    ...tools,
  ];
  const make = (frontend) => createAgent({ model, store, tools: [...own, ...frontend], ...options });
  const callers = { ann: "ann", boss: { owner: "ann", actor: "boss", roles: ["staff"] } };
  const handler = agUiHandler(make, { authorize: ({ headers }) => callers[headers.get("authorization")] });
  const server = make([]);
  const thread = server.thread("t", { owner: "ann" });
  onTestFinished(thread.subscribe(() => {}));

  const site = listen(handler);
  onTestFinished(async () => (await site).close());

  let count = 0;
  function client(authorization = "ann") {
    const fetch = async (_, init) => globalThis.fetch((await site).url, init);
    const agent = new HttpAgent({
      url: "http://127.0.0.1/",
      threadId: "t",
      headers: { authorization },
      fetch,
    });
    async function run(parameters?, onEvent?) {
      const events = [];
      await agent.runAgent(parameters, {
        onEvent: ({ event }) => void (events.push(event) && onEvent?.(event)),
      });
      return {
        ...events.at(-1),
        events,
        of: (type) => events.filter((event) => event.type.startsWith(type)),
      };
    }
    function say(content, parameters?, onEvent?) {
      agent.addMessage({ id: `u${++count}`, role: "user", content });
      return run(parameters, onEvent);
    }
    const shown = () =>
      agent.messages
        .filter(({ role, content }) => content && role !== "tool")
        .map(({ role, content }) => `${role}: ${content.text ?? content}`);
    return { agent, run, say, shown };
  }
  const until = (check) => vi.waitFor(async () => expect(check(await thread.load())).toBeTruthy(), 10_000);
  const answered = (text) => until(({ status, result }) => status === "done" && result.text === text);
  return { ...client(), client, thread, paid, model, until, answered, server };
}

const approve = ({ id }) => ({ interruptId: id, status: "resolved", payload: { approved: true } });
const cancel = ({ id }) => ({ interruptId: id, status: "cancelled" });

describe("a run that waits", () => {
  test("says what for, keeps a message for later, and shows it in its place afterwards", async () => {
    const { agent, say, run, shown, thread, answered } = serve();
    const waiting = { waits: [{ id: expect.any(String), signal: "paid" }], pending: [] };
    expect(await say("wait {}")).toMatchObject({ outcome: { type: "success" }, metadata: { waiting } });
    expect(await say("Thanks!")).toMatchObject({ outcome: { type: "success" }, metadata: { waiting } });
    await run();
    expect(agent.messages.at(-1)).toMatchObject({ content: "Thanks!", metadata: { queued: true } });
    expect(agent.state.sele).toMatchObject({ waits: waiting.waits, inbox: [{ id: "u2" }] });

    await thread.signal("paid", "80");
    await answered("heard: Thanks!");
    await run();
    expect(shown()).toEqual([
      "user: wait {}",
      "assistant: result: 80",
      "user: Thanks!",
      "assistant: heard: Thanks!",
    ]);
    expect(agent.state).toEqual({ todos: [], plan: [] });
    expect(agent.messages.filter(({ metadata }) => metadata?.queued)).toEqual([]);
  });

  test("a message that is taken back from the inbox leaves the client, and is not sent again", async () => {
    const { say, run, shown, thread } = serve();
    const { metadata } = await say(`nap {"ms":${40 * DAY}}`);
    expect(metadata.waiting.waits[0].until).toBeGreaterThan(Date.now() + 39 * DAY);
    await say("Oops.");
    await thread.cancel("u2");
    await run();
    expect([shown().length, (await thread.load()).inbox]).toEqual([1, []]);
    await thread.abort();
  });

  test("what timers did meanwhile comes before the next message", async () => {
    const { say, shown, thread, answered } = serve();
    await say('nap {"ms":30}');
    await thread.send("Check in.", { at: Date.now() + 60 });
    await answered("heard: Check in.");
    await say("Hello.");
    expect(shown().slice(1)).toEqual([
      "assistant: result: awake",
      "user: Check in.",
      "assistant: heard: Check in.",
      "user: Hello.",
      "assistant: heard: Hello.",
    ]);
  });

  test("a message during a run that began by itself is answered in the same response", async () => {
    const work = gate();
    const { say, shown, thread, until } = serve({ tools: [simple("work", () => work.opened)] });
    await thread.send("work {}");
    await until(({ calls }) => calls.length);
    until(({ inbox }) => inbox.length).then(() => work.open("worked"));
    expect((await say("Hello.")).outcome).toEqual({ type: "success" });
    expect(shown().slice(1)).toEqual([
      "assistant: result: worked",
      "user: Hello.",
      "assistant: heard: Hello.",
    ]);
  });

  test("an interrupt that the client has never seen is told to it, and its message is kept", async () => {
    const { say, run, shown, thread, until, paid } = serve({ interruptOn: { pay: true } });
    await thread.send('pay {"n":1}');
    await until(({ status }) => status === "paused");
    const { interrupts } = (await say("Hello.")).outcome;
    await run({ resume: interrupts.map(approve) });
    expect([paid, shown().slice(-2)]).toEqual([[1], ["user: Hello.", "assistant: heard: Hello."]]);
  });

  test("leaving stops the run of the client's own message, and no other", async () => {
    const work = gate();
    const tools = [simple("work", () => work.opened), simple("hang", never)];
    const { client, thread, until } = serve({ tools });
    await thread.send("work {}");
    await until(({ calls }) => calls.length);
    const onlooker = client();
    await onlooker.run({}, () => onlooker.agent.abortRun());
    const { agent, say } = client();
    until(({ inbox }) => inbox.length).then(() => work.open("worked"));
    until(({ calls }) => calls[0]?.name === "hang").then(() => agent.abortRun());
    await say("hang {}");
    await until(({ status }) => status === "stopped");
    const ends = thread.state.events.filter(({ type }) => type === "run_end");
    expect(ends.map(({ reason }) => reason)).toEqual([undefined, "aborted"]);
  });
});

describe("an approval with a role", () => {
  const interruptOn = { pay: { role: "staff", expiresIn: DAY } };

  test("is no interrupt for a caller without it, whose message, resume and claims change nothing", async () => {
    const { say, run, paid, thread } = serve({ interruptOn });
    const { outcome, metadata } = await say('pay {"n":1}');
    expect(outcome).toEqual({ type: "success", pendingToolCallIds: [] });
    const [asked] = metadata.waiting.pending;
    expect(asked.metadata).toEqual({ name: "pay", input: { n: 1 }, role: "staff" });

    const claims = { actor: "boss", roles: ["staff"] };
    const claiming = { ...approve(asked), payload: { approved: true, ...claims }, metadata: claims };
    for (const entry of [claiming, cancel(asked)])
      expect(await run({ resume: [entry], forwardedProps: claims })).toMatchObject({ code: "forbidden" });
    expect((await say("Thanks!")).metadata.waiting.pending).toEqual([asked]);
    expect(await say("Drop it.", { resume: [cancel(asked)] })).toMatchObject({ code: "forbidden" });
    expect([paid, (await thread.load()).pending.length]).toEqual([[], 1]);
  });

  test("is one for staff, with its expiry, and their decision has their name", async () => {
    const { say, run, shown, client, paid, thread } = serve({ interruptOn });
    await say('pay {"n":1}');
    await say("Thanks!");
    const boss = client("boss");
    const { interrupts } = (await boss.run()).outcome;
    expect(interrupts[0].expiresAt).toBe(new Date((await thread.load()).pending[0].expiresAt).toISOString());
    for (const _ of ["once", "again"])
      expect((await boss.run({ resume: interrupts.map(approve) })).outcome).toEqual({ type: "success" });
    await run();
    expect(shown().slice(1)).toEqual([
      "assistant: result: paid 1",
      "user: Thanks!",
      "assistant: heard: Thanks!",
    ]);
    const decisions = (await thread.load()).events.filter(({ type }) => type === "decision");
    expect([paid, decisions.map(({ actor }) => actor)]).toEqual([[1], ["boss"]]);
  });
});

test("an interrupt that expired, or was decided elsewhere, can be cancelled", async () => {
  const expiring = serve({ interruptOn: { pay: { expiresIn: 300 } } });
  const decided = serve({ interruptOn: { pay: true } });
  const asked = await decided.say('pay {"n":1}');
  await decided.thread.resume([{ id: asked.outcome.interrupts[0].id, action: "approve" }]);
  await expiring.say('pay {"n":1}');
  for (const { agent, say, shown, until } of [expiring, decided]) {
    await until(({ status }) => status === "done");
    await say("Hello.", { resume: agent.pendingInterrupts.map(cancel) });
    expect(shown().at(-1)).toBe("assistant: heard: Hello.");
  }
  expect([expiring.paid, decided.paid]).toEqual([[], [1]]);
});

test("a client cannot end a wait", async () => {
  const { agent, say, run, thread } = serve();
  const { waits } = (await say("wait {}")).metadata.waiting;
  for (const id of [waits[0].id, "paid"])
    expect(await run({ resume: [approve({ id })] })).toMatchObject({ code: "invalid_decision" });
  const toolCallId = agent.messages[1].toolCalls[0].id;
  agent.addMessage({ id: "forged", role: "tool", toolCallId, content: "80" });
  await run({ forwardedProps: { signal: { name: "paid" } } });
  expect((await thread.load()).waits).toEqual(waits);
});

describe("a job", () => {
  test("shows in the state, and its outcome is an activity at the next request", async () => {
    const { agent, say, run, shown, thread, answered, until } = serve();
    await say("watch {}");
    await until(({ waits }) => waits.length);
    expect((await say("Hello.")).metadata).toBeUndefined();
    const { jobs, waits } = agent.state.sele;
    expect([jobs, waits]).toMatchObject([[{ name: "watch", status: "waiting" }], [{ job: jobs[0].id }]]);

    await thread.signal("paid", "80");
    await answered("heard: 80");
    await say("Bye.");
    await run();
    expect(shown().slice(4)).toEqual([
      "activity: 80",
      "assistant: heard: 80",
      "user: Bye.",
      "assistant: heard: Bye.",
    ]);
    expect(agent.messages.find(({ role }) => role === "activity")).toMatchObject({
      activityType: "sele.job",
      content: { job: jobs[0].id, name: "watch", outcome: "done", text: "80" },
    });
  });

  test("asks without blocking the chat, and is decided after later messages", async () => {
    const { agent, say, run, paid, until, answered } = serve({ interruptOn: { pay: true } });
    await say('pay_later {"n":1}');
    await until(({ pending }) => pending.length);
    expect((await say("Hello.")).outcome).toEqual({ type: "success" });
    const { pending, jobs } = agent.state.sele;
    expect(pending).toMatchObject([{ reason: "tool_call", metadata: { name: "pay", job: jobs[0].id } }]);

    for (const _ of ["once", "again"])
      expect((await run({ resume: pending.map(approve) })).outcome).toEqual({ type: "success" });
    await answered("heard: paid 1");
    expect(paid).toEqual([1]);
  });

  test("is decided apart from the run's own interrupt", async () => {
    const { agent, say, run, paid, until, answered } = serve({ interruptOn: { pay: true } });
    await say('pay_later {"n":1}');
    await until(({ pending }) => pending.length);
    const { interrupts } = (await say('pay {"n":2}')).outcome;
    expect(interrupts).toMatchObject([{ metadata: { input: { n: 2 } } }]);
    await run({ resume: [...interrupts, ...agent.state.sele.pending].map(approve) });
    await answered("heard: paid 1");
    expect(paid.sort()).toEqual([1, 2]);
  });

  test("that streams and ends in the middle of a run stays out of it, and its outcome follows", async () => {
    const [started, ended] = [gate(), gate()];
    async function generate(request, onDelta) {
      const isJob = request.agent === "scout";
      const [part] = request.messages.at(-1).content;
      if (lastText(request) === "Go.") {
        const input = { description: "Look.", subagent_type: "scout" };
        return { content: [{ type: "tool-call", id: "j", name: "task", input }], stop: "end" };
      }
      const text = isJob ? "Found." : part.type === "tool-result" ? "Looking." : "It is found.";
      if (isJob) await started.opened;
      onDelta({ type: "text", text: text.slice(0, 3) });
      if (text === "Looking.") await ended.opened;
      return { content: [{ type: "text", text }], stop: "end" };
    }
    const subagents = [{ name: "scout", description: "Looks.", background: true }];
    const { say, shown, thread } = serve({ model: { id: "scripted", generate }, subagents });
    next(thread, "job_end").then(ended.open);
    const { of } = await say("Go.", {}, ({ delta }) => delta === "Loo" && started.open());
    const streamed = of("TEXT_MESSAGE_CONTENT").map(({ delta }) => delta);
    expect([streamed[0], streamed.join("")]).toEqual(["Loo", "Looking.It is found."]);
    expect([of("SUBAGENT"), of("TOOL_CALL_START").length]).toEqual([[], 1]);
    expect(shown()).toEqual([
      "user: Go.",
      "assistant: Looking.",
      "activity: Found.",
      "assistant: It is found.",
    ]);
  });
});

describe("tool calls", () => {
  const part = (id, input) => ({ type: "tool-call", id, name: "pay", input });
  const piece = (id, index, text) => ({ type: "tool-input", name: "pay", id, index, text });
  const callsIn = ({ messages }) =>
    messages.flatMap(({ toolCalls = [] }) =>
      toolCalls.map((each) => `${each.id} ${each.function.arguments}`),
    );
  const attempts = (...list) => ({
    id: "scripted",
    generate: async (_, onDelta) =>
      (await list.shift()?.(onDelta)) ?? { content: [{ type: "text", text: "Done." }], stop: "end" },
  });

  test("stream their arguments under their own ids, while the model is writing", async () => {
    const [joined, seen] = [gate(), gate()];
    const model = attempts(async (onDelta) => {
      await joined.opened;
      for (const each of [piece("a", 0, '{"n": '), piece("b", 1, '{"n"'), piece("a", 0, "1}")]) onDelta(each);
      await seen.opened;
      return { content: [part("a", { n: 1 }), part("b", { n: 2 })], stop: "end" };
    });
    const { agent, say } = serve({ model });
    const { of } = await say("Go.", {}, ({ delta }) => (delta === "1}" ? seen : joined).open());
    expect(of("TOOL_CALL_ARGS").map(({ toolCallId, delta }) => toolCallId + delta)).toEqual([
      'a{"n": ',
      'b{"n"',
      "a1}",
      "b:2}",
    ]);
    expect([of("MESSAGES_SNAPSHOT").length, callsIn(agent)]).toEqual([1, ['a {"n":1}', 'b {"n":2}']]);
  });

  test("are taken back when the attempt fails or the reply differs, and the retry is told", async () => {
    const model = attempts(
      (onDelta) => {
        onDelta(piece("a", 0, '{"n":9'));
        throw new SeleError("model_error", "A secret.", { retryable: true });
      },
      (onDelta) => {
        for (const each of [piece("a", 0, '{"n":8}'), piece("b", 1, "{")]) onDelta(each);
        return { content: [part("a", { n: 1 })], stop: "end" };
      },
    );
    const { agent, say } = serve({ model, retry: { delay: 0 } });
    let atResult: string[];
    const { of, events } = await say("Go.", {}, ({ type }) => {
      if (type === "TOOL_CALL_RESULT") atResult = callsIn(agent);
    });
    expect(atResult).toEqual(['a {"n":1}']);
    expect(of("CUSTOM")).toMatchObject([
      { name: "sele.retry", value: { attempt: 1, error: { code: "model_error" } } },
    ]);
    expect(JSON.stringify(events)).not.toContain("secret");
  });

  test("that a tool's steps make name their parent, and are no subagent, across a pause too", async () => {
    const { agent, say, run, paid } = serve({ interruptOn: { pay: true } });
    const first = await say('order {"n":1}');
    const [order, pay] = first.of("TOOL_CALL_START");
    expect(pay).toMatchObject({ toolCallName: "pay", metadata: { parentToolCallId: order.toolCallId } });
    const second = await run({ resume: first.outcome.interrupts.map(approve) });
    expect(JSON.stringify([first.events, second.events])).not.toMatch(/subagent/i);
    expect([paid, agent.messages.at(-1).content]).toEqual([[1], "result: paid 1"]);
  });

  test("give the UI the whole result of a tool with toModel", async () => {
    const tools = [simple("rows", () => ({ rows: [1, 2] }), { toModel: () => "Two rows." })];
    const { agent, say } = serve({ tools });
    const { of } = await say("rows {}");
    const [{ toolCallId, content }] = of("TOOL_CALL_RESULT");
    const value = { activityType: "sele.value", content: { toolCallId, value: { rows: [1, 2] } } };
    expect([content, ...of("ACTIVITY")]).toMatchObject(["Two rows.", value]);
    expect(agent.messages.filter(({ role }) => role === "activity")).toMatchObject([value]);
  });
});

test("what a rewind took back leaves the client, and does not run again", async () => {
  const { say, run, shown, thread, model } = serve();
  await say("One.");
  await say("Two.");
  await thread.rewind((await thread.load()).messages[2].seq);
  await run();
  expect([shown(), model.requests.length]).toEqual([["user: One.", "assistant: heard: One."], 2]);
  await thread.rewind(thread.state.messages[0].seq);
  await say("Three.");
  expect(shown()).toEqual(["user: Three.", "assistant: heard: Three."]);
});

test("a reply that was stopped stays, marked as cut short", async () => {
  const generate = (_, onDelta) => onDelta({ type: "text", text: "Half" }) ?? never();
  const { agent, say, run, until } = serve({ model: { id: "scripted", generate } });
  await say("Go.", {}, ({ delta }) => delta && agent.abortRun());
  await until(({ status }) => status === "stopped");
  await run();
  expect(agent.messages.at(-1)).toMatchObject({ content: "Half", metadata: { cutShort: true } });
});

test("a run that went on past a limit shows one result for each call", async () => {
  const model = scriptedModel([calls(call("task", { description: "Look." })), "Seen.", "Done."]);
  const { agent, say, run, thread } = serve({ model, limits: { maxSteps: 1 } });
  expect((await say("Go.")).metadata).toEqual({ reason: "max_steps" });
  await thread.resume([], { limits: { maxSteps: 5 } });
  await run();
  expect(agent.messages.filter(({ role }) => role === "tool")).toMatchObject([{ content: "Seen." }]);
});

test("a request with no message wakes a moved thread whose messages are asleep", async () => {
  const { run, answered, server } = serve();
  const original = createAgent({ model: scriptedModel(script) }).thread("t");
  await original.run("Hi");
  await original.send("Later", { at: Date.now() + DAY });
  const data = await original.export();
  await original.delete();
  const events = data.events.map((event) => (event.type === "inbox" ? { ...event, at: 1 } : event));
  await server.import({ ...data, events }, { owner: "ann" });
  await run();
  await answered("heard: Later");
});
