// The work of `read_file` and `edit_file`.

import {
  type FilePart,
  type SeleError,
  type TextPart,
  type ToolContext,
  toBase64,
} from "../../kernel/index.ts";
import { fits } from "../tokens.ts";
import { decode } from "./decode.ts";
import { finder, notInFile, replaceText } from "./edit.ts";
import { formatOf, isImage } from "./formats.ts";
import { nearest } from "./nearest.ts";
import { readPage } from "./page.ts";
import { parentOf } from "./paths.ts";
import { placeAt, sectionsOf } from "./places.ts";
import { screened } from "./screened.ts";
import { plain, toText } from "./text.ts";
import type { FileInput } from "./tools.ts";
import { notFound } from "./workspace.ts";

const PDF = "application/pdf";
// As base64, providers take 5 MB for an image and 32 MB for a whole request.
const MAX_IMAGE_MB = 3.75;
const MAX_PDF_MB = 15;

export async function readFile(
  input: FileInput,
  context: ToolContext,
): Promise<string | (TextPart | FilePart)[]> {
  const { file_path: path, encoding, offset = 0 } = input;
  const { budget, model } = context;
  const bytes = await context.files.readBytes(path);
  const format = formatOf(bytes);
  const most = format === PDF ? MAX_PDF_MB : MAX_IMAGE_MB;
  const isSmall = bytes.length <= most * 1e6;
  const isTaken = isImage(format) || (format === PDF && model.accepts?.(PDF) !== false);
  const asFile = (): FilePart => ({ type: "file", mediaType: format as string, data: toBase64(bytes) });

  let document: string | undefined;
  try {
    document = await context.documentText(path, bytes);
  } catch (error) {
    // A model can read a scan that has no text.
    if (!isTaken || !isSmall || (error as SeleError).code !== "file_has_no_text") throw error;
    return [{ type: "text", text: `${path} has no text, only images.` }, asFile()];
  }
  if (document !== undefined) {
    const text = await screened(context, document);
    const place = offset && placeAt(sectionsOf(text), offset + 1);
    const page = (place ? `[${place}]\n` : "") + readPage(text, input, budget - (place ? 50 : 0));
    // The PDF itself adds the pictures, but it has no pages to turn, and would show what a guard has masked.
    const isWhole = !offset && !input.limit && text === document && fits(text, budget);
    return isTaken && isSmall && isWhole ? [{ type: "text", text: page }, asFile()] : page;
  }
  if (!isTaken)
    return readPage(
      await screened(context, decode(path, bytes, encoding), encoding ? bytes : undefined),
      input,
      budget,
    );
  if (isSmall) return [asFile()];
  throw new Error(`The ${format === PDF ? "PDF" : "image"} is over ${most} MB, the most that a model takes.`);
}

export async function editFile(input: FileInput, { files, screen }: ToolContext): Promise<string> {
  const path = input.file_path;
  const bytes = await files.readBytes(path);
  if (formatOf(bytes))
    throw new Error(`${path} is not plain text, so it cannot be edited. Write a new file.`);
  // Text is written back as UTF-8, so it must have been that.
  toText(path, bytes);
  const before = plain(decode(path, bytes));
  const wanted = plain(input.old_string);
  if (!finder(before, wanted)(0)) throw notInFile(await screen(before), wanted);
  await files.update(path, (text) => {
    if (text === undefined) throw notFound(path);
    return replaceText(text, input.old_string, input.new_string, input.replace_all);
  });
  return `Edited ${path}`;
}

/** The error for a missing file, with the files that may have been meant. */
export async function withNearest(error: SeleError, path: string, { files }: ToolContext): Promise<Error> {
  const dir = parentOf(path);
  // Listing everything can be slow, so the file's own directory comes first.
  for (const list of [() => files.children(dir), () => files.list()]) {
    const paths = (await list().catch(() => [])).map((file) => file.path);
    const near = nearest(path.slice(dir.length - 1), paths).map((at) => paths[at]);
    if (near.length) return new Error(`There is no file at ${path}. The nearest:\n${near.join("\n")}`);
  }
  return error;
}
