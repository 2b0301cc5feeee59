// Where a table starts and ends, among the titles, labels, footers and other tables that a sheet may have.

import {
  clashes,
  columnKinds,
  filled,
  hasValue,
  isSame,
  isValue,
  kindOf,
  type Row,
  SAMPLE,
  usualWidth,
} from "./cells.ts";

export interface Start {
  /** The index of the header, or of the first row if there is no header. */
  at: number;
  hasHeader: boolean;
  /** The header has only names, and there are values below it. */
  isCertain?: boolean;
}

const YEAR = /^(19|20)\d\d$/;

/** A comment, or a label with its value. */
export function isRemark({ cells }: Row): boolean {
  const [first = "", ...rest] = cells.filter(Boolean);
  return /^(#|\/\/)./.test(first) || (/[:：]$/.test(first) && !rest.at(-1)?.endsWith(":"));
}

/** The rows below one, as far as the next empty row. */
function blockBelow(rows: Row[], at: number): Row[] {
  const below = rows.slice(at + 1, at + 1 + SAMPLE);
  const gap = below.findIndex((row, index) => index > 0 && row.afterGap);
  return gap < 0 ? below : below.slice(0, gap);
}

/** The numbers in a row are years that follow each other, and so the names of columns. */
function hasYears({ cells }: Row): boolean {
  const numbers = cells.filter((cell) => kindOf(cell) === "number");
  const follows = (cell: string, index: number) =>
    !index || Math.abs(+cell - Number(numbers[index - 1])) === 1;
  return numbers.length > 1 && numbers.every((cell, index) => YEAR.test(cell) && follows(cell, index));
}

/** `A-1001` and `BC-7` have the same. */
const patternOf = (code: string): string =>
  code.includes("@") ? "@" : code.replace(/\p{L}+/gu, "a").replace(/\d+/g, "9");

/** How many of a row's cells are names above values, and how many are values like those below them. */
function compare(row: Row, below: Row[]): { names: number; values: number } {
  const counts = { names: 0, values: 0 };
  for (const [column, kind] of columnKinds(below).entries()) {
    const cell = row.cells[column];
    if (!cell || kind === "word" || kind === "empty") continue;
    const others = below.map(({ cells }) => cells[column] ?? "");
    let isAlike = kindOf(cell) === kind;
    if (kind === "code") isAlike &&= others.some((other) => patternOf(other) === patternOf(cell));
    if (YEAR.test(cell)) isAlike &&= !hasYears(row) && others.some((other) => /^[12]\d{3}$/.test(other));
    counts[isAlike ? "values" : "names"]++;
  }
  return counts;
}

/** The row has only names, for most of the columns below it, and some of those hold values. */
function isHeading(rows: Row[], at: number): boolean {
  const row = rows[at] as Row;
  const below = blockBelow(rows, at);
  const { names, values } = compare(row, below);
  // A header's first cell may be empty, above the names of the rows.
  return names > 0 && !values && filled(row) + (row.cells[0] ? 0 : 1) > usualWidth(below) / 2;
}

/** A row of words inside a table, such as one with missing values, has a row like the others above it. */
function isSetApart(rows: Row[], at: number): boolean {
  const [above, row] = [rows[at - 1] as Row, rows[at] as Row];
  const kinds = columnKinds(blockBelow(rows, at));
  const isAboveUnlike = clashes(above, kinds).some((cell) => !row.cells.includes(cell));
  return (
    kinds.some(isValue) && (row.afterGap || isRemark(above) || filled(above) < filled(row) || isAboveUnlike)
  );
}

/** Whether a heading is just the names of groups above a `later` one, or the first of some labels with their values. */
function givesWay(rows: Row[], at: number, later: number): boolean {
  const names = (index: number) => new Set(rows[index]?.cells.filter(Boolean)).size;
  if (later === at + 1 && rows[later]?.afterGap) return true;
  if (names(later) <= names(at)) return false;
  const own = blockBelow(rows, at).slice(0, later - at - 1);
  const kinds = new Set(own.map(({ cells }) => kindOf(cells.findLast(Boolean))));
  return (
    own.length < 2 || (names(at) === 2 && (kinds.size > 1 || own.length < blockBelow(rows, later).length))
  );
}

export function findStart(all: Row[]): Start {
  const rows = all.slice(0, 2 * SAMPLE);
  const widest = Math.max(0, ...rows.filter((row) => !isRemark(row)).map(filled));
  const width = (at: number) => filled(rows[at] as Row);

  function isTitle(at: number): boolean {
    const [row, next] = [rows[at] as Row, rows[at + 1]];
    if (width(at) === 1 && widest > (row.cells[0] ? 1 : 2)) return true;
    // Some programs write their header as a comment.
    const leadsValues =
      row.cells[0]?.[0] === "#" && width(at) >= widest && next && !next.afterGap && hasValue(next);
    return isRemark(row) && !leadsValues;
  }

  const candidates = [...rows.keys()].slice(0, SAMPLE).filter((at) => !isTitle(at));
  const headings = candidates.filter((at, index) => isHeading(rows, at) && (!index || isSetApart(rows, at)));
  const heading = headings.find((at) => !headings.some((later) => later > at && givesWay(rows, at, later)));
  const at = candidates.find((index) => width(index) >= widest / 2) ?? 0;
  const first = rows[at];
  if (!first) return { at, hasHeader: true, isCertain: true };

  const below = blockBelow(rows, at);
  // A table with no numbers in it has no heading to be known by, and may stand above one that has.
  const isTable = (until: number) =>
    until - at > 2 && filled(first) > 2 && usualWidth(below) === filled(first);
  if (heading !== undefined && !isTable(heading))
    return { at: heading, hasHeader: true, isCertain: !hasValue(rows[heading] as Row) };
  const { names, values } = compare(first, below);
  return { at, hasHeader: !values || (names > 0 && !first.cells.some((cell) => kindOf(cell) === "date")) };
}

/** The index of the next table's header among the rows below `header`, or their number. */
export function findNextTable(rows: Row[], header?: Row): number {
  const reach = ({ cells }: Row) => cells.findLastIndex(Boolean);
  let kinds = columnKinds([]);
  for (let at = 1; at < rows.length - 1; at++) {
    const [above, row, next] = rows.slice(at - 1, at + 2) as [Row, Row, Row];
    if (at <= SAMPLE) kinds = columnKinds(rows.slice(0, at));
    const isApart = row.afterGap || (above.afterGap && filled(above) === 1);
    const names = new Set(clashes(row, kinds)).size;
    if (!isApart && names < 2) continue;
    if (isRemark(row) || (header && isSame(row, header)) || (hasValue(row) && !hasYears(row))) continue;
    if (filled(row) === 1 && Math.max(filled(rows[0] as Row), filled(next)) > 1) continue;
    const hasOtherWidth = reach(row) !== reach(header ?? above) && reach(row) === reach(next);
    if (isHeading(rows, at) || (isApart && (names > 0 || hasOtherWidth))) return at;
  }
  return rows.length;
}

/** The index at which the notes below a table start, or the number of its rows. */
export function findFooter(rows: Row[]): number {
  const kinds = columnKinds(rows);
  const usual = usualWidth(rows);
  let start = rows.length;
  for (let at = rows.length - 1; at > 0; at--) {
    const row = rows[at] as Row;
    const isShort = filled(row) <= Math.max(usual, filled(rows[0] as Row)) / 2;
    const [odd] = clashes(row, kinds);
    const startsOddly = odd === row.cells.find(Boolean) || !/[\p{L}\p{N}]/u.test(row.cells.join(""));
    if (
      (isShort && (row.afterGap || startsOddly)) ||
      (odd && (row.afterGap || isRemark(row)) && (filled(row) <= 2 || !hasValue(row)))
    )
      start = at;
    else if (!isShort && !isRemark(row)) break;
  }
  return start;
}
