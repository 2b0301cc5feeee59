// Replacing text in a file.

import { COMPARED, nearest } from "./nearest.ts";
import { plain } from "./text.ts";

const SPACES = "[ \u00a0\u2007\u202f]";
/** A pattern for a longer text might be more than an engine can compile. */
const MAX_LOOSE = 4000;

/**
 * Finds `wanted` from a position, and gives its start and end. If the text does not have it exactly, it may have it
 * with what a model cannot see or type: no-break spaces, and accents that are stored apart from their letters.
 */
export function finder(text: string, wanted: string): (from: number) => [number, number] | undefined {
  if (wanted.length > MAX_LOOSE || text.includes(wanted)) {
    return (from) => {
      const start = text.indexOf(wanted, from);
      return start < 0 ? undefined : [start, start + wanted.length];
    };
  }
  const source = wanted.normalize().replace(/./gsu, (letter) => {
    const apart = letter.normalize("NFD");
    if (apart !== letter) return `(?:${letter}|${apart})`;
    return RegExp(SPACES).test(letter) ? SPACES : letter.replace(/[\\^$.*+?()[\]{}|]/, "\\$&");
  });
  const loose = RegExp(`${source}(?!\\p{M})`, "gu");
  return (from) => {
    loose.lastIndex = from;
    const match = loose.exec(text);
    return match ? [match.index, loose.lastIndex] : undefined;
  };
}

/**
 * Replaces text, whatever line endings the file has. All that lies outside a match stays as it was, and new lines end
 * as the file's first line does.
 */
export function replaceText(text: string, oldString: string, newString: string, all?: boolean): string {
  const wanted = plain(oldString);
  if (!wanted) throw new Error("old_string is empty. To write a whole file, use write_file.");
  const find = finder(plain(text), wanted);
  let match = find(0);
  if (!match) throw new Error("old_string is no longer in the file. Read it again.");
  // A search that starts inside a pair of surrogates finds the same match again.
  if (!all && find(match[0] + ([...wanted][0] as string).length)) {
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
  for (; match; match = find(seenAt)) {
    result += text.slice(kept, advanceTo(match[0])) + replacement;
    kept = advanceTo(match[1]);
  }
  return result + text.slice(kept);
}

const bare = (text: string): string => text.normalize("NFD").replace(/[\s\p{M}\p{Cf}]/gu, "");

/** Shows the lines most like the first line of `wanted` that the file lacks. */
export function notInFile(text: string, wanted: string): Error {
  const lines = text.split("\n", 20_000);
  const wrong = wanted.split("\n", 100).find((line) => !text.includes(line)) ?? wanted;
  const isClose = bare(wanted) && bare(text).includes(bare(wanted));
  const near = nearest(wrong, lines).map((at) => `\n${at + 1}\t${lines[at]?.slice(0, COMPARED)}`);
  const cause = isClose
    ? "differs from the file only in tabs, spaces, line breaks or accents"
    : "is not in the file";
  const help = near.length ? `The nearest lines:${near.join("")}` : "Call read_file to see it.";
  return new Error(`old_string ${cause}. Copy it exactly, without line numbers. ${help}`);
}
