// What all four adapters do alike. The AI SDK's is tested through a real provider package.
import fc from "fast-check";
import { createAgent } from "sele";
import { describe, expect, test } from "vitest";
import * as z from "zod";
import {
  ask,
  chunk,
  failure,
  fakeAiSdk,
  fakeAnthropic,
  fakeOpenAI,
  fakeResponses,
  sse,
  text,
  user,
} from "./wire.ts";

const IDS = ["a", "b"];

const chat = {
  says: (pieces) => sse(...pieces.map((content) => chunk({ content })), chunk({}, "stop"), "[DONE]"),
  calls: sse(
    ...IDS.map((id, index) =>
      chunk({ tool_calls: [{ index, id, function: { name: "look", arguments: "{}" } }] }),
    ),
    chunk({}, "tool_calls"),
  ),
};

const start = (index, content_block) => ({ type: "content_block_start", index, content_block });
const delta = (index, fields) => ({ type: "content_block_delta", index, delta: fields });
const messages = {
  says: (pieces) =>
    sse(start(0, text("")), ...pieces.map((piece) => delta(0, { text: piece })), { type: "message_stop" }),
  calls: sse(
    start(0, text("So")),
    ...IDS.flatMap((id, n) => [
      start(n + 1, { type: "tool_use", id, name: "look" }),
      delta(n + 1, { partial_json: "{}" }),
    ]),
    { type: "message_stop" },
  ),
};

const completed = (output) => ({ type: "response.completed", response: { output } });
const responses = {
  says: (pieces) =>
    sse(
      ...pieces.map((piece) => ({ type: "response.output_text.delta", delta: piece })),
      completed([{ type: "message", content: [{ type: "output_text", text: pieces.join("") }] }]),
    ),
  calls: sse(
    ...IDS.flatMap((call_id, n) => [
      {
        type: "response.output_item.added",
        output_index: n + 1,
        item: { type: "function_call", call_id, name: "look" },
      },
      { type: "response.function_call_arguments.delta", output_index: n + 1, delta: "{}" },
    ]),
    completed([]),
  ),
};

const joined = (items, type) => items.flatMap((item) => (item.type === type ? item.text : [])).join("");
const both = (items) => [joined(items, "reasoning").trim(), joined(items, "text")];

