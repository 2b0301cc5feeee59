import { readFileSync } from "node:fs";
import type { Browser, BrowserContextOptions, Page } from "playwright-core";
import { afterAll, beforeAll, expect, inject, onTestFinished } from "vitest";
import { launchChromium } from "../support/chromium.ts";
import { serveDemo, serveModel } from "./site.mjs";

interface VisitOptions extends BrowserContextOptions {
  /** The page's saved settings. By default the script skips its pauses. */
  model?: object;
  /** Console errors that the test causes on purpose. Any other fails it. */
  expected?: RegExp;
  url?: string;
}

/** What Chromium itself logs about a request that fails. */
export const FAILED_REQUEST = /Failed to load resource|CORS policy/;

/** A scripted stand-in server for this test, and the page's settings for it. */
export async function withModel(respond: Parameters<typeof serveModel>[0]) {
  const server = await serveModel(respond);
  onTestFinished(server.close);
  return { server, model: { kind: "openai", model: "stand-in", url: server.url } };
}

/** A reply that begins, and ends only when `finish` is called. */
export function slowReply(start: string) {
  let finish = (_rest: string) => {};
  const rest = new Promise<string>((resolve) => (finish = resolve));
  async function* stream() {
    yield { content: start };
    yield { content: await rest };
  }
  return { stream, finish };
}

/** Fills in the model dialog. */
export async function choose(page: Page, kind: string, fields: Record<string, string> = {}) {
  if (!(await page.getByRole("dialog").isVisible())) await page.getByTitle("Choose a model").click();
  await page.getByRole("radio", { name: kind }).check();
  for (const [name, value] of Object.entries(fields)) await page.getByRole("textbox", { name }).fill(value);
}

/** Waits for what the page shows to settle on a value. */
export const eventually = <T>(read: () => T) => expect.poll(read, { interval: 25, timeout: 20_000 });

export const file = (name: string, content: string | Uint8Array, mimeType = "") => ({
  name,
  mimeType,
  buffer: Buffer.from(content),
});

export const connected = (page: Page) => page.getByRole("dialog").waitFor({ state: "hidden" });

/** Serves the page for one `describe`, and gives the function that opens it as a new visitor. */
export function useDemo() {
  let site: Awaited<ReturnType<typeof serveDemo>>;
  let browser: Browser;
  beforeAll(async () => {
    [site, browser] = await Promise.all([serveDemo(inject("builtDemo")), launchChromium()]);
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

export function controls(page: Page) {
  const button = (name: string | RegExp) => page.getByRole("button", { name, exact: true });
  const timeline = page.getByRole("region", { name: "Conversation" });
  return {
    button,
    timeline,
    click: (name: string | RegExp) => button(name).click(),
    see: (text: string | RegExp) => page.getByText(text).first().waitFor(),
    tour: (title: string) => page.locator(".tours button", { hasText: title }).click(),
    async connect(kind: string, fields?: Record<string, string>) {
      await choose(page, kind, fields);
      await button("Use this model").click();
      await connected(page);
    },
    alert: () => page.getByRole("alert").innerText(),
    texts: (selector: string) => page.locator(selector).allInnerTexts(),
    tab: (name: string) => page.getByRole("tab", { name }).click(),
    async send(text: string) {
      await page.getByLabel("Message").fill(text);
      await page.keyboard.press("Enter");
    },
    /** Waits for the thread's `run`th run to end, and gives the last answer. */
    async answer(run = 1) {
      await page
        .locator("[part=end]")
        .nth(run - 1)
        .waitFor();
      return page.locator(".reply .prose").last().innerText();
    },
    /** Moves a page's own clock on, a step at a time, until `text` shows. */
    until: (text: string | RegExp, step = 50) =>
      eventually(() => page.clock.fastForward(step).then(() => page.getByText(text).count())).toBeGreaterThan(
        0,
      ),
    async exportThread() {
      const saving = page.waitForEvent("download");
      await button("Export this thread").click();
      return readFileSync(await (await saving).path(), "utf8");
    },
    importThread: (content: string) =>
      page.locator("nav input[type=file]").setInputFiles(file("thread.json", content)),
    async readFile(name: string) {
      await page.getByRole("tab", { name: "Files" }).click();
      await page.locator(".file", { hasText: name }).click();
      return page.locator(".viewer .code").innerText();
    },
  };
}
