// Mends the JSON Schemas of other programs' tools. A provider refuses a whole request for one flaw in one of them.
import type { JsonSchema } from "../kernel/contracts/model.ts";
import { isObject } from "../models/json.ts";
import { resolve } from "../models/schemas.ts";

const TYPES = ["string", "number", "integer", "boolean", "array", "object", "null"];

/** The names of arguments that Claude takes. */
const LEGAL_NAME = /^[\w.-]{1,64}$/;

// Nothing real is nested deeper, and the stack has an end.
const MAX_DEPTH = 64;

/** Gives the value that a keyword should have, or nothing if it has to go. `inner` mends a schema inside it. */
type Mend = (value: unknown, inner: (schema: unknown) => unknown) => unknown;

const only =
  (isFit: (value: unknown) => unknown): Mend =>
  (value) =>
    isFit(value) ? value : undefined;

const isText = (value: unknown) => typeof value === "string";
const isFilledList = (value: unknown): value is unknown[] => Array.isArray(value) && value.length > 0;

const KEYWORDS = new Map<string, Mend>();
const define = (keywords: string, mend: Mend) => {
  for (const keyword of keywords.split(" ")) KEYWORDS.set(keyword, mend);
};

define("properties patternProperties $defs definitions", (value, inner) =>
  isObject(value)
    ? Object.fromEntries(Object.entries(value).map(([name, schema]) => [name, inner(schema)]))
    : undefined,
);
define("anyOf oneOf allOf prefixItems", (value, inner) =>
  isFilledList(value) ? value.map(inner) : undefined,
);
define("items additionalProperties propertyNames contains not if then else", (value, inner) =>
  typeof value === "boolean" ? value : inner(value),
);
define("required", (value) => (Array.isArray(value) ? [...new Set(value.filter(isText))] : undefined));
define("type", only(isType));
define("pattern", only(isPattern));
define("enum", only(isFilledList));
define("examples", only(Array.isArray));
define("title description format", only(isText));
define("minimum maximum exclusiveMinimum exclusiveMaximum multipleOf", only(Number.isFinite));
define("minLength maxLength minItems maxItems minProperties maxProperties", only(Number.isInteger));

function isType(value: unknown): boolean {
  const types = [value].flat();
  return types.length > 0 && types.every((type) => TYPES.includes(type as string));
}

function isPattern(value: unknown): boolean {
  try {
    return isText(value) && Boolean(new RegExp(value));
  } catch {
    return false;
  }
}

/** A valid schema for an object. What cannot be understood is left out, so the tool's owner has the last word. */
export function mendSchema(given: unknown): JsonSchema {
  const root = isObject(given) ? given : {};

  function mend(schema: unknown, depth: number): JsonSchema {
    // Some servers write `"city": "string"`.
    if (isText(schema) && isType(schema)) return mend({ type: schema }, depth);
    if (!isObject(schema) || depth > MAX_DEPTH) return {};
    // Older drafts write a tuple as a list under `items`.
    const current = Array.isArray(schema.items)
      ? { ...schema, prefixItems: schema.items, items: {} }
      : schema;
    const entries = Object.entries(current).map(([keyword, value]) => {
      if (keyword === "$ref") return [keyword, resolve(root, value) && value];
      const rule = KEYWORDS.get(keyword);
      return [keyword, rule ? rule(value, (inner) => mend(inner, depth + 1)) : value];
    });
    return complete(Object.fromEntries(entries.filter(([, value]) => value !== undefined)));
  }

  return { ...mend(root, 0), type: "object" };
}

/** Adds what JSON Schema lets a writer leave out, and OpenAI or Gemini does not. */
function complete(schema: JsonSchema): JsonSchema {
  if ([schema.type].flat().includes("array")) schema.items ??= {};
  const { properties, required = [] } = schema as { properties?: JsonSchema; required?: string[] };
  if (!properties) return schema;
  const missing = required.filter((name) => !Object.hasOwn(properties, name)).map((name) => [name, {}]);
  return { ...schema, properties: { ...properties, ...Object.fromEntries(missing) } };
}

/** The schema for the model. Arguments with names that Claude refuses, such as `$filter`, are described in words. */
export function withLegalNames(schema: JsonSchema): JsonSchema {
  const properties = Object.entries(schema.properties ?? {});
  const illegal = properties.filter(([name]) => !LEGAL_NAME.test(name));
  if (illegal.length === 0) return schema;
  const required = (schema.required ?? []) as string[];
  const others = {
    properties: Object.fromEntries(illegal),
    required: required.filter((name) => !LEGAL_NAME.test(name)),
  };
  return {
    ...schema,
    description: `${schema.description ?? ""}\nIt also takes these: ${JSON.stringify(others)}`.trim(),
    properties: Object.fromEntries(properties.filter(([name]) => LEGAL_NAME.test(name))),
    required: required.filter((name) => LEGAL_NAME.test(name)),
    additionalProperties: true,
  };
}
