// Values as JSON, which is how all of them are stored.

import { demandInput } from "./checks.ts";
import { coded } from "./errors.ts";

const MAX_DEPTH = 500;
const MAX_GIVEN = 2 ** 20;

/** A copy of a value that came from outside, refused unless it is JSON of a size that suits an event. */
export function givenJson<T>(what: string, value: T, max = MAX_GIVEN): T {
  try {
    demandInput((JSON.stringify(value) ?? "").length <= max, `${what} may have at most ${max} characters.`);
    return jsonForm(value);
  } catch (error) {
    throw coded(error, "invalid_input", `${what} must be JSON`);
  }
}

const TOKEN = /"[^"\\]*(?:\\.[^"\\]*)*"|-?\d[\d.e+-]*/gi;
const digitsOf = (number: string) => number.replace(/e.*|\D/gi, "").replace(/^0+|(?<!0)0+$/g, "");

/**
 * As `JSON.parse`, for what a model wrote. A number too large to keep all its digits, such as a 64-bit id, becomes a
 * string of them, so that nothing acts on a rounded one.
 */
export function parseExactJson(text: string): unknown {
  const value = JSON.parse(text);
  if (!/\d{16}|\de\+?\d\d/i.test(text)) return value;
  const isRounded = (token: string) => Math.abs(+token) >= 1e15 && digitsOf(token) !== digitsOf(`${+token}`);
  return JSON.parse(text.replace(TOKEN, (token) => (isRounded(token) ? `"${token}"` : token)));
}

/**
 * A copy of `value` as it will come back from the store, so that a live run and a replay see the same thing. Half a
 * surrogate pair, which providers refuse, is mended on the way. Plain data is copied rather than printed and parsed,
 * which is five times as fast, and this runs for every event.
 */
export function jsonForm<T>(value: T): T {
  return copy(value, 0) as T;
}

function copy(value: unknown, depth: number): unknown {
  if (typeof value === "string") return value.toWellFormed();
  if (value === undefined || value === null || typeof value === "boolean") return value;
  // Adding zero turns -0 into 0.
  if (typeof value === "number") return Number.isFinite(value) ? value + 0 : null;
  return copyObject(value, depth);
}

function copyObject(value: object, depth: number): unknown {
  if (depth > MAX_DEPTH) throw new TypeError(`The value is circular, or nested over ${MAX_DEPTH} deep.`);
  const isArray = Array.isArray(value);
  const isPlain = isArray || Object.getPrototypeOf(value) === Object.prototype;
  if (!isPlain || typeof (value as Date).toJSON === "function") {
    const json = JSON.stringify(value);
    return json && copy(JSON.parse(json), depth);
  }
  if (isArray) {
    const list = [...value];
    for (let index = 0; index < list.length; index++) list[index] = copy(list[index], depth + 1) ?? null;
    return list;
  }

  let object: Record<string, unknown> = {};
  for (const key in value) {
    const item = copy(value[key as keyof object], depth + 1);
    if (item === undefined) continue;
    // Assigning to this key would set the prototype.
    if (key === "__proto__") object = { ...object, [key]: item };
    else object[key] = item;
  }
  return object;
}

/** As `JSON.stringify`, but it also writes what that refuses or empties: a BigInt, a Map, a Set, an Error. */
export const toJson = (value: unknown): string | undefined =>
  JSON.stringify(value, (_, item: unknown) => {
    if (typeof item === "bigint") return String(item);
    if (item instanceof Error) return { ...item, name: item.name, message: item.message };
    if (item instanceof Map && [...item.keys()].every((key) => typeof key === "string"))
      return Object.fromEntries(item);
    return item instanceof Map || item instanceof Set ? [...item] : item;
  });
