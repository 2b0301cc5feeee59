// What is loaded on demand, in a real browser: a chunk that fails to load loses nothing.
import type { Browser } from "playwright-core";
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from "vitest";
import { bundle, launchChromium, noChromium, type Site, serveEntry } from "../../support/chromium.ts";
import { loaded } from "./tabs.ts";

const entry = new URL("chunks-page.ts", import.meta.url);
const making = (name, input) => JSON.stringify({ name, input });
const CASES = [
  ["validator", [making("pay", { amount: 1 })], "Payment 1."],
  ["search-tools", [making("grep", { pattern: "needle" })], "/a.txt:1: A needle."],
  ["shrink", ["word ".repeat(2000), "word ".repeat(2500)], "Summarised."],
  ["repair", ["Poison.", "Refuse."], "Ok."],
] as const;

describe.skipIf(noChromium)("in Chromium", () => {
  let browser: Browser;
  let site: Site;
  beforeAll(async () => {
    const worker = (await bundle(entry, false)).get("/entry.js");
    const routes = {
      "/worker.js": (_, response) => response.setHeader("content-type", "text/javascript").end(worker),
    };
    [browser, site] = await Promise.all([launchChromium(), serveEntry(entry, routes)]);
  });
  afterAll(() => Promise.all([browser?.close(), site?.close()]));

  async function open() {
    const page = await browser.newPage();
    onTestFinished(() => page.close());
    await page.goto(site.url);
    return loaded(page);
  }

  test.each(CASES)(
    "a run fails while %s cannot be fetched, and a resume gets past that",
    async (chunk, inputs, text) => {
      const page = await open();
      await page.route(`**/${chunk}-*.js`, (route) => route.abort());
      expect(await page.evaluate((inputs) => app.run("t", inputs), inputs)).toBe("load_failed");
      await page.unrouteAll();
      expect(await page.evaluate(() => app.resume("t"))).toBe(text);
    },
  );

  test("so does a command that is tried again", async () => {
    const page = await open();
    await page.route("**/past-*.js", (route) => route.abort());
    expect(await page.evaluate(() => app.run("t", ["Hello."]).then(() => app.fork("t")))).toBe("load_failed");
    await page.unrouteAll();
    expect(await page.evaluate(() => app.fork("t"))).toBe("Ok.");
  });

  test("a service worker has all of them", async () => {
    const texts = await (await open()).evaluate(async (cases) => {
      await navigator.serviceWorker.register("/worker.js", { type: "module" });
      const { active } = await navigator.serviceWorker.ready;
      const texts = [];
      for (const [id, inputs] of cases) {
        const { port1, port2 } = new MessageChannel();
        active.postMessage([id, inputs], [port2]);
        texts.push(
          await new Promise((resolve) => Object.assign(port1, { onmessage: ({ data }) => resolve(data) })),
        );
      }
      return texts;
    }, CASES);
    expect(texts).toEqual(CASES.map(([, , text]) => text));
  });
});
