// The one place where a file's bytes become text for a model or a script.

// Node 20's own decoder reads windows-1252 as Latin-1, and loses the euro sign. In a browser this is the built-in one.
import { getBOMEncoding, TextDecoder } from "@exodus/bytes/encoding-browser.js";
import { SeleError } from "../../kernel/index.ts";
import { formatOf, isImage } from "./formats.ts";

/** A byte order mark comes before `encoding`. Nothing is guessed, and what does not fit is an error. */
export function decode(path: string, bytes: Uint8Array, encoding = "UTF-8"): string {
  const refuse = (why: string) => new SeleError("invalid_input", `${path} ${why}`);
  const format = formatOf(bytes);
  if (isImage(format)) throw refuse("is an image, and not text.");
  if (format)
    throw refuse(
      "is a document or an archive, and not text. Reading PDF, Word and Excel as text needs the app's documents() plugin.",
    );
  const label = getBOMEncoding(bytes) ?? encoding;
  try {
    const text = new TextDecoder(label, { fatal: true }).decode(bytes);
    // Binary data, and UTF-16 with no mark, pass for text that is full of NULs.
    const start = text.slice(0, 1000);
    if (start.split("\0").length - 1 <= start.length / 8) return text;
  } catch {}
  throw refuse(
    `is not ${label.replace("utf-8", "UTF-8")} text. Unless it is binary, read it with its encoding, as in { encoding: "windows-1252" } or "utf-16le".`,
  );
}
