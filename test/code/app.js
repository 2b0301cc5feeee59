// An app that uses the packed package. It runs in a page, on workerd and on Deno.
import { createAgent, textOf } from "sele";
import { codeTool } from "sele/code";
import { scriptedModel } from "sele/testing";

// A scripted model that runs the user's message as code, and answers with the result.
const model = scriptedModel(({ messages }) => {
  const { content } = messages.at(-1);
  const result = content.find(({ type }) => type === "tool-result");
  return result
    ? textOf(result.content)
    : { calls: [{ name: "run_code", input: { code: textOf(content) } }] };
});

export const open = ({ tools = [], limits, ...options } = {}) =>
  createAgent({ model, tools: [codeTool({ limits }), ...tools], ...options }).thread("t");

/** Totals 50,000 rows by region, and writes a cleaned copy. */
export async function totalSales() {
  const regions = ["North", " north", "South ", "EAST"];
  const rows = Array.from(
    { length: 50_000 },
    (_, id) => `${id};${regions[id % 4]};"Bolt; M${id % 9}";${id % 100},50`,
  );
  const thread = open();
  await thread.files.write("/sales.csv", `\ufeffid;region;item;amount\r\n${rows.join("\r\n")}\r\n;;;\r\n`);
  const { text } = await thread.run(`const totals = {};
    const lines = ["id,region,amount"];
    for (const row of parseCsv(await files.read("/sales.csv"))) {
      const region = row.region.toLowerCase();
      const amount = Number(row.amount);
      totals[region] = (totals[region] ?? 0) + amount;
      lines.push([row.id, region, amount].join());
    }
    await files.write("/clean.csv", lines.join("\\n"));
    totals`);
  const clean = (await thread.files.read("/clean.csv")).split("\n");
  return { text, lines: clean.length, last: clean.at(-1) };
}

/** What the model is told of four scripts that go past a limit, and of one after them. */
export async function passLimits() {
  const thread = open({ limits: { maxOperations: 5e6 } });
  const told = [];
  for (const script of [
    "while (true) {}",
    "const all = []; for (;;) all.push(new ArrayBuffer(2e7))",
    "function f() { f() } f()",
    "for (;;) console.log('x'.repeat(1000))",
    "const depth = (n) => n && 1 + depth(n - 1); depth(1000)",
  ]) {
    told.push((await thread.run(script)).text);
  }
  return told;
}
