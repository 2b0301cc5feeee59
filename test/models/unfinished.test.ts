// Replies that are not what they seem: one that two models wrote, one that is unfinished, and one that waits.
import { createAnthropic } from "ai-sdk-anthropic-4";
import { createOpenAI } from "ai-sdk-openai-4";
import { createAgent } from "sele";
import { aiSdk } from "sele/ai-sdk";
import { describe, expect, test } from "vitest";
import { simple } from "../support/kit.ts";
import {
  ask,
  claudeSays,
  failure,
  fakeAnthropic,
  faked,
  fakeResponses,
  responds,
  sse,
  text,
} from "./wire.ts";

const claudeV4 = faked(({ apiKey, baseURL, fetch, model: _, ...options }) =>
  aiSdk(createAnthropic({ apiKey, baseURL, fetch })("claude-opus-5-6"), options),
);
const openaiV4 = faked(({ apiKey, baseURL, fetch, model: _, ...options }) =>
  aiSdk(createOpenAI({ apiKey, baseURL, fetch })("gpt-5.6"), options),
);

const use = (id) => ({ type: "tool_use", id, name: "refund", input: { order: id } });
const hop = (from, to) => ({ type: "fallback", from: { model: from }, to: { model: to } });
const search = (id) => ({ type: "server_tool_use", id, name: "web_search", input: { query: id } });
const thinking = { type: "thinking", thinking: "", signature: "signed" };
const done = claudeSays([text("Done.")]);
const kindsOf = ({ content }) => content.map((block) => block.id ?? block.type);

describe.each([
  ["anthropic", fakeAnthropic],
  ["aiSdk, v4", claudeV4],
])("Claude through %s", (_, fake) => {
  test("after a fallback only the last model's calls run, and all that was billed is counted", async () => {
    const found = { type: "web_search_tool_result", tool_use_id: "found", content: [] };
    const first = [
      thinking,
      search("found"),
      found,
      text("Well, "),
      search("open"),
      use("first"),
      hop("a", "b"),
    ];
    const iterations = [
      { type: "message", model: "a", input_tokens: 1000, output_tokens: 1 },
      { type: "message", model: "b", input_tokens: 2000, output_tokens: 2 },
      { type: "fallback_message", model: "c", input_tokens: 100, output_tokens: 10 },
    ];
    const blocks = [...first, use("second"), hop("b", "c"), use("last")];
    const model = fake((n) => (n ? done : claudeSays(blocks, "tool_use", { usage: { iterations } })));
    const refunded = [];
    const thread = createAgent({
      model,
      tools: [simple("refund", ({ order }) => refunded.push(order))],
    }).thread("t");
    const { usage } = await thread.run("Refund it.");

    expect(refunded).toEqual(["last"]);
    expect(kindsOf(model.sent[1].body.messages[1])).toEqual([
      "found",
      "web_search_tool_result",
      "text",
      "fallback",
      "fallback",
      "last",
    ]);
    expect(usage).toMatchObject({ inputTokens: 3200, outputTokens: 23, modelCalls: 2 });
    expect(thread.state.events.find(({ type }) => type === "reply").model).toBe("c");
  });

  test.each([
    ["server_timeout", text("So far")],
    ["compaction", { type: "compaction", content: "A summary." }],
  ])("the stop %s goes on", async (reason, block) => {
    const model = fake((n) => (n ? done : claudeSays([block], reason)));
    expect(await createAgent({ model }).run("Go.")).toMatchObject({ status: "done", text: "Done." });
    expect(model.sent[1].body.messages.at(-1)).toMatchObject({ role: "assistant", content: [block] });
  });

  test("a summary that the server wrote is counted once", async () => {
    const iterations = [
      { type: "compaction", input_tokens: 5000, output_tokens: 50 },
      { type: "message", input_tokens: 100, output_tokens: 10 },
    ];
    const model = fake(() => claudeSays([text("Done.")], "end_turn", { usage: { iterations } }));
    expect((await createAgent({ model }).run("Go.")).usage).toMatchObject({
      inputTokens: 5100,
      outputTokens: 60,
    });
  });

  test("code that waits for a tool gets its container back", async () => {
    const container = { id: "box", expires_at: "2030-01-01T00:00:00Z" };
    const model = fake((n) => (n ? done : claudeSays([use("a")], "tool_use", { container })));
    await createAgent({ model, tools: [simple("refund", () => "ok")] }).run("Go.");
    expect(model.sent.map(({ body }) => body.container)).toEqual([undefined, "box"]);
    expect(kindsOf(model.sent[1].body.messages[1])).toEqual(["a"]);
  });
});

