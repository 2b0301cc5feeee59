// Shown a whole table, a small model adds it up by eye, and its own code is often wrong. So it is shown the first rows,
// and asked which rows and column the request is about. A script works out their figures.

import type { ModelCall, ToolCall } from "../../kernel/index.ts";
import { askedIn, callTo, type Done, doneFor, entry } from "./log.ts";
import { type Json, jsonIn, objectOf, type Question, text } from "./question.ts";

const ORDER = `You say which part of a table a request is about. Reply in JSON: {"filter": "...", "column": "..."}
filter: a JavaScript condition on the row r, such as "r['COLUMN'] === 'VALUE'", or "true" if the request is about all rows.
column: the column with the numbers, or a product of two.`;
const PREVIEW = "return rows.slice(0, 3);";
const FIGURES = `const total = +rows.reduce((sum, r) => sum + value(r), 0).toPrecision(15);
const sorted = rows.toSorted((a, b) => value(a) - value(b));
return { count: rows.length, total, average: total / rows.length, lowest: sorted[0], highest: sorted.at(-1) };`;
const MAX_FACTORS = 5;

const quoted = (words: string): string => `'${JSON.stringify(words).slice(1, -1).replaceAll("'", "\\'")}'`;

export const previewOf = (path: string): ToolCall =>
  callTo("run_code", { code: `let rows = parseCsv(await files.read(${quoted(path)})); ${PREVIEW}` });

const scriptOf = ({ name, input, failed }: Done): string =>
  name === "run_code" && !failed ? `${input.code}` : "";
export const isPreview = (done: Done): boolean => scriptOf(done).endsWith(PREVIEW);
export const isFigures = (done: Done): boolean => scriptOf(done).includes(FIGURES);

/** The JavaScript for each column's number in the row `r`, and for products such as units times price. */
function valuesOf(row: Json): Map<string, string> {
  const cell = (column: string) => `Number(r[${quoted(column)}])`;
  const values = new Map(Object.keys(row).map((column) => [column, cell(column)]));
  const factors = Object.keys(row)
    .filter((column) => !Number.isNaN(Number(row[column])))
    .slice(0, MAX_FACTORS);
  for (const a of factors)
    for (const b of factors) if (a !== b) values.set(`${a} * ${b}`, `${cell(a)} * ${cell(b)}`);
  return values;
}

/** Asked if the only script so far has shown a table's first rows. */
export function tableQuestion(call: ModelCall): Question | undefined {
  const [preview, other] = doneFor(call).filter(({ name }) => name === "run_code");
  if (!preview || other || !isPreview(preview)) return undefined;
  // Notices may come before what the script returned.
  const rows = preview.result.split("\n").at(-1) as string;
  const first = jsonIn(`{"rows":${rows}}`).rows as Json[] | undefined;
  if (!first?.[0]) return undefined;
  const values = valuesOf(first[0]);
  return {
    system: ORDER,
    content: [text(entry("First rows", rows), entry("Request", askedIn(call)))],
    output: objectOf({
      filter: { type: "string" },
      column: { type: "string", enum: [...values.keys()] },
    }),
    read({ filter, column }) {
      const value = values.get(column as string);
      if (typeof filter !== "string" || !value) return undefined;
      const code = [
        scriptOf(preview).slice(0, -PREVIEW.length).trim(),
        `rows = rows.filter((r) => ${filter || true});`,
        `const value = (r) => ${value};`,
        FIGURES,
      ];
      return [callTo("run_code", { code: code.join("\n"), read_only: true })];
    },
  };
}
