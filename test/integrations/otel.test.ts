import { AsyncLocalStorage } from "node:async_hooks";
import { context, ROOT_CONTEXT, SpanKind, trace } from "@opentelemetry/api";
import { memoryStore, SeleError } from "sele";
import { scriptedModel } from "sele/testing";
import { expect, onTestFinished, test } from "vitest";
import { faultyStore } from "../support/faulty-store.ts";
import { approve, call, calls, firstText, never, next, resultsIn, simple, tick } from "../support/kit.ts";
import { traced, unended } from "./traced.ts";

const usage = { inputTokens: 5000, outputTokens: 7, cacheReadTokens: 40 };
const lookUp = () => ({
  model: scriptedModel([
    { ...calls(call("look", { q: "secret-input" }, "c1"), call("fail")), usage },
    { text: "secret-answer", usage },
  ]),
  tools: [
    simple("look", () => "secret-result"),
    simple("fail", () => Promise.reject(new Error("secret-error"))),
  ],
});

/** Main hands to `outer`, which hands to `inner`, which calls `send`. */
const nested = () => ({
  model: scriptedModel((request) => {
    if (resultsIn(request).length) return "Done.";
    const to = { go: "outer", outer: "inner" }[firstText(request)];
    return calls(to ? call("task", { description: to, subagent_type: to }) : call("send"));
  }),
  tools: [simple("send", () => "Sent.")],
  subagents: ["outer", "inner"].map((name) => ({ name, description: name })),
});
const OUTER = "invoke_agent main > execute_tool task > invoke_agent outer";
const INNER = `${OUTER} > execute_tool task > invoke_agent inner`;

test("a run, its model calls and its tools follow the conventions, with no content", async () => {
  const { agent, spans, named, paths, failures } = traced(lookUp(), { name: "support", provider: "acme" });
  await agent.thread("t1").run("secret-question", { id: "r1" });

  expect(paths().sort()).toEqual([
    "invoke_agent support",
    "invoke_agent support > chat scripted",
    "invoke_agent support > chat scripted",
    "invoke_agent support > execute_tool fail",
    "invoke_agent support > execute_tool look",
  ]);
  expect(named("chat scripted")[0].kind).toBe(SpanKind.CLIENT);
  expect(named("chat scripted")[0].attributes).toEqual({
    "gen_ai.operation.name": "chat",
    "gen_ai.provider.name": "acme",
    "gen_ai.conversation.id": "t1",
    "gen_ai.request.model": "scripted",
    "gen_ai.response.model": "scripted",
    "gen_ai.response.finish_reasons": ["tool_call"],
    "gen_ai.response.time_to_first_chunk": expect.any(Number),
    "gen_ai.usage.input_tokens": 5000,
    "gen_ai.usage.output_tokens": 7,
    "gen_ai.usage.cache_read.input_tokens": 40,
  });
  expect(named("chat scripted")[1].attributes["gen_ai.response.time_to_first_chunk"]).toBeTypeOf("number");
  expect(named("execute_tool look")[0].attributes).toMatchObject({
    "gen_ai.operation.name": "execute_tool",
    "gen_ai.tool.name": "look",
    "gen_ai.tool.call.id": "c1",
  });
  expect(named("invoke_agent support")[0].attributes).toMatchObject({
    "gen_ai.agent.name": "support",
    "gen_ai.usage.input_tokens": 10_000,
    "sele.run.id": "r1",
    "sele.run.status": "done",
  });
  expect(failures()).toEqual(["execute_tool fail: tool_error"]);
  const exported = spans().map(({ name, attributes, events, status }) => [name, attributes, events, status]);
  expect(JSON.stringify(exported)).not.toContain("secret");
});

test("content is recorded when asked for", async () => {
  const { agent, named } = traced(lookUp(), { content: true });
  await agent.run("secret-question");
  const [first, second] = named("chat scripted").map(({ attributes }) => attributes);
  expect(JSON.parse(first["gen_ai.input.messages"])).toEqual([
    { role: "user", parts: [{ type: "text", content: "secret-question" }] },
  ]);
  expect(JSON.parse(second["gen_ai.input.messages"])).toContainEqual({
    role: "tool",
    parts: [{ type: "tool_call_response", id: "c1", response: "secret-result" }],
  });
  expect(JSON.parse(second["gen_ai.output.messages"])).toEqual([
    { role: "assistant", parts: [{ type: "text", content: "secret-answer" }], finish_reason: "stop" },
  ]);
  expect(named("execute_tool look")[0].attributes).toMatchObject({
    "gen_ai.tool.call.arguments": '{"q":"secret-input"}',
    "gen_ai.tool.call.result": "secret-result",
  });
  expect(named("execute_tool fail")[0].status.message).toBe("secret-error");
});

test("subagents nest under their calls, also when another process resumes them", async () => {
  const options = { ...nested(), store: memoryStore(), interruptOn: { send: true } };
  const before = traced(options);
  const { pending } = await before.agent.thread("t").run("go");
  expect(before.paths()).toContain(`${INNER} > chat scripted`);
  expect(before.named("invoke_agent main")[0].attributes["sele.run.status"]).toBe("paused");
  expect(before.named("invoke_agent inner")[0].events).toMatchObject([{ name: "sele.pending" }]);

  const after = traced(options);
  await after.agent.thread("t").resume(pending.map(approve));
  expect(after.paths()).toEqual([
    `${INNER} > execute_tool send`,
    `${INNER} > chat scripted`,
    INNER,
    `${OUTER} > execute_tool task`,
    `${OUTER} > chat scripted`,
    OUTER,
    "invoke_agent main > execute_tool task",
    "invoke_agent main > chat scripted",
    "invoke_agent main",
  ]);
  expect([...before.failures(), ...after.failures()]).toEqual([]);
});

