// An export as a thread in memory, which has no model and none of the app's tools, and so can do nothing.

import { createAgent } from "../core.ts";
import type { Model, Thread, ThreadExport } from "../kernel/index.ts";
import { files } from "../plugins/files/plugin.ts";
import { type ExportSource, readExport } from "../testing/read-export.ts";

const model: Model = { id: "none", generate: () => Promise.reject(new Error("An export is not run.")) };

export async function openExport(source: ExportSource): Promise<{ thread: Thread; exported: ThreadExport }> {
  const exported = await readExport(source);
  const thread = await createAgent({ model, plugins: [files()] }).import(exported, {
    id: crypto.randomUUID(),
  });
  return { thread, exported };
}
