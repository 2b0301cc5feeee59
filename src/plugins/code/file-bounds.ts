// Which files a script may change, when its caller has set a bound on that.

import type { Scope, SeleError } from "../../kernel/index.ts";
import { normalizePath } from "../files/paths.ts";
import type { Request } from "./sandbox/messages.ts";

export interface FileBounds {
  /** The script cannot write, edit or delete a file. */
  read_only?: boolean;
  /** It can change only the files that it has made itself. */
  new_files_only?: boolean;
}

const CHANGES_FILES = ["write_file", "edit_file", "delete_file"];

/** Gives the function that says why a request is refused, if it is. With no bound, there is none. */
export function refusals({ read_only, new_files_only }: FileBounds, scope: Scope) {
  if (!read_only && !new_files_only) return undefined;
  const made = new Set<string>();
  return async ({ id, kind, name, input }: Request): Promise<string | undefined> => {
    if (kind !== "tool" || !CHANGES_FILES.includes(name)) return undefined;
    if (read_only) return "This script may only read files. Return the result instead.";
    const path = normalizePath(String(Object(input).file_path));
    if (!made.has(path) && !(await isFree(path, `${id} free`, scope)))
      return `This script may only make new files, and ${path} is there already.`;
    made.add(path);
    return undefined;
  };
}

/** It goes on record, since a script that is resumed would find its own files there. */
const isFree = (path: string, step: string, scope: Scope): Promise<boolean> =>
  scope.step(step, ({ files }) =>
    files.readBytes(path).then(
      () => false,
      (error: SeleError) => error.code === "file_not_found",
    ),
  );
