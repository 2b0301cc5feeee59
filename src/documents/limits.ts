// How large a document may be, and the errors for one that cannot be read.

import { SeleError } from "../kernel/index.ts";

/** They bind one document. `Infinity` lifts a limit. */
export interface DocumentLimits {
  /** Of a PDF. Default 3,000. */
  maxPages?: number;
  /** Bytes once it is unpacked, without its images. Default 100 MB. A Word file takes more memory, and may have a quarter. */
  maxUnpacked?: number;
  /** Of a workbook: the rows times the columns of all its sheets. Default 3 million. */
  maxCells?: number;
}

export type Limits = Required<DocumentLimits>;

export const LIMITS: Limits = { maxPages: 3000, maxUnpacked: 100 * 2 ** 20, maxCells: 3e6 };

// Each message goes on from the file's name.

export const unreadable = (message: string, cause?: unknown): SeleError =>
  new SeleError("unreadable_file", message, { cause });

export const noText = (why: string): SeleError => new SeleError("file_has_no_text", `has no text${why}`);

export const tooLarge = (limit: string): SeleError =>
  new SeleError(
    "file_too_large",
    `is too large: it is over the limit of ${limit}. Split it into smaller files.`,
  );

export const tooLargeUnpacked = (bytes: number): SeleError =>
  tooLarge(`${Math.round(bytes / 2 ** 20)} MB unpacked`);

export const PASSWORD = "is protected by a password. Ask for a copy without one.";

export const figure = (count: number): string => count.toLocaleString("en");
