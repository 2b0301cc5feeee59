// What both SQL stores have: a table of keys and values, and text in a form that it can hold.

import { demand } from "../../kernel/base/checks.ts";
import type { SharingOptions } from "../sharing/share.ts";

export interface SqlOptions extends SharingOptions {
  /** The table's name, with or without a schema. Give each kind of agent its own. Default `sele`. */
  table?: string;
}

// Postgres refuses NUL, UTF-8 has no half of a surrogate pair, and some drivers drop a byte order mark. Each is stored
// as U+0001 and four hex digits, which keeps ASCII keys in their order and leaves JSON readable.
// biome-ignore lint/suspicious/noControlCharactersInRegex: they are what is escaped
const UNSAFE = /[\0\x01\ufeff\ud800-\udfff]/gu;
// biome-ignore lint/suspicious/noControlCharactersInRegex: it marks an escape
const ESCAPED = /\x01([0-9a-f]{4})/g;

export const encode = (text: string): string =>
  text.replace(UNSAFE, (unit) => `\x01${unit.charCodeAt(0).toString(16).padStart(4, "0")}`);

export const decode = (text: string): string =>
  text.replace(ESCAPED, (_, hex) => String.fromCharCode(Number.parseInt(hex, 16)));

export interface Row {
  key: string;
  value: string;
}

export const entryOf = ({ key, value }: Row): [string, string] => [decode(key), decode(value)];

/** The first key that a listing may give, and a key above all that it may, as they are stored. */
export function rangeOf(prefix: string, after?: string): [from: string, below: string] {
  // No stored key has a NUL, so U+0001 makes the very next one.
  const from = after && after >= prefix ? `${encode(after)}\x01` : encode(prefix);
  return [from, `${encode(prefix)}\x80`];
}

/** A name cannot be a parameter, so it is checked and quoted. Postgres cuts names at 63, and one gets "_append". */
export function quotedTable(name: string): string {
  demand(
    typeof name === "string" && /^([\w-]{1,63}\.)?[\w-]{1,56}$/.test(name),
    'table must be a name of up to 56 letters, digits, "_" and "-", with or without a schema, as in "app.threads".',
  );
  return `"${name.replace(".", '"."')}"`;
}
