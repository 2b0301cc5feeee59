// The schemas of questions, and the JSON in their answers.

import { type JsonSchema, parseExactJson } from "../../kernel/index.ts";
import type { Json } from "./task.ts";

export const STRING = { type: "string" };

export const oneOf = (choices: readonly string[]): JsonSchema => ({ ...STRING, enum: choices });

export const objectOf = (properties: Json): JsonSchema => ({
  type: "object",
  properties,
  required: Object.keys(properties),
  additionalProperties: false,
});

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

/** The object in a reply, or an empty one. */
export function jsonIn(reply: string): Json {
  try {
    return parseExactJson(reply.slice(reply.indexOf("{"), reply.lastIndexOf("}") + 1)) as Json;
  } catch {
    return {};
  }
}

export const asText = (value: unknown): string | undefined => (typeof value === "string" ? value : undefined);
