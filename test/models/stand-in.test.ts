import Anthropic from "@anthropic-ai/sdk";
import { expect, test } from "vitest";
import { assistant, KEY, standIn, text, user } from "./wire.ts";

/** A valid second request, made with the SDK alone, and a way to send it. */
async function conversation() {
  const { api } = await standIn([{ thinking: "Hm", calls: [{ name: "look", id: "a" }] }, { text: "Fine" }]);
  const client = new Anthropic({ apiKey: KEY, baseURL: api.url, maxRetries: 0 });
  const send = (body) => client.messages.stream(body).finalMessage();
  const body = {
    model: "claude-sonnet-5-6",
    max_tokens: 100,
    system: "Be brief.",
    tools: [{ name: "look", input_schema: { type: "object" } }],
    messages: [user(text("Hi"))],
  };
  const { content } = await send(body);
  body.messages.push(
    assistant(...content),
    user({ type: "tool_result", tool_use_id: "a", content: "Found" }),
  );
  return { api, body, send };
}

test("the stand-in accepts a valid conversation", async () => {
  const { api, body, send } = await conversation();
  expect((await send(body)).content).toMatchObject([text("Fine")]);
  expect(api.rejections).toEqual([]);
});

const set = (fields) => (body) => Object.assign(body, fields);
const append =
  (...messages) =>
  (body) =>
    body.messages.push(...messages);
const format = (schema) => set({ output_config: { format: { type: "json_schema", schema } } });

test.each([
  ["a call at the end", (body) => body.messages.pop(), /without tool_result/],
  ["a call answered by text", (body) => body.messages.splice(2, 1, user(text("So"))), /without tool_result/],
  ["text before the result", (body) => body.messages[2].content.unshift(text("So")), /without tool_result/],
  ["a result without a call", (body) => body.messages.splice(1, 1), /without a tool_use/],
  [
    "two results for a call",
    ({ messages }) => messages[2].content.push(messages[2].content[0]),
    /without a tool_use/,
  ],
  ["a reused id", ({ messages }) => messages.push(assistant(messages[1].content[1]), messages[2]), /unique/],
  ["blank text", append(user(text(" \n"))), /non-whitespace/],
  [
    "a blank result",
    ({ messages }) => Object.assign(messages[2].content[0], { content: [text("")] }),
    /non-whitespace/,
  ],
  ["an empty message", append(user()), /non-empty/],
  ["half a surrogate pair", append(user(text("\ud83d"))), /surrogate/],
  ["an unknown field", append(user({ ...text("So"), provider: {} })), /provider: Extra/],
  ["prefill", append(assistant(text("{"))), /prefill/],
  ["temperature", set({ temperature: 0 }), /temperature: Extra/],
  ["a forced tool", set({ tool_choice: { type: "any" } }), /forced/],
  ["a thinking budget", set({ thinking: { type: "enabled", budget_tokens: 1024 } }), /adaptive/],
  ["a union as a tool's input", set({ tools: [{ name: "look", input_schema: { anyOf: [] } }] }), /top level/],
  ["an open output object", format({ type: "object" }), /additionalProperties/],
  ["a bound in the output", format({ type: "number", minimum: 1 }), /minimum/],
  ["a recursive output", format({ type: "array", items: { $ref: "#" } }), /recursive/],
  ["thinking after a changed prompt", set({ system: "Be long." }), /different conversation/],
  [
    "thinking after changed tools",
    (body) => Object.assign(body.tools[0], { description: "New" }),
    /different conversation/,
  ],
  [
    "thinking after a changed message",
    (body) => body.messages[0].content.push(text("!")),
    /different conversation/,
  ],
  ["thinking from another model", set({ model: "claude-opus-5-6" }), /different conversation/],
  [
    "edited thinking",
    ({ messages }) => Object.assign(messages[1].content[0], { thinking: "So" }),
    /different conversation/,
  ],
])("the stand-in rejects %s", async (_, spoil, why) => {
  const { api, body, send } = await conversation();
  spoil(body);
  await expect(send(body)).rejects.toMatchObject({ status: 400, type: "invalid_request_error" });
  expect(api.rejections).toEqual([expect.stringMatching(why)]);
});
