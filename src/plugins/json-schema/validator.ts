// Checking a value against plain JSON Schema, and saying what is wrong in words that a model can act on.

import { type OutputUnit, Validator } from "@cfworker/json-schema";
import type { JsonSchema } from "../../kernel/index.ts";
import { follow, stepsOf } from "../json-pointer.ts";

const validators = new WeakMap<JsonSchema, Validator>();

/** What each keyword asks of a value, with `%` for what the schema gives it. */
const DEMANDS: Record<string, string> = {
  type: "be of type %",
  enum: "be one of %",
  const: "be %",
  minimum: "be at least %",
  maximum: "be at most %",
  exclusiveMinimum: "be more than %",
  exclusiveMaximum: "be less than %",
  multipleOf: "be a multiple of %",
  minLength: "have at least % characters",
  maxLength: "have at most % characters",
  minItems: "have at least % items",
  maxItems: "have at most % items",
  minProperties: "have at least % fields",
  maxProperties: "have at most % fields",
  pattern: "match /%/",
  format: "be a valid %",
  false: "be left out",
};

/** These errors only say that something inside failed, and its own error follows. */
const WRAPPER =
  /^(A subschema|Items did|Property "|Instance does not match (any sub|every|"\w+" schema|exactly.*\(0))/;

/** What is wrong with a value, if anything. */
export function validateJson(schema: JsonSchema, value: unknown): string | undefined {
  // The validator annotates its schema, so it gets a copy.
  const validator = validators.get(schema) ?? new Validator(structuredClone(schema), "2020-12", false);
  validators.set(schema, validator);
  const { valid, errors } = validator.validate(value);
  if (valid) return undefined;

  const causes = errors.filter(({ error }) => !WRAPPER.test(error));
  let previous: string | undefined;
  // The first few problems are enough for a model to mend its input.
  return causes.slice(0, 5).reduce((text, error) => {
    const member = /.*(any|one)Of\/\d+/.exec(error.keywordLocation)?.[0];
    const joint = member && previous && member !== previous ? ", or " : "; ";
    previous = member;
    return (text && text + joint) + inPlainWords(schema, error);
  }, "");
}

function inPlainWords(
  schema: JsonSchema,
  { keyword, keywordLocation, instanceLocation, error }: OutputUnit,
): string {
  const steps = stepsOf(instanceLocation);
  if (keyword === "required") return `${[...steps, /"(.*)"/s.exec(error)?.[1]].join(".")} is required`;
  const name = steps.join(".") || "the value";
  const demand = DEMANDS[keyword];
  const asked = keyword === "false" || follow(schema, keywordLocation);
  if (!demand || asked === undefined) return `${name}: ${error.replace("Instance", "it")}`;
  const shown = [asked]
    .flat()
    .map((each) => (each && typeof each === "string" ? each : JSON.stringify(each)));
  return `${name} must ${demand.replace("%", () => shown.join(keyword === "type" ? " or " : ", "))}`;
}
