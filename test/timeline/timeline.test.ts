import fc from "fast-check";
import { askUser, createAgent, memoryStore, planExecute, reflexion, textOf } from "sele";
import { scriptedModel } from "sele/testing";
import { timeline } from "sele/timeline";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { serve } from "../http/wire.ts";
import {
  approve,
  call,
  calls,
  firstText,
  gate,
  lastText,
  never,
  next,
  simple,
  tick,
} from "../support/kit.ts";

/** One line for each item, with what is inside it indented. */
const outline = (items, indent = "") =>
  items.flatMap((item) => {
    const words =
      item.type === "message" ? [`${item.role}:`, item.text] : [item.type, item.name, item.status];
    return [indent + words.filter(Boolean).join(" "), ...outline(item.items ?? [], `${indent}  `)];
  });

const all = (items) => items.flatMap((item) => [item, ...all(item.items ?? [])]);

/** Follows a thread as a page does, and checks at the end that a fresh reading gives the same. */
function watch(thread) {
  const frames = [];
  const stop = thread.subscribe((state) => frames.push(timeline(state)));
  const now = () => timeline(thread.state);
  onTestFinished(() => {
    stop();
    expect(now()).toEqual(timeline(structuredClone({ ...thread.state })));
    for (const frame of frames)
      expect(new Set(all(frame).map(({ key }) => key)).size).toBe(all(frame).length);
  });
  const shows = (...lines) =>
    vi.waitFor(() => expect(outline(now())).toEqual(lines), { interval: 5, timeout: 5000 });
  const history = (name, field) => [
    ...new Set(
      frames.flatMap((frame) => all(frame).flatMap((item) => (item.name === name ? [field(item)] : []))),
    ),
  ];
  return { frames, now, shows, history, call: (name) => all(now()).find((item) => item.name === name) };
}

const local = (options) => createAgent(options).thread("t");
const remote = ({ model, ...options }) => serve(model, options).remote.thread("t");

describe.each([
  ["local", local],
  ["remote", remote],
])("a %s thread", (_, threadOf) => {
  test("a call goes from streaming to done, under one key", async () => {
    const [release, input] = [gate(), { city: "New York", days: 12 }];
    const model = scriptedModel(
      [{ reasoning: "Hm.", text: "I will look.", calls: [call("chart", input)] }, "Warm."],
      {
        delay: 10,
      },
    );
    const run = async (_, { progress }) => {
      progress(0.5);
      await release.opened;
      return { points: [1, 2] };
    };
    const tools = [simple("chart", run, { toModel: ({ points }) => `${points.length} points` })];
    const thread = threadOf({ model, tools, interruptOn: { chart: true } });
    const seen = watch(thread);
    await thread.run("Weather?");
    const opening = ["user: Weather?", "reasoning", "assistant: I will look."];
    await seen.shows(...opening, "call chart awaiting_approval");
    const resumed = thread.resume([approve(seen.call("chart").pending)]);
    await vi.waitFor(() => expect(seen.call("chart")).toMatchObject({ status: "running", progress: 0.5 }));
    release.open();
    await resumed;

    await seen.shows(...opening, "call chart done", "assistant: Warm.", "end");
    expect(seen.call("chart")).toMatchObject({ input, text: "2 points", result: { points: [1, 2] } });
    expect(seen.history("chart", ({ status }) => status)[0]).toBe("streaming");
    expect(seen.history("chart", ({ input }) => JSON.stringify(input))).toContain('{"city":"New "}');
    const keys = seen.now().map(({ key }) => key);
    for (const frame of seen.frames) expect(frame.map(({ key }) => key)).toEqual(keys.slice(0, frame.length));
  });

  test("a rewind takes items back, and leaves the rest the same objects", async () => {
    const thread = threadOf({ model: scriptedModel([calls(call("ls")), "One.", "Two.", "Three."]) });
    const seen = watch(thread);
    await thread.run("First.");
    await thread.run("Second.");
    const before = seen.now();
    await thread.rewind(before.find(({ text }) => text === "Second.").seq);
    await thread.run("Again.");
    await seen.shows(
      "user: First.",
      "call ls done",
      "assistant: One.",
      "end",
      "user: Again.",
      "assistant: Three.",
      "end",
    );
    for (const index of [0, 1, 2, 3]) expect(seen.now()[index]).toBe(before[index]);
  });

  test("a background subagent is one call, from its approval to its answer", async () => {
    const model = scriptedModel((request) => {
      if (request.agent === "clerk") return request.messages.length > 1 ? "Filed." : calls(call("file"));
      const task = call("task", { description: "File it.", subagent_type: "clerk" });
      return request.messages.length > 1 ? "Noted." : calls(task);
    });
    const subagents = [{ name: "clerk", description: "Files.", background: true }];
    const thread = threadOf({
      model,
      subagents,
      tools: [simple("file", () => "ok")],
      interruptOn: { file: true },
    });
    const seen = watch(thread);
    await thread.run("Go.");
    await seen.shows(
      "user: Go.",
      "call task background",
      "  call file awaiting_approval",
      "assistant: Noted.",
      "end",
    );
    await thread.resume([approve(seen.call("file").pending)]);
    await vi.waitFor(() => expect(seen.now().filter(({ type }) => type === "end")).toHaveLength(2));
    const task = seen.call("task");
    expect(task).toMatchObject({ job: true, subagent: "clerk", status: "done", result: "Filed." });
    expect(outline(task.items)).toEqual(["call file done", "assistant: Filed."]);
    expect(seen.now().filter(({ fromJob }) => fromJob === task.id)).toMatchObject([{ text: "Filed." }]);
  });
});

