// A Word file as Markdown: headings, lists and tables, then its notes, comments, headers and footers.

import { strFromU8 } from "fflate";
// Only its reader is wanted. Its public functions go on to make HTML, and fail on Deno, which has no `__proto__`.
// @ts-expect-error: the reader has no types.
import reader from "mammoth/lib/docx/docx-reader.js";
import { figure, type Limits, noText, tooLarge } from "./limits.ts";
import { unzip } from "./unpack.ts";

/** What is used of mammoth's tree. */
interface Element {
  type: string;
  children?: Element[];
  value?: string;
  styleName?: string | null;
  numbering?: { level: string } | null;
  colSpan?: number;
  rowSpan?: number;
  checked?: boolean;
  altText?: string;
  verticalAlignment?: string;
  isStrikethrough?: boolean;
}

interface Tree extends Element {
  notes: { resolve(reference: Element): { body: Element[] } | null };
  comments: { body: Element[] }[];
}

/** Word allows no more columns. */
const MAX_COLUMNS = 63;
/** Each tag takes far more memory than its bytes, so a file may have one for every so many bytes of the limit. */
const BYTES_PER_TAG = 100;
const ENTITIES: Record<string, string> = { amp: "&", lt: "<", gt: ">", quot: '"', apos: "'" };

export async function readWord(bytes: Uint8Array, { maxUnpacked }: Limits): Promise<string> {
  const parts = unzip(bytes, maxUnpacked / 4);
  const maxTags = Math.floor(maxUnpacked / BYTES_PER_TAG);
  let tags = 0;
  for (const part of Object.values(parts))
    for (let at = part.indexOf(0x3c); at >= 0; at = part.indexOf(0x3c, at + 1))
      if (++tags > maxTags) throw tooLarge(`${figure(maxTags)} XML tags`);
  const { value: tree }: { value: Tree } = await reader.read({
    exists: (name: string) => Object.hasOwn(parts, name),
    read: async (name: string) => strFromU8(parts[name] as Uint8Array),
  });

  const notes: Element[] = [];
  const body = blocksOf(tree.children, notes);
  const noted = [...notes].map(
    (note, index) => `[^${index + 1}]: ${lineOf(tree.notes.resolve(note)?.body, [])}`,
  );
  const comments = tree.comments.map(({ body }) => lineOf(body, []));
  const margins = Object.entries(parts).flatMap(([name, xml]) =>
    /^word\/(header|footer)\d*\.xml$/.test(name) ? paragraphsIn(xml) : [],
  );
  const titled = (title: string, blocks: string[]) => (blocks.length ? [`# ${title}`, ...blocks] : []);
  const blocks = [
    ...body,
    ...titled("Notes", noted),
    ...titled("Comments", comments),
    ...titled("Headers and footers", [...new Set(margins)]),
  ];
  if (blocks.every((block) => /^(\[Image.*?\]\s*)+$/.test(block)))
    throw noText(". It is empty, or holds only images, such as a scan.");
  return blocks.join("\n\n");
}

/** Paragraphs and tables. References to notes are added to `notes`. */
function blocksOf(elements: Element[] = [], notes: Element[]): string[] {
  const blocks = elements.map((element) => {
    if (element.type === "table") return tableOf(element, notes);
    const text = textOf(element, notes).trim();
    // Word stores the names of its own styles in English, in every language.
    const [heading, level = 1] = /^(?:title|heading ([1-6]))$/i.exec(element.styleName ?? "") ?? [];
    if (!text) return "";
    if (heading) return `${"#".repeat(Number(level))} ${text.replaceAll("\n", " ")}`;
    if (element.numbering) return `${"  ".repeat(Math.min(Number(element.numbering.level), 8))}- ${text}`;
    return text.replace(/^(?=#+ |\[(Page|Sheet:) )/gm, " ");
  });
  return blocks.filter(Boolean);
}

const lineOf = (elements: Element[] | undefined, notes: Element[]): string =>
  blocksOf(elements, notes)
    .join(" ")
    .replace(/\s*\n\s*/g, " ");

function textOf(element: Element, notes: Element[]): string {
  switch (element.type) {
    case "text":
      return element.value ?? "";
    case "tab":
      return "\t";
    case "break":
      return "\n";
    case "checkbox":
      return element.checked ? "[x]" : "[ ]";
    case "image":
      return `[Image${element.altText ? `: ${element.altText.replace(/\s+/g, " ")}` : ""}]`;
    case "noteReference":
      return `[^${notes.push(element)}]`;
  }
  const text = (element.children ?? []).map((child) => textOf(child, notes)).join("");
  // Without these, a price that is struck out would pass for the price, and 10 to the 6th for 106.
  if (element.isStrikethrough && text.trim()) return `~~${text}~~`;
  return element.verticalAlignment === "superscript" && /^\d+$/.test(text) ? `^${text}` : text;
}

/** A merged cell is followed by empty ones, and repeated in the rows below, so that every value keeps its column. */
function tableOf(table: Element, notes: Element[]): string {
  const rows = table.children ?? [];
  const grid: string[][] = rows.map(() => []);
  for (const [index, row] of rows.entries()) {
    let column = 0;
    for (const { children, colSpan = 1, rowSpan = 1 } of row.children ?? []) {
      while (grid[index]?.[column] !== undefined) column++;
      const text = lineOf(children, notes).replaceAll("|", "\\|");
      for (const cells of grid.slice(index, index + rowSpan))
        for (let at = 0; at < Math.min(colSpan, MAX_COLUMNS); at++) cells[column + at] = at ? "" : text;
    }
  }
  const lines = grid.map((cells) => `| ${cells.join(" | ")} |`);
  return lines.toSpliced(1, 0, `${"|---".repeat(grid[0]?.length ?? 0)}|`).join("\n");
}

/** mammoth passes over headers and footers, where a letter often has its case number. */
function paragraphsIn(xml: Uint8Array): string[] {
  const unescaped = (text: string) =>
    text.replace(/&(#?)(\w+);/g, (written, isCode, name) =>
      isCode ? String.fromCodePoint(Number(`0${name}`)) : (ENTITIES[name] ?? written),
    );
  return strFromU8(xml)
    .split("</w:p>")
    .map((paragraph) =>
      Array.from(paragraph.matchAll(/<w:t(?: [^<>]*)?>([^<]*)|<w:(?:tab|br)\/>/g), ([, text]) => text ?? " "),
    )
    .map((texts) => unescaped(texts.join("")).trim())
    .filter(Boolean);
}
