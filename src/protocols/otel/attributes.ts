// Usage and messages as the attributes of a span.

import type { Attributes } from "@opentelemetry/api";
import type { EventOf } from "../../kernel/contracts/events.ts";
import type { Message, Part, Usage } from "../../kernel/contracts/model.ts";
import { callsOf, textOf } from "../../kernel/contracts/parts.ts";

// Sele's values in the shapes of OpenTelemetry's GenAI semantic conventions.

export const usageAttributes = (usage?: Usage, cost?: number): Attributes => ({
  "gen_ai.usage.input_tokens": usage?.inputTokens,
  "gen_ai.usage.output_tokens": usage?.outputTokens,
  "gen_ai.usage.cache_read.input_tokens": usage?.cacheReadTokens,
  "gen_ai.usage.cache_write.input_tokens": usage?.cacheWriteTokens,
  // The conventions' earlier name, which other instrumentations and their dashboards still use.
  "gen_ai.usage.cache_creation.input_tokens": usage?.cacheWriteTokens,
  "sele.usage.cost": cost,
});

export function finishReason({ stop, content, cutShort }: EventOf<"reply">): string {
  if (cutShort) return "aborted";
  if (stop === "refusal") return "content_filter";
  if (stop !== "end") return stop;
  return callsOf(content).length ? "tool_call" : "stop";
}

export const inputMessages = (messages: readonly Message[]): Attributes => ({
  "gen_ai.input.messages": JSON.stringify(
    messages.map(({ role, content }) => ({
      role: content[0]?.type === "tool-result" ? "tool" : role,
      parts: content.flatMap(toPart),
    })),
  ),
});

export const outputMessages = (content: readonly Part[], finish_reason: string): Attributes => ({
  "gen_ai.output.messages": JSON.stringify([
    { role: "assistant", parts: content.flatMap(toPart), finish_reason },
  ]),
});

/** Signatures are left out, and so are a file's bytes, which would swamp an exporter. */
function toPart(part: Part): object | [] {
  switch (part.type) {
    case "text":
    case "reasoning":
      return { type: part.type, content: part.text };
    case "file":
      return { type: "text", content: `[${part.mediaType}]` };
    case "tool-call":
      return { type: "tool_call", id: part.id, name: part.name, arguments: part.input };
    case "tool-result":
      return { type: "tool_call_response", id: part.id, response: textOf(part.content) };
    default:
      return [];
  }
}
