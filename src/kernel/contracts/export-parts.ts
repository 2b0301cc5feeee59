// An export in parts. Each has the next events, and the files that they wrote.

import type { ThreadExport } from "./thread.ts";

export type Parts = Iterable<ThreadExport> | AsyncIterable<ThreadExport>;

export async function joinParts(parts: Parts): Promise<ThreadExport> {
  const all: ThreadExport[] = [];
  for await (const part of parts) all.push(part);
  return {
    ...(all[0] as ThreadExport),
    events: all.flatMap(({ events }) => events),
    files: Object.fromEntries(all.flatMap(({ files }) => Object.entries(files))),
  };
}
