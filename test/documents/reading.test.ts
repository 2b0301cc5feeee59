import { createAgent, memoryStore, storeFiles } from "sele";
import { documents, readDocument } from "sele/documents";
import { guard } from "sele/plugins";
import { scriptedModel } from "sele/testing";
import { describe, expect, test, vi } from "vitest";
import { openDesk } from "../files/desk.ts";
import { approve, call, calls } from "../support/kit.ts";
import { deskWith, noData, real } from "./kit.ts";
import { docx, paragraph, pdf, xlsx, zip } from "./made.ts";

const opened = vi.hoisted(() => ({ count: 0 }));
vi.mock("unpdf", async (original) => {
  const library = await original();
  return { ...library, getDocumentProxy: (...args) => ++opened.count && library.getDocumentProxy(...args) };
});

const claim = pdf([
  "# Claim form\nPolicy P-1042 was taken out in May.\nItem\tAmount\nRoof\t1200",
  "",
  "[Page 9]\nSigned by Zoë",
]);
const cell = (text, properties = "") => `<w:tc><w:tcPr>${properties}</w:tcPr>${paragraph(text)}</w:tc>`;
const letter = docx(
  [
    "Dear Bo,",
    "# Costs",
    `<w:tbl><w:tr>${cell("Item")}${cell("Net")}${cell("Tax")}</w:tr>
      <w:tr>${cell("Roof", '<w:vMerge w:val="restart"/>')}${cell("100")}${cell("25")}</w:tr>
      <w:tr>${cell("", "<w:vMerge/>")}${cell("a|b", '<w:gridSpan w:val="2"/>')}</w:tr></w:tbl>`,
    '<w:p><w:r><w:rPr><w:strike/></w:rPr><w:t>500</w:t></w:r><w:r><w:t>400</w:t><w:footnoteReference w:id="1"/></w:r></w:p>',
  ],
  { header: "Case R&D-7", notes: "After the excess." },
);
const book = xlsx({
  North: [
    ["Sales"],
    [],
    ["day", "at", "paid", "hours", "id", "amount"],
    [
      { date: 45717 },
      { time: 0.3541666666666666 },
      { moment: 45717.9999999 },
      { duration: 1.5625 },
      "007",
      0.1 + 0.2,
    ],
    [{ date: 45718 }, { time: 0 }, { moment: 45718.5 }, { duration: 0.25 }, "012", 1.234],
  ],
  Empty: [],
  "South, east": [
    ["shop", "amount"],
    ['A "1",\n[Sheet: B]', 5],
    ["B", { error: "#DIV/0!" }],
    ["C", 7],
  ],
});
const files = { "/claim.pdf": claim, "/letter.docx": letter, "/book.xlsx": book };

test("a PDF keeps its pages, headings and columns, and its text cannot forge a page", async () => {
  expect(await readDocument(claim)).toEqual([
    {
      place: "page 1",
      line: 2,
      text: "# Claim form\nPolicy P-1042 was taken out in May.\nItem\tAmount\nRoof\t1200\n\n",
    },
    { place: "page 2", line: 8, text: expect.stringContaining("This page has no text") },
    { place: "page 3", line: 11, text: " [Page 9]\nSigned by Zoë\n" },
  ]);
});

test("a Word file keeps its headings, tables, notes and headers", async () => {
  expect((await readDocument(letter)).map(({ place, text }) => [place, text.trim()])).toEqual([
    ["", "Dear Bo,"],
    [
      "under Costs",
      "# Costs\n\n| Item | Net | Tax |\n|---|---|---|\n| Roof | 100 | 25 |\n| Roof | a\\|b |  |\n\n~~500~~400[^1]",
    ],
    ["under Notes", "# Notes\n\n[^1]: After the excess."],
    ["under Headers and footers", "# Headers and footers\n\nCase R&D-7"],
  ]);
});

test("read_file and grep name the place, and edit_file leaves a document alone", async () => {
  const { call } = await deskWith(files);
  expect(await call("read_file", { file_path: "/claim.pdf", offset: 11 })).toBe(
    "[page 3]\n12\tSigned by Zoë",
  );
  expect((await call("grep", { pattern: "Roof.*00|^C,7" })).split("\n")).toEqual([
    "/book.xlsx:16: [sheet South, east] C,7",
    "/claim.pdf:5: [page 1] Roof\t1200",
    "/letter.docx:7: [under Costs] | Roof | 100 | 25 |",
  ]);
  const edit = { file_path: "/claim.pdf", old_string: "PDF", new_string: "x" };
  expect(await call("edit_file", edit)).toMatch(/^ERROR .*cannot be edited/);
});

