// The tools as a small model is told of them. Each tool and option is one more wrong choice, and more to read.

import type { JsonSchema, ToolSpec } from "../../kernel/index.ts";

/** Sele's own tools in fewer words, and the options of each that are left out. */
const PLAINER = new Map([
  ["ls", { description: "List the files.", rare: [] }],
  ["read_file", { description: "Read a file.", rare: ["limit", "column", "encoding"] }],
  ["grep", { description: "Search the files for a word.", rare: ["path", "glob", "encoding"] }],
  ["run_code", { rare: ["read_only", "new_files_only"] }],
]);

/** `hasFiles` is false until files are known of. There may be mounts, so `ls` stays. */
export function fewerTools(tools: readonly ToolSpec[], hasFiles: boolean): ToolSpec[] {
  // Without `ls`, a tool of such a name is the app's own.
  const hasFileTools = tools.some(({ name }) => name === "ls");
  return tools.filter(isNeeded).flatMap((tool) => {
    const { name, input } = tool;
    if (!hasFileTools && name !== "run_code") return tool;
    if (!hasFiles && (name === "read_file" || name === "grep")) return [];
    const plainer = PLAINER.get(name);
    if (!plainer) return tool;
    const description =
      plainer.description ?? (hasFiles ? tool.description : "Run JavaScript, to calculate.");
    const kept = Object.entries(input.properties ?? {}).filter(([option]) => !plainer.rare.includes(option));
    return { ...tool, description, input: { ...input, properties: Object.fromEntries(kept) } };
  });
}

function isNeeded({ name, input }: ToolSpec): boolean {
  const { subagent_type } = (input.properties ?? {}) as { subagent_type?: { enum?: string[] } };
  // Subagents that the app declared are there to be used.
  if (name === "task") return subagent_type?.enum?.join() !== "general-purpose";
  return name !== "write_todos" && name !== "glob";
}

/** Such as `- move(id, column: "todo"|"done", note?): Move a card.` */
export function describe({ name, description, input }: ToolSpec): string {
  const required = (input.required ?? []) as string[];
  const fields = Object.entries((input.properties ?? {}) as Record<string, JsonSchema>).map(
    ([key, schema]) => `${key}${required.includes(key) ? "" : "?"}${describeValue(schema)}`,
  );
  return `- ${name}(${fields.join(", ")}): ${description}`;
}

function describeValue({ description, ...schema }: JsonSchema): string {
  const note = description ? ` (${description})` : "";
  if (Array.isArray(schema.enum))
    return `: ${schema.enum.map((each) => JSON.stringify(each)).join("|")}${note}`;
  if (schema.type === "string") return note;
  const isPlain = ["number", "integer", "boolean"].includes(schema.type as string);
  return `: ${isPlain ? schema.type : JSON.stringify(schema)}${note}`;
}
