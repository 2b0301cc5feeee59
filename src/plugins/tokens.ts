// Estimates tokens, and cuts text to fit.

import type { Part } from "../kernel/index.ts";

const IMAGE_TOKENS = 1600;
const PART_OVERHEAD = 8;

/** The kinds of UTF-8 byte, and what each costs in hundredths of a token. The first three make up words. */
const KINDS: [bytes: RegExp, cost: number][] = [
  [/[a-z]/, 25],
  [/[A-Z]/, 25],
  [/\d/, 100],
  [/ /, 25],
  // Only the first byte of a character counts: an emoji, then Chinese and the like, then all else.
  [/[\x80-\xbf]/, 0],
  [/[\xf0-\xff]/, 320],
  [/[\xe0-\xef]/, 160],
  [/./s, 70],
];
const WORD_KINDS = 3;
/** A change of kind inside a word, as in base64, usually starts a new token. */
const CHANGE = 65;
const MAX_CHARACTERS_PER_TOKEN = 4;

/** What a byte costs after another, at `previous * 256 + byte`. Branching on every character is far slower. */
const COSTS = costTable();

function costTable(): Uint16Array {
  const kinds = Array.from({ length: 256 }, (_, byte) =>
    KINDS.findIndex(([bytes]) => bytes.test(String.fromCharCode(byte))),
  );
  const rows = KINDS.map((_, previous) =>
    Uint16Array.from(kinds, (kind) => {
      const isChange = kind !== previous && Math.max(kind, previous) < WORD_KINDS;
      return (KINDS[kind]?.[1] as number) + (isChange ? CHANGE : 0);
    }),
  );
  const table = new Uint16Array(256 * 256);
  for (const [byte, kind] of kinds.entries()) table.set(rows[kind] as Uint16Array, byte * 256);
  return table;
}

const SLICE = 4096;
const bytes = new Uint8Array(SLICE * 3);
const encoder = new TextEncoder();

/** An estimate that errs high, since a low one overruns the window. */
export function countTokens(text: string): number {
  let cost = 0;
  let previous = 0;
  for (let start = 0; start < text.length; start += SLICE) {
    const { written } = encoder.encodeInto(text.slice(start, start + SLICE), bytes);
    for (let index = 0; index < written; index++) {
      const byte = bytes[index] as number;
      cost += COSTS[(previous << 8) | byte] as number;
      previous = byte;
    }
  }
  return Math.ceil(cost / 100);
}

export const fits = (text: string, tokens: number): boolean =>
  text.length <= tokens * MAX_CHARACTERS_PER_TOKEN && countTokens(text) <= tokens;

/** The greatest length, up to that of `text`, at which `piece` fits in `tokens`. */
function longest(text: string, tokens: number, piece: (length: number) => string): string {
  let low = 0;
  let high = Math.min(text.length, Math.floor(tokens * MAX_CHARACTERS_PER_TOKEN));
  while (low < high) {
    const middle = Math.ceil((low + high) / 2);
    if (fits(piece(middle), tokens)) low = middle;
    else high = middle - 1;
  }
  return piece(low);
}

/** The longest start of `text` that fits in `tokens`, never cut inside a character. */
export const fitStart = (text: string, tokens: number): string =>
  fits(text, tokens)
    ? text
    : longest(text, tokens, (length) => text.slice(0, length)).replace(/[\ud800-\udbff]$/, "");

/** `text` if it fits in `tokens`; otherwise its start and its end. */
export function clip(text: string, tokens: number): string {
  if (fits(text, tokens)) return text;
  const end = longest(text, tokens * 0.4, (length) => text.slice(text.length - length));
  return `${fitStart(text, tokens * 0.6)}\n[…]\n${end.replace(/^[\udc00-\udfff]/, "")}`;
}

export function countParts(parts: readonly Part[]): number {
  let tokens = 0;
  for (const part of parts) tokens += PART_OVERHEAD + countPart(part);
  return tokens;
}

function countPart(part: Part): number {
  switch (part.type) {
    case "text":
    case "reasoning":
      return countTokens(part.text);
    case "tool-call":
      return countTokens(part.name + JSON.stringify(part.input));
    case "tool-result":
      return countParts(part.content);
    case "file":
      // A document costs by the page, which its size only hints at; reported usage corrects this.
      return part.mediaType.startsWith("image/") ? IMAGE_TOKENS : IMAGE_TOKENS + part.data.length / 100;
    default:
      return JSON.stringify(part).length / 4;
  }
}
