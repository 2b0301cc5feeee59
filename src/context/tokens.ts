import type { Part } from "../kernel/model.ts";

const IMAGE_TOKENS = 1600;
const PART_OVERHEAD = 8;

// Tokens per character. A change between these three kinds inside a word, as in base64, usually starts a token.
const LOWER = 0.25;
const UPPER = 0.26;
const DIGIT = 1;
const CHANGE = 0.65;

/** Walks `text` until it has cost `limit` tokens. It errs high, since a low guess overruns the window. */
function scan(text: string, limit: number): { tokens: number; length: number } {
  let tokens = 0;
  let previous = 0;
  let length = 0;
  for (; length < text.length; length++) {
    const code = text.charCodeAt(length);
    let kind = 0;
    if (code >= 97 && code <= 122) kind = LOWER;
    else if (code >= 65 && code <= 90) kind = UPPER;
    else if (code >= 48 && code <= 57) kind = DIGIT;

    if (kind) tokens += previous && previous !== kind ? kind + CHANGE : kind;
    else if (code === 32) tokens += LOWER;
    else tokens += code < 0x800 ? 0.7 : 1.6;
    if (tokens > limit) break;
    previous = kind;
  }
  return { tokens: Math.ceil(tokens), length };
}

export const countTokens = (text: string): number => scan(text, Infinity).tokens;

/** The longest start of `text` that fits in `tokens`, never cut inside a character. */
export function fitStart(text: string, tokens: number): string {
  const start = text.slice(0, scan(text, tokens).length);
  return start.length < text.length ? start.replace(/[\ud800-\udbff]$/, "") : start;
}

/** `text` if it fits in `tokens`; otherwise its start and its end. */
export function clip(text: string, tokens: number): string {
  if (scan(text, tokens).length === text.length) return text;
  const start = fitStart(text, tokens * 0.6);
  let end = text.slice(Math.max(start.length, text.length - Math.floor(tokens * 1.5)));
  while (end && countTokens(end) > tokens * 0.4) end = end.slice(Math.ceil(end.length / 8));
  return `${start}\n[…]\n${end.replace(/^[\udc00-\udfff]/, "")}`;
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
