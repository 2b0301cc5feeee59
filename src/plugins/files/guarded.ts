// A rule on `read_file` guards the file, so a search must not show what such a file holds.

import type { FileInfo, ToolContext } from "../../kernel/index.ts";

const NAMED = 5;

/** The files that a search may read, and what to tell the model of the others, if there are any. */
export async function withoutGuarded(
  found: readonly FileInfo[],
  { needsApproval }: ToolContext,
): Promise<{ files: FileInfo[]; notice?: string }> {
  const files: FileInfo[] = [];
  const guarded: string[] = [];
  for (const file of found) {
    if (await needsApproval("read_file", { file_path: file.path })) guarded.push(file.path);
    else files.push(file);
  }
  if (!guarded.length) return { files };
  const names = guarded.slice(0, NAMED).join(", ") + (guarded.length > NAMED ? ", …" : "");
  return {
    files,
    notice: `[Files left out because reading them needs approval: ${guarded.length} (${names}). Use read_file to ask for one.]`,
  };
}
