import { messageOf } from "../kernel/errors.ts";

/** Where the first match at or after `from` starts and ends. */
export type Finder = (text: string, from: number) => [start: number, end: number] | undefined;

// Ordinary characters and escaped punctuation.
const LITERAL = /^([^\\^$.*+?()[\]{}|]|\\\W)*$/;

/** The built-in engine backtracks, so it gets only literal text. RE2 takes linear time, but is a large download. */
export async function compileFinder(pattern: string, ignoreCase?: boolean): Promise<Finder> {
  if (LITERAL.test(pattern)) {
    const literal = new RegExp(pattern, ignoreCase ? "gi" : "g");
    return (text, from) => {
      literal.lastIndex = from;
      const match = literal.exec(text);
      return match ? [match.index, literal.lastIndex] : undefined;
    };
  }
  const { RE2JS } = await import("re2js");
  try {
    const regex = RE2JS.compile(pattern, RE2JS.MULTILINE | (ignoreCase ? RE2JS.CASE_INSENSITIVE : 0));
    return (text, from) => {
      const matcher = regex.matcher(text);
      return matcher.find(from) ? [matcher.start(), matcher.end()] : undefined;
    };
  } catch (error) {
    throw new Error(`${messageOf(error)}. Use RE2 syntax, with \\ before a literal ( [ { . * + or ?`);
  }
}

/** `line: text` for each matching line. A long line gives an excerpt of `width` characters around each match. */
export function* grepText(text: string, find: Finder, width: number): Generator<string> {
  if (!find(text, 0)) return;
  let number = 0;
  for (const line of text.split("\n")) {
    number++;
    const match = find(line, 0);
    if (match) yield `${number}: ${line.slice(0, width)}`;
  }
}
