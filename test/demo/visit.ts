import type { Browser, BrowserContextOptions, Page } from "playwright-core";
import { afterAll, beforeAll, expect, onTestFinished } from "vitest";
import { launchChromium } from "../support/chromium.ts";
import { scratch } from "../support/project.ts";
import { serveDemo } from "./site.mjs";

interface VisitOptions extends BrowserContextOptions {
  /** The page's saved settings. By default the script skips its pauses. */
  model?: object;
  /** Console errors that the test causes on purpose. Any other fails it. */
  expected?: RegExp;
  url?: string;
}

/** Builds and serves the page for one `describe`, and gives the function that opens it as a new visitor. */
export function useDemo() {
  const dir = scratch();
  let site: Awaited<ReturnType<typeof serveDemo>>;
  let browser: Browser;
  beforeAll(async () => {
    [site, browser] = await Promise.all([serveDemo(dir), launchChromium()]);
  });
  afterAll(async () => {
    await browser?.close();
    site?.close();
  });

  return async (
    hash = "",
    { model = { kind: "scripted", fast: true }, expected, url, ...options }: VisitOptions = {},
  ) => {
    const localStorage = [{ name: "sele-demo:model", value: JSON.stringify(model) }];
    const context = await browser.newContext({
      storageState: { cookies: [], origins: [{ origin: new URL(url ?? site.url).origin, localStorage }] },
      viewport: { width: 1440, height: 900 },
      reducedMotion: "reduce",
      ...options,
    });
    context.setDefaultTimeout(30_000);
    const errors: string[] = [];
    const requests: string[] = [];
    context.on("console", (message) => message.type() === "error" && errors.push(message.text()));
    context.on("weberror", (event) => errors.push(String(event.error())));
    context.on("request", (request) => requests.push(request.url()));
    onTestFinished(async () => {
      const unexpected = errors.filter((error) => !expected?.test(error));
      await context.close();
      expect(unexpected).toEqual([]);
    });

    const page = await context.newPage();
    await page.goto((url ?? site.url) + hash);
    return { page, context, requests, site, ...controls(page) };
  };
}

function controls(page: Page) {
  const button = (name: string | RegExp) => page.getByRole("button", { name, exact: true });
  const timeline = page.getByRole("region", { name: "Timeline" });
  return {
    button,
    timeline,
    click: (name: string | RegExp) => button(name).click(),
    see: (text: string | RegExp) => page.getByText(text).first().waitFor(),
    tour: (title: string) => page.locator(".tours button", { hasText: title }).click(),
    tab: (name: string) => page.getByRole("tab", { name }).click(),
    async send(text: string) {
      await page.getByLabel("Message").fill(text);
      await page.keyboard.press("Enter");
    },
    /** Waits for the thread's `run`th run to end, and gives the last answer. */
    async answer(run = 1) {
      await page
        .locator(".run-end")
        .nth(run - 1)
        .waitFor();
      return page.locator(".column > .lane > .pitch > .answer").last().innerText();
    },
    async readFile(name: string) {
      await page.getByRole("tab", { name: "Files" }).click();
      await page.locator(".file", { hasText: name }).click();
      return page.locator(".viewer :is(.code, .prose)").innerText();
    },
  };
}
