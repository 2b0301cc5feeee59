// Paths, each with one spelling.

import { SeleError } from "../../kernel/index.ts";

export const MAX_PATH = 1024;
/** A path may shrink when it is normalised, but one longer than this is not worth the work. */
const MAX_SPELLING = 8 * MAX_PATH;

/**
 * The one spelling of a path: absolute, without `.`, `..` or a final slash, and with composed accents, since macOS
 * spells them apart. As on a disk, `..` stops at the root.
 */
export function normalizePath(path: string): string {
  const names: string[] = [];
  for (const name of path.normalize().split(/[/\\]/)) {
    if (name === "..") names.pop();
    else if (name && name !== ".") names.push(name);
  }
  return `/${names.join("/")}`;
}

/** A line break in a name would pass for a second entry in a listing. */
export const isValidPath = (path: unknown): path is string =>
  typeof path === "string" && path.length <= MAX_PATH && !/[\p{Cc}\p{Cs}]/u.test(path);

export function checkPath(path: string): string {
  const normal = typeof path === "string" && path.length <= MAX_SPELLING && normalizePath(path);
  if (isValidPath(normal)) return normal;
  throw new SeleError(
    "invalid_path",
    `A path is text of at most ${MAX_PATH} characters, with no control codes.`,
  );
}

export const asDirectory = (path: string): string => (path.endsWith("/") ? path : `${path}/`);

/** The directory that holds `path`, with its final slash. */
export const parentOf = (path: string): string => path.slice(0, path.lastIndexOf("/") + 1);
