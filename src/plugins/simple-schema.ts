// The schemas of the built-in tools. They use so little of JSON Schema that they need no validator.

import type { JsonSchema, Schema } from "../kernel/index.ts";

/** All the keywords that are checked. */
export interface Simple {
  type: "object" | "array" | "string" | "integer" | "number" | "boolean";
  properties?: Record<string, Simple>;
  required?: string[];
  items?: Simple;
  enum?: string[];
  minimum?: number;
  maxLength?: number;
}

export const string: Simple = { type: "string" };
export const boolean: Simple = { type: "boolean" };

export const object = (required: Record<string, Simple>, optional: Record<string, Simple> = {}): Simple => ({
  type: "object",
  properties: { ...required, ...optional },
  required: Object.keys(required),
});

function problemsIn(value: unknown, schema: Simple, name: string): string[] {
  const {
    type,
    properties = {},
    required = [],
    items,
    enum: choices,
    minimum = -Infinity,
    maxLength = Infinity,
  } = schema;
  const actual = Array.isArray(value) ? "array" : value === null ? "null" : typeof value;
  if (type === "integer" ? !Number.isInteger(value) : actual !== type)
    return [`${name || "the input"} must be ${/^[aio]/.test(type) ? "an" : "a"} ${type}`];
  if (choices && !choices.includes(value as string)) return [`${name} must be one of ${choices.join(", ")}`];
  if ((value as number) < minimum) return [`${name} must be at least ${minimum}`];
  if ((value as string).length > maxLength) return [`${name} may have at most ${maxLength} characters`];
  if (items)
    return (value as unknown[]).flatMap((item, index) => problemsIn(item, items, `${name}[${index}]`));
  return Object.entries(properties).flatMap(([key, inner]) => {
    const field = (value as Record<string, unknown>)[key];
    const path = name ? `${name}.${key}` : key;
    if (field === undefined) return required.includes(key) ? [`${path} is required`] : [];
    return problemsIn(field, inner, path);
  });
}

/** As a Standard Schema, which the kernel can check by itself. */
export function simpleSchema(schema: Simple): Schema {
  const json = () => schema as unknown as JsonSchema;
  function validate(value: unknown) {
    const problems = problemsIn(value, schema, "");
    return problems.length ? { issues: problems.map((message) => ({ message })) } : { value };
  }
  return { "~standard": { version: 1, vendor: "sele", jsonSchema: { input: json, output: json }, validate } };
}
