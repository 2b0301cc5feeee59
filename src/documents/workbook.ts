// A workbook as text: each sheet under its name, as CSV, with dates and times in ISO form.

import { csvFormatRow } from "d3-dsv";
import { strFromU8, strToU8, zipSync } from "fflate";
import readSheets from "read-excel-file/universal";
import { marked } from "../plugins/files/places.ts";
import { figure, type Limits, tooLarge, tooLargeUnpacked } from "./limits.ts";
import { unzip } from "./unpack.ts";

const DAY = 86_400_000;
/** Excel has no more rows than this. */
const MAX_ROWS = 2 ** 20;

export async function readWorkbook(bytes: Uint8Array, { maxUnpacked, maxCells }: Limits): Promise<string> {
  const parts = unzip(bytes, maxUnpacked);
  let cells = 0;
  for (const [name, part] of Object.entries(parts)) {
    if (!/^xl\/worksheets\/.*\.xml$/.test(name)) continue;
    const xml = strFromU8(part);
    cells += extentOf(xml);
    if (cells > maxCells) throw tooLarge(`${figure(maxCells)} cells`);
    // The library would drop an error such as #DIV/0!, and read a time with no zone in the host's.
    const mended = xml
      .replaceAll(' t="e"', ' t="str"')
      .replace(/ t="d"[^<>]*><v>[^<T]*T[\d:.]+(?=<)/g, "$&Z");
    if (mended !== xml) parts[name] = strToU8(mended);
  }
  const startsIn1904 = /date1904="(1|true)"/.test(strFromU8(parts["xl/workbook.xml"] ?? new Uint8Array()));
  const dayZero = startsIn1904 ? Date.UTC(1904, 0, 1) : Date.UTC(1899, 11, 30);

  // A text is stored once, however many cells have it.
  let room = maxUnpacked;
  function lineOf(row: unknown[]): string {
    const texts = row.map((value) => textOf(value, dayZero));
    for (const text of texts) room -= text.length;
    if (room < 0) throw tooLargeUnpacked(maxUnpacked);
    return texts.some(Boolean) ? csvFormatRow(texts) : "";
  }
  const sheets = await readSheets(zipSync(parts, { level: 0 }).buffer as ArrayBuffer);
  return sheets.map(({ sheet, data }) => marked(`Sheet: ${sheet}`, data.map(lineOf).join("\n"))).join("\n\n");
}

/** The library fills in every cell as far as the last row and column that have a value, however few those are. */
function extentOf(xml: string): number {
  let [rows, columns] = [0, 0];
  for (const [tag, letters = "", row] of xml.matchAll(
    /<(?:\w+:)?(?:c|row) (?:[^<>]* )?r=["']([A-Z]*)(\d+)[^<>]*>/g,
  )) {
    if (Number(row) > MAX_ROWS) throw new Error(`A sheet has no row ${row}.`);
    if (!letters || tag.endsWith("/>")) continue;
    rows = Math.max(rows, Number(row));
    columns = Math.max(
      columns,
      [...letters].reduce((column, letter) => column * 26 + letter.charCodeAt(0) - 64, 0),
    );
  }
  return rows * columns;
}

function textOf(value: unknown, dayZero: number): string {
  // Excel shows 15 digits, and so hides what binary fractions add.
  if (typeof value === "number")
    return String(Number.isInteger(value) ? value : Number(value.toPrecision(15)));
  if (!(value instanceof Date)) return String(value ?? "");
  // A time is stored as a fraction of a day, which may fall just short of its second.
  const time = Math.round(value.getTime() / 1000) * 1000;
  if (Number.isNaN(new Date(time).getTime())) return "#NUM!";
  const [day = "", clock = ""] = new Date(time).toISOString().split(/[T.]/);
  // What lies in the calendar's first weeks is a time of day, or a length of time such as 37:30.
  const elapsed = time - dayZero;
  if (elapsed >= 0 && elapsed < 60 * DAY)
    return String(Math.floor(elapsed / 3_600_000)).padStart(2, "0") + clock.slice(2);
  return clock === "00:00:00" ? day : `${day} ${clock}`;
}