describe.each([
  ["anthropic", fakeAnthropic, messages],
  ["openai", fakeOpenAI, chat],
  ["openaiResponses", fakeResponses, responses],
  ["aiSdk", fakeAiSdk, chat],
])("%s", (_, fake, wire) => {
  test.each([
    ["<think>Hm 😀 a<b</think>\n\nYes.", "Hm 😀 a<b", "Yes."],
    ["\n<think>\n\n</think>\n\nYes.", "", "Yes."],
    ["<think>One.</think> <think>Two.</think>Yes: </think>", "One.Two.", "Yes: </think>"],
    ["<think>Cut sho</thi", "Cut sho</thi", ""],
    ['Opened "before.\n</think>\n\nYes.', 'Opened "before.', "Yes."],
    ['Perhaps {"a":1}.</think>{"a":2}', 'Perhaps {"a":1}.', '{"a":2}'],
    ...[
      " <thin ice>",
      "<thi",
      "Models write <think>this</think>\nfirst.",
      "It ends at `</think>`.",
      "The tag </think> ends it.",
      '{"tag":"a</think>"}',
      "```\n</think>\n```",
    ].map((answer) => [answer, "", answer]),
  ])("%j is split into reasoning and answer, wherever its chunks end", async (whole, ...expected) => {
    const characters = [...whole];
    const check = async (pieces) => {
      const { content, deltas } = await ask(fake(() => wire.says(pieces)));
      expect(both(content)).toEqual(expected);
      expect(both(deltas.slice(deltas.findLastIndex(({ type }) => type === "reset") + 1))).toEqual(expected);
      if (whole.trim().startsWith("<think>")) expect(joined(deltas, "text")).toBe(expected[1]);
    };
    await check(characters);
    await fc.assert(
      fc.asyncProperty(fc.nat(characters.length), (at) =>
        check([characters.slice(0, at).join(""), characters.slice(at).join("")]),
      ),
      { seed: 3, numRuns: 6 },
    );
  });

  test("a draft inside <think> is not the output", async () => {
    const model = fake(() => wire.says(['<think>```json\n{"due":true}\n```\nNo.</think>{"due":false}']));
    const agent = createAgent({ model, output: z.object({ due: z.boolean() }) });
    expect((await agent.run("Is it due?")).output).toEqual({ due: false });
  });

  test("a piece of input says which call it belongs to", async () => {
    const pieces = (await ask(fake(() => wire.calls))).deltas.filter(({ type }) => type === "tool-input");
    expect(pieces.map(({ id, index }) => `${id}${index}`)).toEqual(["a0", "b1"]);
  });

  const refused = (status, error) => failure(ask(fake(() => Response.json({ error }, { status }))));

  test.each([
    [400, { message: "Nej" }, "model_error", false, true],
    [415, { message: "Nej" }, "model_error", false, true],
    [422, { message: "Nej" }, "model_error", false, true],
    [413, { message: "Nej" }, "context_overflow", false, true],
    [400, { message: "At least one image's dimensions exceed 8000 pixels" }, "model_error", false, true],
    [500, { message: "image input is not supported" }, "model_error", true, true],
    [
      403,
      { message: "Input was flagged", metadata: { flagged_input: "context size" } },
      "model_refused",
      false,
      true,
    ],
    [400, { message: "Filtered", code: "content_filter" }, "model_refused", false, true],
    [
      400,
      { message: "Bad call", code: "tool_use_failed", failed_generation: "context size" },
      "model_error",
      true,
      false,
    ],
    [401, { message: "Nej" }, "model_auth", false, false],
    [403, { message: "Nej" }, "model_auth", false, false],
    [400, { message: "Your credit balance is too low" }, "rate_limited", false, false],
    [429, { message: "Too many tokens" }, "rate_limited", true, false],
    [404, { message: "Nej" }, "model_error", false, false],
    [500, { message: "Overloaded" }, "model_error", true, false],
    [503, { message: "Nej" }, "model_error", true, false],
  ])("%i %j is %s, retryable: %s, rejected: %s", async (status, error, ...expected) => {
    const { code, retryable, rejected = false } = await refused(status, error);
    expect([code, retryable, rejected]).toEqual(expected);
  });

  test.each([
    [{ type: "invalid_request_error" }, true],
    [{ code: 500 }, true],
    [{ type: "overloaded_error" }, false],
  ])("the error event %j is rejected: %s", async (more, expected) => {
    const { rejected = false } = await failure(ask(fake(() => sse({ error: { message: "Nej", ...more } }))));
    expect(rejected).toBe(expected);
  });

  test.each([
    "Prompt exceeds max length",
    "Input is too long for requested model.",
    "Please reduce the length of the messages or completion.",
    "Your request exceeded model token limit: 262144",
    "prompt token count of 9 exceeds the limit of 8",
    "Range of input length should be [1, 30720]",
    "The prompt is longer than the maximum model length of 4096",
  ])("%j is an overflow", async (message) => {
    expect((await refused(400, { message })).code).toBe("context_overflow");
  });

  test("Gemini's wait and OpenRouter's real reason are read from the body", async () => {
    const details = [{ "@type": "type.googleapis.com/google.rpc.RetryInfo", retryDelay: "37.5s" }];
    expect((await refused(429, { message: "Quota", details })).retryAfter).toBe(37_500);
    const error = await refused(400, { message: "Provider returned error", metadata: { raw: "No images" } });
    expect(error.message).toContain("No images");
  });

  async function sentWith(file) {
    const model = fake(() => wire.says(["Fine"]));
    await ask(model, { messages: [user({ type: "file", ...file })] });
    return JSON.stringify(model.sent[0].body);
  }

  test.each([
    ["image/jpeg", "\x89PNG\r\n\x1a\n", "image/png"],
    ["image/png", "\xff\xd8\xff\xe0", "image/jpeg"],
    ["image/png", "GIF89a", "image/gif"],
    ["application/octet-stream", "RIFF\x01\x02\x03\x04WEBPVP8 ", "image/webp"],
    ["image/png", "%PDF-1.7", "application/pdf"],
    ["text/plain", "GIF89a is a format", "GIF89a is a format"],
  ])("%s that starts with %j is sent as %s", async (mediaType, bytes, expected) => {
    expect(await sentWith({ mediaType, data: btoa(bytes) })).toContain(expected);
  });

  test.each(["application/pdf", "text/csv", "audio/wav"])(
    "the name of a %s file is sent",
    async (mediaType) => {
      expect(await sentWith({ mediaType, data: "AAAA", name: "March bill" })).toContain("March bill");
    },
  );

  test("an endless media type is cut short", async () => {
    expect((await sentWith({ mediaType: `${" ".repeat(500_000)}x`, data: "AAAA" })).length).toBeLessThan(
      1000,
    );
  });

  test("it has its price, and says which files it takes", () => {
    const price = { input: 3, output: 15, cacheRead: 0.3 };
    const model = fake(() => "", { price });
    expect(model.price).toEqual(price);
    expect(["IMAGE/JPG", "text/csv; charset=utf-8", "application/pdf"].every(model.accepts)).toBe(true);
    expect(["image/heic", "application/zip", ""].some(model.accepts)).toBe(false);
    for (const bad of [3, { input: 3 }, { ...price, cacheRead: -1 }, { ...price, output: "15" }]) {
      expect(() => fake(() => "", { price: bad })).toThrow(/`price`/);
    }
  });
});
