// Finds the table among the cells of a CSV file or a sheet. Whatever it changes, leaves out or doubts, it says.

import {
  clashes,
  columnKinds,
  describe,
  filled,
  hasValue,
  isSame,
  isValue,
  type Kind,
  type Row,
} from "./cells.ts";
import { findFooter, findNextTable, findStart, type Start } from "./header.ts";
import type { DecimalMark } from "./numbers.ts";
import { plainValues, withoutTotals } from "./values.ts";

/** What a script may say when it knows better. */
export interface TableOptions {
  /** The number of the header's row, or `false` if there is none. */
  header?: number | false;
  decimal?: DecimalMark;
  /** Keeps every row below the header, and every cell as it is written. */
  raw?: boolean;
}

export interface Table {
  header: string[];
  rows: string[][];
  /** For the model. Each goes on from the name of the function, as in "parseCsv left out…". */
  notes: string[];
}

/** `hasTypes` says that the numbers are known to be in plain form, as a workbook's are. */
export function findTable(grid: string[][], options: TableOptions, hasTypes = false): Table {
  if (![undefined, ".", ","].includes(options.decimal)) throw new Error('decimal must be "." or ",".');
  const all = rowsOf(grid);
  const notes: string[] = [];
  const start = options.header === undefined ? findStart(all) : namedStart(all, options.header);
  const header = start.hasHeader ? all[start.at] : undefined;
  let rows = all.slice(start.at + (header ? 1 : 0));

  if (options.header === undefined) {
    if (start.at) notes.push(`skipped what is above the table: ${describe(all.slice(0, start.at))}`);
    if (!start.hasHeader)
      notes.push(
        `found no header, so the columns are column_1 and so on. If ${describe(rows.slice(0, 1))} is one, pass { header: ${rows[0]?.number} }.`,
      );
    else if (header && (start.at || !start.isCertain))
      notes.push(
        `took ${describe([header])} for the header. If it is not, pass { header: ROW } or { header: false }.`,
      );
  }
  if (!options.raw) rows = keepData(rows, header, notes);
  const names = nameColumns(header?.cells, rows);
  if (!options.raw) {
    notes.push(...plainValues(rows, names, options.decimal, hasTypes));
    rows = withoutTotals(rows, notes);
  }
  return { header: names, rows: rows.map(({ cells }) => cells), notes };
}

/** The rows that have anything in them, with composed accents and no padding around a cell. */
function rowsOf(grid: string[][]): Row[] {
  const rows: Row[] = [];
  for (const [index, written] of grid.entries()) {
    const cells = written.map((cell) => cell.replaceAll("\0", "").trim().normalize());
    const afterGap = index > (rows.at(-1)?.number ?? index);
    if (cells.some(Boolean)) rows.push({ number: index + 1, cells, afterGap });
  }
  // In a file that has an empty row after every other, they set nothing apart.
  if (rows.length > 2 && rows.slice(1).every(({ afterGap }) => afterGap))
    for (const row of rows) row.afterGap = false;
  return rows;
}

function namedStart(rows: Row[], header: number | boolean): Start {
  if (header === false) return { at: 0, hasHeader: false };
  const at = header === true ? 0 : rows.findIndex(({ number }) => number === header);
  if (at < 0)
    throw new Error(
      `header must be false, or the number of a row that is not empty. The first is ${rows[0]?.number}.`,
    );
  return { at, hasHeader: true };
}

/** Leaves out other tables, the footer, comments, a row of units and repeats of the header. */
function keepData(below: Row[], header: Row | undefined, notes: string[]): Row[] {
  const [next, ...others] = laterHeaders(below, header);
  let rows = next ? below.slice(0, below.indexOf(next)) : below;
  const left = rows.slice(findFooter(rows));
  rows = rows.slice(0, rows.length - left.length);

  const kinds = columnKinds(rows.slice(1));
  const isNoData = (row: Row, index: number) => {
    if (header && isSame(row, header)) return true;
    const isComment = row.cells[0]?.[0] === "#" && kinds.some(isValue) && !hasValue(row);
    return (
      (isComment && (filled(row) === 1 || row.cells[0]?.[1] === " ")) || (index === 0 && isUnits(row, kinds))
    );
  };
  const inside = new Set(rows.filter(isNoData));
  if (inside.size || left.length) notes.push(`left out what is not data: ${describe([...inside, ...left])}`);
  if (next)
    notes.push(
      `left out the other tables, which start at ${describe([next, ...others])}. For one of them, pass { header: ${next.number} } or the like.`,
    );
  return inside.size ? rows.filter((row) => !inside.has(row)) : rows;
}

/** The headers of the next few tables. */
function laterHeaders(rows: Row[], header?: Row, most = 3): Row[] {
  const at = findNextTable(rows, header);
  const next = rows[at];
  return next && most ? [next, ...laterHeaders(rows.slice(at + 1), next, most - 1)] : [];
}

/** A row with missing values has a name, and the same word for each of them. */
function isUnits(row: Row, kinds: Kind[]): boolean {
  const words = new Set(clashes(row, kinds)).size;
  return !hasValue(row) && (words > 1 || (words === 1 && !row.cells[0]));
}

/** A name for every column, no two alike, so that no cell is lost. */
function nameColumns(header: string[] | undefined, rows: Row[]): string[] {
  const long = header && rows.find(({ cells }) => cells.slice(header.length).some(Boolean));
  if (long) {
    throw new Error(
      `the header has ${header.length} cells, but ${describe([long])} has ${long.cells.length}. A cell with the separator in it needs quotes. If the header is another row, pass { header: ROW }.`,
    );
  }
  // Spreadsheets save empty columns at the end, if they were ever used.
  const reach = (cells: string[] = []) => cells.findLastIndex(Boolean) + 1;
  const width = rows.reduce((most, { cells }) => Math.max(most, reach(cells)), reach(header));

  const counts = new Map([["__proto__", 1]]);
  return Array.from({ length: width }, (_, index) => {
    const base = (index ? header?.[index] : header?.[0]?.replace(/^# +(?=\S)/, "")) || `column_${index + 1}`;
    let name = base;
    while (counts.has(name)) {
      const count = (counts.get(base) as number) + 1;
      counts.set(base, count);
      name = `${base}_${count}`;
    }
    counts.set(name, 1);
    return name;
  });
}
