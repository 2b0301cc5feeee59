// Writes a Chat Completions request in its standard form. `dialects.ts` adapts it to the server.
import type { Message, ModelRequest, Part } from "../../kernel/contracts/model.ts";
import { withOwnCalls } from "../calls.ts";
import { isImage, nameOf } from "../files.ts";
import { type JsonObject, wellFormed } from "../json.ts";
import { ownData, sendable } from "../parts.ts";
import { toolSchema } from "../schemas.ts";

export interface ChatCall extends JsonObject {
  id: string;
}

export interface ChatMessage extends JsonObject {
  role: "system" | "user" | "assistant" | "tool";
  tool_calls?: ChatCall[];
  tool_call_id?: string;
}

export interface ChatBody extends JsonObject {
  messages: ChatMessage[];
  response_format?: { type: string };
}

/** `parameters` are those that stay the same from call to call. */
export function toBody(request: ModelRequest, issuer: string, parameters: JsonObject): ChatBody {
  const tools = [
    ...request.tools.map(({ name, description, input }) => ({
      type: "function",
      function: { name, description, parameters: toolSchema(input) },
    })),
    ...((parameters.tools ?? []) as unknown[]),
  ];
  const { $schema: _, ...schema } = request.output ?? {};
  // Servers enforce a format with a grammar, which would rule out tool calls. OpenAI takes only objects.
  const enforced = tools.length === 0 && schema.type === "object";
  const system: ChatMessage[] = request.system.trim() ? [{ role: "system", content: request.system }] : [];
  const history = joinNeighbours(withOwnCalls(sendable(request), issuer)).flatMap(({ role, content }) =>
    role === "user" ? fromUser(content) : fromAssistant(content, issuer),
  );
  return wellFormed({
    stream_options: { include_usage: true },
    ...(enforced && { response_format: { type: "json_schema", json_schema: { name: "output", schema } } }),
    ...parameters,
    stream: true,
    ...(tools.length > 0
      ? { tools }
      : { tools: undefined, tool_choice: undefined, parallel_tool_calls: undefined }),
    messages: [...system, ...history],
  });
}

/** Many chat templates insist that roles alternate. */
function joinNeighbours(messages: Message[]): Message[] {
  const joined: Message[] = [];
  for (const { role, content } of messages) {
    if (content.every((part) => part.type === "reasoning" || part.type === "provider")) continue;
    const last = joined.at(-1);
    if (last?.role === role) last.content = [...last.content, ...content];
    else joined.push({ role, content });
  }
  return joined;
}

const paragraphs = (parts: readonly Part[]): string =>
  parts.flatMap((part) => (part.type === "text" ? part.text : [])).join("\n\n");

function fromUser(parts: readonly Part[]): ChatMessage[] {
  const messages: ChatMessage[] = [];
  const rest: Part[] = [];
  for (const part of parts) {
    if (part.type !== "tool-result") {
      rest.push(part);
      continue;
    }
    // A tool message holds only text, so its files follow in a user message.
    const files = part.content.filter((inner) => inner.type === "file");
    if (files.length > 0) rest.push({ type: "text", text: `[Files from ${part.id}:]` }, ...files);
    const text = paragraphs(part.content) || "(files follow)";
    const content = part.isError && !/^error/i.test(text) ? `Error: ${text}` : text;
    messages.push({ role: "tool", tool_call_id: part.id, content });
  }
  // Servers for text-only models may not take a list.
  const content = rest.some((part) => part.type === "file") ? rest.flatMap(toContent) : paragraphs(rest);
  return content ? [...messages, { role: "user", content }] : messages;
}

function toContent(part: Part): JsonObject | JsonObject[] {
  if (part.type === "text") return { type: "text", text: part.text };
  if (part.type !== "file") return [];
  const url = `data:${part.mediaType};base64,${part.data}`;
  if (isImage(part)) return { type: "image_url", image_url: { url } };
  if (!part.mediaType.startsWith("audio/"))
    return { type: "file", file: { filename: nameOf(part), file_data: url } };
  const format = part.mediaType.replace(/.*\/(x-)?/, "").replace("mpeg", "mp3");
  return { type: "input_audio", input_audio: { data: part.data, format } };
}

function fromAssistant(parts: readonly Part[], issuer: string): ChatMessage {
  const message: ChatMessage = { role: "assistant", content: paragraphs(parts) || null };
  const calls: ChatCall[] = [];
  for (const part of parts) {
    const own = ownData(issuer, part);
    if (part.type === "tool-call") {
      const call = { name: part.name, arguments: JSON.stringify(wellFormed(part.input)) };
      calls.push({ ...own, id: part.id, type: "function", function: call });
    } else if (part.type === "reasoning" && own) {
      // Reasoning goes back in the field that it came in.
      if (own.field) message[String(own.field)] = part.text;
      if (own.details) message.reasoning_details = own.details;
    }
  }
  return calls.length > 0 ? { ...message, tool_calls: calls } : message;
}
