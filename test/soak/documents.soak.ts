// The packed package reads the same files in Node, Deno, workerd and Chromium.
import { cpSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { build, preview } from "vite";
import { beforeAll, expect, onTestFinished, test } from "vitest";
import { data, noData, real } from "../documents/kit.ts";
import { docx, pdf, xlsx } from "../documents/made.ts";
import { launchChromium, noChromium } from "../support/chromium.ts";
import { deno } from "../support/deno.ts";
import { installPacked } from "../support/packed.ts";
import { exec, root, scratch, writeFile } from "../support/project.ts";
import { runWorker } from "../support/wrangler.ts";

const app = scratch();

const made = {
  "a.pdf": pdf(["One", "Policy P-1042"]),
  "a.docx": docx(["# Costs", "Dear Zoë"]),
  "a.xlsx": xlsx({ A: [["day"], [{ moment: 45717.5 }]], B: [["n"], [5]] }),
  "a.csv": Uint8Array.of(0x35, 0x20, 0x80),
};
const read = (file_path: string, more = {}) => ["read_file", { file_path, ...more }];
const checks = [
  [read("a.pdf"), /\[Page 2\]\n\d+\tPolicy P-1042/],
  [read("a.docx"), /# Costs.*Dear Zoë/s],
  [read("a.csv", { encoding: "windows-1252" }), /5 €/],
  [["run_code", { code: 'parseCsv(await files.read("/a.xlsx"))' }], /also "B".*2025-03-01 12:00:00/s],
  [
    ["run_code", { code: "new Date(0).toLocaleDateString('en-CA', { timeZone: 'America/Lima' })" }],
    /^1969-12-31$/,
  ],
];

const others = noData ? [] : readdirSync(join(data, "documents"));
if (others.length) {
  checks.push(
    [read("libreoffice-writer-password.pdf"), /protected by a password/],
    [read("imagemagick-images.pdf"), /has no text/],
    [read("libreoffice-form.pdf"), /Alice/],
    [read("multicolumn.pdf"), /Austria\t8.9\t83,879\tVienna/],
    [read("pdflatex-4-pages.pdf"), /\[Page 4\]/],
    [read("markitdown-test.docx"), /# Abstract/],
    [["grep", { pattern: "affc7dad" }], /^\/markitdown-test.xlsx:\d+: \[sheet 09060124.*not searched: 3/s],
    [
      ["search_files", { query: "Should errors pass silently?" }],
      /^\/google-doc-document.pdf:\d+: \[page 1\]/,
    ],
    [["search_files", { query: "Zariski-Topologie" }], /^\/GeoTopo.*\[page \d+\]/],
  );
}

const all = [...Object.entries(made), ...others.map((name) => [name, real(name)])];
const job = JSON.stringify({
  files: Object.fromEntries(all.map(([name, bytes]) => [name, Buffer.from(bytes).toString("base64")])),
  calls: checks.map(([call]) => call),
});
const expected = checks.map(([, pattern]) => expect.stringMatching(pattern));

beforeAll(() => {
  installPacked(app, []);
  cpSync(join(import.meta.dirname, "../documents/app.js"), join(app, "app.js"));
  writeFile(join(app, "package.json"), '{ "type": "module" }');
  writeFile(
    join(app, "main.js"),
    `import { work } from "./app.js"; console.log(JSON.stringify(await work(${job})));`,
  );
});

test("Node, which prints no warning", () => {
  expect(JSON.parse(exec(process.execPath, ["main.js"], app))).toEqual(expected);
});

test("Deno, with no permission but to read its modules", () => {
  const flags = ["--no-lock", "--no-prompt", `--allow-read=${root}/node_modules/`];
  expect(JSON.parse(exec(deno, ["run", ...flags, "main.js"], app))).toEqual(expected);
});

test("workerd, as wrangler bundles it", async () => {
  const handler = "async (request) => Response.json(await work(await request.json()))";
  writeFile(join(app, "worker.js"), `import { work } from "./app.js"; export default { fetch: ${handler} };`);
  const worker = runWorker(app);
  const response = await worker.dispatchFetch("http://127.0.0.1/", { method: "POST", body: job });
  expect(await response.json()).toEqual(expected);
});

test.skipIf(noChromium)(
  "Chromium, as Vite builds it, which loads no library before its first file",
  async () => {
    const script = 'import { work } from "./app.js"; window.work = work;';
    writeFile(
      join(app, "index.html"),
      `<link rel="icon" href="data:,"><script type="module">${script}</script>`,
    );
    const config = { root: app, configFile: false, logLevel: "error" } as const;
    await build(config);
    const server = await preview({ ...config, preview: { host: "127.0.0.1", port: 0 } });
    const browser = await launchChromium();
    onTestFinished(() => Promise.all([browser.close(), server.close()]));
    const page = await browser.newPage();
    const scripts = [];
    page.on("request", (request) => scripts.push(request.url()));
    await page.goto(server.resolvedUrls.local[0]);
    await page.waitForFunction("window.work");
    expect(scripts.join()).not.toMatch(/pdf|word|workbook/);
    expect(await page.evaluate(`work(${job})`)).toEqual(expected);
    for (const name of ["pdf", "word", "workbook"]) expect(scripts.join()).toContain(name);
  },
);
