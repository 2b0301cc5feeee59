// Checks a value against another program's schema. The built-in engine can take years over a pattern, so RE2 runs them.

import type { JsonSchema } from "../kernel/contracts/model.ts";
import { loaded } from "../kernel/index.ts";
import { isObject } from "../models/json.ts";

/** Gives nothing for a pattern that needs backtracking, which only its owner can then apply. */
type Compile = (pattern: string) => ((text: string) => boolean) | undefined;

/** Matches nothing, at once. A pattern after it is never run, and still shows in the validator's message. */
const NEVER = "[]";

/** What is wrong with the value, if anything. */
export async function findProblem(schema: JsonSchema, value: unknown): Promise<string | undefined> {
  const { validateJson } = await loaded(import("../plugins/json-schema/validator.ts"));
  const compile = /"pattern(Properties)?":/.test(JSON.stringify(schema)) ? await linearEngine() : undefined;
  try {
    const problem = validateJson(withVerdicts(schema, [...new Set(textsIn(value))], compile), value);
    return problem?.replace(/must match \/\[\]\((.*?)\)\//g, "must match /$1/");
  } catch {
    // Only its owner can apply this schema.
    return undefined;
  }
}

/** The schema without the keywords that could take long to check. */
export const withoutPatterns = (schema: JsonSchema): JsonSchema => withVerdicts(schema, []);

async function linearEngine(): Promise<Compile> {
  const { RE2JS } = await loaded(import("re2js"));
  return (pattern) => {
    try {
      const compiled = RE2JS.compile(RE2JS.translateRegExp(pattern));
      return (text) => compiled.matcher(text).find();
    } catch {
      return undefined;
    }
  };
}

/** Every string and key. */
function textsIn(value: unknown): string[] {
  if (Array.isArray(value)) return value.flatMap(textsIn);
  return isObject(value) ? Object.entries(value).flatMap(textsIn) : typeof value === "string" ? [value] : [];
}

/** The schema with each pattern replaced by what it says of these texts. A `$ref` may lead anywhere, so all is visited. */
function withVerdicts(root: JsonSchema, texts: string[], compile?: Compile): JsonSchema {
  function visit(node: unknown): unknown {
    if (Array.isArray(node)) return node.map(visit);
    if (!isObject(node)) return node;
    const schema = Object.fromEntries(Object.entries(node).map(([key, inner]) => [key, visit(inner)]));
    const { pattern, patternProperties, format } = schema;
    // The validator's own pattern for this format backtracks.
    if (!isObject(format) && String(format) === "url") delete schema.format;

    if (pattern !== undefined && !isObject(pattern)) {
      delete schema.pattern;
      const matches = compile?.(String(pattern));
      const failing = matches ? texts.filter((text) => !matches(text)) : [];
      // biome-ignore lint/suspicious/noThenProperty: it is JSON Schema's keyword.
      const verdict = { if: { enum: failing }, then: { pattern: `${NEVER}(${pattern})` } };
      if (failing.length) schema.allOf = [schema.allOf ?? [], verdict].flat();
    }
    if (isObject(patternProperties)) {
      delete schema.patternProperties;
      const named = new Map(Object.entries(schema.properties ?? {}));
      for (const [keys, inner] of Object.entries(patternProperties)) {
        const matches = compile?.(keys);
        if (!matches) delete schema.additionalProperties;
        for (const key of matches ? texts.filter(matches) : [])
          named.set(key, { allOf: [named.get(key) ?? {}, inner] });
      }
      schema.properties = Object.fromEntries(named);
    }
    return schema;
  }
  return visit(root) as JsonSchema;
}
