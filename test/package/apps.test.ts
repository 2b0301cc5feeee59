// The manual's whole apps, made from their pages' own code and the packed package. Every model here is scripted.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { Miniflare } from "miniflare";
import type { Browser, Page } from "playwright-core";
import { build, preview } from "vite";
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from "vitest";
import { calls } from "../demo/site.mjs";
import { eventually, withModel } from "../demo/visit.ts";
import { launchChromium, noChromium } from "../support/chromium.ts";
import { installPacked } from "../support/packed.ts";
import { filesIn } from "../support/page-files.ts";
import { exec, root, scratch, tsc, writeFile } from "../support/project.ts";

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

const compilerOptions = {
  strict: true,
  noEmit: true,
  skipLibCheck: true,
  target: "es2023",
  module: "preserve",
  jsx: "react-jsx",
  types: [],
  allowImportingTsExtensions: true,
  verbatimModuleSyntax: true,
  noUnusedLocals: true,
};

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

const chat = filesIn("integrations/ui");
const apps = {
  "the chat": [
    ...TEMPLATE,
    ...chat.slice(
      0,
      chat.findIndex(([path]) => path === "worker.ts"),
    ),
  ],
  "the chat on a Worker": [...TEMPLATE, ...chat],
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
  const files = apps["the chat on a Worker"].map(([path, text]) => [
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

  async function visit(app: string, url: string, token?: string) {
    await build(config(app));
    const page = await browser.newPage();
    const problems: string[] = [];
    page.on("pageerror", (error) => problems.push(error.message));
    page.on("console", (message) => message.type() === "error" && problems.push(message.text()));
    onTestFinished(async () => {
      await page.close();
      expect(problems).toEqual([]);
    });
    if (token) page.once("dialog", (dialog) => dialog.accept(token));
    await page.goto(url);
    return page;
  }

  async function useChat(page: Page) {
    const click = (name: string) => page.getByRole("button", { name, exact: true }).last().click();
    const shows = (selector: string, expected: unknown[]) =>
      eventually(async () =>
        (await page.locator(selector).allInnerTexts()).map((text) => text.trim()),
      ).toEqual(expected);
    const answerPrompt = (text: string) => page.once("dialog", (dialog) => dialog.accept(text));
    async function send(text: string) {
      await page.getByLabel("Message").fill(text);
      await click("Send");
    }

    await shows("output", ["idle"]);
    const cards = await page.evaluateHandle(() => {
      const seen = new Set<string>();
      new MutationObserver(() => seen.add(document.querySelector("fieldset")?.textContent ?? "")).observe(
        document.body,
        { subtree: true, childList: true, characterData: true },
      );
      return seen;
    });
    await send("A refund, please.");
    await shows("legend", ["refund: awaiting_approval"]);
    expect(
      await cards.evaluate((seen) => [...seen].filter((text) => /streaming€80 The/.test(text)).length),
    ).toBeGreaterThan(1);
    await shows("li", ["A refund, please. Needs you"]);
    await page.reload();
    await click("Approve");
    await shows(".assistant", ["The money is on its way."]);
    await shows("fieldset p", [expect.stringMatching(/box\. R-80$/)]);

    await click("Retry");
    await click("Reject");
    await shows(".assistant", ["Nothing was refunded."]);
    await shows("legend", ["refund: rejected"]);

    await shows("output", ["done"]);
    answerPrompt("Hello.");
    await click("Edit");
    await shows(".assistant, legend", ["You said: Hello."]);

    await shows("output", ["done"]);
    await click("New thread");
    await shows("output", ["idle"]);
    await page
      .getByLabel("Attachments")
      .setInputFiles({ name: "a.txt", mimeType: "text/plain", buffer: Buffer.from("Hi") });
    await send("Read this.");
    await shows("main > p", ["Read this. [a.txt] Edit", "Thanks for a.txt."]);
    await send("word ".repeat(500));
    await page.getByText("You said: word").waitFor();
    await click("Stop");
    await shows("output", ["stopped"]);
    answerPrompt("Reading");
    await click("Rename");
    await shows("li", ["Reading", "Hello."]);
    await page.reload();
    await shows(".assistant", [
      "Thanks for a.txt.",
      expect.stringMatching(/^You said: (word )+\(stopped\)$/),
    ]);
    await click("Hello.");
    await shows("main > p", ["Hello. Edit", "You said: Hello."]);
  }

  test("the chat runs in the page", async () => {
    await useChat(await visit(project("local", apps["the chat"]), await serve("local")));
  });

  test("the chat runs against the Worker, on workerd", async () => {
    const origin = await serve("remote");
    const app = project("remote", apps["the chat on a Worker"], { "http://localhost:5173": origin });
    // The banner comes with a check for updates.
    process.env.WRANGLER_HIDE_BANNER = "true";
    exec(join(root, "node_modules/.bin/wrangler"), ["deploy", "--dry-run", "--outdir=out"], app);
    const settings = JSON.parse(readFileSync(join(app, "wrangler.jsonc"), "utf8"));
    const [{ name, class_name: className }] = settings.durable_objects.bindings;
    const worker = new Miniflare({
      cf: false,
      host: "127.0.0.1",
      compatibilityDate: settings.compatibility_date,
      modules: [{ type: "ESModule", path: join(app, "out/worker.js") }],
      modulesRoot: join(app, "out"),
      durableObjects: { [name]: { className, useSQLite: true } },
      bindings: { TOKEN: "secret" },
    });
    onTestFinished(() => worker.dispose());
    project("remote", apps["the chat on a Worker"], { "http://localhost:8787": (await worker.ready).origin });
    await useChat(await visit(app, origin, "secret"));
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
    const page = await visit(app, await serve("analyst"));
    await eventually(() => page.locator("output").innerText()).toBe("idle");
    const buffer = Buffer.from("region;amount;buyer\nnorr;10;Åsa\nväst;5;Bo\nnorr;2.5;Åsa\n");
    await page.getByLabel("CSV").setInputFiles({ name: "sales.csv", mimeType: "text/csv", buffer });
    await page.getByLabel("Question").fill("Totals by region?");
    await page.getByRole("button", { name: "Ask" }).click();
    await page.getByText("So far").waitFor();
    await page.reload();
    await page.getByText('<b>Totals:</b> {"norr":12.5,"väst":5}').waitFor();

    const downloading = page.waitForEvent("download");
    await page.getByRole("button", { name: "Download totals.csv" }).click();
    const download = await downloading;
    expect([download.suggestedFilename(), readFileSync(await download.path(), "utf8")]).toEqual([
      "totals.csv",
      "norr,12.5\nväst,5",
    ]);
    expect(server.requests).toHaveLength(3);
    expect(JSON.stringify(server.requests)).not.toContain("Åsa");
  });
});