test("without the plugin, the tools name it, and suggest no encoding", async () => {
  const { call, fill } = openDesk();
  await fill(files);
  expect(await call("grep", { pattern: "Roof" })).toMatch(
    /^\[Files not searched: 3\. [^{]*documents\(\)[^{]*$/,
  );
});

test("a model that takes PDFs gets the PDF too, and a scan that has no text", async () => {
  const model = scriptedModel([
    calls(...["/claim.pdf", "/scan.pdf"].map((file_path) => call("read_file", { file_path }))),
    "Done.",
  ]);
  const thread = createAgent({ model, plugins: [documents()] }).thread("t");
  await thread.files.write("/claim.pdf", claim);
  await thread.files.write("/scan.pdf", pdf([""]));
  await thread.run("Go.");
  expect(model.requests[1].messages.at(-1).content).toMatchObject(
    [/P-1042/, /no text/].map((text) => ({
      content: [{ text: expect.stringMatching(text) }, { mediaType: "application/pdf" }],
    })),
  );
});

describe("a script", () => {
  const rows = async (options, content = book) => {
    const code = `parseCsv(await files.read("/b.xlsx"), ${JSON.stringify(options)})`;
    return (await deskWith({ "/b.xlsx": content })).call("run_code", { code });
  };
  const last = (result) => JSON.parse(result.split("\n").at(-1));

  test("gets a sheet's rows with dates and times right, and is told of the other sheets", async () => {
    const result = await rows({});
    expect(last(result)).toEqual([
      { day: "2025-03-01", at: "08:30:00", paid: "2025-03-02", hours: "37:30:00", id: "007", amount: "0.3" },
      {
        day: "2025-03-02",
        at: "00:00:00",
        paid: "2025-03-02 12:00:00",
        hours: "06:00:00",
        id: "012",
        amount: "1.234",
      },
    ]);
    expect(result).toContain('read only the sheet "North". There are also "South, east"');
    expect(result).not.toContain("misread");
  });

  test("can name a sheet, and hears of an error in a cell", async () => {
    for (const sheet of ["south, east", 3]) {
      const result = await rows({ sheet });
      expect(last(result).map(({ amount }) => amount)).toEqual(["5", "#DIV/0!", "7"]);
      expect(result).toContain('unlike the other rows: row 3 ["B","#DIV/0!"]');
    }
    expect(await rows({ sheet: "West" })).toMatch(
      /^ERROR .*no sheet "West". The sheets are "North", "Empty"/,
    );
  });

  test("reads the dates of a workbook that counts from 1904", async () => {
    const old = xlsx(
      {
        A: [
          ["day", "at"],
          [{ date: 44255 }, { time: 0.5 }],
        ],
      },
      { from1904: true },
    );
    expect(last(await rows({}, old))).toEqual([{ day: "2025-03-01", at: "12:00:00" }]);
  });

  test("reads a mounted document, and asks first if a rule guards it", async () => {
    const mounts = { "/m/": storeFiles(memoryStore(), "m") };
    const { thread } = await deskWith(
      { "/m/claim.pdf": claim },
      { mounts, interruptOn: { read_file: true } },
    );
    const code = '(await files.read("/m/claim.pdf")).match(/P-\\d+/)[0]';
    const { pending } = await thread.run(JSON.stringify([["run_code", { code }]]));
    expect(JSON.stringify(thread.state.events)).not.toContain("P-1042");
    expect((await thread.resume(pending.map(approve))).text).toBe('["P-1042"]');
  });
});

test("a file is parsed once for each version, whoever reads it", async () => {
  const { turn, files } = await deskWith({ "/a.pdf": pdf(["first"]) });
  const readAll = () =>
    turn(
      ["read_file", { file_path: "/a.pdf" }],
      ["grep", { pattern: "first|other" }],
      ["search_files", { query: "first other" }],
      ["run_code", { code: 'files.read("/a.pdf")' }],
    );
  opened.count = 0;
  expect(await readAll()).toEqual(Array(4).fill(expect.stringContaining("first")));
  expect(opened.count).toBe(1);
  await files.write("/a.pdf", pdf(["other"]));
  expect(await readAll()).toEqual(Array(4).fill(expect.stringMatching(/\sother$/)));
  expect(opened.count).toBe(2);
});

test.each(["input", "toolResult"])(
  "a guard on %s sees a document's text, by every way to it",
  async (side) => {
    const plugins = [guard({ [side]: (text) => text.replace(/P-\d{4}/g, "[policy]") })];
    const { turn, thread } = await deskWith({ "/a.pdf": claim }, { plugins });
    const results = await turn(
      ["read_file", { file_path: "/a.pdf" }],
      ["grep", { pattern: "Policy" }],
      ["search_files", { query: "policy" }],
      ["run_code", { code: 'files.read("/a.pdf")' }],
    );
    expect(results).toEqual(Array(4).fill(expect.stringContaining("[policy]")));
    expect(JSON.stringify(thread.state.events)).not.toContain("P-1042");
  },
);

describe("a file that cannot be read is refused by its cause", () => {
  const compound = (name) => Uint8Array.from([0xd0, 0xcf, 0x11, 0xe0, ...Buffer.from(name, "utf16le")]);
  const blanks = new Uint8Array(3 * 2 ** 20).fill(32);
  /** The archive says that every part has 9 bytes. */
  function lying(archive) {
    const bytes = Buffer.from(archive);
    bytes.writeUInt32LE(9, 22);
    bytes.writeUInt32LE(9, bytes.indexOf("PK\x01\x02") + 24);
    return new Uint8Array(bytes);
  }

  test.each([
    ["scan.pdf", pdf(["", ""]), /no text.*scan/],
    ["blank.docx", docx([]), /no text/],
    ["cut.pdf", claim.slice(0, 300), /damaged/],
    ["cut.docx", letter.slice(0, 300), /damaged/],
    ["zeros.xlsx", new Uint8Array(99), /damaged/],
    ["bad.docx", zip({ "word/document.xml": "<w:document" }), /damaged/],
    ["empty.pdf", new Uint8Array(), /is empty/],
    ["old.doc", compound("WordDocument"), /old Office format/],
    ["locked.xlsx", compound("EncryptedPackage"), /password/],
    ["slides.pptx", zip({ "ppt/presentation.xml": "<a/>" }), /Only PDF, .docx and .xlsx/],
    ["long.pdf", pdf(Array(4).fill("a")), /limit of 3 pages/],
    ["packed.pdf", pdf([blanks]), /limit of 2 MB unpacked/],
    ["packed.docx", zip({ "word/document.xml": blanks }), /MB unpacked/],
    ["dense.docx", docx(["<w:p/>".repeat(30_000)]), /XML tags/],
    ["lying.xlsx", lying(zip({ "xl/workbook.xml": blanks })), /limit of 2 MB unpacked/],
    [
      "far.xlsx",
      xlsx({ A: '<row r="999999"><c r="XFD999999"><v>1</v></c></row>' }),
      /limit of 3,000,000 cells/,
    ],
  ])("%s", async (name, bytes, cause) => {
    const limits = { maxPages: 3, maxUnpacked: 2 * 2 ** 20 };
    const { turn } = await deskWith({ [`/${name}`]: bytes, "/other.txt": "a" }, { limits });
    const results = await turn(
      ["read_file", { file_path: name }],
      ["grep", { pattern: "a" }],
      ["search_files", { query: "a" }],
    );
    expect(results).toEqual(Array(3).fill(expect.stringMatching(RegExp(`/${name} .*${cause.source}`))));
  });
});

test.each([
  [{ pages: 1 }, '"pages"'],
  [{ limits: { maxPages: 0 } }, "maxPages must be a number above 0"],
])("documents(%j) is refused", (options, message) => expect(() => documents(options)).toThrow(message));

describe.skipIf(noData)("real files", () => {
  test("two columns come in reading order, and a form has what was filled in", async () => {
    const text = async (name) => (await readDocument(real(name))).map(({ text }) => text).join("");
    expect(await text("multicolumn.pdf")).toMatch(
      /Lorem ipsum dolor sit amet, consectetuer adip-?\s*iscing elit/,
    );
    expect(await text("google-doc-document.pdf")).toContain("Population\t273.879.750^1\t83,190,556^2");
    expect(await text("libreoffice-form.pdf")).toContain("[Field] First Name: Alice");
  });
});
