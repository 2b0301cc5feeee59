// The variables in a ReWOO plan, which stand for earlier steps' results.

import { parseExactJson } from "../kernel/index.ts";

// `#E1`, perhaps with fields, as in `#E1.items[0].id`. It matches neither `#E10` in part nor a colour such as `#E10000`.
const VARIABLE = /(#E\d{1,3})(?![a-zA-Z\d])((?:\.\w+|\[\d+\])*)/g;

/** The variables in a step's input, at any depth. */
export function variablesIn(input: unknown): string[] {
  if (typeof input === "string") return Array.from(input.matchAll(VARIABLE), ([, name]) => name as string);
  return isObject(input) ? Object.values(input).flatMap(variablesIn) : [];
}

/** Fills in the variables. A string that is one variable becomes its value, whatever the type. */
export function substitute(input: unknown, values: ReadonlyMap<string, unknown>): unknown {
  if (Array.isArray(input)) return input.map((item) => substitute(item, values));
  if (isObject(input)) {
    return Object.fromEntries(Object.entries(input).map(([key, item]) => [key, substitute(item, values)]));
  }
  if (typeof input !== "string") return input;

  const [first] = input.matchAll(VARIABLE);
  if (first?.[0] === input) return lookUp(values, first[1] as string, first[2] as string);
  return input.replace(VARIABLE, (_, name, fields) => asText(lookUp(values, name, fields)));
}

/** Throws if an object lacks a field. After any other value, the rest is text, as in `#E1.txt`. */
function lookUp(values: ReadonlyMap<string, unknown>, name: string, fields: string): unknown {
  let value = values.get(name);
  for (const { 0: field, index } of fields.matchAll(/\.\w+|\[\d+\]/g)) {
    const object = isObject(value) ? value : parsed(value);
    if (!isObject(object)) return asText(value) + fields.slice(index);
    const key = field.replace(/\W/g, "");
    if (!Object.hasOwn(object, key))
      throw new Error(`${name}${fields.slice(0, index)} has no field "${key}".`);
    value = object[key];
  }
  return value;
}

/** Many tools, and the model, give their JSON as text. */
function parsed(value: unknown): unknown {
  try {
    return parseExactJson(String(value));
  } catch {
    return undefined;
  }
}

export const asText = (value: unknown): string => (typeof value === "string" ? value : JSON.stringify(value));

const isObject = (value: unknown): value is Record<string, unknown> =>
  typeof value === "object" && value !== null;
