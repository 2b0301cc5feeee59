// Helpers for JSON that comes from a server or goes to one.
import { parseExactJson } from "../kernel/base/json.ts";

export type JsonObject = Record<string, unknown>;

export const isObject = (value: unknown): value is JsonObject =>
  typeof value === "object" && value !== null && !Array.isArray(value);

/** `undefined` if `text` is not JSON. */
export function parseJson(text: string): unknown {
  try {
    return parseExactJson(text);
  } catch {
    return undefined;
  }
}

/** A copy without lone surrogates. A single one, even in a key, makes a server refuse the whole request. */
export function wellFormed<T>(value: T): T {
  if (typeof value === "string") return value.toWellFormed() as T;
  if (Array.isArray(value)) return value.map(wellFormed) as T;
  return isObject(value) ? (Object.fromEntries(Object.entries(value).map(wellFormed)) as T) : value;
}
