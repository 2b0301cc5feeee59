// Makes small PDF, Word and Excel files from text, so that the tests need no binary fixtures.

import { strToU8, zipSync, zlibSync } from "fflate";

const escaped = (text) => String(text).replaceAll("&", "&amp;").replaceAll("<", "&lt;");
const latin1 = (text: string) => Uint8Array.from(text, (character) => character.charCodeAt(0));
export const zip = (parts) =>
  zipSync(
    Object.fromEntries(
      Object.entries(parts).map(([name, part]) => [name, typeof part === "string" ? strToU8(part) : part]),
    ),
  );

/** A page is its lines, or its content stream as bytes. A tab moves to the next column, and `# ` makes the type larger. */
export function pdf(pages: (string | Uint8Array)[]): Uint8Array {
  const draw = (line: string, row: number) =>
    line
      .replace(/^# /, "")
      .split("\t")
      .map(
        (cell, column) =>
          `BT /F ${line[0] === "#" ? 18 : 10} Tf ${50 + 150 * column} ${800 - 20 * row} Td (${cell.replace(/[()\\]/g, "\\$&")}) Tj ET`,
      )
      .join("\n");
  const objects = [
    "<< /Type /Catalog /Pages 2 0 R >>",
    `<< /Type /Pages /Count ${pages.length} /Kids [${pages.map((_, at) => `${4 + 2 * at} 0 R`).join(" ")}] >>`,
    "<< /Type /Font /Subtype /Type1 /BaseFont /Helvetica /Encoding /WinAnsiEncoding >>",
    ...pages.flatMap((page, at) => {
      const stream = zlibSync(
        typeof page === "string" ? latin1(page.split("\n").map(draw).join("\n")) : page,
      );
      return [
        `<< /Type /Page /Parent 2 0 R /MediaBox [0 0 900 842] /Resources << /Font << /F 3 0 R >> >> /Contents ${5 + 2 * at} 0 R >>`,
        `<< /Length ${stream.length} /Filter /FlateDecode >>\nstream\n${Array.from(stream, (byte) => String.fromCharCode(byte)).join("")}\nendstream`,
      ];
    }),
  ];
  let file = "%PDF-1.4\n";
  let table = `xref\n0 ${objects.length + 1}\n0000000000 65535 f \n`;
  for (const [at, object] of objects.entries()) {
    table += `${String(file.length).padStart(10, "0")} 00000 n \n`;
    file += `${at + 1} 0 obj\n${object}\nendobj\n`;
  }
  return latin1(
    `${file}${table}trailer\n<< /Size ${objects.length + 1} /Root 1 0 R >>\nstartxref\n${file.length}\n%%EOF`,
  );
}

const W = 'xmlns:w="http://schemas.openxmlformats.org/wordprocessingml/2006/main"';
export const paragraph = (text: string) =>
  `<w:p>${text[0] === "#" ? '<w:pPr><w:pStyle w:val="Rubrik1"/></w:pPr>' : ""}<w:r><w:t>${escaped(text.replace(/^# /, ""))}</w:t></w:r></w:p>`;

/** A block is a paragraph's text, a heading after `# `, or XML. */
export const docx = (blocks: string[], { header = "", notes = "" } = {}) =>
  zip({
    "word/document.xml": `<w:document ${W}><w:body>${blocks.map((block) => (block[0] === "<" ? block : paragraph(block))).join("")}</w:body></w:document>`,
    "word/styles.xml": `<w:styles ${W}><w:style w:type="paragraph" w:styleId="Rubrik1"><w:name w:val="heading 1"/></w:style></w:styles>`,
    "word/header1.xml": `<w:hdr ${W}>${paragraph(header)}</w:hdr>`,
    "word/footnotes.xml": `<w:footnotes ${W}><w:footnote w:id="1">${paragraph(notes)}</w:footnote></w:footnotes>`,
  });

const FORMATS = { date: 14, time: 21, moment: 22, duration: 46 };

/** A cell is text, a number, `{ error }`, or a number with a format, such as `{ date: 45717 }`. A sheet may be XML. */
export function xlsx(sheets: Record<string, unknown[][] | string>, { from1904 = false } = {}) {
  function cellOf(value, address: string) {
    if (typeof value === "string")
      return `<c r="${address}" t="inlineStr"><is><t>${escaped(value)}</t></is></c>`;
    if (value.error) return `<c r="${address}" t="e"><v>${value.error}</v></c>`;
    const [format, number = value] = Object.entries(value)[0] ?? [];
    return `<c r="${address}" s="${Object.keys(FORMATS).indexOf(format) + 1}"><v>${number}</v></c>`;
  }
  const rowOf = (cells, at) =>
    `<row r="${at + 1}">${cells.map((value, column) => cellOf(value, "ABCDEFGH"[column] + (at + 1))).join("")}</row>`;
  const TYPE = "http://schemas.openxmlformats.org/officeDocument/2006/relationships";
  const names = Object.keys(sheets);
  return zip({
    "xl/workbook.xml": `<workbook xmlns:r="${TYPE}"><workbookPr date1904="${+from1904}"/><sheets>${names.map((name, at) => `<sheet name="${escaped(name)}" sheetId="${at + 1}" r:id="r${at}"/>`).join("")}</sheets></workbook>`,
    "xl/_rels/workbook.xml.rels": `<Relationships><Relationship Id="s" Type="${TYPE}/styles" Target="styles.xml"/>${names.map((_, at) => `<Relationship Id="r${at}" Type="${TYPE}/worksheet" Target="worksheets/sheet${at}.xml"/>`).join("")}</Relationships>`,
    "xl/styles.xml": `<styleSheet><cellXfs>${[0, ...Object.values(FORMATS)].map((id) => `<xf numFmtId="${id}"/>`).join("")}</cellXfs></styleSheet>`,
    ...Object.fromEntries(
      Object.values(sheets).map((rows, at) => [
        `xl/worksheets/sheet${at}.xml`,
        `<worksheet><sheetData>${typeof rows === "string" ? rows : rows.map(rowOf).join("")}</sheetData></worksheet>`,
      ]),
    ),
  });
}
