import { memoryStore } from "sele";
import { describe, expect, test } from "vitest";
import { altering } from "../recovery/kit.ts";
import { approve, simple } from "../support/kit.ts";
import { seeded } from "../support/seeded.ts";
import { codeThread, runCode } from "./kit.ts";

/** The rows, and the notes that the model reads above them. */
async function parse(text: string, options = {}) {
  const script = `parseCsv(await files.read("/t.csv"), ${JSON.stringify(options)})`;
  const result = await runCode(script, { files: { "/t.csv": text } });
  if (result.startsWith("Failed")) return { error: result };
  const lines = result.split("\n");
  const rows = JSON.parse(lines.pop());
  return { rows, notes: lines.join("\n"), column: (name) => rows.map((row) => row[name]) };
}

test.each([
  ["commas", 'name,code\n"Müller, ""Anna""",15\nBob,007\n'],
  ["semicolons, a BOM and CRLF", '\ufeffname;code\r\n"Müller, ""Anna""";15\r\nBob;007\r\n'],
  ["tabs and CR", 'name\tcode\r"Müller, ""Anna"""\t15\rBob\t007'],
  ["a line that names the separator", 'sep=|\nname|code\nMüller, "Anna"|15\nBob|007'],
  ["empty rows and columns", '\n;;;\nname;code;;\n\nMüller, "Anna";15;;\n;;;\nBob;007;;\n;;;\n'],
  ["spaces around cells", 'name , code\n "Müller, ""Anna""" , "15"\nBob , 007 '],
  ["decomposed accents", 'name;code\nMüller, "Anna";15\nBob;007'.normalize("NFD")],
])("a table with %s reads as a clean one", async (_name, text) => {
  expect(await parse(text)).toMatchObject({
    notes: "",
    rows: [
      { name: 'Müller, "Anna"', code: "15" },
      { name: "Bob", code: "007" },
    ],
  });
});

test.each([
  ['a,b\n"1\n2",3', [{ a: "1\n2", b: "3" }]],
  ["a,b\n1", [{ a: "1", b: "" }]],
  [
    "a,tags\n1,x;y\n2,z;w",
    [
      { a: "1", tags: "x;y" },
      { a: "2", tags: "z;w" },
    ],
  ],
  ["a,a,,__proto__\n1,2,3,4", [{ a: "1", a_2: "2", column_3: "3", __proto___2: "4" }]],
  [",value\n0,5", [{ column_1: "0", value: "5" }]],
  ['name\n"Smith, J"\nLee', [{ name: "Smith, J" }, { name: "Lee" }]],
  ["a,b\n", []],
  ["", []],
])("no cell of %j is lost", async (text, rows) => expect((await parse(text)).rows).toEqual(rows));

describe("numbers", () => {
  const amounts = (cells: string[], options?) =>
    parse(`name;amount\n${cells.map((cell, index) => `r${index};${cell}`).join("\n")}`, options);

  test.each([
    [
      ["1 200,50", "300,25", "7"],
      ["1200.50", "300.25", "7"],
    ],
    [
      ["1.200,50", "1.300"],
      ["1200.50", "1300"],
    ],
    [
      ["1,200.50", "1,300"],
      ["1200.50", "1300"],
    ],
    [
      ["1.200.000", "1.300"],
      ["1200000", "1300"],
    ],
    [
      ["1\u202f200", "35"],
      ["1200", "35"],
    ],
    [
      ["1’200.50", "12,34,567.00"],
      ["1200.50", "1234567.00"],
    ],
    [
      ["0,125", "1,250"],
      ["0.125", "1.250"],
    ],
    [
      ["(12.50)", "3.25-", "−4", "１２"],
      ["-12.50", "-3.25", "-4", "12"],
    ],
    [
      ["$1,200.50", "-$3", "($4.00)", "0"],
      ["1200.50", "-3", "-4.00", "0"],
    ],
    [
      ["12,50 €", "3 €"],
      ["12.50", "3"],
    ],
    [
      ["12,5 kg", "3 kg"],
      ["12.5", "3"],
    ],
    [
      ["1,5", "n/a", "", "2,25"],
      ["1.5", "n/a", "", "2.25"],
    ],
  ])("%j can only be %j", async (written, plain) => {
    const { column, notes } = await amounts(written);
    expect(column("amount")).toEqual(plain);
    expect(notes).toContain("in plain form");
  });

  test.each([
    [["1,200", "3,400"], "for decimals or for thousands"],
    [["1.200", "35"], "for decimals or for thousands"],
    [["1,5", "2.5"], "differ in their decimal marks"],
    [["$5.50", "€6.50"], "differ in their units"],
    [["1,2", "3", "4,5,6"], "not a number in any form"],
    [["923 609 016", "914 778 271"], "may be an id"],
  ])("%j stays, and is pointed out", async (written, told) => {
    const { column, notes } = await amounts(written);
    expect(column("amount")).toEqual(written);
    expect(notes).toContain(told);
  });

  test.each([
    [["007", "012", "100"]],
    [["+46 701 234 567", "+1 555 123 456"]],
    [["12345678901234567890", "1e5"]],
  ])("%j stays with no note", async (written) => {
    const { column, notes } = await amounts(written);
    expect([column("amount"), notes]).toEqual([written, ""]);
  });

  test("the script can name the decimal mark, or ask for the cells as they are written", async () => {
    expect((await amounts(["1.200", "35"], { decimal: "," })).column("amount")).toEqual(["1200", "35"]);
    expect((await amounts(["1,5", "2,5"], { raw: true })).column("amount")).toEqual(["1,5", "2,5"]);
  });

  test("a script that was paused before they came in plain form still gets them as written", async () => {
    const store = memoryStore();
    const options = { tools: [simple("pay", () => "paid")], interruptOn: { pay: true } };
    const before = codeThread({ ...options, store: altering(store, ',"plainTables":true', "") });
    await before.files.write("/t.csv", "id;amount\na;1.200,50");
    const { pending } = await before.run('await tools.pay(); parseCsv(await files.read("/t.csv"))[0].amount');
    expect((await codeThread({ ...options, store }).resume(pending.map(approve))).text).toBe("1.200,50");
  });

  test("one column of decimal commas is not split", async () => {
    const { column, notes } = await parse("Betrag\r\n1,5\r\n2\r\n3,75\r\n");
    expect(column("Betrag")).toEqual(["1.5", "2", "3.75"]);
    expect(notes).toContain("no separator");
    expect((await parse("1,5\n2,25")).notes).toContain("If it is part of the numbers");
  });

  test("dates that Date would misread are pointed out", async () => {
    expect((await parse("day,n\n01/02/2024,5\n03/04/2024,7")).notes).toContain("the day or the month first");
    expect((await parse("day,n\n01.02.2024,5\n31.04.2024,7")).notes).toContain(
      "31.04.2024 has the day first",
    );
  });
});

