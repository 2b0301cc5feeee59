// Reads the chunks of a Chat Completions stream into a reply.
import { SeleError } from "../../kernel/base/errors.ts";
import type { Delta, Part, Usage } from "../../kernel/contracts/model.ts";
import { isBound } from "../binding.ts";
import { claudeStop } from "../claude.ts";
import type { ReplyReader } from "../exchange.ts";
import type { JsonObject } from "../json.ts";
import { issued } from "../parts.ts";
import { CallDrafts, type CallFragment } from "./calls.ts";

/** Mistral sends a list, with its reasoning inside. Workers AI sends a token of digits as a number. */
type Content = string | number | null | { text?: string; thinking?: Content }[];

interface ChunkDelta {
  content?: Content;
  refusal?: string | null;
  reasoning?: string | null;
  reasoning_content?: string | null;
  reasoning_details?: JsonObject[] | null;
  tool_calls?: CallFragment[] | null;
}

interface Counts {
  prompt_tokens?: number;
  completion_tokens?: number;
  total_tokens?: number;
  prompt_tokens_details?: { cached_tokens?: number; cache_write_tokens?: number } | null;
}

interface Chunk {
  choices?: { index?: number; delta?: ChunkDelta; finish_reason?: string | null }[];
  usage?: Counts | null;
  // Workers AI's own shape has these in place of `choices`.
  response?: Content;
  tool_calls?: CallFragment[];
}

/** Reads Chat Completions chunks, in the dialects of the servers that imitate them. */
export function readReply(issuer: string, onDelta: (delta: Delta) => void): ReplyReader {
  const written = { text: "", reasoning: "" };
  const calls = new CallDrafts();
  const details: JsonObject[] = [];
  let reasoningField: "reasoning" | "reasoning_content" | undefined;
  let finishReason = "";
  let refusal = "";
  let usage: Usage | undefined;

  function write(type: "text" | "reasoning", content: Content | undefined): void {
    if (Array.isArray(content)) {
      for (const item of content) write(item.thinking ? "reasoning" : type, item.thinking ?? item.text);
      return;
    }
    const text = String(content ?? "");
    written[type] += text;
    if (text) onDelta({ type, text });
  }

  return {
    usage: () => usage,

    read(chunk: Chunk) {
      const choice = chunk.choices?.find(({ index }) => !index);
      const delta: ChunkDelta = choice?.delta ?? { content: chunk.response, tool_calls: chunk.tool_calls };
      // Some servers fill both fields with the same text.
      reasoningField ??= (["reasoning_content", "reasoning"] as const).find((field) => delta[field]);
      if (reasoningField) write("reasoning", delta[reasoningField]);
      for (const detail of delta.reasoning_details ?? []) addDetail(details, detail);
      write("text", delta.content);
      for (const fragment of delta.tool_calls ?? []) calls.add(fragment, onDelta);
      refusal += delta.refusal ?? "";
      finishReason = choice?.finish_reason || finishReason;
      if (chunk.usage?.prompt_tokens) usage = toUsage(chunk.usage);
      // Usage may follow the finish reason, so only `[DONE]` ends the stream.
      return false;
    },

    finish(ended) {
      if (!ended && !finishReason) return undefined;
      if (/^(error|abort|insufficient_system_resource)$|malformed_function_call/i.test(finishReason)) {
        const message = `The server gave up on the reply (${finishReason}). Resume to ask again.`;
        throw new SeleError("model_error", message, { retryable: true });
      }
      if (refusal || finishReason === "content_filter") {
        onDelta({ type: "reset" });
        return { content: [], stop: "refusal", refusal: refusal || undefined, usage };
      }
      const content: Part[] = [];
      if (written.reasoning || details.length > 0) {
        const data = {
          ...(reasoningField && { field: reasoningField }),
          ...(details.length > 0 && { details }),
        };
        const unbound = !isBound(issuer, details);
        content.push({ type: "reasoning", text: written.reasoning, ...issued(issuer, data), unbound });
      }
      if (written.text.trim()) content.push({ type: "text", text: written.text });
      content.push(...calls.finish(issuer));
      // A gateway may pass on Claude's own reason.
      const stop = /length$|^max_tokens$/.test(finishReason) ? "length" : claudeStop(finishReason);
      return { content, stop, usage };
    },
  };
}

/** OpenRouter streams each reasoning block in pieces, and wants it back whole. */
function addDetail(details: JsonObject[], piece: JsonObject): void {
  const last = details.at(-1);
  if (!last || last.type !== piece.type || last.index !== piece.index || "data" in piece) {
    details.push(piece);
    return;
  }
  for (const [name, value] of Object.entries(piece)) {
    if (name === "text" || name === "summary") last[name] = `${last[name] ?? ""}${value ?? ""}`;
    else last[name] ||= value;
  }
}

function toUsage(counts: Counts): Usage {
  const inputTokens = counts.prompt_tokens ?? 0;
  return {
    inputTokens,
    // xAI counts reasoning in the total only.
    outputTokens: Math.max(counts.completion_tokens ?? 0, (counts.total_tokens ?? 0) - inputTokens),
    cacheReadTokens: counts.prompt_tokens_details?.cached_tokens ?? 0,
    cacheWriteTokens: counts.prompt_tokens_details?.cache_write_tokens ?? 0,
  };
}
