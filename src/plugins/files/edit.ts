// Replacing text in a file.

import { COMPARED, nearest } from "./nearest.ts";
import { plain } from "./text.ts";

/**
 * Replaces exact text, whatever line endings the file has. All that lies outside a match stays as it was, and new
 * lines end as the file's first line does.
 */
export function replaceText(text: string, oldString: string, newString: string, all?: boolean): string {
  const seen = plain(text);
  const wanted = plain(oldString);
  if (!wanted) throw new Error("old_string is empty. To write a whole file, use write_file.");
  let match = seen.indexOf(wanted);
  if (match < 0) throw new Error("old_string is no longer in the file. Read it again.");
  if (!all && seen.includes(wanted, match + 1)) {
    throw new Error("old_string occurs more than once. Add text around it, or set replace_all.");
  }
  const replacement = plain(newString).replaceAll("\n", /\r\n?|\n/.exec(text)?.[0] ?? "\n");

  // Two cursors move together: one in the text as seen, one in the text as stored.
  let seenAt = 0;
  let storedAt = text[0] === "\ufeff" ? 1 : 0;
  function advanceTo(position: number): number {
    for (; seenAt < position; seenAt++) storedAt += text.startsWith("\r\n", storedAt) ? 2 : 1;
    return storedAt;
  }

  let result = "";
  let kept = 0;
  for (; match >= 0; match = seen.indexOf(wanted, seenAt)) {
    result += text.slice(kept, advanceTo(match)) + replacement;
    kept = advanceTo(match + wanted.length);
  }
  return result + text.slice(kept);
}

/** Shows the lines most like the first line of `wanted` that the file lacks. */
export function notInFile(text: string, wanted: string): Error {
  const lines = text.split("\n", 20_000);
  const wrong = wanted.split("\n", 100).find((line) => !text.includes(line)) ?? wanted;
  const near = nearest(wrong, lines).map((at) => `\n${at + 1}\t${lines[at]?.slice(0, COMPARED)}`);
  const help = near.length ? `The nearest lines:${near.join("")}` : "Call read_file to see it.";
  return new Error(`old_string is not in the file. Copy it exactly, without line numbers. ${help}`);
}
