// The manual's whole apps, made from their pages' own code and the packed package. Every model here is scripted.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { parseEnv } from "node:util";
import { Miniflare } from "miniflare";
import type { Browser, Page } from "playwright-core";
import { build, preview } from "vite";
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from "vitest";
import { calls } from "../demo/site.mjs";
import { eventually, withModel } from "../demo/visit.ts";
import { launchChromium, noChromium } from "../support/chromium.ts";
import { startMessagesApi } from "../support/messages-stand-in.ts";
import { installPacked } from "../support/packed.ts";
import { filesIn } from "../support/page-files.ts";
import { APP_OPTIONS, scratch, tsc, writeFile } from "../support/project.ts";
import { bundleWorker } from "../support/wrangler.ts";

const dir = scratch();
beforeAll(() =>
  installPacked(dir, [
    "zod",
    "react",
    "react-dom",
    "@types/react",
    "@types/react-dom",
    "@cloudflare/workers-types",
  ]),
);

/** What Vite's React template supplies. */
const TEMPLATE = [
  [
    "index.html",
    '<link rel="icon" href="data:,"><div id="root"></div><script type="module" src="/src/main.tsx"></script>',
  ],
  [
    "src/main.tsx",
    `import { StrictMode } from "react";
    import { createRoot } from "react-dom/client";
    import App from "./App.tsx";
    createRoot(document.getElementById("root")!).render(<StrictMode><App /></StrictMode>);`,
  ],
];

const compilerOptions = { ...APP_OPTIONS, verbatimModuleSyntax: true, noUnusedLocals: true };

/** Writes an app, with the addresses that its page names swapped for this test's. */
function project(name: string, files: string[][], addresses: Record<string, string> = {}) {
  const app = join(dir, name);
  for (const [path, text] of [["tsconfig.json", JSON.stringify({ compilerOptions })], ...files])
    writeFile(
      join(app, path),
      text.replace(/http:\/\/localhost:[\w/]+/g, (url) => addresses[url] ?? url),
    );
  return app;
}

const apps = {
  "the first Worker": filesIn("get-started"),
  "the chat": [...TEMPLATE, ...filesIn("integrations/ui")],
  "the analyst": filesIn("recipes/data-analyst"),
  "the other recipes": [
    ...filesIn("recipes/handoff"),
    ...filesIn("recipes/own-model"),
    ...filesIn("recipes/extract-fields"),
  ],
};

test.each(Object.entries(apps))("%s: the code type-checks, with no cast", (name, files) => {
  expect(files.length).toBeGreaterThan(1);
  expect(tsc(["-p", project(`types of ${name}`, files)])).toBe("");
  expect(files.join().replaceAll(/import \* as|\/\/.*/g, "")).not.toMatch(/\bas\b|\bany\b|@ts-/);
});

test("a card's input and result have their tool's types", () => {
  const files = apps["the chat"].map(([path, text]) => [
    path,
    text.replace("input.amount", "input.amout").replace("result?.receipt", "result?.recipt"),
  ]);
  expect(() => tsc(["-p", project("misspelt", files)])).toThrow(
    /'amout' does not exist.*'recipt' does not exist/s,
  );
});

