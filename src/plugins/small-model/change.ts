// A small model rewrites a short text well, but botches the arguments of `edit_file`, and fills in those of `write_file`
// before it knows what to write. So it first names the file, and is then asked for the text.

import type { ModelCall, ModelRequest, Part, ToolCall, ToolSpec } from "../../kernel/index.ts";
import { callTo, type Done, doneFor, logOf, type Made, withoutNumbers } from "./log.ts";
import { objectOf, type Question } from "./question.ts";
import { avoid, type Task } from "./task.ts";
import { pathIn, type Wish } from "./wish.ts";

/** A longer text takes too long to write out, and comes back with slips. */
const MAX_REWRITE = 1000;
const MAX_CHOICES = 300;
const STRING = { type: "string" };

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
export const byPathAlone = (tools: readonly ToolSpec[], wish: Wish | undefined): ToolSpec[] =>
  tools.flatMap((tool) => {
    const { name, input } = tool;
    if (!("file_path" in Object(input.properties))) return tool;
    // Asked to change one line, the model would delete the file, or write that line over it.
    if (wish === "edit" && (name === "write_file" || name === "delete_file")) return [];
    const description = BY_PATH.get(name);
    return description ? { name, description, input: objectOf({ file_path: STRING }) } : tool;
  });

/** The latest read of a file, unless the file has changed since. */
function readOf(path: string, done: readonly Done[]): Done | undefined {
  const latest = done.findLast(
    ({ name, input, failed }) => pathIn(input) === path && (name === "read_file" || !failed),
  );
  return latest?.name === "read_file" ? latest : undefined;
}

/** The read that must come before the next planned change. For a new file, it shows that no mount has one. */
export function readBeforeChange({ planned: [change] }: Task, call: ModelCall): ToolCall[] {
  if (!change || !isChange(change) || !call.tools.some(({ name }) => name === "read_file")) return [];
  const file_path = pathIn(change.input);
  return readOf(file_path, doneFor(call)) ? [] : [callTo("read_file", { file_path })];
}

/** The file's text, if the read gave all of it and it is short. */
function shortText({ input, result }: Done): string | undefined {
  const isWhole = !input.offset && /^1\t/.test(result) && !/\n(?!\d+\t)/.test(result);
  return isWhole && result.length <= MAX_REWRITE ? withoutNumbers(result).trimEnd() : undefined;
}

const edit = (file_path: string, old_string: unknown, new_string: unknown): ToolCall[] =>
  old_string === new_string ? [] : [callTo("edit_file", { file_path, old_string, new_string })];

const linesOf = (text: string): string[] => text.split("\n").filter((line) => line.trim());

/** Takes the change off the plan. With no calls for it, the model has left the file as it is. */
function carryOut(task: Task, calls: ToolCall[]): ToolCall[] {
  const change = task.planned.splice(0, 1);
  task.hasWritten = true;
  if (!calls.length) avoid(task, change);
  return calls;
}

/** A line with its line break, so that removing it leaves no empty line. */
function withBreak(line: string, lines: readonly string[]): string {
  if (line !== lines[0]) return `\n${line}`;
  return lines.length > 1 ? `${line}\n` : line;
}

function linesQuestion(content: Part[], file_path: string, page: string, task: Task): Question {
  // Left to copy a line, the model misquotes it.
  const lines = [...new Set(linesOf(withoutNumbers(page)))];
  const old_line = lines.length > 0 && lines.length <= MAX_CHOICES ? { ...STRING, enum: lines } : STRING;
  return {
    system: PATCH,
    content,
    output: objectOf({ edits: { type: "array", items: objectOf({ old_line, new_lines: STRING }) } }),
    read({ edits }) {
      if (!Array.isArray(edits)) return undefined;
      const calls = edits.flatMap((each) => {
        const { old_line, new_lines } = Object(each);
        return edit(file_path, new_lines === "" ? withBreak(old_line, lines) : old_line, new_lines);
      });
      return carryOut(task, calls);
    },
  };
}

/** The text for the next planned change. The model may leave the file as it is. */
export function changeQuestion(request: ModelRequest, call: ModelCall, task: Task): Question | undefined {
  const [change] = task.planned;
  if (!change || !isChange(change) || readBeforeChange(task, call).length) return undefined;
  const file_path = pathIn(change.input);
  const read = readOf(file_path, doneFor(call));
  const omitted = read ? [read] : [];

  const isNew = change.name === "write_file" && (!read || read.failed);
  if (isNew || call.stored.index.get(file_path)?.size === 0) {
    return {
      system: WRITE,
      content: logOf(request, call, { last: [`What is the text of ${file_path}?`], omitted }),
      output: objectOf({ text: STRING }),
      read: ({ text }) =>
        typeof text === "string"
          ? carryOut(task, [callTo("write_file", { file_path, content: text })])
          : undefined,
    };
  }

  if (read?.failed) {
    carryOut(task, []);
    return undefined;
  }

  const before = read && task.byLines !== change && shortText(read);
  if (before) {
    const file = `File ${file_path}:\n${JSON.stringify({ text: `${before}\n` })}`;
    return {
      // Next to the file, the notes would be copied into it.
      system: `${call.preface ?? ""}\n\n${REWRITE}`.trim(),
      content: logOf(request, call, { omitted, file, notes: "" }),
      output: objectOf({ text: STRING }),
      read({ text }) {
        if (typeof text !== "string") return undefined;
        if (linesOf(text).length >= linesOf(before).length)
          return carryOut(task, edit(file_path, before, text.trimEnd()));
        // The model may have given only the part that changes. If it meant to remove lines, it can name them.
        task.byLines = change;
        return [];
      },
    };
  }

  const content = logOf(request, call, { last: [`Which lines of ${file_path} change?`] });
  return linesQuestion(content, file_path, read?.result ?? "", task);
}
