// Where servers that speak Chat Completions differ. To support another, add a row to the table at the end,
// and its rules to test/support/openai-rules.ts, where every strategy is run against them.
import { hash } from "../../kernel/base/ids.ts";
import { BRIDGE } from "../calls.ts";
import type { Rule } from "./adaptive.ts";
import type { ChatBody, ChatCall, ChatMessage } from "./request.ts";

/** What Gemini takes in place of a signature, for a call that another model made. */
const NO_SIGNATURE = "skip_thought_signature_validator";

const eachMessage =
  (change: (message: ChatMessage, previous?: ChatMessage) => ChatMessage | ChatMessage[]) =>
  (body: ChatBody): ChatBody => ({
    ...body,
    messages: body.messages.flatMap((message, index) => change(message, body.messages[index - 1])),
  });

const eachAssistant = (change: (message: ChatMessage) => ChatMessage) =>
  eachMessage((message) => (message.role === "assistant" ? change(message) : message));

/** Gemini signs only the first call of a turn. */
const eachUnsigned = (sign: (first: ChatCall, others: ChatCall[]) => Partial<ChatMessage>) =>
  eachAssistant((message) => {
    const [first, ...others] = message.tool_calls ?? [];
    if (!first || first.extra_content || message.reasoning_details) return message;
    return { ...message, ...sign(first, others) };
  });

const nineCharacters = (id: string): string =>
  /^[a-z\d]{9}$/i.test(id) ? id : (hash(id) + hash(`${id}.`)).padEnd(9, "0").slice(0, 9);

export const DIALECTS: Rule<ChatBody>[] = [
  {
    // OpenAI, also by Azure or a proxy: reasoning models take only the newer name. Ollama takes only the older.
    known: /^api\.openai\.com |\.openai\.azure\.com | (gpt-[5-9]|o\d\b)/,
    complaint: /max_(completion_)?tokens/,
    adapt: ({ max_tokens, ...body }) => ({ max_completion_tokens: max_tokens, ...body }),
  },
  {
    // Mistral: a user turn may not follow a tool turn, as it does after an abort or a steer.
    known: /mistral|ministral|magistral|devstral|codestral|pixtral/i,
    complaint: /\broles?\b/i,
    harmless: true,
    adapt: eachMessage((message, previous) =>
      message.role === "user" && previous?.role === "tool"
        ? [{ role: "assistant", content: BRIDGE }, message]
        : message,
    ),
  },
  {
    // Mistral: some models take only call ids of nine letters and digits, which another model's are not.
    complaint: /call.ids?\b/i,
    adapt: eachMessage(({ tool_calls, tool_call_id, ...message }) => ({
      ...message,
      tool_calls: tool_calls?.map((call) => ({ ...call, id: nineCharacters(call.id) })),
      tool_call_id: tool_call_id && nineCharacters(tool_call_id),
    })),
  },
  {
    // DeepSeek and Kimi: a turn needs its reasoning back, or "" if it has none.
    known: /^api\.(deepseek\.com|moonshot\.\w+|kimi\.com) /,
    complaint: /reasoning(?!.(details|effort))/i,
    adapt: eachAssistant((message) => ({ ...message, reasoning_content: message.reasoning_content ?? "" })),
  },
  {
    // DeepSeek: a schema is not a `response_format`. The prompt states it anyway.
    known: /^api\.deepseek\.com /,
    complaint: /response.format|json.schema/i,
    harmless: true,
    adapt: (body) =>
      body.response_format?.type === "json_schema" ? { ...body, response_format: undefined } : body,
  },
  {
    // Gemini 3 by OpenRouter: a turn with calls needs a signature, among its `reasoning_details`.
    known: /^openrouter\.ai google\/gemini-[3-9]/,
    complaint: /reasoning.details/i,
    adapt: eachUnsigned(({ id }) => ({
      reasoning_details: [
        { type: "reasoning.encrypted", format: "google-gemini-v1", id, index: 0, data: NO_SIGNATURE },
      ],
    })),
  },
  {
    // Gemini 3: a turn with calls needs a signature, on its first call.
    known: /[ /]gemini-[3-9]/,
    complaint: /signature/i,
    adapt: eachUnsigned((first, others) => ({
      tool_calls: [{ ...first, extra_content: { google: { thought_signature: NO_SIGNATURE } } }, ...others],
    })),
  },
  {
    // Workers AI: without a limit, a reply stops at 256 tokens. The limit counts against the window.
    known: /^api\.cloudflare\.com |[ /]@(cf|hf)\//,
    adapt(body, { contextWindow = 16_384 }) {
      const limit = Math.min(Math.ceil(contextWindow / 4), 16_384);
      return body.max_completion_tokens ? body : { ...body, max_tokens: body.max_tokens ?? limit };
    },
  },
  {
    // Workers AI: `content` may not be null. Other servers refuse a blank one, so this is not the default.
    known: /^api\.cloudflare\.com |[ /]@(cf|hf)\//,
    complaint: /\bnull\b|messages\W\d+\W+content/i,
    adapt: eachAssistant((message) => ({ ...message, content: message.content ?? "" })),
  },
  {
    // Servers that refuse every parameter they do not know. They report usage unasked, or not at all.
    complaint: /stream_options/,
    adapt: (body) => ({ ...body, stream_options: undefined }),
  },
];
