// Shown a whole table, a small model adds it up by eye, and its own code is often wrong. So it is shown the columns,
// and asked which rows and column the request is about. A script works out their figures.

import type { ToolCall } from "../../kernel/index.ts";
import { jsonIn, objectOf, oneOf, STRING } from "./json.ts";
import { askedIn, callTo, type Done, entry } from "./log.ts";
import { ask, make, type Task, type Work } from "./task.ts";

const ORDER = `You say which part of a table a request is about. Reply in JSON: {"wants": "...", "column": "...", "filter": "..."}
column: the column with the numbers, or a product of two.
filter: a JavaScript condition on the row r, such as "r['COLUMN'] === 'VALUE'", or "true" if the request is about all rows or compares them.`;
/** Saying this first keeps the model from filtering for the highest value that it can see. */
const WANTS = ["total", "count", "average", "highest", "lowest", "list"];
const MAX_FACTORS = 5;

/** `decimal` counts only where "1,433" can be read two ways. Spreadsheets with decimal commas separate by semicolons. */
const LOAD = `const text = await files.read(path);
const lines = text.trim().split(/[\\r\\n]+/, 50);
const hasSemicolons = lines.filter((line) => line.includes(";")).length > lines.length / 2;
const table = parseCsv(text, { decimal: hasSemicolons ? "," : "." });
const valuesIn = (name, rows) => [...new Set(rows.map((r) => r[name]))].filter(Boolean);
const columns = Object.keys(table[0] ?? {}).map((name) => {
  const values = valuesIn(name, table);
  const hasNumbers = values.filter(isFinite).length > values.length / 2;
  const isGroup = !hasNumbers && values.length <= Math.min(12, table.length / 2);
  return { name, hasNumbers, isGroup, values: isGroup ? values : values.slice(0, 1) };
});`;
const PREVIEW = "return { path, columns };";
const FIGURES = `const known = rows.filter((r) => isFinite(value(r))).sort((a, b) => value(b) - value(a));
const sum = (some) => +some.reduce((total, r) => total + value(r), 0).toPrecision(15);
const figures = { count: rows.length };
if (wants === "list" || rows.length <= 5) figures.rows = rows.slice(0, 20);
if (known.length < rows.length) figures["rows without a number"] = rows.length - known.length;
if (!known.length) return figures;
figures.total = sum(known);
if (wants === "average") figures.average = sum(known) / known.length;
if (wants === "highest" || wants === "lowest") figures[wants] = known.at(wants === "lowest" ? -1 : 0);
for (const { name } of columns.filter(({ name, isGroup }) => isGroup && valuesIn(name, known).length > 1)) {
  const totals = valuesIn(name, known).map((group) => [group, sum(known.filter((r) => r[name] === group))]);
  figures["total by " + name] = Object.fromEntries(totals.sort((a, b) => b[1] - a[1]));
}
return figures;`;

interface Column {
  name: string;
  hasNumbers: boolean;
  /** It has few values, and `values` lists them all. Otherwise that has an example. */
  isGroup: boolean;
  values: string[];
}

const quoted = (words: string): string => `'${JSON.stringify(words).slice(1, -1).replaceAll("'", "\\'")}'`;

export const previewOf = (path: string): ToolCall =>
  callTo("run_code", { code: `const path = ${quoted(path)};\n${LOAD}\n${PREVIEW}` });

const scriptOf = ({ name, input, failed }: Done): string =>
  name === "run_code" && !failed ? `${input.code}` : "";
const isPreview = (done: Done): boolean => scriptOf(done).endsWith(PREVIEW);
export const isFigures = (done: Done): boolean => scriptOf(done).endsWith(FIGURES);

/** Beside the figures, a preview's examples would pass for results. */
export const spentPreviews = (done: readonly Done[]): Done[] =>
  done.some(isFigures) ? done.filter(isPreview) : [];

/** The JavaScript for each column's number in the row `r`, and for products such as units times price. */
function valuesOf(columns: readonly Column[]): Map<string, string> {
  const cell = (name: string) => `Number(r[${quoted(name)}] || NaN)`;
  const names = columns.filter(({ hasNumbers }) => hasNumbers).map(({ name }) => name);
  const values = new Map(names.map((name) => [name, cell(name)]));
  const factors = names.slice(0, MAX_FACTORS);
  for (const a of factors)
    for (const b of factors) if (a !== b) values.set(`${a} * ${b}`, `${cell(a)} * ${cell(b)}`);
  return values.size ? values : values.set("rows", "1");
}

/** It has work to do if the only script so far has shown a table's columns. */
export function* workOutTable({ call, done }: Task): Work {
  const [preview, other] = done.filter(({ name }) => name === "run_code");
  if (!preview || other || !isPreview(preview)) return;
  // Notices may come before what the script returned.
  const { path, columns } = jsonIn(preview.result.split("\n").at(-1) as string) as {
    path: string;
    columns?: Column[];
  };
  if (!columns?.length) return;
  const values = valuesOf(columns);
  const described = columns.map(
    ({ name, isGroup, values }) => `${name} (${isGroup ? "" : "such as "}${values.join(", ")})`,
  );
  const { wants, column, filter } = yield* ask({
    system: ORDER,
    lines: [entry("Columns", described.join(", ")), entry("Request", askedIn(call))],
    output: objectOf({ wants: oneOf(WANTS), column: oneOf([...values.keys()]), filter: STRING }),
    read: ({ wants, column, filter }) =>
      typeof filter === "string" && values.has(column as string)
        ? { wants: `${wants}`, column: `${column}`, filter: filter || "true" }
        : undefined,
  });
  const rows = filter === "true" ? "all rows" : `the rows with ${filter}`;
  const code = [
    // The log shows this line in place of the code. No line break in a name may end it early.
    `// Worked out from ${path}: ${column} in ${rows}`.replace(/\s+/g, " "),
    scriptOf(preview).slice(0, -PREVIEW.length).trim(),
    `const wants = ${quoted(wants)};`,
    // The model may leave out the row, and write a column by its name alone.
    `const rows = table.filter((r) => { with (r) return ${filter}; });`,
    `const value = (r) => ${values.get(column)};`,
    FIGURES,
  ];
  yield* make([callTo("run_code", { code: code.join("\n"), read_only: true })]);
}
