// Tools that another program defines: an MCP server, or an AG-UI client.
import type { StandardJSONSchemaV1, StandardSchemaV1 } from "@standard-schema/spec";
import { hash } from "../kernel/base/ids.ts";
import type { JsonSchema } from "../kernel/contracts/model.ts";
import { isObject } from "../models/json.ts";
import { mendSchema, withLegalNames } from "./foreign-schema.ts";

const MAX_NAME = 64;

/**
 * A name that every provider takes. It depends on no other tool, so stored calls and approval rules still match
 * when the list changes.
 */
export function aliasOf(prefix: string, name: string): string {
  const whole = prefix ? `${prefix}_${name}` : name;
  const legal = whole.replace(/[^\w-]/g, "_");
  if (legal && legal === whole && legal.length <= MAX_NAME) return legal;
  const suffix = `_${hash(whole)}`;
  return legal.slice(0, MAX_NAME - suffix.length) + suffix;
}

/** A schema that the model sees with its flaws mended, and that lets any object pass unless `findProblem` objects. */
export function foreignSchema(
  given: unknown,
  findProblem?: (schema: JsonSchema, value: unknown) => Promise<string | undefined>,
): StandardSchemaV1 & StandardJSONSchemaV1 {
  const schema = mendSchema(given);
  const json = withLegalNames(schema);
  return {
    "~standard": {
      version: 1,
      vendor: "sele",
      jsonSchema: { input: () => json, output: () => json },
      async validate(value) {
        const message = isObject(value) ? await findProblem?.(schema, value) : "Expected an object.";
        return message ? { issues: [{ message }] } : { value };
      },
    },
  };
}
