// A small model cannot add up a column, but tries. This points it to the code tool, and spells out the columns.

import { ASKS_WHICH_MOST, wordsIn } from "./wording.ts";

const MAX_COLUMNS = 20;
const MAX_ROWS = 1000;
const GROUPS = /\[\w+[.[]|groupBy|new Map/;

export const isTable = (path: string): boolean => /\.[ct]sv$/i.test(path);

export function tableHint(header: string): string {
  const columns = cellsOf(header, header).map((name) => `row['${name}']`);
  return `[To add up, count or compare rows, call run_code. The columns are ${columns.join(", ")}.]`;
}

/** Good enough for a hint. A separator inside quotes splits a cell. */
const cellsOf = (line: string, header: string): string[] =>
  line.split(/[\t;]/.exec(header)?.[0] ?? ",", MAX_COLUMNS).map((cell) => cell.trim().replace(/^"|"$/g, ""));

/** A condition that code over a table lacks: the task names one value of a column, and the code does not. */
export function missingCondition(table: string, asked: string, code: string): string | undefined {
  // Code that groups the rows has an answer for every value.
  if (GROUPS.test(code)) return undefined;
  const words = wordsIn(asked);
  const [header = "", ...rows] = table.split("\n", MAX_ROWS);
  const columns = cellsOf(header, header);
  const isNamed = (cell: string) => words.has(cell.toLowerCase()) || words.has(`${cell.toLowerCase()}s`);
  for (const row of rows) {
    const cells = cellsOf(row, header);
    const at = cells.findIndex((cell) => /^\p{L}{3}/u.test(cell) && isNamed(cell) && !code.includes(cell));
    if (columns[at]) return `row['${columns[at]}'] === '${cells[at]}'`;
  }
  return undefined;
}

/** The column that code should group by: the task asks which of its values has most, and several rows share one. */
export function missingGroup(table: string, asked: string, code: string): string | undefined {
  const [, name] = ASKS_WHICH_MOST.exec(asked) ?? [];
  if (!name || GROUPS.test(code)) return undefined;
  const [header = "", ...rows] = table.trim().split("\n", MAX_ROWS);
  const columns = cellsOf(header, header);
  const at = columns.findIndex((column) => column.toLowerCase() === name.toLowerCase());
  const values = new Set(rows.map((row) => cellsOf(row, header)[at]));
  return at >= 0 && values.size < rows.length ? columns[at] : undefined;
}
