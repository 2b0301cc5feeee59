// Asked to add a line, a small model writes it over the last one. So it is offered a plainer tool, which stands for
// a call to `edit_file`.

import type { ToolCall, ToolSpec } from "../../kernel/index.ts";
import { callTo, type Done, withoutNumbers } from "./log.ts";
import { type Json, objectOf } from "./question.ts";
import { pathIn } from "./wish.ts";

export const ADD_LINE = "append_line";

/** The text of each file that has been read whole, and not changed since. */
function textsRead(done: readonly Done[]): Map<string, string> {
  const texts = new Map<string, string>();
  for (const { name, input, result, failed } of done) {
    if (failed) continue;
    const isWhole =
      name === "read_file" && !input.offset && /^1\t/.test(result) && !/\n(?!\d+\t)/.test(result);
    if (isWhole) texts.set(pathIn(input), withoutNumbers(result).trimEnd());
    else texts.delete(pathIn(input));
  }
  return texts;
}

export function addLineTool(done: readonly Done[]): ToolSpec[] {
  const paths = [...textsRead(done).keys()];
  const input = objectOf({ file_path: { type: "string", enum: paths }, line: { type: "string" } });
  return paths.length ? [{ name: ADD_LINE, description: "Add a new line at the end of a file.", input }] : [];
}

export function asEdit(input: Json, done: readonly Done[]): ToolCall | undefined {
  const file_path = pathIn(input);
  const text = textsRead(done).get(file_path);
  if (text === undefined || typeof input.line !== "string") return undefined;
  // As few of the last lines as occur only once.
  let start = text.lastIndexOf("\n") + 1;
  while (text.indexOf(text.slice(start)) < start)
    start = start > 1 ? text.lastIndexOf("\n", start - 2) + 1 : 0;
  const old_string = text.slice(start);
  return callTo("edit_file", { file_path, old_string, new_string: `${old_string}\n${input.line.trimEnd()}` });
}
