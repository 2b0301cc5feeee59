// Telling the model what files there are, so that it need not think of looking.

import { type ModelCall, type ToolSpec, textOf } from "../../kernel/index.ts";
import { lastNote } from "../notes.ts";
import { isReserved, type Mounts } from "./mounts.ts";

const MAX_LENGTH = 1000;
const HEADING = "Your tools can read and change these files:";

const canRead = (tools: readonly ToolSpec[]): boolean => tools.some(({ name }) => name === "read_file");

/** A mount may be huge or far away, so only its directory is named. */
export function tellOfMounts(mounts: Mounts, tools: readonly ToolSpec[]): string | undefined {
  const dirs = Object.keys(mounts).join(" ");
  return dirs && canRead(tools) ? `Call ls to see the files in: ${dirs}` : undefined;
}

/** Adds a note before a new message, unless the model knows the files already. Earlier requests stay as they were. */
export function tellOfFiles(call: ModelCall): void {
  const last = call.history.messages.at(-1);
  if (last?.role !== "user" || last.content[0]?.type === "tool-result") return;
  // A planner has its tools listed in its prompt.
  if (!canRead(call.tools) && !textOf(last.content).includes("- read_file:")) return;
  const lines = listOf(call.stored.index.keys());
  if (!lines.length) return;
  const known = knownLines(call);
  if (known.size !== lines.length || lines.some((line) => !known.has(line)))
    call.note = [HEADING, ...lines].join("\n");
}

function listOf(paths: Iterable<string>): string[] {
  const lines: string[] = [];
  let length = HEADING.length;
  let more = 0;
  for (const path of paths) {
    if (isReserved(path)) continue;
    if (length + path.length >= MAX_LENGTH) more++;
    else {
      lines.push(path);
      length += path.length + 1;
    }
  }
  return more ? [...lines, `[${more} more. Use glob or ls.]`] : lines;
}

/** The latest list that the model was given, with the files that it has written or deleted since. */
function knownLines(call: ModelCall): Set<string> {
  const { history, stored } = call;
  const { text, index } = lastNote(call, HEADING);
  const known = new Set(text?.split("\n").slice(1));
  for (const part of history.messages.slice(index + 1).flatMap(({ content }) => content)) {
    if (part.type !== "tool-call") continue;
    const path: string = Object(part.input).file_path;
    if (part.name === "write_file" && stored.index.has(path)) known.add(path);
    if (part.name === "delete_file" && !stored.index.has(path)) known.delete(path);
  }
  return known;
}
