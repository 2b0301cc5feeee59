// Attachments, kept as files of the thread so that tools can read them.

import {
  type FileChange,
  type FilePart,
  fileChange,
  fromBase64,
  hash,
  type Message,
  type Part,
  type StoredFiles,
} from "../kernel/index.ts";
import { toText } from "./files/text.ts";
import { countParts, countTokens } from "./tokens.ts";

export const UPLOADS = "/uploads/";
/** How the text starts that stands in for an attachment which the model has not been given. */
export const NOT_SENT = "\n[A file of ";

export const isFile = (part: Part): part is FilePart => part.type === "file";

/** The parts of messages, with the content of each tool result in its place. */
export const partsOf = (messages: readonly Message[]): Part[] =>
  messages.flatMap(({ content }) =>
    content.flatMap((part) => (part.type === "tool-result" ? part.content : part)),
  );

/** Older threads may hold data that is not base64. */
export function bytesOf({ data }: FilePart): Uint8Array | undefined {
  try {
    return fromBase64(data);
  } catch {
    return undefined;
  }
}

/** A text file is sent as UTF-8, so one that is not can never fit. */
export function countPart(part: Part): number {
  if (!isFile(part) || !/^text\/|[/+](json|xml)\b/i.test(part.mediaType)) return countParts([part]);
  try {
    return countTokens(toText("", fromBase64(part.data)));
  } catch {
    return Infinity;
  }
}

export const countMessage = ({ content }: Message): number =>
  content.reduce((sum, part) => sum + countPart(part), 0);

/** The paths given out in each thread, with the data for each, since a file is stored some time after it is named. */
const claims = new WeakMap<StoredFiles, Map<string, string>>();

/** The event that keeps a file, under a name that no other content has. */
export async function upload(stored: StoredFiles, file: FilePart): Promise<FileChange> {
  const claimed = claims.get(stored) ?? new Map<string, string>();
  claims.set(stored, claimed);
  for (const path of claimed.keys()) if (stored.index.has(path)) claimed.delete(path);
  const name =
    file.name
      ?.normalize()
      .slice(-100)
      .replace(/.*[/\\]/s, "")
      .replace(/^\.+|[^\p{L}\p{M}\p{N} .()-]/gu, "_") ||
    `file.${/\/(\w{1,9})/.exec(file.mediaType)?.[1] ?? "bin"}`;
  const change = await fileChange(stored, UPLOADS, bytesOf(file) ?? file.data);
  change.hash = hash(change.blob as string);
  const [, stem, extension] = /^(.*?)(\.\w+)?$/.exec(name) as string[];

  for (let number = 1; ; number++) {
    const path = UPLOADS + (number > 1 ? `${stem}-${number}${extension ?? ""}` : name);
    const old = stored.index.get(path);
    const isFree = old
      ? old.size === change.size &&
        // Reading every file of this name would make each upload dearer than the last.
        (old.hash ?? change.hash) === change.hash &&
        (await stored.blob(old.seq)) === change.blob
      : (claimed.get(path) ?? file.data) === file.data && !stored.folders.has(`${path}/`);
    if (!isFree) continue;
    claimed.set(path, file.data);
    return { ...change, path };
  }
}

export const uploadAll = (stored: StoredFiles, parts: readonly Part[]): Promise<FileChange[]> =>
  Promise.all(parts.filter(isFile).map((file) => upload(stored, file)));
