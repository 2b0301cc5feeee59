// Attachments that cannot go in a request. They are kept as files of the thread, and the model is told where.

import {
  type FileChange,
  type FilePart,
  fileChange,
  fromBase64,
  type Message,
  type ModelCall,
  type Part,
  type Plugin,
  type StoredFiles,
} from "../kernel/index.ts";
import { countParts, countTokens, fitStart } from "./tokens.ts";

export const UPLOADS = "/uploads/";

/** One message's attachments may take this many tokens, or half the model's window if that is less. */
const MAX_TOKENS = 100_000;
const PREVIEW_TOKENS = 200;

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

function textIn(file: FilePart): string | undefined {
  try {
    return new TextDecoder("utf-8", { fatal: true }).decode(fromBase64(file.data));
  } catch {
    return undefined;
  }
}

/** A text file is sent as its text, so one that has none can never fit. */
function countPart(part: Part): number {
  if (!isFile(part) || !/^text\/|[/+](json|xml)\b/i.test(part.mediaType)) return countParts([part]);
  const text = textIn(part);
  return text === undefined ? Infinity : countTokens(text);
}

export const countMessage = ({ content }: Message): number =>
  content.reduce((sum, part) => sum + countPart(part), 0);

/** The paths given out in each thread, with the data for each, since a file is stored some time after it is named. */
const claims = new WeakMap<StoredFiles, Map<string, string>>();

/** The event that keeps a file, under a name that no other content has. */
export async function upload(stored: StoredFiles, file: FilePart): Promise<FileChange> {
  const claimed = claims.get(stored) ?? new Map<string, string>();
  claims.set(stored, claimed);
  const name =
    file.name
      ?.normalize()
      .slice(-100)
      .replace(/.*[/\\]/s, "")
      .replace(/^\.+|[^\p{L}\p{M}\p{N} .()-]/gu, "_") ||
    `file.${/\/(\w{1,9})/.exec(file.mediaType)?.[1] ?? "bin"}`;
  const change = await fileChange(stored, UPLOADS, bytesOf(file) ?? file.data);

  for (let number = 1; ; number++) {
    const path = UPLOADS + (number > 1 ? name.replace(/(\.\w+)?$/, `-${number}$&`) : name);
    const old = stored.index.get(path);
    const isFree = old
      ? old.size === change.size && (await stored.blob(old.seq)) === change.blob
      : (claimed.get(path) ?? file.data) === file.data && !stored.folders.has(`${path}/`);
    if (!isFree) continue;
    claimed.set(path, file.data);
    return { ...change, path };
  }
}

export const uploadAll = (stored: StoredFiles, parts: readonly Part[]): Promise<FileChange[]> =>
  Promise.all(parts.filter(isFile).map((file) => upload(stored, file)));

export const announce = ({ path, size }: FileChange): string =>
  `[A file of ${size} bytes could not be sent to you. It is kept at ${path}]`;

/** The `fitAttachments` of `files()` and of `compaction()`: those that are too large, or of the wrong type, go to files. */
export function attachmentFitter(): NonNullable<Plugin["fitAttachments"]> {
  /** How many messages of a history have been looked at. It is a new array after any change but growth. */
  const checked = new WeakMap<readonly Message[], number>();
  return (call, overflowed) => {
    const { history } = call;
    const from = overflowed ? 0 : (checked.get(history.messages) ?? 0);
    const finish = (hasMoved: boolean) => {
      checked.set(history.messages, history.messages.length);
      return hasMoved;
    };
    const hasFiles = history.messages.slice(from).some(({ content }) => content.some(isFile));
    return hasFiles ? moveAttachments(call, from, overflowed).then(finish) : finish(false);
  };
}

async function moveAttachments(call: ModelCall, from: number, overflowed: boolean): Promise<boolean> {
  const { model, history } = call;
  const { messages } = history;
  let limit = Math.min(MAX_TOKENS, (model.contextWindow ?? Infinity) / 2);
  // The server has said that this is too much, so whatever makes up a good part of it goes.
  if (overflowed) limit = Math.min(limit, messages.reduce((sum, each) => sum + countMessage(each), 0) / 4);

  const files: FileChange[] = [];
  const changes: [number, Message][] = [];
  for (let index = from; index < messages.length; index++) {
    const { role, content } = messages[index] as Message;
    let room = limit;
    let kept = content;
    for (const file of role === "user" ? content.filter(isFile) : []) {
      const tokens = countPart(file);
      if (tokens <= room && model.accepts?.(file.mediaType) !== false) {
        room -= tokens;
        continue;
      }
      const change = await upload(call.stored, file);
      const start = fitStart(textIn(file) ?? "", PREVIEW_TOKENS)
        .split("\n", 5)
        .join("\n");
      const text = `\n${announce(change)}${start && !start.includes("\0") ? ` It starts:\n${start}` : ""}\n`;
      files.push(change);
      kept = kept.map((part) => (part === file ? { type: "text", text } : part));
    }
    if (kept !== content) changes.push([index, { role, content: kept }]);
  }
  if (files.length) await call.store(...files, { type: "revision", changes });
  return files.length > 0;
}
