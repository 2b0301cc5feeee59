// What a model gets in place of an attachment that it cannot take: the text, where to read it, or why it cannot be read.

import {
  type FileChange,
  type FilePart,
  type Message,
  type ModelCall,
  type Part,
  type PluginEvent,
  type Reply,
  SeleError,
  textOf,
} from "../kernel/index.ts";
import { decode } from "./files/decode.ts";
import { formatOf } from "./files/formats.ts";
import { countTokens, fitStart, fits } from "./tokens.ts";
import { bytesOf, countMessage, countPart, isFile, NOT_SENT, upload } from "./uploads.ts";

/** One message's attachments may take this many tokens, or half the model's window if that is less. */
const MAX_TOKENS = 100_000;
const PREVIEW_TOKENS = 200;
const UNSEEN = "The model cannot see an attachment.";

// What stands in for a file is stored as text, and this module alone reads it back.
const STARTS = "It starts:";
const BROKEN = "It cannot be read: ";
const ANNOUNCED = /^\n\[A file of \d+ bytes could not be sent to you\. It is kept at ([^\]]+)\] (.*)/;
const WHOLE_TEXT = /^\n\[The text of (\/uploads\/.+):\]\n/;

export const roomFor = ({ model }: ModelCall): number =>
  Math.min(MAX_TOKENS, (model.contextWindow ?? Infinity) / 2);

/** Keeps new attachments that have a name as files, and replaces those that cannot be sent. It says whether it replaced any. */
export async function moveAttachments(call: ModelCall, from: number, overflowed: boolean): Promise<boolean> {
  const { messages } = call.history;
  let limit = roomFor(call);
  // The server has said that this is too much, so whatever makes up a good part of it goes.
  if (overflowed) limit = Math.min(limit, messages.reduce((sum, each) => sum + countMessage(each), 0) / 4);
  // An earlier attachment was kept in its time, and may have been changed or deleted on purpose since.
  const lastReply = messages.findLastIndex(({ role }) => role === "assistant");

  const events: PluginEvent[] = [];
  const changes: [number, Message][] = [];
  for (const [index, { role, content }] of messages.entries()) {
    if (index < from || role !== "user") continue;
    let room = limit;
    const kept: Part[] = [];
    for (const part of content) {
      if (!isFile(part)) {
        kept.push(overflowed ? shortened(part, room) : part);
        continue;
      }
      const tokens = countPart(part);
      if (tokens <= room && (await takes(call, part))) {
        if (part.name && index > lastReply) events.push(await upload(call.stored, part));
        room -= tokens;
        kept.push(part);
      } else {
        const { text, change, warning } = await standIn(call, part, room);
        events.push(change, ...(warning ? [warning] : []));
        room -= countTokens(text);
        kept.push({ type: "text", text });
      }
    }
    if (kept.some((part, at) => part !== content[at])) changes.push([index, { role, content: kept }]);
  }
  // A file that is there already has this content.
  const fresh = events.filter((event) => event.type !== "file" || !call.stored.index.has(event.path));
  if (changes.length) fresh.push({ type: "revision", changes });
  if (fresh.length) await call.store(...fresh);
  return changes.length > 0;
}

/** A model that does not say what it takes is sent everything, but for an Office file that can be given as text. */
async function takes(call: ModelCall, file: FilePart): Promise<boolean> {
  if (call.model.accepts) return call.model.accepts(file.mediaType);
  const bytes = bytesOf(file);
  if (!bytes || !["zip", "compound"].includes(formatOf(bytes) ?? "")) return true;
  return (await call.documentText("", bytes).catch(() => "")) === undefined;
}

interface StandIn {
  text: string;
  /** Keeps the file. */
  change: FileChange;
  warning?: PluginEvent;
}

/** What takes a file's place, within `room` tokens. */
export async function standIn(call: ModelCall, file: FilePart, room: number): Promise<StandIn> {
  const change = await upload(call.stored, file);
  const { path } = change;
  const bytes = bytesOf(file) ?? new Uint8Array(1);
  let text: string;
  try {
    text = (await call.documentText(path, bytes)) ?? decode(path, bytes);
  } catch (thrown) {
    const error = thrown as SeleError;
    const isNew = call.history.task?.content.includes(file);
    if (error.code === "load_failed" || (error.code === "blocked" && isNew)) throw error;
    const cause = `${error.code === "invalid_input" ? "" : BROKEN}${error.message}`;
    const warning = {
      type: "warning",
      code: "attachment_unseen",
      message: `${UNSEEN} ${error.message}`,
    } as const;
    return { text: `${announce(change)} ${cause}\n`, change, warning };
  }
  return {
    text: fits(text, room) ? `\n[The text of ${path}:]\n${text}\n` : announce(change) + preview(text),
    change,
  };
}

/**
 * Fails the run if its answer could only be a guess: about a file that the model has no way to read. Whether a tool can
 * read it is known only later, so it is asked again with each `reply`.
 */
export function refuseToGuess({ history, tools, scopeTools, scope, output }: ModelCall, reply?: Reply): void {
  // In a branch the model may be planning, and get its tools later.
  const hasTools = (scope ? scopeTools : tools).length > 0;
  const isUnaided =
    !scope &&
    reply?.stop === "end" &&
    !reply.content.some(({ type }) => type === "tool-call") &&
    !hasResult(history);
  for (const part of history.task?.content ?? []) {
    const [, path, cause = ""] = ANNOUNCED.exec(textOf([part])) ?? [];
    // A tool of the app's may read a file of an unknown kind, but no fields can be drawn from a broken document.
    const isLong = cause.startsWith(STARTS);
    const guessesFields = output && (cause.startsWith(BROKEN) || (isUnaided && !isLong));
    if (!path || (hasTools && !guessesFields)) continue;
    const why = isLong ? `${path} is too long, and the model has no tool to read it with.` : cause;
    throw new SeleError("unreadable_file", `${UNSEEN} ${why}`);
  }
}

/** Whether a call has succeeded since the task was given, or may have before a summary. */
function hasResult({ messages, task }: ModelCall["history"]): boolean {
  const start = messages.indexOf(task as Message);
  return (
    start < 0 ||
    messages
      .slice(start)
      .some(({ content }) => content.some((part) => part.type === "tool-result" && !part.isError))
  );
}

const announce = ({ path, size }: FileChange): string =>
  `${NOT_SENT}${size} bytes could not be sent to you. It is kept at ${path}]`;

const preview = (text: string): string =>
  ` ${STARTS}\n${fitStart(text, PREVIEW_TOKENS).split("\n", 5).join("\n")}\n`;

/** A text that `standIn` gave whole is cut to its start, if it turns out to be too long. */
function shortened(part: Part, room: number): Part {
  if (part.type !== "text") return part;
  const [heading, path] = WHOLE_TEXT.exec(part.text) ?? [];
  if (!heading || fits(part.text, Math.max(room, 2 * PREVIEW_TOKENS))) return part;
  return {
    type: "text",
    text: `\n[${path} is too long to be sent to you.]${preview(part.text.slice(heading.length))}`,
  };
}
