// Opens `app.ts` in Chromium, under a policy that allows nothing but the page's own script and style.
import { readFileSync } from "node:fs";
import { createRequire } from "node:module";
import type { Browser, Page } from "playwright-core";
import { afterAll, beforeAll, expect, onTestFinished } from "vitest";
import { launchChromium, type Site, serveEntry } from "../support/chromium.ts";

const AXE = readFileSync(createRequire(import.meta.url).resolve("axe-core/axe.min.js"), "utf8");

const POLICY = "default-src 'none'; script-src 'self'; style-src 'self'; require-trusted-types-for 'script'";
const PAGE = `<!doctype html><html lang="en"><meta charset="utf-8"><meta name="color-scheme" content="light dark">
<title>Test</title><link rel="stylesheet" href="/page.css"><script type="module" src="/start.js"></script>
<header><h1>Test</h1></header><main></main>`;
const STYLE =
  "body { margin: 0; font: 15px system-ui } main { height: 100vh } h1 { position: absolute; clip-path: inset(50%) }";

const file = (type, body) => (_request, response) =>
  response.writeHead(200, { "content-type": type, "content-security-policy": POLICY }).end(body);

export const serveApp = () =>
  serveEntry(new URL("app.ts", import.meta.url), {
    "/": file("text/html", PAGE),
    "/page.css": file("text/css", STYLE),
    "/start.js": file("text/javascript", 'import * as app from "/entry.js"; window.app = app;'),
  });

/** All that axe finds, or only what has one of these impacts, and whatever is wider than the page. */
export async function faults(page: Page, impacts?: string[]): Promise<string[]> {
  await page.evaluate(AXE);
  const { violations } = await page.evaluate<{
    violations: { id: string; impact: string; nodes: { html: string }[] }[];
  }>("axe.run()");
  const tooWide = await page
    .locator("html, dialog, .scroller, .body")
    .evaluateAll((all) =>
      all.flatMap((each) => (each.scrollWidth > each.clientWidth ? "scrolls sideways" : [])),
    );
  const found = violations.filter(({ impact }) => impacts?.includes(impact) ?? true);
  return [...found.flatMap(({ id, nodes }) => nodes.map(({ html }) => `${id}: ${html}`)), ...tooWide];
}

export const eventually = <T>(read: () => T) => expect.poll(read, { interval: 25, timeout: 20_000 });

export function useApp() {
  let site: Site;
  let browser: Browser;
  // One tab for all the tests, since starting one costs more than most of them do.
  let page: Page;
  const errors = [];
  beforeAll(async () => {
    [site, browser] = await Promise.all([serveApp(), launchChromium()]);
    page = await browser.newPage({ reducedMotion: "reduce" });
    page.setDefaultTimeout(20_000);
    page.on("pageerror", (error) => errors.push(String(error)));
  });
  afterAll(() => Promise.all([browser?.close(), site?.close()]));

  return async ({ viewport = { width: 360, height: 700 }, colorScheme = "light" } = {}) => {
    onTestFinished(async () => {
      const violations = await page.evaluate(() => {
        sessionStorage.clear();
        return app.violations;
      });
      expect([...errors.splice(0), ...violations]).toEqual([]);
    });
    await Promise.all([page.setViewportSize(viewport), page.emulateMedia({ colorScheme })]);
    await page.goto(site.url);

    const button = (name: string | RegExp) => page.getByRole("button", { name, exact: true });
    const box = page.getByLabel("Message");
    return {
      page,
      box,
      button,
      click: (name: string | RegExp) => button(name).click(),
      see: (text: string | RegExp) => page.getByText(text).first().waitFor(),
      texts: (selector: string) => page.locator(selector).allInnerTexts(),
      /** All the words in the element. */
      shown: () => page.locator(".root").innerText(),
      focused: () => page.evaluate(() => document.activeElement.shadowRoot?.activeElement?.ariaLabel),
      show: (script, options = {}) =>
        page.evaluate(([script, options]) => app.show(script, options), [script, options]),
      async send(text: string) {
        await box.fill(text);
        await box.press("Enter");
      },
    };
  };
}
