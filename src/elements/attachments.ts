// From the files that a person picked to the parts of a message.

import { toBase64 } from "../kernel/base/bytes.ts";
import type { FilePart } from "../kernel/contracts/model.ts";
import { type Input, textPart } from "../kernel/contracts/parts.ts";
import { Problem } from "./problem.ts";
import type { ChatMessage } from "./types.ts";

/** In bytes, of all the files in one message. */
export const MAX_ATTACHED = 32 * 2 ** 20;

/** Splits new files into those that still fit in a message with `attached`, and those that do not. */
export function fitting(
  attached: readonly File[],
  added: readonly File[],
): { fit: File[]; tooLarge: File[] } {
  let room = attached.reduce((left, { size }) => left - size, MAX_ATTACHED);
  const fit: File[] = [];
  const tooLarge: File[] = [];
  for (const file of added) {
    if (file.size > room) tooLarge.push(file);
    else {
      fit.push(file);
      room -= file.size;
    }
  }
  return { fit, tooLarge };
}

async function partOf(file: File): Promise<FilePart> {
  const { name, type } = file;
  // A folder, or a file that has changed on disk since it was picked.
  const bytes = await file.arrayBuffer().catch(() => Promise.reject(new Problem("fileUnreadable", { name })));
  return {
    type: "file",
    name,
    mediaType: type || "application/octet-stream",
    data: toBase64(new Uint8Array(bytes)),
  };
}

export async function inputOf({ text, files }: ChatMessage): Promise<Input> {
  if (!files.length) return text;
  return [...(text.trim() ? [textPart(text)] : []), ...(await Promise.all(files.map(partOf)))];
}
