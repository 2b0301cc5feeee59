// How smallModel() has tables worked out. The models here are scripted.
import { codeTool } from "sele/code";
import { expect, test } from "vitest";
import { lastText, simple } from "../support/kit.ts";
import { answer, attempt, choices, step, wants } from "../support/small-model.ts";

const TABLE = "\ufeffOrt;Betrag '26;Zahl\r\nAlta;1,1;2\r\nBodo;2,5;1\r\nAlta;2,2;3\r\nBodo;4,5;\r\n";
const column = "Betrag '26";
const part = (wants, column, filter = "true") => JSON.stringify({ wants, column, filter });
const ask = (table, script, wish = "neither", tools = []) =>
  attempt("Was steht in t.csv?", [wants(wish), ...script], {
    given: { "/t.csv": table },
    tools: [codeTool(), ...tools],
  });

async function figuresOf(table, reply) {
  const { of, result } = await ask(table, [reply, answer("So viel.")]);
  expect(result.text).toBe("So viel.");
  return JSON.parse(of("tool_result").at(-1).content[0].text.split("\n").at(-1));
}

test.each([
  [part("average", column, "r['Ort'] === 'Alta'"), { count: 2, total: 3.3, average: 1.65 }],
  [part("total", column, "Ort === 'Bodo' && r['Zahl'] > 0"), { count: 1, total: 2.5 }],
  [part("highest", column), { highest: { Ort: "Bodo", [column]: "4.5" } }],
  [part("total", column), { "total by Ort": { Bodo: 7, Alta: 3.3 } }],
  [part("total", `Zahl * ${column}`), { total: 11.3, "rows without a number": 1 }],
  [part("lowest", "Zahl"), { lowest: { Zahl: "1" } }],
  [part("average", "Zahl"), { count: 4, average: 2 }],
])("the figures of %s are worked out by a script", async (reply, figures) => {
  expect(await figuresOf(TABLE, reply)).toMatchObject(figures);
});

test.each([
  ['id,n\na,820\nb,"1,433"\n', 2253],
  ["id;n\na;820\nb;1.433\n", 2253],
  ["Report\r\n\r\nid;n\r\na;820\r\nb;1.433\r\n", 2253],
  ['Report; draft\n\nid,n\na,820\nb,"1,433"\n', 2253],
  ["id,n\na,820\nb,1.433\n", 821.433],
  ["id;n\na;820\nb;1,433\n", 821.433],
  ['id,n\na,"820,5"\nb,"1,433"\n', 821.933],
  ["id;n\na;820.5\nb;1.433\n", 821.933],
])("the numbers in %j add up to %d", async (table, total) => {
  expect(await figuresOf(table, part("total", "n"))).toMatchObject({ total });
});

test("rows are given if a list is wanted, or if they are few", async () => {
  const table = ["id,n", ...Array.from({ length: 30 }, (_, n) => `r${n},7`)].join("\n");
  const asked = [part("list", "n"), part("total", "n"), part("total", "n", "r.id === 'r9'")];
  const figures = await Promise.all(asked.map((reply) => figuresOf(table, reply)));
  expect(figures.map(({ count, rows }) => [count, rows?.length])).toEqual([
    [30, 20],
    [30, undefined],
    [1, 1],
  ]);
});

test("the model sees the columns, and later the figures without the code", async () => {
  const { requests } = await ask(TABLE, [part("count", column), answer("Vier.")]);
  expect(lastText(requests[1])).toContain("Ort (Alta, Bodo), Betrag '26 (such as 1.1)");
  expect(requests[1].output.properties.column.enum).not.toContain("Ort");
  expect(lastText(requests[3])).toContain("Worked out from /t.csv");
  expect(lastText(requests[3])).not.toMatch(/files\.read|hasNumbers/);
});

test("with the figures in hand, a wish to read the table ends the work, and is not turned into another call", async () => {
  const script = [part("total", column), step("read_file", { file_path: "/t.csv" }), "So viel."];
  const { ran, requests } = await ask(TABLE, script, "neither", [simple("refund", () => "Paid.")]);
  expect(choices(requests[2])).toContain("read_file");
  expect(ran).toEqual(["run_code", "run_code"]);
});

test("a table is left to the model's own code if its filter fails", async () => {
  const script = [part("total", column, "r.Ort ==="), step("run_code", { code: "1" }), answer("Nein.")];
  expect((await ask(TABLE, script)).ran).toHaveLength(3);
});

test("a filter changes no file, though a new one is wanted", async () => {
  const script = [part("total", column, 'files.write("/new.csv", "")'), answer("Nein.")];
  expect((await ask(TABLE, script, "create")).files).toEqual({ "/t.csv": TABLE });
});

test("the name of a column stays text in the script", async () => {
  const name = "n'\u2028throw 1//\\";
  expect(await figuresOf(`id,${name}\na,1\nb,5\n`, part("total", name))).toMatchObject({ total: 6 });
});
