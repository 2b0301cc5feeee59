import { createOpenAICompatible } from "@ai-sdk/openai-compatible";
import { aiSdk } from "sele/ai-sdk";
import { anthropic } from "sele/anthropic";
import { openai, openaiResponses } from "sele/openai";
import { afterEach } from "vitest";
import { startMessagesApi } from "../support/messages-stand-in.ts";

export const KEY = "test-key-0123456789";

export const text = (value) => ({ type: "text", text: value });
export const user = (...content) => ({ role: "user", content });
export const assistant = (...content) => ({ role: "assistant", content });
export const call = (id, input = {}) => ({ type: "tool-call", id, name: "look", input });
export const result = (id, ...content) => ({ type: "tool-result", id, content });
export const look = { name: "look", description: "Looks.", input: { type: "object", properties: {} } };

/** Calls a model directly. */
export async function ask(model, request = {}) {
  const deltas = [];
  const defaults = {
    system: "",
    messages: [user(text("Hi"))],
    tools: [],
    signal: new AbortController().signal,
  };
  const reply = await model.generate({ ...defaults, ...request }, (delta) => deltas.push(delta));
  return { ...reply, deltas };
}

export const failure = (promise) =>
  promise.then(
    () => Promise.reject(new Error("It did not fail.")),
    (error) => error,
  );

/** Server-sent events. Strings go out as they are. */
export const sse = (...events) =>
  events.map((event) => `data: ${typeof event === "string" ? event : JSON.stringify(event)}\n\n`).join("");

export const chunk = (delta, finish_reason = null) => ({ choices: [{ index: 0, delta, finish_reason }] });

/** A response that arrives in `pieces`, and then ends or stays open. */
export function streamed(pieces, { open = false, cancel = () => {} } = {}) {
  let next = 0;
  const pull = (controller) => {
    const piece = pieces[next++];
    if (piece) controller.enqueue(typeof piece === "string" ? new TextEncoder().encode(piece) : piece);
    else if (!open) controller.close();
  };
  return new Response(new ReadableStream({ pull, cancel }), {
    headers: { "content-type": "text/event-stream" },
  });
}

/** An adapter on a fake `fetch`. `model.sent` lists its requests. */
export const faked =
  (adapter) =>
  (respond, options = {}) => {
    const sent = [];
    const fetch = async (url, init) => {
      sent.push({ url: String(url), headers: new Headers(init.headers), body: JSON.parse(init.body) });
      const response = await respond(sent.length - 1);
      return typeof response === "string" ? streamed([response]) : response;
    };
    const model = adapter({ model: "m", apiKey: KEY, baseURL: "http://127.0.0.1:9", fetch, ...options });
    return { ...model, sent };
  };

export const fakeAnthropic = faked(anthropic);
export const fakeOpenAI = faked(openai);
export const fakeResponses = faked(openaiResponses);
export const fakeAiSdk = faked(({ model, apiKey, baseURL, fetch, ...options }) =>
  aiSdk(createOpenAICompatible({ name: "local", apiKey, baseURL, fetch })(model), options),
);

/** How the blocks start whose content comes in a delta. */
const EMPTY = { text: { text: "" }, compaction: { content: null } };

/** A stream of the Messages API with these whole blocks. */
export const claudeSays = (blocks, stop_reason = "end_turn", { usage = {}, ...delta } = {}) =>
  sse(
    { type: "message_start", message: { id: "msg_1", usage: { input_tokens: 100 } } },
    ...blocks.flatMap((block, index) => [
      { type: "content_block_start", index, content_block: { ...block, ...EMPTY[block.type] } },
      ...(EMPTY[block.type]
        ? [{ type: "content_block_delta", index, delta: { ...block, type: `${block.type}_delta` } }]
        : []),
      { type: "content_block_stop", index },
    ]),
    { type: "message_delta", delta: { stop_reason, ...delta }, usage: { output_tokens: 10, ...usage } },
    { type: "message_stop" },
  );

/** A stream of the Responses API with these whole items. */
export const responds = (...output) => sse({ type: "response.completed", response: { output } });

/** Each adapter, with a stream that says hello. */
export const EVERY_ADAPTER = [
  ["anthropic", fakeAnthropic, claudeSays([text("Hello")])],
  ["openai", fakeOpenAI, sse(chunk({ content: "Hello" }, "stop"))],
  ["openaiResponses", fakeResponses, responds({ type: "message", content: [text("Hello")] })],
  ["aiSdk", fakeAiSdk, sse(chunk({ content: "Hello" }, "stop"))],
] as const;

const servers = [];
afterEach(() => Promise.all(servers.splice(0).map((api) => api.close())));

/** Claude's adapter on the stand-in, which gives `replies` in order and then repeats the last. */
export async function standIn(replies, options = {}) {
  let next = 0;
  const api = await startMessagesApi(() => replies[Math.min(next++, replies.length - 1)]);
  servers.push(api);
  return { api, model: anthropic({ apiKey: KEY, baseURL: api.url, ...options }) };
}
