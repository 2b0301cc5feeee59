// Searching text for a pattern, without ever stalling the page.

import { loaded, messageOf } from "../../kernel/index.ts";
import { linesOf, plain } from "./text.ts";

/** What the built-in engine and RE2 have in common. */
interface Regex {
  test(text: string): boolean;
  exec(text: string): (string[] & { index?: number }) | null;
}

export interface Search {
  bare: Regex;
  /** The pattern with one character on each side, so that the edge of a slice never passes for the edge of a line. */
  framed: Regex;
  /** How many characters may be searched in one go without a noticeable pause. */
  reach: number;
}

// Ordinary characters and escaped punctuation.
const LITERAL = /^([^\\^$.*+?()[\]{}|]|\\\W)*$/;
// A search takes at most the size of the pattern times the length of the text. This much takes about 0.1 s.
const WORK = 2 ** 22;
const MAX_PROGRAM_SIZE = 4096;

/** The built-in engine backtracks, so it gets only literal text. RE2 takes linear time, but is a large download. */
export async function compileSearch(given: string, ignoreCase?: boolean): Promise<Search> {
  // Text is searched with its accents composed, however it is stored.
  const pattern = given.normalize();
  if (LITERAL.test(pattern)) {
    const compile = (source: string) => new RegExp(source, ignoreCase ? "si" : "s");
    return { bare: compile(pattern), framed: compile(`.${pattern}.`), reach: WORK / (pattern.length + 1) };
  }
  const { RE2JS } = await loaded(import("re2js"));
  const compile = (source: string) =>
    RE2JS.compile(source, RE2JS.MULTILINE | (ignoreCase ? RE2JS.CASE_INSENSITIVE : 0));
  try {
    const bare = compile(pattern);
    if (bare.programSize() > MAX_PROGRAM_SIZE) throw new Error("The pattern repeats too much");
    return { bare, framed: compile(`(?s:.)(?:${pattern})(?s:.)`), reach: WORK / bare.programSize() };
  } catch (error) {
    throw new Error(`${messageOf(error)}. Use RE2 syntax, and put \\ before a literal ( [ { . * + or ?`);
  }
}

/** Excerpts centred on the matches in a long line, each with the column at which `read_file` finds it. */
function* excerpts(
  label: () => string,
  stored: string,
  { framed, reach }: Search,
  width: number,
): Generator<string | undefined> {
  const line = stored.normalize();
  const padded = `\n${line}\n`;
  let shownUntil = -1;
  for (let from = 0; from <= line.length; ) {
    const slice = padded.slice(from, from + reach);
    const match = framed.test(slice) && framed.exec(slice);
    if (!match) {
      if (from + reach >= padded.length) return;
      // Slices overlap by half, so any match shorter than that lies wholly in one of them.
      from += Math.floor(reach / 2);
      yield;
      continue;
    }
    const start = from + (match.index ?? 0);
    const length = (match[0] ?? "").length - 2;
    from = start + Math.max(length, 1);
    if (start + length <= shownUntil) {
      yield;
      continue;
    }
    const column = Math.max(0, start - Math.max(0, Math.floor((width - length) / 2)));
    shownUntil = column + width;
    yield `${label()} [column ${line === stored ? column : storedColumn(stored, column)}] ${line.slice(column, shownUntil).toWellFormed()}`;
  }
}

/** Where a column of a line's composed form lies in the line as it is stored. */
function storedColumn(stored: string, column: number): number {
  let [low, high] = [0, stored.length];
  while (low < high) {
    const middle = (low + high + 1) >> 1;
    if (stored.slice(0, middle).normalize().length <= column) low = middle;
    else high = middle - 1;
  }
  return low;
}

/**
 * Yields `path:line: text` for each match, showing at most `width` characters. In between it yields `undefined`,
 * so that the caller can pause. `placeOf` names the page, sheet or heading of a document's line.
 */
export function* grepText(
  path: string,
  text: string,
  search: Search,
  width: number,
  placeOf?: (line: number) => string,
): Generator<string | undefined> {
  // Most files have no match, and need not be split.
  if (text.length <= search.reach && !search.bare.test(plain(text).normalize())) return yield;
  let number = 0;
  let searched = 0;
  function label(): string {
    const place = placeOf?.(number);
    return `${path}:${number}:${place ? ` [${place}]` : ""}`;
  }
  for (const line of linesOf(text)) {
    number++;
    if (line.length > width) yield* excerpts(label, line, search, width);
    else if (search.bare.test(line.normalize())) yield `${label()} ${line}`;
    // Even an empty line costs something.
    searched += line.length + 10;
    if (searched > search.reach) {
      searched = 0;
      yield;
    }
  }
  yield;
}
