// What kind of thing a cell or a column holds. Headers, totals and footers are told by this, in any language.

import { readNumber } from "./numbers.ts";

export interface Row {
  /** From 1, as a spreadsheet would show it. */
  number: number;
  cells: string[];
  /** An empty row comes before it. */
  afterGap: boolean;
}

/** A `code` is any other text with a digit or an @ in it, such as an order number. */
export type Kind = "empty" | "word" | "code" | "number" | "date";

/** How many rows are looked at to tell what a column holds. */
export const SAMPLE = 50;

const DATE =
  /^(\d{1,4}([-/.])\d\d?\2\d{1,4}(?![.\d])|\d{4}-\d\d$|\d\d?:\d\d|\d\d?[-. ]+\p{L}{3,9}[-. ]+\d{2,4}$|\p{L}{3,9}\.? \d\d?, \d{4}|\d{4}[年년])/u;

export function kindOf(cell = ""): Kind {
  if (!cell) return "empty";
  if (/^-?\d+(\.\d+)?$/.test(cell)) return "number";
  if (!/[\p{Nd}@]/u.test(cell)) return "word";
  if (DATE.test(cell)) return "date";
  return readNumber(cell) ? "number" : "code";
}

export const isValue = (kind?: Kind): boolean => kind === "number" || kind === "date";

export const filled = ({ cells }: Row): number => cells.reduce((count, cell) => count + (cell ? 1 : 0), 0);

/** How many cells a typical one of the first rows fills. */
export function usualWidth(rows: Row[]): number {
  const widths = rows.slice(0, SAMPLE).map(filled);
  return widths.sort((a, b) => a - b)[widths.length >> 1] ?? 0;
}

/** The kind of most of each column's cells. On a tie a value wins, since words also stand for missing values. */
export function columnKinds(rows: Row[]): Kind[] {
  const width = rows.reduce((most, { cells }) => Math.max(most, cells.length), 0);
  return Array.from({ length: width }, (_, column) => {
    const counts = { date: 0, number: 0, code: 0, word: 0, empty: 0 };
    let seen = 0;
    for (const { cells } of rows) {
      if (!cells[column]) continue;
      counts[kindOf(cells[column])]++;
      if (++seen === SAMPLE) break;
    }
    const most = Math.max(...Object.values(counts));
    return most ? ((Object.keys(counts) as Kind[]).find((kind) => counts[kind] === most) as Kind) : "empty";
  });
}

/** The row's cells that are of another kind, in columns of numbers or dates. */
export const clashes = ({ cells }: Row, kinds: Kind[]): string[] =>
  cells.filter((cell, column) => cell && isValue(kinds[column]) && kindOf(cell) !== kinds[column]);

export const hasValue = ({ cells }: Row): boolean => cells.some((cell) => isValue(kindOf(cell)));

export const isSame = (one: Row, other: Row): boolean =>
  filled(one) === filled(other) && one.cells.every((cell, column) => cell === (other.cells[column] ?? ""));

/** Up to three rows, for a note to the model. */
export function describe(rows: Row[]): string {
  const shown = rows.slice(0, 3).map(({ number, cells }) => {
    const used = cells.slice(0, cells.findLastIndex(Boolean) + 1);
    return `row ${number} ${JSON.stringify(used).slice(0, 160).toWellFormed()}`;
  });
  return shown.join(", ") + (rows.length > 3 ? ` and ${rows.length - 3} more` : "");
}
