import { memoryStore } from "sele";
import { storeChecks } from "sele/testing";
import { expect, test } from "vitest";
import { launchChromium, noChromium, serveEntry } from "../support/chromium.ts";

// The stores on Durable Objects and Deno KV take these checks in test/runtimes/edge.

for (const { name, run } of storeChecks()) test(`memoryStore ${name}`, () => run(memoryStore()));

test.skipIf(noChromium)("indexedDbStore passes every check in Chromium", async ({ onTestFinished }) => {
  const [browser, site] = await Promise.all([
    launchChromium(),
    serveEntry(new URL("../runtimes/edge/page.ts", import.meta.url)),
  ]);
  onTestFinished(() => browser.close().then(site.close));
  const page = await browser.newPage();
  await page.goto(site.url);
  const left = await page.evaluate(async () => {
    const store = app.indexedDbStore();
    for (const { run } of app.storeChecks()) await run(store);
    return store.list("");
  });
  expect(left).toEqual([]);
});

const FLAWS = {
  "ignores expect": (store) => ({ write: (batch) => store.write({ ...batch, expect: undefined }) }),
  "checks expect apart from the write": (store) => ({
    write: async ({ expect, ...batch }) =>
      (!expect || (await store.get(expect[0])) === expect[1]) && store.write(batch),
  }),
  "takes an empty value for none": (store) => ({ get: async (key) => (await store.get(key)) || undefined }),
  "cuts long values": (store) => ({ get: async (key) => (await store.get(key))?.slice(0, 2 ** 20) }),
  "stops at 1,000 keys": (store) => ({ list: async (...args) => (await store.list(...args)).slice(0, 1000) }),
  "sorts by locale": (store) => ({
    list: async (...args) => (await store.list(...args)).sort(([a], [b]) => a.localeCompare(b)),
  }),
  "gives a lock to everyone": () => ({ locks: { acquire: async () => () => {}, held: async () => false } }),
};

test.each(Object.keys(FLAWS))("a store that %s fails", async (flaw) => {
  const store = memoryStore();
  const flawed = { ...store, ...FLAWS[flaw](store) };
  const checking = (async () => {
    for (const { run } of storeChecks()) await run(flawed);
  })();
  await expect(checking).rejects.toThrow(/failed the check ".+"\. .* should be /);
});
