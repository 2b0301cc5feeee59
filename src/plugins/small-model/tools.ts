// The tools as a small model is told of them. Each tool and option is one more wrong choice, and more to read.

import type { JsonSchema, ToolSpec } from "../../kernel/index.ts";
import { type Json, objectOf } from "./question.ts";

/** The options of Sele's own tools that are left out. */
const RARE_OPTIONS = new Map([
  ["read_file", ["limit", "column", "encoding"]],
  ["grep", ["path", "glob", "encoding"]],
  ["run_code", ["read_only"]],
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

/** The schema of a reply with these fields, made by `fieldsFor` from schemas that `embed` has made fit to lie inside it. */
export function schemaWith(fieldsFor: (embed: (schema: JsonSchema) => JsonSchema) => Json): JsonSchema {
  const $defs: Json = {};
  const fields = fieldsFor(({ $schema: _, ...schema }) => {
    const json = JSON.stringify(schema);
    if (!json.includes('"$ref":"#')) return schema;
    // A reference counts from the root, which is now another.
    const name = `schema${Object.keys($defs).length}`;
    $defs[name] = JSON.parse(json.replaceAll('"$ref":"#', `$&/$$defs/${name}`));
    return { $ref: `#/$defs/${name}` };
  });
  return { ...objectOf(fields), ...(Object.keys($defs).length > 0 && { $defs }) };
}