const HEADER = "Date,Text,Amount,Balance";
const BODY = "2025-03-01,Rent,-900,100\n2025-03-02,Pay,2000,2100\n2025-03-09,Food,-45,2055";
const AMOUNTS = ["-900", "2000", "-45"];

describe("the header", () => {
  test.each([
    ["a title", "Statement,,,\n,,,\n"],
    ["labels", "Account:,12345678,,\nPeriod:,March 2025,,\n,,,\n"],
    ["labels with no colon or gap", "Inhaber,Anna Berg\nKonto,12345678\nSaldo,1000\n"],
    ["labels as wide as the table", "From,2025-03-01,To,2025-03-31\n\n"],
    ["comments", "# Made by Bank, Inc., Oslo, Norway\n# rows: 3\n"],
    ["names of groups", "Entry,,Money,\n"],
    ["a code fence", "```csv\n"],
  ])("is found below %s", async (_name, above) => {
    const { column, notes } = await parse(`${above}${HEADER}\n${BODY}`);
    expect(column("Amount")).toEqual(AMOUNTS);
    expect(notes).toMatch(/skipped what is above.*\n.*\["Date","Text","Amount","Balance"\] for the header/);
  });

  test.each([
    ["Account,123\nOwner,Anna\n\nday,amount\n2025-03-01,5\n2025-03-02,7", ["day", "amount"]],
    ["Account,123\nday,amount\n2025-03-01,5\n2025-03-02,7", ["day", "amount"]],
    ["# id,amount\n1,5\n2,7", ["id", "amount"]],
    ["#,amount\n1,5\n2,7", ["#", "amount"]],
    ["order,amount\n#1001,5\n#1002,7", ["order", "amount"]],
    ["region,2023,2024\nNorth,1500,2010\nSouth,7,9", ["2023", "2024", "region"]],
    ["region,2025-01,2025-02\nNorth,5,6\nSouth,7,9", ["region", "2025-01", "2025-02"]],
    ["Staff\n\nname,city\nAnna,Oslo\nBo,Bergen", ["name", "city"]],
    ["Anna,5\nBo,7", ["column_1", "column_2"]],
    ["A-1,damaged\nA-2,lost", ["column_1", "column_2"]],
    ["2025-03-01,n/a\n2025-03-02,7", ["column_1", "column_2"]],
  ])("of %j is %j", async (text, names) => {
    const { rows } = await parse(text);
    expect([Object.keys(rows[0]), rows.length]).toEqual([names, 2]);
  });

  test("is told when it is missing or uncertain, and the script can name it", async () => {
    expect((await parse(BODY)).notes).toContain("found no header");
    expect((await parse("Anna,Oslo\nBo,Bergen")).notes).toContain(
      'took row 1 ["Anna","Oslo"] for the header',
    );
    expect((await parse("Anna,Oslo\nBo,Bergen", { header: false })).column("column_1")).toEqual([
      "Anna",
      "Bo",
    ]);
    expect((await parse("item,1,2\nnails,5,6", { header: 1 })).rows).toEqual([
      { item: "nails", 1: "5", 2: "6" },
    ]);
  });
});

