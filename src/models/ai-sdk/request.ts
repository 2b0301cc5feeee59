// Writes the call options for a model of the AI SDK.
import type { FilePart, ModelRequest, Part, ToolResult } from "../../kernel/contracts/model.ts";
import { BRIDGE, withOwnCalls } from "../calls.ts";
import { type JsonObject, wellFormed } from "../json.ts";
import { lastKept, ownData, sendable } from "../parts.ts";
import { toolSchema } from "../schemas.ts";
import type { Metadata, Version } from "./spec.ts";

/** The `prompt` and `tools` of a call. `ownTools` are the provider's, such as its web search. */
export function toCall(
  request: ModelRequest,
  { issuer, signer }: { issuer: string; signer: string },
  version: Version,
  ownTools: unknown[],
): JsonObject {
  const prompt: JsonObject[] = request.system.trim() ? [{ role: "system", content: request.system }] : [];
  function add(role: string, content: JsonObject[]): void {
    if (content.length === 0) return;
    // Mistral refuses a user turn straight after a tool turn, and its provider package does not mend that.
    if (role === "user" && prompt.at(-1)?.role === "tool" && /mistral/i.test(issuer)) {
      prompt.push({ role: "assistant", content: [{ type: "text", text: BRIDGE }] });
    }
    prompt.push({ role, content });
  }
  // A result has to name its tool.
  const names = new Map<string, string>();

  for (const { role, content } of withOwnCalls(sendable(request), issuer)) {
    const results: JsonObject[] = [];
    const rest: Part[] = [];
    for (const part of content) {
      if (part.type === "tool-call") names.set(part.id, part.name);
      if (part.type !== "tool-result") {
        rest.push(part);
        continue;
      }
      results.push({
        type: "tool-result",
        toolCallId: part.id,
        toolName: names.get(part.id),
        output: toOutput(part),
      });
      // Many providers would send a file inside a result as base64 text, whereas all read one from the user.
      const files = part.content.filter((inner) => inner.type === "file");
      if (files.length) rest.push({ type: "text", text: `[Files from ${part.id}:]` }, ...files);
    }
    add("tool", results);
    add(
      role,
      rest.flatMap<JsonObject>((part) =>
        toPart(part, ownData(part.type === "reasoning" ? signer : issuer, part), version),
      ),
    );
  }

  const tools = [
    ...request.tools.map(({ name, description, input }) => ({
      type: "function",
      name,
      description,
      inputSchema: toolSchema(input),
    })),
    ...ownTools,
  ];
  return wellFormed(tools.length ? { prompt, tools } : { prompt, tools: undefined, toolChoice: undefined });
}

/** The user's `providerOptions`, with what a provider package leaves to its caller. */
export function providerOptions(
  { messages }: ModelRequest,
  issuer: string,
  given?: Metadata,
): Metadata | undefined {
  const id = lastKept(messages, issuer, "container")?.id;
  if (id)
    return {
      ...given,
      anthropic: { ...given?.anthropic, container: { ...Object(given?.anthropic?.container), id } },
    };
  if (!/\.responses:|^gateway:openai\//.test(issuer)) return given;
  // By default OpenAI keeps each reply, and is sent only its id. That expires, and a thread must outlast it.
  const name = given?.azure ? "azure" : "openai";
  return given?.[name]?.conversation ? given : { ...given, [name]: { store: false, ...given?.[name] } };
}

function toOutput({ content, isError }: ToolResult): JsonObject {
  const value = content.flatMap((part) => (part.type === "text" ? part.text : [])).join("\n\n");
  return { type: isError ? "error-text" : "text", value: value || "(files follow)" };
}

/** `own` is what this model attached to the part: its `providerOptions`, or for a provider part all of it. */
function toPart(part: Part, own: JsonObject | undefined, version: Version): JsonObject | [] {
  switch (part.type) {
    case "text":
      return { type: "text", text: part.text, ...own };
    case "reasoning":
      return own ? { type: "reasoning", text: part.text, ...own } : [];
    case "file":
      return {
        type: "file",
        mediaType: part.mediaType,
        filename: part.name,
        data: toData(part, version),
        ...own,
      };
    case "tool-call":
      return {
        type: "tool-call",
        toolCallId: part.id,
        toolName: part.name,
        input: part.input,
        providerOptions: own?.providerOptions,
      };
    default:
      return own && own.type !== "container" ? own : [];
  }
}

const toData = ({ data }: FilePart, version: Version) => (version === "v4" ? { type: "data", data } : data);
