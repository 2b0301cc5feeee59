/** @jsxImportSource preact */
// What a call of a file tool would do, against the file as it is now.

import type { Failure } from "../../kernel/base/errors.ts";
import { useChat } from "../context.ts";
import { Fields } from "../log/fields.tsx";
import { Diff } from "../ui/blocks.tsx";
import { isRecord } from "../ui/format.ts";
import { useLoaded } from "../ui/hooks.ts";

interface Change {
  file_path: string;
  content?: string;
  old_string?: string;
  new_string?: string;
  replace_all?: boolean;
}

/** The fields that each tool reads. An input with any other is shown whole, so that nothing hides behind a diff. */
const FIELDS = new Map([
  ["write_file", ["file_path", "content"]],
  ["edit_file", ["file_path", "old_string", "new_string", "replace_all"]],
  ["delete_file", ["file_path"]],
]);

export const isFileChange = (name: string, input: unknown): input is Change =>
  isRecord(input) &&
  typeof input.file_path === "string" &&
  Object.entries(input).every(
    ([field, value]) =>
      FIELDS.get(name)?.includes(field) && (field === "replace_all" || typeof value === "string"),
  );

function versions(current: string, { content = "", old_string, new_string = "", replace_all }: Change) {
  if (old_string === undefined) return { before: current, after: content };
  if (!current.includes(old_string)) return { before: old_string, after: new_string };
  return {
    before: current,
    after: current[replace_all ? "replaceAll" : "replace"](old_string, () => new_string),
  };
}

/** How many unchanged lines are shown on each side. */
const CONTEXT = 2;
/** A longer run of lines is drawn as one. */
const MAX_LINES = 500;

/** The stretch from the first line that changes to the last, as it is and as it would be. */
function changedStretch({ before, after }: { before: string; after: string }): string[] {
  const linesOf = (text: string) => (text ? text.replace(/\n$/, "").split("\n") : []);
  const [old, next] = [linesOf(before), linesOf(after)];
  const most = Math.min(old.length, next.length);
  let [start, end] = [0, 0];
  while (start < most && old[start] === next[start]) start++;
  while (start + end < most && old.at(-1 - end) === next.at(-1 - end)) end++;
  const marked = (sign: string, lines: string[]) =>
    lines.length > MAX_LINES ? [sign + lines.join("\n")] : lines.map((line) => sign + line);
  return [
    ...marked(" ", old.slice(0, start).slice(-CONTEXT)),
    ...marked("-", old.slice(start, old.length - end)),
    ...marked("+", next.slice(start, next.length - end)),
    ...marked(" ", old.slice(old.length - end).slice(0, CONTEXT)),
  ];
}

export function FileChange({ input }: { input: Change }) {
  const { files } = useChat().thread;
  const { value: current, error } = useLoaded(() => files.read(input.file_path), [files, input.file_path]);
  const isNew = (error as Failure)?.code === "file_not_found";
  // Until the file is read, or if it cannot be, a diff would claim too much.
  if (current === undefined && !isNew) return <Fields value={input} />;
  return (
    <div class="file-change">
      <p class="aside">{input.file_path}</p>
      <Diff lines={changedStretch(versions(current?.replaceAll("\r\n", "\n") ?? "", input))} />
    </div>
  );
}
