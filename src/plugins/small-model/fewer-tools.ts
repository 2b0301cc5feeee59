// A shorter list of tools. Each tool and option is one more wrong choice for a small model, and more for it to read.

import type { ToolSpec } from "../../kernel/index.ts";

/** The options of the file tools that are left out. They still work, and an error that calls for one names it. */
const RARE_OPTIONS = new Map([
  ["read_file", ["column", "encoding"]],
  ["edit_file", ["replace_all"]],
  ["grep", ["path", "glob", "encoding"]],
]);

export function fewerTools(tools: readonly ToolSpec[]): ToolSpec[] {
  return tools.filter(isNeeded).map((tool) => {
    const rare = RARE_OPTIONS.get(tool.name);
    if (!rare) return tool;
    const kept = Object.entries(tool.input.properties ?? {}).filter(([name]) => !rare.includes(name));
    return { ...tool, input: { ...tool.input, properties: Object.fromEntries(kept) } };
  });
}

function isNeeded({ name, input }: ToolSpec): boolean {
  const { subagent_type } = (input.properties ?? {}) as { subagent_type?: { enum?: string[] } };
  // Subagents that the app declared are there to be used.
  if (name === "task") return subagent_type?.enum?.join() !== "general-purpose";
  return name !== "write_todos" && name !== "glob";
}
