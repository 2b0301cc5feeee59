import { inspect } from "node:util";
import Anthropic from "@anthropic-ai/sdk";
import { anthropic } from "sele/anthropic";
import { afterEach, describe, expect, test, vi } from "vitest";
import * as z from "zod";
import {
  ask,
  assistant,
  call,
  failure,
  fakeAnthropic,
  KEY,
  look,
  result,
  sse,
  standIn,
  text,
  user,
} from "./wire.ts";

afterEach(() => {
  vi.unstubAllGlobals();
  vi.unstubAllEnvs();
});

/** The body that the stand-in accepted. */
async function bodyOf(request, options = {}) {
  const { api, model } = await standIn([{ text: "Fine" }], options);
  await ask(model, request);
  return api.requests[0];
}

describe("set-up", () => {
  test("the defaults cache and show thinking", async () => {
    const cache_control = { type: "ephemeral" };
    expect(await bodyOf({ system: "Be brief." })).toEqual({
      model: "claude-sonnet-5-6",
      max_tokens: 32_000,
      stream: true,
      cache_control,
      thinking: { type: "adaptive", display: "summarized" },
      system: [{ type: "text", text: "Be brief.", cache_control }],
      messages: [user(text("Hi"))],
    });
    expect(await bodyOf({}, { model: "claude-haiku-4-5" })).not.toHaveProperty("thinking");
  });

  test("options are merged in, and their tools added", async () => {
    const search = { type: "web_search_20250305", name: "web_search" };
    const options = { cache_control: null, output_config: { effort: "low" }, tools: [search] };
    const output = z.toJSONSchema(z.object({ n: z.number() }));
    const body = await bodyOf({ system: "Be brief.", tools: [look], output }, { options });
    expect(body).toMatchObject({
      output_config: { effort: "low", format: {} },
      tools: [{ name: "look" }, search],
    });
    expect(JSON.stringify(body)).not.toContain("cache_control");
  });

  test.each([
    [undefined, 1_000_000],
    ["us.anthropic.claude-opus-5-6", 1_000_000],
    ["claude-haiku-4-5-20251001", 200_000],
    ["qwen3", undefined],
  ])("the window of %s is %s, unless one is given", (model, size) => {
    expect(anthropic({ model, apiKey: KEY }).contextWindow).toBe(size);
    expect(anthropic({ model, apiKey: KEY, contextWindow: 9 }).contextWindow).toBe(9);
  });

  test.each(["document", "FileReaderSync"])("where there is %s, a key needs the opt-in", async (name) => {
    vi.stubGlobal(name, {});
    expect(() => anthropic({ apiKey: KEY })).toThrow(/dangerouslyAllowBrowser/);
    for (const options of [{ dangerouslyAllowBrowser: true }, { apiKey: undefined }]) {
      const { api, model } = await standIn([{ text: "Fine" }], options);
      await ask(model);
      expect(api.headers[0]["anthropic-dangerous-direct-browser-access"]).toBe("true");
    }
  });

  test("a key in the environment is not sent to a server that was given none", async () => {
    vi.stubEnv("ANTHROPIC_API_KEY", KEY);
    const { api, model } = await standIn([{ text: "Fine" }], { apiKey: undefined });
    await ask(model);
    expect(JSON.stringify(api.headers)).not.toContain(KEY);
  });

  test("the user's own client makes one attempt, and its key stays out of errors", async () => {
    const { api } = await standIn([{ status: 529, message: `Busy for ${KEY}` }, { text: "Fine" }]);
    const client = new Anthropic({ apiKey: KEY, baseURL: api.url, maxRetries: 5 });
    const model = anthropic({ client, headers: { "anthropic-beta": "x" } });
    const error = await failure(ask(model));
    expect(error.retryable).toBe(true);
    expect(inspect(error, { depth: null })).not.toContain(KEY);
    expect((await ask(model)).content).toEqual([text("Fine")]);
    expect(api.headers.map((headers) => headers["anthropic-beta"])).toEqual(["x", "x"]);
    expect(() => anthropic({ client, apiKey: KEY })).toThrow(/on your `client`/);
  });
});

