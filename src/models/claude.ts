// Claude's rules for a reply, which hold through its own API and through the AI SDK.
import type { Notice, OnDelta, Part, Reply, Usage } from "../kernel/contracts/model.ts";
import type { JsonObject } from "./json.ts";

export type Counts = Record<string, number | undefined>;

/** After these the turn is unfinished, and goes on when the reply is sent back. */
const PAUSES = ["pause_turn", "server_timeout", "compaction"];

export const claudeStop = (reason = ""): Reply["stop"] => (PAUSES.includes(reason) ? "continue" : "end");

export function claudeUsage(counts: Counts): Usage {
  const cacheReadTokens = counts.cache_read_input_tokens ?? 0;
  const cacheWriteTokens = counts.cache_creation_input_tokens ?? 0;
  const inputTokens = (counts.input_tokens ?? 0) + cacheReadTokens + cacheWriteTokens;
  return { inputTokens, outputTokens: counts.output_tokens ?? 0, cacheReadTokens, cacheWriteTokens };
}

/**
 * Of `usage.iterations`, the work that the totals leave out: a summary's, an adviser's, and that of a model that declined.
 * `summed` are the kinds that are in the totals unless a model declined.
 */
export function workBeside(iterations: unknown, summed = ["message"]): Notice[] {
  const all: JsonObject[] = Array.isArray(iterations) ? iterations : [];
  const served = all.find(({ type }) => type === "fallback_message");
  const isSummed = (each: JsonObject) =>
    served
      ? each === served || (each.type === "message" && each.model === served.model)
      : summed.includes(String(each.type));
  return all
    .filter((each) => !isSummed(each))
    .map((each) => ({ type: "usage", model: each.model as string, usage: claudeUsage(each as Counts) }));
}

/**
 * What stays of a reply when its model declines and the server hands over to another: its text, which that one goes
 * on from, and the server's finished work. `blockOf` gives a provider part's data.
 */
export function keptAtFallback(parts: Part[], blockOf: (part: Part) => JsonObject | undefined): Part[] {
  const blocks = parts.map((part) => (part.type === "provider" && blockOf(part)) || {});
  const answered = new Set(blocks.map((block) => (block.output ? block.toolCallId : block.tool_use_id)));
  return parts.filter((part, index) => {
    if (part.type !== "provider") return part.type === "text";
    const { type, id, toolCallId = id } = blocks[index] as JsonObject;
    return /tool_use$|^tool-call$/.test(String(type)) ? answered.has(toolCallId) : type !== "connector_text";
  });
}

/** Withdraws what has streamed, and shows the text of these parts in its place. */
export function showAgain(parts: Part[], onDelta: OnDelta): void {
  onDelta({ type: "reset" });
  for (const part of parts) if (part.type === "text") onDelta({ type: "text", text: part.text });
}
