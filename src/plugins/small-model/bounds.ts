// What the request wants of the files bounds the tools that are offered, and the calls that run.

import type { ToolCall, ToolSpec } from "../../kernel/index.ts";
import { normalizePath } from "../files/paths.ts";
import type { Done, Line } from "./log.ts";
import type { Task, Wish } from "./task.ts";

export const CHANGES_FILES = ["write_file", "edit_file", "delete_file"];

/** Without a wish, nothing is known against any change. */
const mayChangeAny = (wish?: Wish): boolean => !wish || wish === "edit" || wish === "delete";

export const allowedTools = ({ request, wish }: Task): ToolSpec[] =>
  request.tools.filter(
    ({ name }) =>
      mayChangeAny(wish) || !CHANGES_FILES.includes(name) || (wish === "create" && name === "write_file"),
  );

export const pathIn = (input: unknown): string => normalizePath(String(Object(input).file_path));

/** Whether the file was there before this task. One on a mount is known once it has been read. */
function isOldFile(path: string, { done, call }: Task): boolean {
  const first = done.find(({ input, failed }) => !failed && pathIn(input) === path);
  return first ? first.name !== "write_file" : call.stored.index.has(path);
}

/** A script changes files by `files.write` or by a file tool. */
const mayHaveWritten = ({ name, input, failed }: Done): boolean =>
  !failed &&
  (CHANGES_FILES.includes(name) ||
    ["files.write", ...CHANGES_FILES].some((way) => `${input.code}`.includes(way)));

/** The fact that a wish has not been met, if it has not. */
export const unmet = ({ wish, done }: Task): Line =>
  wish && wish !== "neither" && !done.some(mayHaveWritten) && "No file has changed so far.";

/** The call as it was made, unless it could change a file against the wish. */
export function bound(made: ToolCall, task: Task): ToolCall {
  const { wish, call } = task;
  if (mayChangeAny(wish)) return made;
  if (CHANGES_FILES.includes(made.name)) {
    if (wish === "create" && !isOldFile(pathIn(made.input), task)) return made;
    return { ...made, error: "The request asks for no change to this file, so the call did not run." };
  }
  const limit = wish === "create" ? "new_files_only" : "read_only";
  const isScript = ({ name, input }: ToolSpec) =>
    name === made.name && name === "run_code" && limit in Object(input.properties);
  return call.scopeTools.some(isScript) ? { ...made, input: { ...Object(made.input), [limit]: true } } : made;
}
