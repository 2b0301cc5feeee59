// A small model guesses what a file holds, and does not think of searching for a tool. So both are looked up for it,
// by ordinary calls, which approval rules and guards see like any other.

import type { ModelCall, ToolCall, ToolSpec } from "../../kernel/index.ts";
import { askedIn, callTo, type Done } from "./log.ts";
import { previewOf } from "./table.ts";
import type { Task } from "./task.ts";

const MAX_READS = 3;
const MAX_QUERY = 200;
const TABLE = /\.[ct]sv$/i;
const PICTURE = /\.(?:png|jpe?g|gif|webp)$/i;

const has = ({ tools }: ModelCall, tool: string): boolean => tools.some(({ name }) => name === tool);

/** Whether a text has the name whole. Only ASCII counts as part of it, since some languages put no space round a name. */
function names(text: string, name: string): boolean {
  const pieces = text.split(name);
  return pieces.some(
    (after, at) => at > 0 && !/[\w.-]$/.test(pieces[at - 1] as string) && !/^\.?\w/.test(after),
  );
}

/** The thread's own files that the task names. */
export function filesNamed(call: ModelCall): string[] {
  const asked = askedIn(call).normalize().toLowerCase();
  const paths = [...call.stored.index.keys()];
  const byPath = paths.filter((path) => names(asked, path.toLowerCase()));
  const byName = paths.filter((path) => names(asked, path.replace(/.*\//, "").toLowerCase()));
  return [...new Set([...byPath, ...byName])];
}

export function readFirst({ call, wish }: Task, paths: readonly string[]): ToolCall[] {
  if (!has(call, "read_file")) return [];
  const withCode = has(call, "run_code") && wish !== "edit";
  return paths
    .filter((path) => !PICTURE.test(path))
    .slice(0, MAX_READS)
    .map((file_path) =>
      withCode && TABLE.test(file_path) ? previewOf(file_path) : callTo("read_file", { file_path }),
    );
}

export function findFirst(call: ModelCall): ToolCall[] {
  const query = askedIn(call).trim().slice(0, MAX_QUERY).toWellFormed();
  return query && has(call, "find_tools") ? [callTo("find_tools", { query })] : [];
}

/** The tools that the latest search gave. Its result may be an error, or the preview of one that was too long. */
export function toolsFound(done: readonly Done[]): ToolSpec[] {
  try {
    const found = JSON.parse(done.findLast(({ name }) => name === "find_tools")?.result ?? "[]");
    return found.filter((spec: ToolSpec) => spec.name && spec.description && spec.input);
  } catch {
    return [];
  }
}
