// The values in a table's rows: numbers in plain form, no totals, and a note on what looks unlike the rest.

import { clashes, columnKinds, describe, filled, isValue, type Kind, type Row, SAMPLE } from "./cells.ts";
import { type DecimalMark, formOf, readNumber } from "./numbers.ts";
import { findTotals } from "./totals.ts";

/** How many columns a note may be about. */
const MAX_COLUMNS = 8;

/** Rewrites the columns that can only be numbers in one form, and gives the notes on them and on the others. */
export function plainValues(
  rows: Row[],
  names: string[],
  decimal: DecimalMark | undefined,
  hasTypes: boolean,
): string[] {
  const kinds = columnKinds(rows);
  const changed: string[] = [];
  const doubts: string[] = [];
  for (const [column, name] of names.entries()) {
    if (!isValue(kinds[column])) continue;
    const cells = rows.map((row) => row.cells[column] as string).filter(Boolean);
    if (kinds[column] === "date") {
      doubts.push(...doubtDates(name, cells));
      continue;
    }
    if (hasTypes && cells.every((cell) => String(Number(cell)) === cell || !readNumber(cell))) continue;
    // In a sheet, a cell such as 1.234 is a true number, whatever the cells of text beside it look like.
    const hasFraction = hasTypes && cells.some((cell) => cell.includes(".") && String(Number(cell)) === cell);
    const form = formOf(hasFraction ? [...cells, "0.5"] : cells, decimal);
    if (form === "as it is") continue;
    if ("doubt" in form)
      doubts.push(
        `left ${JSON.stringify(name)} as it is written, so Number() may misread it: ${form.doubt}.`,
      );
    else changed.push(...rewrite(rows, column, form.mark).map((example) => `${name} (${example})`));
  }
  const change = `gave these numbers in plain form, ready for Number(): ${changed.slice(0, MAX_COLUMNS).join(", ")}`;
  return [...(changed.length ? [change] : []), ...doubts.slice(0, MAX_COLUMNS)];
}

/** Gives an example of the change, if there was one. */
function rewrite(rows: Row[], column: number, mark: DecimalMark): string[] {
  const example: string[] = [];
  for (const { cells } of rows) {
    const written = cells[column];
    const plain = written && readNumber(written)?.[mark];
    if (!plain || Number(plain) === Number(written)) continue;
    example[0] ??= `${JSON.stringify(written)} is ${plain}`;
    cells[column] = plain;
  }
  return example;
}

export function withoutTotals(all: Row[], notes: string[]): Row[] {
  const kinds = columnKinds(all);
  const { certain, possible } = findTotals(all, kinds);
  const [leftOut, doubted] = [new Set(certain), new Set(possible)];
  const rows = all.filter((row) => !leftOut.has(row));
  const unlike = unlikeRows(rows, kinds).filter((row) => !doubted.has(row));
  if (certain.length)
    notes.push(`left out totals of other rows: ${describe(certain)}. { raw: true } keeps them.`);
  if (possible.length)
    notes.push(
      `kept what may be a total of other rows. Leave it out of a sum if it is: ${describe(possible)}`,
    );
  if (unlike.length) notes.push(`kept what looks unlike the other rows: ${describe(unlike)}`);
  return rows;
}

/** Rows with text where the others have values, those that are nearly empty, and those that stand apart. */
function unlikeRows(rows: Row[], kinds: Kind[]): Row[] {
  const hasValues = kinds.some(isValue);
  const above = rows.slice(0, -1).slice(0, SAMPLE);
  const lacksUsualCell = (row: Row) =>
    above.length > 1 &&
    kinds.some((_, column) => !row.cells[column] && above.every(({ cells }) => cells[column]));
  /** A few rows below a gap may be a footer. In a table of words alone, a gap is all that marks another table. */
  const standsApart = (index: number) => !hasValues || rows.length - index < Math.min(index, 4);
  return rows.filter(
    (row, index) =>
      clashes(row, kinds).length > 0 ||
      (index > 0 && row.afterGap && standsApart(index)) ||
      (filled(row) === 1 && kinds.length > 2) ||
      (index === rows.length - 1 && lacksUsualCell(row)),
  );
}

/** `Date` reads 01/02/2024 with the month first, and would put the other kind on the wrong day. */
function doubtDates(name: string, cells: string[]): string[] {
  const dates = cells
    .map((cell) => /^(\d\d?)[-/.](\d\d?)[-/.]\d\d/.exec(cell))
    .filter((date) => date !== null);
  if (!dates.length || dates.some(([, , second]) => Number(second) > 12)) return [];
  const dayFirst = dates.find(([, first]) => Number(first) > 12);
  const order = dayFirst ? "has the day first" : "may have the day or the month first";
  return [
    `left the dates in ${JSON.stringify(name)} as they are written. ${(dayFirst ?? dates[0])?.input} ${order}, so new Date() may misread them.`,
  ];
}
