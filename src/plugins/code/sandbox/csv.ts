// `parseCsv`: splits a CSV file, as spreadsheets save it, into the cells in which the table is then found.

import { dsvFormat } from "d3-dsv";
import { sectionsOf } from "../../files/places.ts";
import { readNumber } from "../../tables/numbers.ts";
import { findTable, type Table, type TableOptions } from "../../tables/table.ts";

/** On a tie the first wins: commas are common inside cells, and the others are not. */
const SEPARATORS = ["\t", ";", ",", "|"];
/** How many lines are looked at to find the separator. */
const SAMPLE = 100;

/** About how many bytes each takes once it is parsed. */
const BYTES = { row: 100, cell: 24 };

export interface CsvOptions extends TableOptions {
  separator?: string;
  /** Of a workbook: a name, or a number from 1. */
  sheet?: string | number;
}

export function readCsv(text: string, options: CsvOptions, maxMemory: number): Table {
  if (text.startsWith("[Sheet: ")) return readSheet(text, options, maxMemory);
  if (options.sheet !== undefined) throw new Error("this text is not a workbook, so it has no sheets.");
  // Excel may name the separator on a line of its own.
  const [opening = "", named] = /^\ufeff?(?:"?sep=(.)"?(?=[\r\n]))?/.exec(text) ?? [];
  const body = text.slice(opening.length).replace(/^(?:\r\n?|\n)/, named ? "" : "$&");
  const lines = firstLines(body);
  const isOneColumn = !options.separator && !named && hasOnlyNumbers(lines);
  const separator = options.separator ?? named ?? (isOneColumn ? "\t" : findSeparator(lines));
  if (separator.length !== 1) throw new Error("the separator must be one character.");
  const table = findTable(split(body, separator, maxMemory), options);
  const mayBeOneColumn =
    !options.separator && table.header.length > 1 && lines.every((line) => readNumber(line.trim()));
  if (mayBeOneColumn)
    table.notes.push(
      'took the comma for the separator. If it is part of the numbers, pass { separator: ";" }.',
    );
  if (isOneColumn) table.notes.unshift("found no separator, and took the commas for a part of the numbers.");
  return table;
}

/** A workbook's text has each sheet as CSV. Without a `sheet`, this reads the first that has anything in it. */
function readSheet(text: string, options: CsvOptions, maxMemory: number): Table {
  const sheets = sectionsOf(text).map(({ place, text }) => ({ name: place.slice("sheet ".length), text }));
  const { sheet: wanted = sheets.find(({ text }) => text.trim())?.name ?? 1 } = options;
  const spelling = (name: unknown) => String(name).normalize().trim().toLowerCase();
  const sheet = sheets.find(({ name }) => spelling(name) === spelling(wanted)) ?? sheets[Number(wanted) - 1];
  const list = (some: typeof sheets) => some.map(({ name }) => JSON.stringify(name)).join(", ");
  if (!sheet) throw new Error(`there is no sheet ${JSON.stringify(wanted)}. The sheets are ${list(sheets)}.`);
  const table = findTable(split(sheet.text, ",", maxMemory), options, true);
  table.notes = table.notes.map((note) => `(sheet ${sheet.name}) ${note}`);
  const others = sheets.filter((other) => other !== sheet && other.text.trim());
  if (others.length && options.sheet === undefined)
    table.notes.unshift(
      `read only the sheet ${list([sheet])}. There are also ${list(others)}: pass { sheet: NAME } for each that you need.`,
    );
  else if (others.length) table.notes.unshift(`found these sheets in the workbook: ${list(sheets)}`);
  return table;
}

function split(text: string, separator: string, maxMemory: number): string[][] {
  if (parsedSize(text, separator) > maxMemory)
    throw new Error("this table is too large for the memory limit. Parse a part of its lines at a time.");
  return dsvFormat(separator).parseRows(checkQuotes(text, separator));
}

/** The parsing is done in the host's memory, which the sandbox's limit does not guard. */
function parsedSize(text: string, separator: string): number {
  let size = 0;
  for (let index = 0; index < text.length; index++) {
    const character = text[index];
    if (character === separator) size += BYTES.cell;
    else if (character === "\n" || (character === "\r" && text[index + 1] !== "\n")) size += BYTES.row;
  }
  return size;
}

/** Drops spaces around quoted cells, and refuses a stray quote, which would swallow the rows after it unnoticed. */
function checkQuotes(text: string, separator: string): string {
  const edge = `[\\r\\n\\u{${separator.charCodeAt(0).toString(16)}}]`;
  const quoted = new RegExp(`(?<=^|${edge}) *("[^"]*(?:""[^"]*)*)(" *(?=${edge}|$))?`, "gu");
  return text.replace(quoted, (_cell, opened: string, closing: string | undefined, at: number) => {
    if (closing) return `${opened}"`;
    const line = text.slice(0, at).split(/\r\n?|\n/).length;
    throw new Error(
      `a cell on line ${line} starts with a quote, but does not end with one: ${opened.slice(0, 60)}`,
    );
  });
}

/** Without comments, and without what is in quotes, which separates nothing. */
function firstLines(text: string): string[] {
  const start = text.slice(0, 2 ** 18).replace(/(?<![^\s,;|])"[^"]*(?:""[^"]*)*"/g, "x");
  return (start.match(/.+/g) ?? []).filter((line) => !line.startsWith("# ")).slice(0, SAMPLE);
}

/** One column of numbers with commas in them, below a header that has none. */
function hasOnlyNumbers([header = "", ...lines]: string[]): boolean {
  const isSplit = (line: string) => SEPARATORS.some((separator) => line.includes(separator));
  const split = lines.filter(isSplit);
  return !isSplit(header) && split.length > 0 && split.every((line) => readNumber(line.trim()));
}

/** The separator that gives the most rows the same number of cells, and more than one. */
function findSeparator(lines: string[]): string {
  const scores = SEPARATORS.map((separator) => {
    const widths = lines.map((line) => line.split(separator).length).filter((width) => width > 1);
    return Math.max(0, ...widths.map((width) => widths.filter((other) => other === width).length));
  });
  const best = Math.max(...scores);
  return best ? (SEPARATORS[scores.indexOf(best)] as string) : ",";
}