test("a resumption token goes back once, with the turn as it came", async () => {
  const stop_details = { type: "server_timeout", resumption: { type: "available", token: "go-on" } };
  const model = fakeAnthropic(
    (n) => (n ? done : claudeSays([text("So"), thinking], "server_timeout", { stop_details })),
    {
      options: { resumption: { type: "enabled" } },
    },
  );
  const thread = createAgent({ model }).thread("t");
  await thread.run("Go.");
  await thread.run("More.");
  expect(model.sent.map(({ body }) => body.resumption.token)).toEqual([undefined, "go-on", undefined]);
  expect(model.sent[1].body.messages.at(-1).content).toEqual([text("So"), thinking]);
});

test("a fallback withdraws the calls that have streamed, and keeps the text", async () => {
  const { deltas } = await ask(
    fakeAnthropic(() => claudeSays([text("Well, "), use("a"), hop("a", "b"), text("yes.")])),
  );
  expect(deltas).toEqual([text("Well, "), { type: "reset" }, text("Well, "), text("yes.")]);
});

/** The events of the Responses API, in full, as the AI SDK demands them. */
const inFull = (...items) =>
  sse(
    { type: "response.created", response: { id: "resp_1", created_at: 1, model: "gpt-5.6" } },
    ...items.flatMap((item, output_index) => [
      { type: "response.output_item.added", output_index, item },
      ...(item.content ?? []).map(({ text }) => ({
        type: "response.output_text.delta",
        item_id: item.id,
        delta: text,
      })),
      { type: "response.output_item.done", output_index, item },
    ]),
    { type: "response.completed", response: { output: items, usage: { input_tokens: 7, output_tokens: 3 } } },
  );
const message = { type: "message", id: "msg_1", content: [text("Hello.")] };
const approval = {
  type: "mcp_approval_request",
  id: "mcpr_1",
  server_label: "shop",
  name: "pay",
  arguments: "{}",
};

test.each([
  ["openaiResponses", fakeResponses],
  ["aiSdk, v4", openaiV4],
])("%s: a hosted tool that waits for approval fails the run, and says what to do", async (_, fake) => {
  const model = fake(() => inFull(message, approval));
  const thread = createAgent({ model }).thread("t");
  const error = await failure(thread.run("Pay."));
  expect([error.code, model.sent.length, thread.state.usage.inputTokens]).toEqual(["invalid_config", 1, 7]);
  expect(error.message).toMatch(/approval.*did not run.*mcpTools/);
});

test("so does a hosted tool whose work is the client's, but not one that has its output", async () => {
  const shell = { type: "shell_call", call_id: "c1" };
  expect((await failure(ask(fakeResponses(() => responds(shell))))).message).toContain("shell_call");
  const finished = responds(shell, { type: "shell_call_output", call_id: "c1" }, message);
  expect((await ask(fakeResponses(() => finished))).stop).toBe("end");
});

describe("OpenAI through aiSdk, v4", () => {
  test("the history is sent whole, and nothing is stored", async () => {
    const model = openaiV4(() => inFull(message), {
      options: { providerOptions: { openai: { user: "u" } } },
    });
    const thread = createAgent({ model }).thread("t");
    await thread.run("Hi.");
    await thread.run("Again.");
    const { body } = model.sent[1];
    expect(body).toMatchObject({ store: false, user: "u" });
    expect(JSON.stringify(body.input)).toContain("Hello.");
  });

  test("with `store` on, an item that has expired is sent as its text", async () => {
    const error = {
      message: "Item with id 'msg_1' not found.",
      type: "invalid_request_error",
      param: "input",
    };
    const refers = (n) => model.sent[n].body.input.some(({ type }) => type === "item_reference");
    const model = openaiV4((n) => (refers(n) ? Response.json({ error }, { status: 404 }) : inFull(message)), {
      options: { providerOptions: { openai: { store: true } } },
    });
    const thread = createAgent({ model }).thread("t");
    await thread.run("Hi.");
    expect((await thread.run("Again.")).status).toBe("done");
    expect(JSON.stringify(model.sent.at(-1).body.input)).toContain("Hello.");
  });

  test.each([
    ["insufficient_quota", "rate_limited", false],
    ["rate_limit_exceeded", "rate_limited", true],
    ["server_error", "model_error", true],
    ["context_length_exceeded", "context_overflow", false],
  ])("%s in a stream, before or after output, is %s", async (code, ...expected) => {
    const event = {
      type: "error",
      sequence_number: 2,
      error: { type: code, code, message: "No.", param: null },
    };
    const started = inFull(message).split("\n\n").slice(0, 3).join("\n\n");
    for (const stream of [sse(event), `${started}\n\n${sse(event)}`]) {
      const error = await failure(ask(openaiV4(() => stream)));
      expect([error.code, error.retryable, error.reason]).toEqual([...expected, "No"]);
    }
  });
});
