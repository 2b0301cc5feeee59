// A file's content: its limits, and how it is read as text.

import { type FileContent, SeleError } from "../../kernel/index.ts";

export const MAX_FILE_SIZE = 32 * 2 ** 20;

export function checkSize(path: string, size: number): void {
  if (size > MAX_FILE_SIZE)
    throw new SeleError("file_too_large", `${path} is over the 32 MB limit for a file.`);
}

export const toBytes = (content: FileContent): Uint8Array =>
  typeof content === "string" ? new TextEncoder().encode(content) : content;

export function checkContent(content: FileContent): void {
  if (typeof content === "string" || content instanceof Uint8Array) return;
  throw new SeleError("invalid_input", "A file's content must be a string or a Uint8Array.");
}

/** Strict, because text that was decoded with losses would be written back with them. */
export function toText(path: string, content: FileContent): string {
  if (typeof content === "string") return content;
  try {
    return new TextDecoder("utf-8", { fatal: true, ignoreBOM: true }).decode(content);
  } catch {
    throw new SeleError("invalid_input", `${path} is not UTF-8 text: it is binary, or in another encoding.`);
  }
}

/** Text as the model sees it: no byte order mark, and `\n` for every line ending. */
export const plain = (text: string): string => text.replace(/^\ufeff/, "").replace(/\r\n?/g, "\n");

/** The lines of `plain(text)`, one at a time, since there may be millions. A final line ending starts no new line. */
export function* linesOf(text: string): Generator<string> {
  const ending = /\r\n?|\n|$/g;
  ending.lastIndex = text[0] === "\ufeff" ? 1 : 0;
  while (ending.lastIndex < text.length) yield text.slice(ending.lastIndex, ending.exec(text)?.index);
}
