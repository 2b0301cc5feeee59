// A small model rewrites a short text well, but botches the arguments of `edit_file`, and fills in those of `write_file`
// before it knows what to write. So it first names the file, and is then asked for the text.

import type { ToolCall, ToolSpec } from "../../kernel/index.ts";
import { allowedTools, pathIn } from "./bounds.ts";
import { asText, objectOf, oneOf, STRING } from "./json.ts";
import { callTo, type Done, type Made, withoutNumbers } from "./log.ts";
import { ask, make, type Question, type Task, type Work } from "./task.ts";

/** A longer text takes too long to write out, and comes back with slips. */
const MAX_REWRITE = 1000;
const MAX_CHOICES = 300;

const BY_PATH = new Map([
  ["edit_file", "Change a file: set, correct, add or remove something in it."],
  ["write_file", "Save something in a new file."],
]);

const WRITE = `You write a new file. Reply in JSON with its text: {"text": "..."}
It holds only what the request asks to save.`;
const REWRITE = `You edit a file. Reply in JSON with its whole new text: {"text": "..."}
Change only what the request asks for, and keep the rest as it is.`;
const PATCH = `You edit a file. Reply in JSON with each line that changes: {"edits": [{"old_line": "...", "new_lines": "..."}]}
Copy old_line exactly. To add a line, give the line before it as old_line, and both as new_lines. To remove it, give "".`;

/** An app may have its own tools of these names, with other arguments. */
export const isChange = ({ name, input }: Made): boolean => BY_PATH.has(name) && "file_path" in Object(input);

/** The tools, with those that write a file taking only its path. */
export const byPathAlone = (task: Task): ToolSpec[] =>
  allowedTools(task).flatMap((tool) => {
    const { name, input } = tool;
    if (!("file_path" in Object(input.properties))) return tool;
    // Asked to change one line, the model would delete the file, or write that line over it.
    if (task.wish === "edit" && (name === "write_file" || name === "delete_file")) return [];
    const description = BY_PATH.get(name);
    return description ? { name, description, input: objectOf({ file_path: STRING }) } : tool;
  });

/** The latest read of a file, unless the file has changed since. */
function readOf(path: string, { done }: Task): Done | undefined {
  const latest = done.findLast(
    ({ name, input, failed }) => pathIn(input) === path && (name === "read_file" || !failed),
  );
  return latest?.name === "read_file" ? latest : undefined;
}

/** The whole calls for changes that have only their paths. There is none for a file that the model leaves as it is. */
export function* changeFiles(changes: readonly ToolCall[], task: Task): Work<ToolCall[]> {
  const paths = [...new Set(changes.map(({ input }) => pathIn(input)))];
  // For a new file, the read shows that no mount has one.
  if (task.call.tools.some(({ name }) => name === "read_file"))
    yield* make(
      paths.filter((path) => !readOf(path, task)).map((file_path) => callTo("read_file", { file_path })),
    );
  const calls: ToolCall[] = [];
  for (const path of paths) {
    const read = readOf(path, task);
    const isNew = changes[0]?.name === "write_file" && (!read || read.isSlip);
    if (isNew || task.call.stored.index.get(path)?.size === 0) calls.push(yield* write(path, read));
    else if (!read?.failed) calls.push(...(yield* edit(path, read, task)));
  }
  return calls;
}

const askForText = (question: Pick<Question, "system" | "log" | "lines">): Work<string> =>
  ask({ ...question, output: objectOf({ text: STRING }), read: ({ text }) => asText(text) });

function* write(file_path: string, read?: Done): Work<ToolCall> {
  const lines = [`What is the text of ${file_path}?`];
  const content = yield* askForText({ system: WRITE, log: { omitted: read && [read] }, lines });
  return callTo("write_file", { file_path, content });
}

const linesOf = (text: string): string[] => text.split("\n").filter((line) => line.trim());

function* edit(file_path: string, read: Done | undefined, { call }: Task): Work<ToolCall[]> {
  const replace = (old_string: string, new_string: string) =>
    old_string === new_string ? [] : [callTo("edit_file", { file_path, old_string, new_string })];
  const before = withoutNumbers(read?.result ?? "").trimEnd();
  if (read && isWholeAndShort(read)) {
    const file = `File ${file_path}:\n${JSON.stringify({ text: `${before}\n` })}`;
    // Next to the file, the notes would be copied into it.
    const system = `${call.preface ?? ""}\n\n${REWRITE}`.trim();
    const after = yield* askForText({ system, log: { omitted: [read], file, notes: "" }, lines: [] });
    // With fewer lines, it may be only the part that changes. If the model meant to remove some, it can name them.
    if (linesOf(after).length >= linesOf(before).length) return replace(before, after.trimEnd());
  }

  // Left to copy a line, the model misquotes it.
  const lines = [...new Set(linesOf(before))];
  const old_line = lines.length > 0 && lines.length <= MAX_CHOICES ? oneOf(lines) : STRING;
  const edits = yield* ask({
    system: PATCH,
    log: {},
    lines: [`Which lines of ${file_path} change?`],
    output: objectOf({ edits: { type: "array", items: objectOf({ old_line, new_lines: STRING }) } }),
    read: ({ edits }) => (Array.isArray(edits) ? edits.map(Object) : undefined),
  });
  return edits.flatMap(({ old_line, new_lines }) =>
    replace(new_lines === "" ? withBreak(old_line, lines) : old_line, new_lines),
  );
}

const isWholeAndShort = ({ input, result }: Done): boolean =>
  !input.offset && /^1\t/.test(result) && !/\n(?!\d+\t)/.test(result) && result.length <= MAX_REWRITE;

/** A line with its line break, so that removing it leaves no empty line. */
function withBreak(line: string, lines: readonly string[]): string {
  if (line !== lines[0]) return `\n${line}`;
  return lines.length > 1 ? `${line}\n` : line;
}
