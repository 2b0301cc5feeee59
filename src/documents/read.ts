// Tells what kind of document some bytes are, and loads the reader for that kind.

import { loaded, messageOf, SeleError } from "../kernel/index.ts";
import { formatOf, isImage } from "../plugins/files/formats.ts";
import { checkSize } from "../plugins/files/text.ts";
import { type Limits, PASSWORD, unreadable } from "./limits.ts";

/** Its first bytes tell a document. Its name only tells of one that has lost them. */
export function isDocument(path: string, bytes: Uint8Array): boolean {
  const format = formatOf(bytes);
  if (format) return !isImage(format);
  return /\.(pdf|docx|xlsx)$/i.test(path) && (!bytes.length || /\0|%PDF-/.test(startOf(bytes)));
}

const startOf = (bytes: Uint8Array): string => String.fromCharCode(...bytes.subarray(0, 1024));

/** The message of an error goes on from the file's name. */
export async function parse(bytes: Uint8Array, limits: Limits): Promise<string> {
  const format = formatOf(bytes);
  try {
    if (format === "zip") return await readOffice(bytes, limits);
    if (format === "compound") throw unreadable(isEncrypted(bytes) ? PASSWORD : OLD);
    if (!bytes.length) throw unreadable("is empty. Ask for a new copy.");
    if (!startOf(bytes).includes("%PDF-")) throw new Error("it does not start as a document does");
    return await (await loaded(import("./pdf.ts"))).readPdf(bytes, limits);
  } catch (error) {
    if (error instanceof SeleError) throw error;
    throw unreadable(
      `is damaged or incomplete (${messageOf(error).slice(0, 100)}). Ask for a new copy.`,
      error,
    );
  }
}

const OLD =
  "is in an old Office format, such as .doc or .xls, which cannot be read. Ask for it as .docx, .xlsx or PDF.";

/** A new Office file with a password is kept in the old format, in a part with this name. */
const isEncrypted = (bytes: Uint8Array): boolean =>
  new TextDecoder("utf-16le").decode(bytes).includes("EncryptedPackage");

async function readOffice(bytes: Uint8Array, limits: Limits): Promise<string> {
  const names = (await loaded(import("./unpack.ts"))).partNames(bytes);
  if (names.some((name) => /^word\/document\d*\.xml$/.test(name)))
    return (await loaded(import("./word.ts"))).readWord(bytes, limits);
  if (names.includes("xl/workbook.xml"))
    return (await loaded(import("./workbook.ts"))).readWorkbook(bytes, limits);
  throw unreadable(
    "is a ZIP archive, or a kind of file that is packed as one, such as .pptx or .odt. Only PDF, .docx and .xlsx can be read.",
  );
}

/** The text of a document, or an error that names it. `text` is what `parse` gives for its bytes. */
export async function named(path: string, bytes: Uint8Array, text: () => Promise<string>): Promise<string> {
  checkSize(path, bytes.length);
  return text().catch((error: SeleError) => {
    if (error.code === "load_failed") throw error;
    throw new SeleError(error.code, `${path} ${error.message}`, { cause: error.cause });
  });
}
