// A PDF as text, page by page, with its headings, the gaps between table cells, and what is filled in on a form.

import { getDocumentProxy, getResolvedPDFJS } from "unpdf";
import { loaded } from "../kernel/index.ts";
import { marked } from "../plugins/files/places.ts";
import { pauser } from "../plugins/pauser.ts";
import { figure, type Limits, noText, PASSWORD, tooLarge, tooLargeUnpacked, unreadable } from "./limits.ts";
import { checkStreams } from "./unpack.ts";

type Pdf = Awaited<ReturnType<typeof getDocumentProxy>>;

interface Line {
  text: string;
  /** Of its smallest type. */
  height: number;
}

/** A line in type this much larger than the body's is a heading. */
const HEADING = 1.18;
const NO_TEXT = "[This page has no text. It may be a scan or a picture.]";

export async function readPdf(bytes: Uint8Array, { maxPages, maxUnpacked }: Limits): Promise<string> {
  checkStreams(bytes, maxUnpacked);
  await loaded(getResolvedPDFJS());
  // The library takes the bytes away from their owner, and would print a warning for each font that it lacks.
  const pdf = await getDocumentProxy(new Uint8Array(bytes), { verbosity: 0 }).catch((error: Error) => {
    throw error.name === "PasswordException" ? unreadable(PASSWORD, error) : error;
  });
  try {
    if (pdf.numPages > maxPages) throw tooLarge(`${figure(maxPages)} pages`);
    const pause = pauser();
    const pages: Line[][] = [];
    let length = 0;
    for (let number = 1; number <= pdf.numPages; number++) {
      const lines = await linesOn(pdf, number);
      pages.push(lines);
      // Many pages may draw one stream.
      for (const { text } of lines) length += text.length;
      if (length > maxUnpacked) throw tooLargeUnpacked(maxUnpacked);
      await pause();
    }
    const body = bodyHeight(pages.flat());
    const fields = await filledFields(pdf);
    const write = ({ text, height }: Line) =>
      height > body * HEADING && /\p{L}{2}/u.test(text) ? `# ${text}` : text;
    const texts = pages.map((lines, index) => [...lines.map(write), ...(fields[index] ?? [])].join("\n"));
    if (!texts.some(Boolean))
      throw noText(", only images: it is probably a scan. It needs OCR, or a model that takes PDFs.");
    return texts.map((text, index) => marked(`Page ${index + 1}`, text || NO_TEXT)).join("\n\n");
  } finally {
    await pdf.destroy();
  }
}

async function linesOn(pdf: Pdf, number: number): Promise<Line[]> {
  const page = await pdf.getPage(number);
  const lines: Line[] = [];
  let line: Line = { text: "", height: Infinity };
  let before = { end: 0, bottom: 0, height: 0 };
  for (const item of (await page.getTextContent()).items) {
    if (!("str" in item)) continue;
    if (item.str.trim()) {
      const [left = 0, bottom = 0]: number[] = item.transform.slice(4);
      // A wide gap parts the cells of a table.
      if (line.text.trim() && left - before.end > item.height * 1.5) line.text = `${line.text.trimEnd()}\t`;
      // Or the mark of a footnote would pass for one more digit.
      const isRaised = item.height < before.height * 0.9 && bottom > before.bottom + 1;
      if (isRaised && /\d$/.test(line.text) && /^\d/.test(item.str)) line.text += "^";
      line.height = Math.min(line.height, item.height);
      before = { end: left + item.width, bottom, height: item.height };
    }
    line.text += item.str;
    if (!item.hasEOL) continue;
    lines.push(line);
    line = { text: "", height: Infinity };
  }
  return [...lines, line]
    .map(({ text, height }) => ({ text: text.trim(), height }))
    .filter(({ text }) => text);
}

/** The height that most of the text has. */
function bodyHeight(lines: Line[]): number {
  const lengths = new Map<number, number>();
  for (const { text, height } of lines)
    lengths.set(Math.round(height), (lengths.get(Math.round(height)) ?? 0) + text.length);
  return [...lengths].sort(([, a], [, b]) => b - a)[0]?.[0] ?? 0;
}

/** What is typed into a form is no part of its page's text. This gives a line for each field, by the page's index. */
async function filledFields(pdf: Pdf): Promise<string[][]> {
  const pages: string[][] = [];
  for (const [name, widgets] of Object.entries((await pdf.getFieldObjects()) ?? {})) {
    const field = (widgets as { value?: unknown; page: number }[]).find(
      ({ value, page }) => value && page >= 0,
    );
    if (field) pages[field.page] = [...(pages[field.page] ?? []), `[Field] ${name}: ${field.value}`];
  }
  return pages;
}