test("each way that a call can come out has its status", async () => {
  const names = ["json", "words", "throws", "refused", "edited", "ask_user", "long"];
  const model = scriptedModel([calls(...names.map((name) => call(name, { question: "?" }))), "Done."]);
  const tools = [
    simple("json", () => [1]),
    simple("words", () => "[1]"),
    simple("throws", () => Promise.reject(new Error("No."))),
    simple("refused", () => ""),
    simple("edited", (input) => input),
    simple("long", () => "word ".repeat(100_000)),
    askUser,
  ];
  const thread = createAgent({ model, tools, interruptOn: { refused: true, edited: true } }).thread("t", {
    actor: "ann",
  });
  const seen = watch(thread);
  await thread.run("Go.");
  expect(seen.call("ask_user").status).toBe("awaiting_answer");
  await thread.resume([
    { id: seen.call("refused").id, action: "reject" },
    { id: seen.call("edited").id, action: "edit", input: { n: 2 } },
    { id: seen.call("ask_user").id, action: "answer", value: "Yes." },
  ]);
  expect(names.map(seen.call)).toMatchObject([
    { status: "done", result: [1] },
    { status: "done", result: "[1]" },
    { status: "failed", text: "No.", result: undefined },
    { status: "rejected", actor: "ann", pending: undefined },
    { status: "done", input: { n: 2 }, result: { n: 2 } },
    { status: "done", result: "Yes." },
    { status: "done", result: undefined, evicted: expect.stringMatching(/^\//) },
  ]);
});

test("Stop keeps the text as cut short, and marks a running call", async () => {
  const model = scriptedModel([calls(call("slow")), "One two three four five."], { delay: 10 });
  const thread = local({ model, tools: [simple("slow", never)] });
  const seen = watch(thread);
  for (const type of ["tool_start", "text"]) {
    const running = thread.run("Go.");
    await next(thread, type);
    await thread.abort();
    await running;
  }
  await seen.shows("user: Go.", "call slow stopped", "end", "user: Go.", "assistant: One ", "end");
  expect(seen.now()[4].cutShort).toBe(true);
});

test("a run that goes on after a limit loses its end, and its call gets the real result", async () => {
  const model = scriptedModel((request) => {
    if (request.agent !== "main") return "Found.";
    return request.messages.length > 1 ? "Done." : calls(call("task", { description: "Look." }));
  });
  const thread = local({ model, limits: { maxSteps: 1 } });
  const seen = watch(thread);
  await thread.run("Go.");
  await seen.shows("user: Go.", "call task stopped", "end");
  await thread.resume([], { limits: { maxSteps: 9 } });
  await seen.shows("user: Go.", "call task done", "  assistant: Found.", "assistant: Done.", "end");
  expect(seen.call("task").result).toBe("Found.");
});

test("a tool's steps are inside its call, which says what it waits for", async () => {
  const steps = async (_, scope) => (await scope.call("ls", {})) && scope.waitFor("paid");
  const thread = local({
    model: scriptedModel([calls(call("pay")), "Paid."]),
    tools: [simple("pay", undefined, { steps })],
  });
  const seen = watch(thread);
  await thread.run("Go.");
  await seen.shows("user: Go.", "call pay waiting", "  call ls done");
  expect(seen.call("pay").waits).toMatchObject([{ signal: "paid" }]);
  await thread.signal("paid", 80);
  await seen.shows("user: Go.", "call pay done", "  call ls done", "assistant: Paid.", "end");
  expect(seen.call("pay")).toMatchObject({ result: 80, waits: undefined });
});

test("a job outlives a rewind to after its start, is stopped by cancel, and is unknown in a fork", async () => {
  const model = scriptedModel([calls(call("watch")), "Watching.", "Hello."]);
  const tools = [simple("watch", never, { background: true })];
  const thread = local({ model, tools, interruptOn: { watch: true } });
  const seen = watch(thread);
  await thread.run("Go.");
  await seen.shows("user: Go.", "call watch awaiting_approval", "assistant: Watching.", "end");
  await thread.run("Hi.");
  await thread.resume([approve(seen.call("watch").pending)]);
  await thread.rewind(seen.now()[4].seq);
  await seen.shows("user: Go.", "call watch background", "assistant: Watching.", "end");
  expect(timeline(await (await thread.fork()).load())[1]).toMatchObject({
    status: "failed",
    outcome: "unknown",
  });
  await thread.cancel(seen.call("watch").id);
  await seen.shows("user: Go.", "call watch stopped", "assistant: Watching.", "end");
});

test("a call whose process died is stopped until the run is resumed", async () => {
  const store = memoryStore();
  const thread = local({
    model: scriptedModel([calls(call("slow"))]),
    tools: [simple("slow", never)],
    store,
  });
  thread.run("Go.");
  await next(thread, "tool_start");
  const tools = [simple("slow", () => "ok", { idempotent: true })];
  const restarted = memoryStore();
  await restarted.write({ put: await store.list("") });
  const copy = createAgent({ model: scriptedModel(["Done."]), tools, store: restarted }).thread(thread.id);
  await thread.abort();
  const seen = watch(copy);
  await seen.shows("user: Go.", "call slow stopped");
  await copy.resume();
  await seen.shows("user: Go.", "call slow done", "note", "assistant: Done.", "end");
});

test("a plan has its checkpoint, and a branch for each step", async () => {
  const plan = { steps: [{ id: "a", task: "Add.", dependsOn: [] }] };
  const model = scriptedModel([JSON.stringify(plan), "Added.", "All done."]);
  const thread = local({ model, strategy: planExecute({ checkpoint: true }) });
  const seen = watch(thread);
  await thread.run("Go.");
  await thread.resume([approve(seen.call("plan").pending)]);
  expect(seen.call("plan")).toMatchObject({
    type: "checkpoint",
    decision: { action: "approve" },
    pending: undefined,
  });
  expect(seen.now().filter(({ type }) => type === "plan")).toMatchObject([
    { steps: [{ status: "done" }], revised: false },
  ]);
  const step = all(seen.now()).find((item) => item.step);
  expect(step).toMatchObject({ status: "done", step: { id: "a", result: "Added." } });
  expect(outline(step.items)).toEqual(["branch executor done", "  assistant: Added."]);
  expect(seen.now().at(-1)).toMatchObject({ models: ["scripted"], todos: [{ status: "completed" }] });
});

test("Stop leaves no step of a plan running", async () => {
  const model = scriptedModel([JSON.stringify({ steps: [{ id: "a", task: "Add.", dependsOn: [] }] }), never]);
  const thread = local({ model, strategy: planExecute() });
  const seen = watch(thread);
  const statuses = () => all(seen.now()).flatMap((item) => (item.step ?? item.steps?.[0])?.status ?? []);
  thread.run("Go.");
  await vi.waitFor(() => expect(statuses()).toEqual(["running", "running"]));
  await thread.abort();
  expect(statuses()).toEqual(["pending", "pending"]);
});

test("a trial holds its work, its score and its reflection", async () => {
  const evaluate = ({ text }) => text === "Right.";
  const thread = local({
    model: scriptedModel(["Wrong.", "Try harder.", "Right."]),
    strategy: reflexion({ evaluate }),
  });
  const seen = watch(thread);
  await thread.run("Go.");
  const trials = seen.now().filter(({ type }) => type === "trial");
  expect(trials).toMatchObject([
    { trial: 1, passed: false, reflection: "Try harder." },
    { trial: 2, passed: true },
  ]);
  expect(outline(trials[1].items).join()).toContain("assistant: Right.");
  expect(outline(seen.now()).slice(-2)).toEqual(["assistant: Right.", "end"]);
});

test("a change makes only the items that it touches, and never copies the journal", async () => {
  const model = scriptedModel((request) => (lastText(request) ? calls(call("ls")) : "A few words."), {
    delay: 1,
  });
  const thread = local({ model });
  await thread.run("First.");
  const before = timeline(thread.state);
  const frames = [];
  const stop = thread.subscribe((state) => {
    const copied = vi.spyOn(state, "events", "get");
    frames.push([timeline(state), copied.mock.calls.length]);
  });
  await thread.run("Second.");
  stop();
  expect(frames.length).toBeGreaterThan(5);
  for (const [items, copies] of frames) {
    expect(copies).toBe(0);
    for (const [index, item] of before.entries()) expect(items[index]).toBe(item);
  }
  expect(before).toHaveLength(4);
});

test("an older state gives what it showed then", async () => {
  const thread = local({ model: scriptedModel(firstText) });
  await thread.run("One.");
  const old = thread.state;
  await thread.run("Two.");
  expect(timeline(thread.state)).toHaveLength(6);
  expect(timeline(old).map(({ text }) => text)).toEqual([textOf(old.messages[0].content), "One.", undefined]);
});

test("the input so far is always a start of the whole input", async () => {
  const thread = local({ model: scriptedModel(["Hi."]) });
  await thread.run("Go.");
  await tick();
  const inputOf = (text) => {
    const drafts = [
      { agent: "main", scope: "", text: "", reasoning: "", calls: [{ id: "a", name: "x", text }] },
    ];
    return timeline({ ...thread.state, drafts }).at(-1).input;
  };
  const starts = (part, whole) =>
    part && typeof part === "object"
      ? Object.keys(part).every((key) => starts(part[key], whole[key]))
      : part === whole || (typeof part === "string" && whole.startsWith(part));
  const property = fc.property(
    fc.jsonValue({ stringUnit: "binary" }),
    fc.constantFrom(0, 1),
    (value, indent) => {
      const text = JSON.stringify({ first: "a", value }, null, indent);
      const whole = JSON.parse(text);
      for (let end = text.indexOf(","); end < text.length; end++) {
        const input = inputOf(text.slice(0, end));
        expect(input.first === "a" && starts(input, whole), text.slice(0, end)).toBe(true);
      }
      expect(inputOf(text)).toEqual(whole);
    },
  );
  fc.assert(property, { seed: 1, numRuns: 30 });
  expect(['{"a":[1,{"b":"x\\', '{"a":"x\\u00', '{"a":1,"b":tr', "not JSON"].map(inputOf)).toEqual([
    { a: [1, { b: "x" }] },
    { a: "x" },
    { a: 1 },
    {},
  ]);
});