describe.skipIf(noChromium)("in Chromium", () => {
  let browser: Browser;
  beforeAll(async () => {
    browser = await launchChromium();
  });
  afterAll(() => browser?.close());

  const config = (app: string) => ({ root: app, configFile: false, logLevel: "error" }) as const;

  /** It serves whatever is built there later. */
  async function serve(name: string) {
    writeFile(join(dir, name, "dist/index.html"), "");
    const server = await preview({ ...config(join(dir, name)), preview: { host: "127.0.0.1", port: 0 } });
    onTestFinished(() => server.close());
    return new URL(server.resolvedUrls.local[0]).origin;
  }

  async function visit(url: string, tokens: string[] = []) {
    const page = await browser.newPage();
    const problems: string[] = [];
    page.on("pageerror", (error) => problems.push(error.message));
    page.on("console", (message) => message.type() === "error" && problems.push(message.text()));
    onTestFinished(async () => {
      await page.close();
      expect(problems).toEqual([]);
    });
    page.on("dialog", (dialog) => dialog.accept(tokens.shift()));
    await page.goto(url);
    return { page, problems };
  }

  const click = (page: Page, name: string) => page.getByRole("button", { name, exact: true }).click();
  async function send(page: Page, text: string) {
    await page.getByRole("textbox", { name: "Message" }).fill(text);
    await click(page, "Send");
  }

  test("the first Worker serves the page and the agent, and keeps the key to itself", async () => {
    const claude = await startMessagesApi(({ messages }) => {
      const result = messages.at(-1).content.find(({ type }) => type === "tool_result");
      if (result) return { text: result.content[0].text };
      return { calls: [{ name: "refund", input: { orderId: "1042", amount: 80 } }] };
    });
    onTestFinished(claude.close);
    const app = project("first", apps["the first Worker"]);
    const read = (path: string) => readFileSync(join(app, path), "utf8");
    await build(config(app));
    bundleWorker(app);
    const settings = JSON.parse(read("wrangler.jsonc"));
    const [{ name, class_name: className }] = settings.durable_objects.bindings;
    const secrets = parseEnv(read(".dev.vars"));
    const worker = new Miniflare({
      cf: false,
      host: "127.0.0.1",
      compatibilityDate: settings.compatibility_date,
      modules: [{ type: "ESModule", path: join(app, "out/worker.js") }],
      modulesRoot: join(app, "out"),
      assets: { directory: join(app, settings.assets.directory), routerConfig: { has_user_worker: true } },
      durableObjects: { [name]: { className, useSQLite: true } },
      bindings: { ...secrets, BASE_URL: claude.url },
    });
    onTestFinished(() => worker.dispose());
    const { origin } = await worker.ready;

    const { page, problems } = await visit(origin, ["a guess", secrets.TOKEN]);
    await page.getByText("Sign in again").waitFor();
    await eventually(() => page.evaluate("sessionStorage.token")).toBe(undefined);
    await page.reload();
    await send(page, "Refund 80 on order 1042.");
    await page.getByRole("button", { name: "Approve", exact: true }).waitFor();
    expect(problems.splice(0).filter((problem) => !problem.includes("401"))).toEqual([]);
    await page.reload();
    await click(page, "Approve");
    await page.getByRole("log").getByText("Refunded 80 on order 1042.").waitFor();

    expect(claude.rejections).toEqual([]);
    expect(claude.headers.map(({ authorization }) => authorization)).toEqual(
      Array(2).fill(`Bearer ${secrets.API_KEY}`),
    );
    for (const path of ["/.dev.vars", "/worker.ts"])
      expect(await (await worker.dispatchFetch(origin + path)).text()).not.toContain("API_KEY");
  });

  test("the chat in React approves after a reload, and retries", async () => {
    const url = await serve("local");
    await build(config(project("local", apps["the chat"])));
    const { page } = await visit(url);
    const shows = (...texts: string[]) => eventually(() => page.locator("p").allInnerTexts()).toEqual(texts);
    await send(page, "A refund, please.");
    await page.getByText("paused").waitFor();
    await page.reload();
    await click(page, "Approve");
    await shows("A refund, please.", "€80 R-80", "That is settled.", "Retry");
    await click(page, "Retry");
    await shows("A refund, please.", "€80 Approve");
  });

  test("the analyst totals a CSV, goes on after a reload, and offers the result", async () => {
    const code = `const totals = {};
      for (const { region, amount } of parseCsv(await files.read("/uploads/sales.csv")))
        totals[region] = (totals[region] ?? 0) + Number(amount);
      await files.write("/out/totals.csv", Object.entries(totals).join("\\n"));
      totals`;
    async function* hang() {
      yield { content: "So far" };
      await new Promise(() => {});
    }
    const { server } = await withModel(({ messages }) => {
      if (messages.at(-1).role !== "tool") return [calls(["run_code", { code }])];
      return server.requests.length === 2
        ? hang()
        : [{ content: `<b>Totals:</b> ${messages.at(-1).content}` }];
    });
    const app = project("analyst", apps["the analyst"], { "http://localhost:11434/v1": server.url });
    const url = await serve("analyst");
    await build(config(app));
    const { page } = await visit(url);
    const buffer = Buffer.from("region;amount;buyer\nnorr;10;Åsa\nväst;5;Bo\nnorr;2.5;Åsa\n");
    await page.locator("input[type=file]").setInputFiles({ name: "sales.csv", mimeType: "text/csv", buffer });
    await send(page, "Totals by region?");
    await page.getByText("So far").waitFor();
    await page.reload();
    await click(page, "Resume");
    await page.getByRole("log").getByText('<b>Totals:</b> {"norr":12.5,"väst":5}').waitFor();

    const downloading = page.waitForEvent("download");
    await page.getByRole("link", { name: "Download totals.csv" }).click();
    const download = await downloading;
    expect([download.suggestedFilename(), readFileSync(await download.path(), "utf8")]).toEqual([
      "totals.csv",
      "norr,12.5\nväst,5",
    ]);
    expect(server.requests).toHaveLength(3);
    expect(JSON.stringify(server.requests[0])).toContain("/uploads/sales.csv");
    expect(JSON.stringify(server.requests)).not.toContain("Åsa");
  });
});
