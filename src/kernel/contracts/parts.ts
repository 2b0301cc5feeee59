// Making, reading and checking the parts of a message.

import { checkLabel, demandInput } from "../base/checks.ts";
import type { FilePart, Message, Part, TextPart, ToolCall } from "./model.ts";

/** What a person sends: text, or text with images and PDFs. */
export type Input = string | readonly (TextPart | FilePart)[];

export const textPart = (text: string): TextPart => ({ type: "text", text });

export const userMessage = (text: string): Message => ({ role: "user", content: [textPart(text)] });

/** The text of a message, without its reasoning, calls or files. */
export function textOf(parts: readonly Part[]): string {
  let text = "";
  for (const part of parts) if (part.type === "text") text += part.text;
  return text;
}

export const callsOf = (parts: readonly Part[]): ToolCall[] =>
  parts.filter((part) => part.type === "tool-call");

export const hasContent = (part: Part): boolean => part.type !== "text" || /\S/.test(part.text);

/** Whether a part has the fields of its kind. A malformed one would be stored for good, and spoil every request. */
export function isWhole(part: Part): boolean {
  if (part?.type === "tool-result") return Array.isArray(part.content) && part.content.every(isWhole);
  if (part?.type === "text" || part?.type === "reasoning") return typeof part.text === "string";
  if (part?.type === "file") return typeof part.mediaType === "string" && typeof part.data === "string";
  return part?.type === "tool-call" ? typeof part.name === "string" : part?.type === "provider";
}

/** In characters. It is enough for a file of 32 MB in base64. */
const MAX_INPUT = 48_000_000;

function isBase64(data: string): boolean {
  try {
    atob(data);
    return true;
  } catch {
    return false;
  }
}

/** A copy of what a person or a tool gave, with only the fields that they may set. Throws if it cannot be sent. */
export function inputParts(input: Input): (TextPart | FilePart)[] {
  const needed = "The input must be text that is not blank, or a list of text and file parts.";
  const given = typeof input === "string" ? [textPart(input)] : input;
  demandInput(Array.isArray(given), needed);
  let size = 0;
  const parts = Array.from(given as readonly (TextPart | FilePart)[], (part) => {
    const body = part?.type === "file" ? part.data : part?.type === "text" && part.text;
    demandInput(typeof body === "string", needed);
    // Each part costs something, or millions of empty ones would pass.
    size += body.length + 1000;
    demandInput(size <= MAX_INPUT, `The input may have at most ${MAX_INPUT} characters.`);
    if (part.type === "text") return textPart(body);

    const { mediaType, name } = part;
    checkLabel("A file's mediaType", mediaType);
    checkLabel("A file's name", name ?? "");
    demandInput(!body.startsWith("data:"), "A file's data must be plain base64, not a data: URL.");
    demandInput(isBase64(body), "A file's data is not base64: it is cut short, or has other characters.");
    return { type: "file", mediaType, data: body.replace(/\s/g, ""), name: name ?? undefined } as const;
  });
  demandInput(parts.some(hasContent), needed);
  return parts;
}

const MAX_NOTE = 16_000;

export function checkNote(note: unknown = ""): void {
  demandInput(
    typeof note === "string" && note.length <= MAX_NOTE,
    `A note must be text of at most ${MAX_NOTE} characters.`,
  );
}
