// Writes a request for the Messages API.
import type { Message, ModelRequest, Part } from "../../kernel/contracts/model.ts";
import { isImage } from "../files.ts";
import { isObject, type JsonObject, wellFormed } from "../json.ts";
import { lastKept, ownData, sendable } from "../parts.ts";
import { toolSchema } from "../schemas.ts";
import { outputSchema } from "./output-schema.ts";

interface WireMessage {
  role: string;
  content: JsonObject[];
}

type Body = JsonObject & { messages: WireMessage[] };

/** `signer` is the issuer of the reasoning. `parameters` are those that stay the same from call to call. */
export function toBody(request: ModelRequest, issuer: string, signer: string, parameters: JsonObject): Body {
  const tools = [
    ...request.tools.map(({ name, description, input }) => ({
      name,
      description,
      input_schema: toolSchema(input),
    })),
    ...((parameters.tools ?? []) as unknown[]),
  ];
  const schema = request.output && outputSchema(request.output);
  // The top-level marker caches this conversation. This one lets other threads share the tools and the prompt.
  const cache_control = parameters.cache_control ?? undefined;
  const history = sendable(request);
  const { container: own } = parameters;
  const id = lastKept(history, issuer, "container")?.id;
  const token = history.at(-1)?.role === "assistant" && lastKept(history, issuer, "resumption")?.token;
  return wellFormed({
    ...parameters,
    container: id && isObject(own) ? { ...own, id } : (id ?? own),
    ...(Boolean(token) && { resumption: { type: "enabled", token } }),
    stream: true,
    cache_control,
    system: toSystem(request, cache_control),
    tools: tools.length > 0 ? tools : undefined,
    tool_choice: tools.length > 0 ? parameters.tool_choice : undefined,
    ...(schema && {
      output_config: { format: { type: "json_schema", schema }, ...(parameters.output_config as JsonObject) },
    }),
    messages: toMessages(history, issuer, signer, Boolean(token)),
  });
}

/** The marker comes before the conversation's own notes, so that other threads share the cache up to there. */
function toSystem({ system, preface = "" }: ModelRequest, cache_control: unknown): JsonObject[] | undefined {
  const own = system.endsWith(preface) ? preface : "";
  const blocks = [
    { type: "text", text: own ? system.slice(0, -own.length).trimEnd() : system, cache_control },
    { type: "text", text: own },
  ].filter(({ text }) => text.trim());
  return blocks.length > 0 ? blocks : undefined;
}

/** The same request, with its top-level cache marker on its last block. */
export function markLastBlock({ cache_control, ...body }: Body): Body {
  const last = body.messages.at(-1)?.content.at(-1);
  if (last) last.cache_control = cache_control;
  return body;
}

/** A turn that `isResumed` must end the request exactly as it came. */
function toMessages(history: Message[], issuer: string, signer: string, isResumed: boolean): WireMessage[] {
  const messages = history.map(({ role, content }) => ({
    role,
    content: toBlocks(content, issuer, signer),
  }));

  // A server tool's call may wait for its result only until the user speaks again, as after an abort.
  const answered = new Set(messages.flatMap(({ content }) => content.map((block) => block.tool_use_id)));
  const lastInput = messages.findLastIndex(
    ({ role, content }) => role === "user" && content.some((block) => block.type !== "tool_result"),
  );
  for (const [index, message] of messages.entries()) {
    if (index < lastInput) {
      message.content = message.content.filter(
        (block) => !String(block.type).endsWith("_tool_use") || answered.has(block.id),
      );
    }
    if (isResumed && index === messages.length - 1) break;
    // Nor may a message end in thinking, as one that was cut short does.
    while (String(message.content.at(-1)?.type).endsWith("thinking")) message.content.pop();
  }
  return messages.filter(({ content }) => content.length > 0);
}

function toBlock(part: Part, issuer: string): JsonObject | undefined {
  const own = ownData(issuer, part);
  switch (part.type) {
    case "text":
      return { type: "text", text: part.text, ...own };
    case "reasoning":
      return own?.signature ? { type: "thinking", thinking: part.text, ...own } : own;
    case "file":
      return {
        type: isImage(part) ? "image" : "document",
        source: { type: "base64", media_type: part.mediaType, data: part.data },
        title: (!isImage(part) && part.name) || undefined,
      };
    case "tool-call":
      return { type: "tool_use", id: part.id, name: part.name, input: part.input, ...own };
    case "tool-result":
      return {
        type: "tool_result",
        tool_use_id: part.id,
        content: toBlocks(part.content, issuer),
        ...(part.isError && { is_error: true }),
      };
    default:
      return own?.type === "container" || own?.type === "resumption" ? undefined : own;
  }
}

const toBlocks = (parts: readonly Part[], issuer: string, signer = issuer): JsonObject[] =>
  parts
    .map((part) => toBlock(part, part.type === "reasoning" ? signer : issuer))
    .filter((block) => block !== undefined);
