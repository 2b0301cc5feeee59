// The work of `ls`, `glob` and `grep`.

import { type FileInfo, SeleError, type ToolContext } from "../../kernel/index.ts";
import { pauser } from "../pauser.ts";
import { clip, countTokens, fitStart } from "../tokens.ts";
import { globMatcher } from "./glob.ts";
import { compileSearch, grepText } from "./grep.ts";
import { withoutGuarded } from "./guarded.ts";
import { NOTE_TOKENS } from "./page.ts";
import { asDirectory, checkPath, parentOf } from "./paths.ts";
import { placeAt, sectionsOf } from "./places.ts";
import { Texts } from "./reading.ts";
import { screened } from "./screened.ts";

export interface SearchInput {
  path: string;
  pattern: string;
  glob?: string;
  ignore_case?: boolean;
  encoding?: string;
}

/** Yields the lines of a result, and `undefined` for work that found none. */
export type Searcher = (input: SearchInput, context: ToolContext) => AsyncGenerator<string | undefined>;

const MAX_EXCERPT = 300;

/** Joins a searcher's lines until the budget is spent, and lets the page handle its events meanwhile. */
export async function collect(
  lines: ReturnType<Searcher>,
  input: SearchInput,
  { budget, signal }: ToolContext,
): Promise<string> {
  const shown: string[] = [];
  let room = budget - NOTE_TOKENS / 2;
  const pause = pauser();
  for await (const line of lines) {
    await pause();
    signal.throwIfAborted();
    if (line === undefined) continue;
    const cost = countTokens(line) + 1;
    if (cost > room) {
      return `${shown.join("\n") || clip(line, room - 5)}\n[There is more. Narrow the path or the pattern.]`;
    }
    shown.push(line);
    room -= cost;
  }
  return shown.join("\n") || nothingFound(input);
}

function nothingFound({ pattern, path, glob }: SearchInput): string {
  if (!pattern) return "Nothing found.";
  const where = glob ? `${path}, in files like ${glob}` : path;
  return `Nothing found for ${fitStart(pattern, 20)} under ${where}. glob matches file names, and grep their text. Try the path /, a shorter pattern or ignore_case.`;
}

/** What lies under `path`, or the file itself if it names one. */
export async function filesAt(path: string, { files }: ToolContext, shallow?: boolean): Promise<FileInfo[]> {
  const dir = asDirectory(checkPath(path));
  const inside = await (shallow ? files.children(dir) : files.list(dir));
  if (inside.length || dir === "/") return inside;
  const siblings = await files.children(parentOf(path));
  const entry = siblings.find((sibling) => asDirectory(sibling.path) === dir);
  if (!entry) throw new SeleError("file_not_found", `There is nothing at ${path}. Try the path /.`);
  return entry.path === dir ? [] : [entry];
}

/** Tests the paths found at `base` against a glob that is absolute, or relative to `base`. */
function pathFilter(pattern: string, base: string): (path: string) => boolean {
  const matches = globMatcher(pattern.normalize().replace(/^\.\//, ""));
  if (pattern[0] === "/") return matches;
  return (path) => matches(path.slice((path === base ? parentOf(path) : asDirectory(base)).length));
}

export const ls: Searcher = async function* (input, context) {
  for (const { path, size, modified } of await filesAt(input.path, context, true)) {
    yield path.endsWith("/")
      ? path
      : `${path}\t${size} bytes\t${new Date(modified).toISOString().slice(0, 19)}Z`;
  }
};

export const glob: Searcher = async function* (input, context) {
  const wanted = pathFilter(input.pattern, input.path);
  for (const { path } of await filesAt(input.path, context)) yield wanted(path) ? path : undefined;
};

/** Whether a search finds anything. It pauses as the search does. */
function* hasLine(lines: Iterable<string | undefined>): Generator<undefined, boolean> {
  for (const line of lines) {
    if (line !== undefined) return true;
    yield;
  }
  return false;
}

export const grep: Searcher = async function* (input, context) {
  const search = await compileSearch(input.pattern, input.ignore_case);
  const width = Math.min(MAX_EXCERPT, Math.floor(context.budget / 2));
  // As in ripgrep, a filter without a slash applies at any depth.
  const filter =
    input.glob && pathFilter(input.glob.includes("/") ? input.glob : `**/${input.glob}`, input.path);
  const found: FileInfo[] = [];
  for (const file of await filesAt(input.path, context)) {
    if (!filter || filter(file.path)) found.push(file);
    if (filter) yield;
  }
  const { files, notice } = await withoutGuarded(found, context);
  // First, so that a long result cannot push it out.
  yield notice;

  const texts = new Texts(files, context, input.encoding);
  for await (const { path, bytes, text, isDocument } of texts) {
    // A guard may be slow or paid for, so it is asked only about files that match.
    if (!(yield* hasLine(grepText(path, text, search, width)))) continue;
    const shown = (await screened(context, text, input.encoding ? bytes : undefined).catch(texts.skip)) ?? "";
    const sections = isDocument ? sectionsOf(shown) : [];
    yield* grepText(path, shown, search, width, (line) => placeAt(sections, line));
  }
  yield texts.notice;
};
