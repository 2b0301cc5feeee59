// What every adapter does to the parts of a message, on the way in and on the way out.
import type { Delta, Message, ModelRequest, Part, ToolCall } from "../kernel/contracts/model.ts";
import { textPart } from "../kernel/contracts/parts.ts";
import { isObject, type JsonObject, parseJson } from "./json.ts";

/** Provider data names its issuer, since under `fallback` several models share one history. */
export const issued = (issuer: string, data: JsonObject): { provider?: unknown } =>
  Object.keys(data).length > 0 ? { provider: { issuer, data } } : {};

/** The provider data on `part`, if `issuer` put it there. */
export const ownData = (issuer: string, { provider }: Part): JsonObject | undefined =>
  isObject(provider) && provider.issuer === issuer ? (provider.data as JsonObject) : undefined;

/** The provider data of this `type` in the latest reply. */
export const lastKept = (
  messages: readonly Message[],
  issuer: string,
  type: string,
): JsonObject | undefined =>
  messages
    .findLast(({ role }) => role === "assistant")
    ?.content.map((part) => ownData(issuer, part))
    .find((data) => data?.type === type);

/**
 * A piece of a call's input. `id` and `index` are not enumerable, so code that compares or prints whole deltas gets
 * the three fields that it was written for.
 */
export const inputDelta = (name: string, text: string, id?: string, index?: number): Delta =>
  Object.defineProperties({ type: "tool-input", name, text }, { id: { value: id }, index: { value: index } });

/** The input of a call, from the JSON text that the model wrote. */
export function parseArguments(text: string): Pick<ToolCall, "input" | "error"> {
  const input = text.trim() ? parseJson(text) : null;
  if (input === null || isObject(input)) return { input: input ?? {} };
  const fault = input === undefined ? "were cut off or are not valid JSON" : "are not a JSON object";
  return { input: {}, error: `The arguments ${fault}. Call the tool again with one complete JSON object.` };
}

/** The history as any provider takes it: nothing blank, and results before other content. */
export function sendable({ messages, tools }: ModelRequest): Message[] {
  const hasCalls = messages.some(({ content }) => content.some((part) => part.type === "tool-call"));
  const asText = hasCalls && tools.length === 0;
  return messages.map(({ role, content }) => {
    const parts = clean(content).sort(
      (a, b) => Number(b.type === "tool-result") - Number(a.type === "tool-result"),
    );
    if (role === "user" && parts.length === 0) parts.push(textPart("(empty)"));
    return { role, content: asText ? parts.flatMap(narrate) : parts };
  });
}

function clean(parts: readonly Part[]): Part[] {
  return parts.flatMap((part): Part | Part[] => {
    switch (part.type) {
      case "text":
        return part.text.trim() ? part : [];
      case "tool-call":
        return { ...part, name: part.name || "unnamed", input: isObject(part.input) ? part.input : {} };
      case "tool-result": {
        const content = clean(part.content);
        return { ...part, content: content.length > 0 ? content : [textPart("(no output)")] };
      }
      default:
        return part;
    }
  });
}

/** Providers refuse calls and results in a request that has no tools. */
function narrate(part: Part): Part[] {
  switch (part.type) {
    case "tool-call":
      return [textPart(`[Call ${part.id}: ${part.name} ${JSON.stringify(part.input)}]`)];
    case "tool-result":
      return [textPart(`[${part.isError ? "Error from" : "Result of"} ${part.id}:]`), ...part.content];
    case "reasoning":
      // Its signature is for the history as it was.
      return [];
    default:
      return [part];
  }
}
