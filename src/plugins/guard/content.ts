// Finds the text in parts, files and JSON, has it checked, and puts it back. What has not changed stays the same object.

import { getBOMEncoding, legacyHookDecode } from "@exodus/bytes/encoding-browser.js";
import {
  type FileContent,
  type FilePart,
  fromBase64,
  type Part,
  SeleError,
  textOf,
  toBase64,
} from "../../kernel/index.ts";

/** A guard, bound to its thread. */
export type Check = (text: string) => Promise<string>;

export async function checkParts<P extends Part>(parts: readonly P[], check: Check): Promise<P[]> {
  // Text parts that follow each other are read as one text, so they are checked as one.
  const groups: Part[][] = [];
  for (const part of parts) {
    const last = groups.at(-1);
    if (part.type === "text" && last?.[0]?.type === "text") last.push(part);
    else groups.push([part]);
  }
  const checked = groups.map(async (group) => {
    if (group[0]?.type === "file") return checkFile(group[0], check);
    const text = await checkText(textOf(group), check);
    return text === textOf(group) ? group : { type: "text", text };
  });
  return (await Promise.all(checked)).flat() as P[];
}

const TEXT = /^\s*text\/|[/+](json|xml)\s*(;|$)/i;

/** The bytes tell whether a file is text, since its sender may give it any media type. */
export async function checkFile(file: FilePart, check: Check): Promise<FilePart> {
  const name = file.name && (await check(file.name));
  const named = name === file.name ? file : { ...file, name };
  const bytes = fromBase64(file.data);
  const checked = await checkBytes(bytes, check, TEXT.test(file.mediaType));
  return checked === bytes ? named : { ...named, data: toBase64(checked) };
}

export interface Upload {
  path: string;
  content: FileContent;
}

export async function checkUpload({ path, content }: Upload, check: Check): Promise<Upload> {
  // Under another name, the file would be lost to whoever wrote it.
  if ((await check(path)) !== path)
    throw new SeleError("blocked", "The input guard blocked this file's name. Rename the file.");
  return { path, content: await checkContent(content, check) };
}

export async function checkContent(content: FileContent, check: Check): Promise<FileContent> {
  if (typeof content === "string") return checkText(content, check);
  return content instanceof Uint8Array ? checkBytes(content, check) : content;
}

async function checkBytes(bytes: Uint8Array, check: Check, isText = false): Promise<Uint8Array> {
  const text = textIn(bytes);
  if (isText && (text?.includes("\0") ?? true))
    throw new SeleError("invalid_input", "A guard cannot read this text file. Save it as UTF-8.");
  const checked = text && (await checkText(text, check));
  return checked === text ? bytes : new TextEncoder().encode(checked);
}

/** The text of a file in UTF-8, marked UTF-16 or Windows-1252, and nothing for a binary file. */
function textIn(bytes: Uint8Array): string | undefined {
  try {
    return new TextDecoder("utf-8", { fatal: true }).decode(bytes);
  } catch {
    const start = String.fromCharCode(...bytes.subarray(0, 5));
    const isBinary = start === "%PDF-" || (bytes.includes(0) && !getBOMEncoding(bytes));
    return isBinary ? undefined : legacyHookDecode(bytes, "windows-1252");
  }
}

function isJson(text: string): boolean {
  try {
    JSON.parse(text);
    return true;
  } catch {
    return false;
  }
}

export const checkText = async (text: string, check: Check): Promise<string> =>
  isJson(text) ? checkJsonText(text, check) : checkBehindEscapes(await check(text), check);

/** An escape, under as many backslashes as nesting gave it, or a character that an escape may stand for. */
const WRITTEN = /\\{1,8}(u[\da-fA-F]{4}|[nrt/])|[\p{Cc}"]/gu;
const NEEDS_ESCAPE = /[\p{Cc}"]/gu;

/** Other text has escapes too: JSON Lines, a log, source code, or JSON that was cut, numbered or put in a string. */
async function checkBehindEscapes(text: string, check: Check): Promise<string> {
  if (!text.includes("\\")) return text;
  const forms: string[] = [];
  const plain = text.replace(WRITTEN, (written, escaped?: string) => {
    const character: string = escaped ? JSON.parse(`"\\${escaped}"`) : written;
    if (character.match(NEEDS_ESCAPE)) forms.push(written);
    return character;
  });
  const checked = plain === text ? plain : await check(plain);
  if (checked === plain) return text;
  // Line breaks and quotes go back to how each was written, unless the guard has removed some.
  let at = 0;
  const restored = checked.replace(NEEDS_ESCAPE, () => forms[at++] ?? "");
  return at === forms.length ? restored : checked;
}

const ESCAPE = /\\(?:u[\da-fA-F]{4}|.)/g;
/** A string, a word in brackets such as `[removed]`, or any other bare value. */
const VALUE = /"[^"\\]*(?:\\.[^"\\]*)*"|\[[^"{}[\]:,]+\]|[^\s"{}[\]:,][^"{}[\]:,\n]*/gs;

/** JSON is checked with its escapes spelt out, since `\n` or `\u00e5` would hide a word from a pattern. */
export async function checkJsonText(json: string, check: Check): Promise<string> {
  const checked = await checkSpeltJson(json, check);
  // A string in it may be JSON itself.
  return /\\\\[nrtu]/.test(checked) ? checkBehindEscapes(checked, check) : checked;
}

async function checkSpeltJson(json: string, check: Check): Promise<string> {
  const plain = json.replace(ESCAPE, (written) => JSON.parse(`"${written}"`).replace(/["\\]/, "\\$&"));
  const checked = await check(plain);
  if (checked === plain) return json;
  if (!/^\s*["[{]/.test(plain) || plain.trimStart()[0] !== checked.trimStart()[0]) return checked;
  // The escapes go back, and a mask that stands where a number stood gets quotes.
  const mended = checked.replace(VALUE, (value) => {
    if (value.startsWith('"')) return value.replace(/\p{Cc}/gu, (each) => JSON.stringify(each).slice(1, -1));
    return isJson(value) ? value : JSON.stringify(value.trim());
  });
  return isJson(mended) ? mended : checked;
}

interface LeafOptions {
  stringsOnly?: boolean;
  /** Keys that are known to be names of fields, and not data. */
  fields?: ReadonlySet<string>;
}

/** For a value that must keep its shape: checks each string, number and key by itself. */
export async function checkLeaves(value: unknown, check: Check, options: LeafOptions = {}): Promise<unknown> {
  const { stringsOnly, fields } = options;
  if (typeof value === "string" || (typeof value === "number" && !stringsOnly)) {
    const checked = await checkText(String(value), check);
    return checked === String(value) ? value : checked;
  }
  if (!value || typeof value !== "object") return value;

  const keepsKeys = stringsOnly || Array.isArray(value);
  const before = Object.entries(value);
  const after = await Promise.all(
    before.map(([key, each]) =>
      Promise.all([keepsKeys || fields?.has(key) ? key : check(key), checkLeaves(each, check, options)]),
    ),
  );
  if (after.every(([key, each], at) => key === before[at]?.[0] && each === before[at][1])) return value;
  if (Array.isArray(value)) return after.map(([, each]) => each);
  // Two keys may have got the same mask.
  const entries = new Map<string, unknown>();
  for (const [at, [key, each]] of after.entries())
    entries.set(entries.has(key) ? `${key} ${at + 1}` : key, each);
  return Object.fromEntries(entries);
}
