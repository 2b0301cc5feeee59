// Checks on what a client sends, made before anything is done with it.

import { type ErrorCode, SeleError } from "../../kernel/base/errors.ts";

export type Fields = Record<string, unknown>;

/** What a field must be: the words for an error, and the test. */
export interface Kind<T> {
  expected: string;
  fits(value: unknown): value is T;
}

export const kind = <T>(expected: string, fits: (value: unknown) => boolean): Kind<T> => ({
  expected,
  fits: fits as Kind<T>["fits"],
});

export const textUpTo = (max: number): Kind<string> =>
  kind(`text of at most ${max} characters`, (value) => typeof value === "string" && value.length <= max);

export const oneOf = <T extends string>(...values: T[]): Kind<T> =>
  kind(values.map((value) => `"${value}"`).join(" or "), (value) => values.includes(value as T));

export const either = <A, B>(a: Kind<A>, b: Kind<B>): Kind<A | B> =>
  kind(`${a.expected}, or ${b.expected}`, (value) => a.fits(value) || b.fits(value));

/** Only the limit on the body bounds this. */
export const TEXT = kind<string>("text", (value) => typeof value === "string");
export const ID = textUpTo(1024);
export const FLAG = kind<boolean>("true or false", (value) => typeof value === "boolean");
export const NUMBER = kind<number>("a number", Number.isFinite);
export const SEQ = kind<number>(
  "the seq of an event or 0",
  (value) => Number.isInteger(value) && (value as number) >= 0,
);
export const OBJECT = kind<Fields>(
  "an object",
  (value) => typeof value === "object" && value !== null && !Array.isArray(value),
);
export const OBJECTS = kind<Fields[]>(
  "a list of objects",
  (value) => Array.isArray(value) && value.every(OBJECT.fits),
);

/** The message never quotes the value, which may be huge, or an object that cannot be made text. */
export function required<T>(
  name: string,
  value: unknown,
  wanted: Kind<T>,
  code: ErrorCode = "invalid_input",
): T {
  if (wanted.fits(value)) return value;
  throw new SeleError(code, `${name} must be ${wanted.expected}.`);
}

/** Many languages write a missing field as `null`. */
export const optional = <T>(
  name: string,
  value: unknown,
  wanted: Kind<T>,
  code?: ErrorCode,
): T | undefined => (value === undefined || value === null ? undefined : required(name, value, wanted, code));

/** A whole number in a query, if it is there. */
export function countIn(query: URLSearchParams, name: string): number | undefined {
  const digits = kind<string>("a whole number, 0 or more", (value) => /^\d{1,16}$/.test(value as string));
  const text = optional(name, query.get(name), digits);
  return text === undefined ? undefined : Number(text);
}