describe("rows that are not data", () => {
  test.each([
    ["a total", `${BODY}\nYhteensä,,1055,`, "Yhteensä"],
    ["a total before a footer", `${BODY}\n,合计,1055,\n\nExported by the bank`, "合计"],
    ["a total with no label", `${BODY}\n,,1055,`, "1055"],
    ["a total on top", `,Razem,1055,\n${BODY}`, "Razem"],
    ["labels", `${BODY}\n\nClosing balance:,2055\nPrinted:,2025-04-01`, "Closing"],
    ["units", `,,EUR,EUR\n${BODY}`, "EUR"],
    ["a comment", BODY.replace("\n", "\n# checked\n"), "checked"],
    ["the header again", BODY.replace("\n", `\n\n${HEADER}\n`), "Balance"],
    ["another table", `${BODY}\n\nCard,Limit\nVisa,5000`, "{ header: 6 }"],
    [
      "another table with a title",
      `${BODY}\n\nCards\nCard,Holder,Limit,Used,Due\nVisa,Bo,5000,1,2`,
      "Holder",
    ],
    ["another table with no gap", `${BODY}\nDay,Payee,Sum,Left\n2025-04-01,Bo,5,1`, "Payee"],
    ["another table of words", `${BODY}\n\nName,Role\nBo,Owner`, "Role"],
  ])("%s is left out, and the model is told", async (_name, below, told) => {
    const { column, notes } = await parse(`${HEADER}\n${below}`);
    expect(column("Amount")).toEqual(AMOUNTS);
    expect(notes).toContain(told);
  });

  test.each([
    ["a,120.50\nb,80.25\nc,14\nGesamt,214.75", 3],
    ["a,10\nb,20\nc,40\nJumlah,70\n\nPrinted,2025-03-01", 3],
    ["a,10\nb,20\nΣ a,30\nc,5\nd,7\nΣ b,12\nΣ,42", 4],
  ])("totals that are shaped like the other rows are known by their values: %j", async (body, count) => {
    expect((await parse(`name,amount\n${body}`)).rows).toHaveLength(count);
  });

  test("the second table can be asked for", async () => {
    const text = "page,views\n/home,10\n/about,20\n\ncountry,users\nSE,5\nNO,7\n";
    expect((await parse(text)).column("views")).toEqual(["10", "20"]);
    expect((await parse(text, { header: 5 })).column("users")).toEqual(["5", "7"]);
  });

  test.each([
    ["a,10\nb,20\nc,30", 'may be a total of other rows. Leave it out of a sum if it is: row 4 ["c","30"]'],
    ["a,19.99\nb,19.99\nc,39.98\nd,5", "may be a total"],
    ["a,1\nb,n/a\nc,5\nd,7", 'unlike the other rows: row 3 ["b","n/a"]'],
    ["a,n/a\nb,n/a\nc,5\nd,7", "unlike the other rows"],
    [
      "a,100\nb,250\nSumma,350\nPage 1 of 1\nPrinted,2025-03-01",
      "may be a total of other rows. Leave it out of a sum if it is: row 4",
    ],
    ["a,5\nb,9\nc,7\n\nRows,3", 'unlike the other rows: row 6 ["Rows","3"]'],
    ["a,5\nb,9\nExported by the shop", "unlike the other rows: row 4"],
    ["a,1\nb,2\nc,3", ""],
    ["a,5\nb,5\nc,10\nd,7", ""],
    ["a,5\n\nb,6\nc,7", ""],
  ])("every row of %j is kept", async (body, told) => {
    const { rows, notes } = await parse(`name,amount\n${body}`);
    expect(rows).toHaveLength(body.split(/\n+/).length);
    expect(notes).toEqual(told ? expect.stringContaining(told) : "");
  });
});

test.each([
  ['a,b\n1,2\n"3,4\n5,6', {}, "parseCsv: a cell on line 3 starts with a quote"],
  ["a,b\n1,2\n3,4,5\n6,7", {}, 'parseCsv: the header has 2 cells, but row 3 ["3","4","5"] has 3'],
  ["a,b\n1,2", { header: 7 }, "header must be false, or the number of a row"],
  ["a,b\n1,2", { decimal: "comma" }, "decimal must be"],
])("%j with %j is an error that names the cause", async (text, options, told) =>
  expect((await parse(text, options)).error).toContain(told),
);

test("clean tables of random numbers keep all their rows", async () => {
  const whole = seeded(28);
  const cells = [
    () => ["North", "South", "East"][whole(3)],
    () => `2025-03-${10 + whole(19)}`,
    () => whole(20),
    () => (whole(90_000) / 100 - 200).toFixed(2),
    () => `A-${whole(999)}`,
    () => (whole(4) ? "paid" : ""),
  ];
  const tables = Array.from({ length: 300 }, () => {
    const columns = [cells[0], ...cells.slice(1).filter(() => whole(2)), cells[2 + whole(2)]];
    const rows = Array.from({ length: 2 + whole(12) }, () => columns.map((cell) => cell()).join());
    return [columns.map((_, at) => "abcdefg"[at]).join(), ...rows].join("\n");
  });
  const script = `JSON.parse(await files.read("/t")).filter((t) => parseCsv(t).length + 1 !== t.split("\\n").length)`;
  const result = await runCode(script, { files: { "/t": JSON.stringify(tables) } });
  expect(result.split("\n").at(-1)).toBe("[]");
});
