// Writes a request for the Responses API, whose history is a flat list of items.
import type { ModelRequest, Part, ToolResult } from "../../kernel/contracts/model.ts";
import { withOwnCalls } from "../calls.ts";
import { isImage, nameOf } from "../files.ts";
import { type JsonObject, wellFormed } from "../json.ts";
import { ownData, sendable } from "../parts.ts";
import { toolSchema } from "../schemas.ts";

/** Asks for reasoning in a form that can be sent back to a server that has kept nothing. */
export const ENCRYPTED = "reasoning.encrypted_content";

// Other servers enforce a format with a grammar, which would rule out tool calls.
const TAKES_FORMAT_WITH_TOOLS = /(^|\/)(gpt-\d|o\d)/;

/** `parameters` are those that stay the same from call to call. */
export function toBody(request: ModelRequest, issuer: string, parameters: JsonObject): JsonObject {
  // Strict mode is the default here. It refuses many schemas, and makes every optional field required.
  const strict = false;
  const tools = [
    ...request.tools.map(({ name, description, input }) => ({
      type: "function",
      name,
      description,
      parameters: toolSchema(input),
      strict,
    })),
    ...((parameters.tools ?? []) as unknown[]),
  ];
  const { $schema: _, ...schema } = request.output ?? {};
  const hasFormat =
    schema.type === "object" &&
    (tools.length === 0 || TAKES_FORMAT_WITH_TOOLS.test(String(parameters.model)));
  const format = { type: "json_schema", name: "output", schema, strict };
  return wellFormed({
    store: false,
    ...parameters,
    stream: true,
    include: [...new Set([ENCRYPTED, ...((parameters.include ?? []) as string[])])],
    instructions: request.system.trim() ? request.system : parameters.instructions,
    ...(hasFormat && { text: { format, ...(parameters.text as JsonObject) } }),
    ...(tools.length > 0
      ? { tools }
      : { tools: undefined, tool_choice: undefined, parallel_tool_calls: undefined }),
    input: withOwnCalls(sendable(request), issuer).flatMap(({ role, content }) =>
      role === "user" ? fromUser(content) : fromAssistant(content, issuer),
    ),
  });
}

function fromUser(parts: readonly Part[]): JsonObject[] {
  const results = parts
    .filter((part) => part.type === "tool-result")
    .map((result) => ({ type: "function_call_output", call_id: result.id, output: toOutput(result) }));
  const content = parts.flatMap(toContent);
  return content.length > 0 ? [...results, { type: "message", role: "user", content }] : results;
}

function toOutput({ content, isError }: ToolResult): string | JsonObject[] {
  const text = content.flatMap((part) => (part.type === "text" ? part.text : [])).join("\n\n");
  // The API has no mark for a call that failed.
  const mark = isError && !/^error/i.test(text) ? "Error: " : "";
  if (!content.some((part) => part.type === "file")) return mark + text;
  return [...(mark ? [{ type: "input_text", text: mark }] : []), ...content.flatMap(toContent)];
}

function toContent(part: Part): JsonObject[] {
  if (part.type === "text") return [{ type: "input_text", text: part.text }];
  if (part.type !== "file") return [];
  const url = `data:${part.mediaType};base64,${part.data}`;
  return isImage(part)
    ? [{ type: "input_image", image_url: url, detail: "auto" }]
    : [{ type: "input_file", filename: nameOf(part), file_data: url }];
}

function fromAssistant(parts: readonly Part[], issuer: string): JsonObject[] {
  const items = parts.map((part) => toItem(part, ownData(issuer, part))).filter((item) => item !== undefined);
  // Reasoning must be followed by what it led to, which a reply that was cut short lacks.
  while (items.at(-1)?.type === "reasoning") items.pop();
  return items;
}

/** Messages and calls go without their item ids, which the server would try to look up. */
function toItem(part: Part, own: JsonObject | undefined): JsonObject | undefined {
  switch (part.type) {
    case "text": {
      const content = [{ type: "output_text", text: part.text, annotations: own?.annotations ?? [] }];
      return { type: "message", role: "assistant", content, phase: own?.phase };
    }
    case "tool-call": {
      const { id: _, ...extra } = own ?? {};
      const input = JSON.stringify(wellFormed(part.input));
      return { ...extra, type: "function_call", call_id: part.id, name: part.name, arguments: input };
    }
    case "reasoning":
    case "provider":
      return own;
    default:
      return undefined;
  }
}
