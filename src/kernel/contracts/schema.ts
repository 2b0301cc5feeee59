// Schemas: what a model is shown of them, and how a value is held to one.

import type { StandardJSONSchemaV1, StandardSchemaV1 } from "@standard-schema/spec";
import { andThen } from "../base/async.ts";
import { demand } from "../base/checks.ts";
import { coded, messageOf } from "../base/errors.ts";
import type { JsonSchema } from "./model.ts";

/** A Standard Schema that can describe itself as JSON Schema, or plain JSON Schema. */
export type Schema = StandardSchemaV1 | JsonSchema;

/** The type that a schema validates to. Plain JSON Schema carries none, so it gives `Plain`. */
export type Infer<S, Plain = Record<string, unknown>> = S extends StandardSchemaV1
  ? StandardSchemaV1.InferOutput<S>
  : Plain;

export type Checked = { value: unknown; problem?: undefined } | { value?: undefined; problem: string };

/** Gives what is wrong with a value, if anything, by a plain JSON Schema. */
export type Validate = (
  schema: JsonSchema,
  value: unknown,
) => string | undefined | Promise<string | undefined>;

const SHAPES = ["properties", "$ref", "anyOf", "oneOf", "allOf", "enum", "const"];

const jsonForms = new WeakMap<Schema, JsonSchema>();

const standardOf = (schema: Schema) =>
  (schema as StandardSchemaV1)["~standard"] as
    | (StandardSchemaV1.Props & Partial<StandardJSONSchemaV1.Props>)
    | undefined;

/** The schema as JSON Schema. `what` names it in the error if it is unusable. */
export function jsonOf(schema: Schema, what = "A schema"): JsonSchema {
  demand(schema, `${what} is missing. Give a Standard Schema or JSON Schema.`);
  try {
    const json = jsonForms.get(schema) ?? convert(schema, what);
    jsonForms.set(schema, json);
    return json;
  } catch (error) {
    const cure = /^Date/.test(messageOf(error)) ? " (for a date, use z.iso.datetime())" : "";
    const failure = coded(error, "invalid_config", `${what} cannot be given as JSON Schema`);
    failure.message += cure;
    throw failure;
  }
}

function convert(schema: Schema, what: string): JsonSchema {
  const standard = standardOf(schema);
  if (standard) {
    demand(
      standard.jsonSchema,
      `${what} has no JSON Schema. Use zod 4.2 or later, or wrap a valibot schema in toStandardJsonSchema.`,
    );
    const { $schema: _, ...json } = standard.jsonSchema.input({ target: "draft-2020-12" });
    return json;
  }
  const json = schema as JsonSchema;
  // Unknown keywords are ignored, so a bare `{ city: z.string() }` would let everything pass.
  const hasShape = typeof [json.type].flat()[0] === "string" || SHAPES.some((keyword) => keyword in json);
  demand(
    hasShape || Object.keys(json).length === 0,
    `${what} has no type. Put its fields in z.object(), or in { type: "object", properties }.`,
  );
  return json;
}

/** As `jsonOf`, but it also refuses a schema that nothing could check. Validation is never skipped. */
export function usableJson(schema: Schema, validate: Validate | undefined, what = "A schema"): JsonSchema {
  const json = jsonOf(schema, what);
  demand(
    validate || standardOf(schema),
    `${what} is plain JSON Schema, which needs the jsonSchema() plugin.`,
  );
  return json;
}

export function check(
  schema: Schema,
  value: unknown,
  validate: Validate | undefined,
): Checked | Promise<Checked> {
  const standard = standardOf(schema);
  if (!standard) {
    const json = usableJson(schema, validate);
    return andThen(validate?.(json, value), (problem) => (problem === undefined ? { value } : { problem }));
  }
  return andThen(standard.validate(value), checkedOf);
}

function checkedOf(result: StandardSchemaV1.Result<unknown>): Checked {
  if (!result.issues) return { value: result.value };
  const problems = Array.from(result.issues, ({ path = [], message }) => {
    const keys = Array.from(path, (step) => String(typeof step === "object" ? step.key : step));
    return keys.length ? `/${keys.join("/")}: ${message}` : message;
  });
  // The first few problems are enough for a model to mend its input.
  return { problem: problems.slice(0, 5).join("; ") };
}