describe("replies", () => {
  test.each([
    ["end_turn", "end"],
    ["stop_sequence", "end"],
    ["tool_use", "end"],
    ["max_tokens", "length"],
    ["pause_turn", "continue"],
    ["a_future_reason", "end"],
  ])("%s is %s", async (reason, stop) => {
    const { model } = await standIn([{ text: "So", stop: reason }]);
    expect(await ask(model)).toMatchObject({ stop, content: [text("So")] });
  });

  test.each([
    [{ stop: "model_context_window_exceeded" }, "context_overflow", false],
    [{ stop: "schema_enforcement_failed" }, "model_error", true],
    [{ cut: true }, "model_unreachable", true],
    [{ cut: "end" }, "model_unreachable", true],
    [{ cut: "error" }, "model_error", true],
  ])("%j is %s", async (reply, code, retryable) => {
    const { model } = await standIn([{ thinking: "Let me see", ...reply }]);
    expect(await failure(ask(model))).toMatchObject({ code, retryable });
  });

  test("a refusal withdraws what came before it", async () => {
    const { model } = await standIn([{ text: "First you", calls: [{ name: "look" }], stop: "refusal" }]);
    const { stop, content, deltas } = await ask(model);
    expect([stop, content, deltas.at(-1)]).toEqual(["refusal", [], { type: "reset" }]);
  });

  test("input tokens include the cached ones", async () => {
    const usage = {
      input_tokens: 1,
      cache_read_input_tokens: 20,
      cache_creation_input_tokens: 300,
      output_tokens: 7,
    };
    const { model } = await standIn([{ text: "So", usage }]);
    expect((await ask(model)).usage).toEqual({
      inputTokens: 321,
      outputTokens: 7,
      cacheReadTokens: 20,
      cacheWriteTokens: 300,
    });
  });

  test("llama.cpp's unsigned thinking, and a call in 100,000 fragments", async () => {
    const input = { content: "x".repeat(100_000) };
    const start = (index, content_block) => sse({ type: "content_block_start", index, content_block });
    const delta = (index, fields) => sse({ type: "content_block_delta", index, delta: fields });
    const stream = [
      start(0, { type: "thinking", thinking: "" }),
      delta(0, { type: "thinking_delta", thinking: "Hm" }),
      delta(0, { type: "signature_delta", signature: "" }),
      sse({ type: "a_future_event" }),
      start(1, { type: "tool_use", name: "look" }),
      ...[...JSON.stringify(input)].map((partial_json) =>
        delta(1, { type: "input_json_delta", partial_json }),
      ),
      sse({ type: "message_stop" }),
    ].join("");
    expect((await ask(fakeAnthropic(() => stream))).content).toEqual([
      { type: "reasoning", text: "Hm" },
      call("", input),
    ]);
  });
});

describe("history", () => {
  const file = (mediaType, data = "AAAA") => ({ type: "file", mediaType, data });

  test("nothing blank or malformed is sent, and results come first", async () => {
    const { messages } = await bodyOf({
      system: " ",
      tools: [{ ...look, description: "Half \ud83d" }],
      messages: [
        user(text("")),
        assistant(text("\n")),
        user(text("Half \ud83d")),
        assistant(text(" "), call("a", { "\ud83d": "\ude00" }), call("b", "text")),
        user(text("And"), { ...result("a"), isError: true }, result("b", text(" "))),
      ],
    });
    expect(messages.map(({ content }) => content.map((block) => block.text ?? block.type))).toEqual([
      ["(empty)"],
      ["Half \ufffd"],
      ["tool_use", "tool_use"],
      ["tool_result", "tool_result", "And"],
    ]);
  });

  test("images and PDFs are sent; other files become text", async () => {
    const files = [
      file("image/jpg"),
      file("application/pdf"),
      file("text/csv", btoa("a,b")),
      file("image/heic"),
    ];
    const { messages } = await bodyOf({
      tools: [look],
      messages: [user(...files), assistant(call("a")), user(result("a", ...files))],
    });
    expect(messages[0].content).toMatchObject([
      { type: "image", source: { media_type: "image/jpeg" } },
      { type: "document" },
      { text: expect.stringContaining("a,b") },
      { text: expect.stringMatching(/image\/heic.*left out/) },
    ]);
    expect(messages[2].content[0].content).toEqual(messages[0].content);
  });

  test("without tools, calls and results are text, and thinking is left out", async () => {
    const { api, model } = await standIn([{ thinking: "Hm", calls: [{ name: "look", id: "a" }] }]);
    const { content } = await ask(model, { tools: [look] });
    await ask(model, {
      messages: [user(text("Hi")), assistant(...content), user(result("a", text("Found")))],
    });
    expect(api.requests[1].messages.slice(1)).toEqual([
      assistant(text("[Call a: look {}]")),
      user(text("[Result of a:]"), text("Found")),
    ]);
  });

  test("a turn that stopped in thought, or in a server tool's call, does not spoil the next request", async () => {
    const search = { type: "server_tool_use", id: "s", name: "web_search", input: {} };
    for (const reply of [{ stop: "max_tokens" }, { blocks: [search], stop: "pause_turn" }]) {
      const { api, model } = await standIn([{ thinking: "Hm", ...reply }]);
      const { content } = await ask(model);
      await ask(model, { messages: [user(text("Hi")), assistant(...content), user(text("Never mind"))] });
      expect(api.requests[1].messages).toEqual([user(text("Hi")), user(text("Never mind"))]);
    }
  });
});
