// AG-UI's messages and input, and how they map to Sele's parts.

import { SeleError } from "../../kernel/base/errors.ts";
import type { FilePart, JsonSchema, Part, TextPart } from "../../kernel/contracts/model.ts";
import { textOf, textPart } from "../../kernel/contracts/parts.ts";
import {
  either,
  type Fields,
  ID,
  OBJECT,
  OBJECTS,
  oneOf,
  optional,
  required,
  TEXT,
  textUpTo,
} from "../../serving/http/fields.ts";

// AG-UI 1.0, as far as Sele reads and writes it.

type ContentPart =
  | { type: "text"; text: string }
  | {
      type: "image" | "audio" | "video" | "document";
      source: { type: string; value: string; mimeType?: string };
    };

export interface AgUiMessage {
  id: string;
  role: string;
  content?: string | ContentPart[];
  toolCalls?: { id: string; type: "function"; function: { name: string; arguments: string } }[];
  toolCallId?: string;
  error?: string;
  subagentRunId?: string;
  metadata?: Record<string, unknown>;
}

/** A message that is nobody's words. Clients keep these, and do not send them back. */
export interface Activity {
  id: string;
  role: "activity";
  activityType: (typeof ACTIVITY_TYPES)[number];
  content: Record<string, unknown>;
  subagentRunId?: string;
}

export const ACTIVITY_TYPES = ["sele.job", "sele.value"] as const;

/** AG-UI's `RunAgentInput`. All of it is the client's word. */
export interface AgUiInput {
  threadId: string;
  runId: string;
  messages: AgUiMessage[];
  tools?: { name: string; description?: string; parameters?: JsonSchema }[];
  resume?: { interruptId: string; status: "resolved" | "cancelled"; payload?: unknown }[];
  context?: { description: string; value: string }[];
  state?: unknown;
  forwardedProps?: unknown;
}

export type AgUiEvent = { type: string } & Record<string, unknown>;

const MAX_TOOLS = 128;
const MAX_RESUME_ENTRIES = 1000;

const MEDIA_TYPE = textUpTo(255);
const DATA_URL = /^data:([^,]+);base64,/;

/** Checks every field that Sele reads, so that a wrong one is refused before the response has begun. */
export function checkInput(body: Fields): AgUiInput {
  required("threadId", body.threadId, ID);
  required("runId", body.runId, ID);
  for (const message of required("messages", body.messages, OBJECTS)) checkMessage(message);
  for (const { name, description, parameters } of listIn(body, "tools", MAX_TOOLS)) {
    required("A tool's name", name, ID);
    optional("A tool's description", description, TEXT);
    const schema = optional("A tool's parameters", parameters, OBJECT);
    optional("The type of a tool's parameters", schema?.type, oneOf("object"));
  }
  for (const { interruptId, status } of listIn(body, "resume", MAX_RESUME_ENTRIES)) {
    required("A resume entry's interruptId", interruptId, ID);
    required("A resume entry's status", status, oneOf("resolved", "cancelled"));
  }
  for (const { description, value } of listIn(body, "context")) {
    required("A context entry's description", description, TEXT);
    required("A context entry's value", value, TEXT);
  }
  return body as unknown as AgUiInput;
}

function listIn(body: Fields, name: string, max = Infinity): Fields[] {
  const list = body[name] === undefined ? [] : required(name, body[name], OBJECTS);
  if (list.length > max) throw new SeleError("invalid_input", `${name} may have at most ${max} entries.`);
  return list;
}

function checkMessage({ id, role, content, toolCallId, error }: Fields): void {
  // Sele's own ids grow with the depth of a subagent, and only a user's id is ever stored.
  required("A message's id", id, role === "user" ? ID : TEXT);
  required("A message's role", role, ID);
  if (role !== "user" && role !== "tool") return;
  optional("A message's toolCallId", toolCallId, ID);
  optional("A message's error", error, TEXT);
  const parts = optional("A message's content", content, either(TEXT, OBJECTS));
  if (Array.isArray(parts)) for (const part of parts) checkPart(part);
}

function checkPart({ type, text, source }: Fields): void {
  required("A part's type", type, ID);
  optional("A part's text", text, TEXT);
  const { type: kind, value, mimeType } = optional("A part's source", source, OBJECT) ?? {};
  optional("A source's type", kind, ID);
  optional("A source's mimeType", mimeType, MEDIA_TYPE);
  const address = optional("A source's value", value, TEXT);
  optional("The media type of a data URL", address && DATA_URL.exec(address)?.[1], MEDIA_TYPE);
}

/** A client's content as parts. The server fetches nothing for a client, so an address stays text. */
export function fromContent({ id, content }: AgUiMessage): (TextPart | FilePart)[] {
  if (!Array.isArray(content)) return [textPart(content ?? "")];
  return content.map((part) => {
    if (part.type === "text" && typeof part.text === "string") return textPart(part.text);
    const source = (part as Exclude<ContentPart, { type: "text" }>).source;
    if (typeof source?.value !== "string") {
      throw new SeleError("invalid_input", `The message ${id} has a part with neither text nor a source.`);
    }
    const [prefix = "", inlineType] = DATA_URL.exec(source.value) ?? [];
    const mediaType = inlineType ?? (source.type === "data" ? source.mimeType : undefined);
    return mediaType
      ? { type: "file", mediaType, data: source.value.slice(prefix.length) }
      : textPart(`[${part.type}: ${source.value}]`);
  });
}

export function toContent(parts: readonly Part[]): AgUiMessage["content"] {
  if (parts.every((part) => part.type === "text")) return textOf(parts);
  return parts.map((part): ContentPart => {
    if (part.type !== "file") return { type: "text", text: textOf([part]) };
    const type = (["image", "audio", "video"] as const).find((kind) => part.mediaType.startsWith(kind));
    return { type: type ?? "document", source: { type: "data", value: part.data, mimeType: part.mediaType } };
  });
}
