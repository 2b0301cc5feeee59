// The agent works through a spreadsheet by writing code, which runs in a sandbox.
import { codeTool } from "sele/code";
import { documents } from "sele/documents";
import type { Script } from "sele/testing";
import { barChart } from "./bar-chart.ts";
import { call, play, type Story, think } from "./script.ts";
import { onlyBuiltins } from "./shop.ts";
import type { Options, TourContent } from "./tour.ts";

const runCode = codeTool({
  functions: {
    barChart: {
      description: "barChart(title, { label: number }): the text of an SVG bar chart",
      run: ([title, values]) => barChart(String(title), values as Record<string, number>),
    },
  },
});

const LOOK = `const rows = parseCsv(await files.read("/sales.csv"));
return { count: rows.length, first: rows.slice(0, 3) };`;

const CLEAN = String.raw`const rows = parseCsv(await files.read("/sales.csv"));
const orders = new Map();
for (const { Order, Shop, Amount } of rows) {
  if (!Amount) continue;
  const shop = Shop[0].toUpperCase() + Shop.slice(1).toLowerCase();
  orders.set(Order, [Order, shop, Number(Amount)]);
}
const totals = {};
for (const [, shop, amount] of orders.values()) totals[shop] = (totals[shop] ?? 0) + amount;

await files.write("/cleaned.csv", ["order,shop,amount", ...orders.values()].join("\n"));
await files.write("/chart.svg", await barChart("Sales by shop, in euros", totals));
const blank = rows.filter((row) => !row.Amount).length;
return { totals, blank, repeated: rows.length - blank - orders.size };`;

function* analyst(): Story {
  yield think("I will look at a few rows before I trust any of them.", call("run_code", { code: LOOK }));
  const cleaned = yield think(
    "The shops are spelt in several ways, and an order may be there twice. Code can mend that and add them up.",
    call("run_code", { code: CLEAN }),
  );
  if (cleaned.failed) return `The code failed, and a script cannot mend it: ${cleaned.text}`;
  // What the code returned is the last line, after all that was logged.
  const { totals, blank, repeated } = JSON.parse(cleaned.text.split("\n").at(-1) ?? "") as {
    totals: Record<string, number>;
    blank: number;
    repeated: number;
  };
  const rows = Object.entries(totals).map(([shop, total]) => `| ${shop} | €${total.toFixed(2)} |`);
  return `| Shop | Sales |\n|---|--:|\n${rows.join("\n")}\n\nRows left out: ${repeated} repeated, and ${blank} with no amount.`;
}

const script: Script = (request) => play(analyst(), request);

const options: Options = {
  system:
    "You analyse spreadsheets with run_code. Look at a few rows first. Save a chart as an .svg file and a table as a .csv file: the user is shown both.",
  tools: [runCode],
  plugins: [documents()],
  builtins: onlyBuiltins("read_file", "write_file"),
};

export const spreadsheet: TourContent = {
  source: "spreadsheet.ts",
  prompt:
    "Clean /sales.csv and save it as /cleaned.csv. Give me the sales of each shop, as a table and a chart.",
  hint: "With a real model, attach a CSV or xlsx file of your own and ask about it.",
  files: {
    "/sales.csv": `Order;Shop;Amount
A-1001;Oslo;189,00
A-1002;BERGEN;85,50
A-1003;oslo ;1 240,00
A-1003;oslo ;1 240,00
;;
A-1004;Tromsø;74,00
A-1005;Bergen;
A-1006;bergen;612,25
A-1007;TROMSØ;378,00
`,
  },
  readsUploads: true,
  options,
  script,
};