test("threads with one id and different owners get a trace each", async () => {
  const { agent, spans } = traced(nested());
  await Promise.all(["a", "b"].map((owner) => agent.thread("t", { owner }).run("go")));
  const traces = spans().map((span) => span.spanContext().traceId);
  expect([...new Set(traces)].map((id) => traces.filter((each) => each === id).length)).toEqual([12, 12]);
});

test("a run is a child of the span that was active when it started", async () => {
  const storage = new AsyncLocalStorage();
  context.setGlobalContextManager({
    active: () => storage.getStore() ?? ROOT_CONTEXT,
    with: (value, work) => storage.run(value, work),
    disable() {},
  });
  onTestFinished(() => context.disable());
  const { agent, named } = traced({ model: scriptedModel(() => "Done.") });
  const requests = ["1", "2"].map((digit) => ({
    traceId: digit.repeat(32),
    spanId: digit.repeat(16),
    traceFlags: 1,
  }));
  await Promise.all(
    requests.map((each) => context.with(trace.setSpanContext(ROOT_CONTEXT, each), () => agent.run("go"))),
  );
  expect(named("invoke_agent main").map(({ parentSpanContext }) => parentSpanContext)).toEqual(requests);
});

test("a retry is an event on one span, and a failure marks the call and the run", async () => {
  const model = scriptedModel([
    new SeleError("rate_limited", "Wait.", { retryable: true }),
    new SeleError("model_auth", "No."),
  ]);
  const { agent, named, failures } = traced({ model, retry: { delay: 0 } });
  await expect(agent.run("go")).rejects.toThrow("No.");
  expect(failures()).toEqual(["chat scripted: model_auth", "invoke_agent main: model_auth"]);
  expect(named("chat scripted")[0].events.map(({ name }) => name)).toEqual(["sele.reset", "sele.reset"]);
});

test("a subagent's failure does not mark the run", async () => {
  const model = scriptedModel([calls(call("task", { description: "x" })), new Error("Down."), "Done."]);
  const { agent, failures } = traced({ model });
  await agent.run("go");
  expect(failures()).toEqual([
    "chat scripted: model_error",
    "invoke_agent general-purpose: model_error",
    "execute_tool task: tool_error",
  ]);
});

test("an abort ends every span", async () => {
  const { agent, named, paths } = traced({ ...nested(), tools: [simple("send", never)] });
  const thread = agent.thread("t");
  const sending = next(thread, "tool_start", ({ name }) => name === "send");
  thread.run("go");
  await sending;
  await thread.abort();
  expect(named("invoke_agent main")[0].attributes["sele.run.reason"]).toBe("aborted");
  expect(paths()).toHaveLength(9);
});

test("a store that fails at any write leaves no span open", async () => {
  for (let at = 3; at < 12; at++) {
    const { agent, failures } = traced({
      ...nested(),
      store: faultyStore(memoryStore(), { at, commit: false }),
    });
    await expect(agent.run("go")).rejects.toMatchObject({ code: "store_error" });
    await tick();
    expect([failures().at(-1), unended]).toEqual(["invoke_agent main: store_error", 0]);
  }
});

test("the summariser's call is a span, and its tokens count", async () => {
  let step = 0;
  const { agent, named } = traced({
    model: scriptedModel(() => (step++ < 6 ? calls(call("look", { step })) : "Done.")),
    tools: [simple("look", () => "word ".repeat(400))],
    builtins: false,
    compaction: {
      summarizeAt: 2000,
      keepMessages: 2,
      model: scriptedModel(() => ({ text: "Summary.", usage }), { id: "small" }),
    },
  });
  const { usage: total } = await agent.run("go");
  expect(named("chat small")[0].attributes["sele.compaction"]).toBe(true);
  expect(named("invoke_agent main")[0].attributes["gen_ai.usage.input_tokens"]).toBe(total.inputTokens);
});

test("stopping ends the open spans and makes no more", async () => {
  const { agent, stop, paths } = traced({
    model: scriptedModel([calls(call("stop")), "Done."]),
    tools: [simple("stop", () => stop())],
  });
  await agent.run("go");
  expect(paths()).toEqual([
    "invoke_agent main > chat scripted",
    "invoke_agent main > execute_tool stop",
    "invoke_agent main",
  ]);
});

test("the run's span counts a reply that was thrown away, and cache writes have both their names", async () => {
  const spent = { ...usage, cacheWriteTokens: 9 };
  const model = scriptedModel([
    { reasoning: "Hmm.", usage: spent },
    { text: "Done.", usage: spent },
  ]);
  const { agent, spans } = traced({ model });
  await agent.run("Go.");
  expect(spans().flatMap(({ events }) => events.map(({ name }) => name))).toContain("sele.discarded");
  expect(spans().at(-1).attributes).toMatchObject({
    "gen_ai.usage.input_tokens": 10_000,
    "gen_ai.usage.cache_write.input_tokens": 18,
    "gen_ai.usage.cache_creation.input_tokens": 18,
  });
});
