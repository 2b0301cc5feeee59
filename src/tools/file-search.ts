import { countTokens } from "../context/tokens.ts";
import { globMatcher } from "../files/glob.ts";
import { compileFinder, grepText } from "../files/grep.ts";
import { NOTE_TOKENS } from "../files/page.ts";
import { asDirectory, checkPath, parentOf } from "../files/paths.ts";
import { plain } from "../files/text.ts";
import type { FileInfo } from "../kernel/files.ts";
import type { ToolContext } from "../kernel/tool.ts";

export interface SearchInput {
  path: string;
  pattern: string;
  glob?: string;
  ignore_case?: boolean;
}

async function filesAt({ files }: ToolContext, given: string, shallow?: boolean): Promise<FileInfo[]> {
  const path = checkPath(given);
  const inside = await files.backend.list(asDirectory(path), shallow);
  if (inside.length || path === "/") return inside;
  return (await files.backend.list(parentOf(path), true)).filter((file) => file.path === path);
}

function bounded(lines: string[], budget: number): string {
  let room = budget - NOTE_TOKENS;
  return lines.filter((line) => (room -= countTokens(line) + 1) > 0).join("\n") || "No matches.";
}

export async function ls({ path }: SearchInput, context: ToolContext): Promise<string> {
  return bounded(
    (await filesAt(context, path, true)).map((file) => `${file.path}\t${file.size}`),
    context.budget,
  );
}

export async function glob({ path, pattern }: SearchInput, context: ToolContext): Promise<string> {
  const matches = globMatcher(pattern);
  const paths = (await filesAt(context, path)).map((file) => file.path);
  return bounded(
    paths.filter((file) => matches(file.slice(asDirectory(path).length))),
    context.budget,
  );
}

export async function grep(input: SearchInput, context: ToolContext): Promise<string> {
  const find = await compileFinder(input.pattern, input.ignore_case);
  const lines: string[] = [];
  for (const { path } of await filesAt(context, input.path)) {
    for (const line of grepText(plain(await context.files.read(path)), find, 200))
      lines.push(`${path}:${line}`);
  }
  return bounded(lines, context.budget);
}
