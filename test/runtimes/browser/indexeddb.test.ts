import { describe, expect, test } from "vitest";
import { noChromium } from "../../support/chromium.ts";
import { useTabs } from "./tabs.ts";

describe.skipIf(noChromium)("indexedDbStore in Chromium", () => {
  const { open, storage } = useTabs();

  test("lists by prefix, in order, after a key and up to a limit", async () => {
    const lists = await (await open()).evaluate(async () => {
      await app.store.write({ put: ["b/2", "a", "b/1", "b/", "b0", "b/~"].map((key) => [key, `=${key}`]) });
      const options = [{}, { after: "b/" }, { after: "a", limit: 2 }, { after: "c" }, { limit: 0 }];
      const lists = await Promise.all(options.map((option) => app.store.list("b/", option)));
      return [
        ...lists.map((list) => list.map(([key]) => key).join(" ")),
        await app.store.list("", { limit: 1 }),
      ];
    });
    expect(lists).toEqual(["b/ b/1 b/2 b/~", "b/1 b/2 b/~", "b/ b/1", "", "", [["a", "=a"]]]);
  });

  test("applies a batch whole or not at all", async () => {
    const outcomes = await (await open()).evaluate(async () => {
      const { store, codeOf } = app;
      const claim = (value: string) => store.write({ put: [["a", value]], expect: ["a", undefined] });
      return [
        await Promise.all([claim(""), claim("2")]),
        await store.write({ put: [["b", "1"]], delete: ["a"], expect: ["a", "other"] }),
        await codeOf(store.write({ delete: ["a"], put: [["b", Symbol() as never]], expect: ["a", ""] })),
        await store.list(""),
        await store.write({ put: [["b", "1"]], delete: ["a"], expect: ["a", ""] }),
        await store.list(""),
      ];
    });
    expect(outcomes).toEqual([[true, false], false, "store_error", [["a", ""]], true, [["b", "1"]]]);
  });

  test("flushes the start of a call that may not be repeated before it runs, and nothing else", async () => {
    const seen = await (await open()).evaluate(async () => {
      const flushed = [];
      const { transaction } = IDBDatabase.prototype;
      IDBDatabase.prototype.transaction = function (...args) {
        const opened = transaction.apply(this, args);
        if (opened.durability === "strict")
          opened.addEventListener("complete", () => flushed.push(app.log.effects));
        return opened;
      };
      for (const name of ["ls", "effect", "ls", "effect"]) await app.thread.run(JSON.stringify([[name, {}]]));
      return { flushed, effects: app.log.effects };
    });
    expect(seen).toEqual({ flushed: [0, 1], effects: 2 });
  });

  test("a lock is seen by other tabs, and ends on release or with its tab", async () => {
    const [first, second] = [await open(), await open()];
    const held = () => second.evaluate(() => app.store.locks.held("t"));
    await first.evaluate(async () => {
      for (let round = 0; round < 50; round++) await (await app.store.locks.acquire("t"))();
    });
    expect(await held()).toBe(false);
    await first.evaluate(() => app.store.locks.acquire("t").then(Boolean));
    expect(await held()).toBe(true);
    expect(await second.evaluate(() => app.store.locks.acquire("t").then(Boolean))).toBe(false);
    expect(await second.evaluate(() => app.indexedDbStore("other").locks.held("t"))).toBe(false);
    await first.close();
    await expect.poll(held).toBe(false);
  });

  test.each(["between transactions", "in a write"])(
    "a run goes on when the connection closes %s",
    async (when) => {
      const outcome = await (await open()).evaluate(async (when) => {
        const { transaction } = IDBDatabase.prototype;
        let writes = 0;
        IDBDatabase.prototype.transaction = function (names, mode) {
          const started = transaction.call(this, names, mode);
          if (mode === "readwrite" && ++writes % 3 === 0) {
            this.close();
            if (when === "in a write") queueMicrotask(() => started.abort());
          }
          return started;
        };
        const { status } = await app.thread.run(JSON.stringify([["effect", {}]]));
        return [status, app.log.effects, writes > 3];
      }, when);
      expect(outcome).toEqual(["done", 1, true]);
    },
  );

  test("works again after the browser clears the site, or another tab deletes the database", async () => {
    const [page, other] = [await open(), await open()];
    const roundTrip = (key: string) =>
      page.evaluate((key) => app.store.write({ put: [[key, ""]] }).then(() => app.store.list("")), key);
    await roundTrip("a");
    await storage(page, "clearDataForOrigin", { storageTypes: "indexeddb" });
    expect(await roundTrip("b")).toEqual([["b", ""]]);
    await other.evaluate(
      () =>
        new Promise((resolve) =>
          indexedDB.deleteDatabase("app").addEventListener("success", () => resolve(0)),
        ),
    );
    expect(await roundTrip("c")).toEqual([["c", ""]]);
  });

  test("a database that holds other data is refused by name", async () => {
    const code = await (await open()).evaluate(async () => {
      await new Promise((resolve) => indexedDB.open("taken").addEventListener("success", resolve));
      return app.codeOf(app.indexedDbStore("taken").get("a"));
    });
    expect(code).toBe("invalid_config");
  });

  test("a full quota gives a coded error and loses nothing", async () => {
    const page = await open();
    await storage(page, "overrideQuotaForOrigin", { quotaSize: 1e6 });
    const outcomes = await page.evaluate(async () => {
      const { thread, codeOf, seeded, toBase64 } = app;
      // Noise, because Chromium compresses values. The low bits would repeat every 65,536 draws.
      const random = seeded(1);
      const noise = Uint8Array.from({ length: 3e6 }, () => random(2 ** 24) >>> 16);
      const disk = app.openDesk({
        mounts: { "/": app.directoryFiles(await navigator.storage.getDirectory()) },
      }).files;
      await thread.files.write("/a", "kept");
      await disk.write("/a", "kept");
      const attempts = [
        () => thread.files.write("/a", noise),
        () => thread.files.write("/memories/a", noise),
        () => thread.run([{ type: "file", mediaType: "image/png", data: toBase64(noise) }]),
        () => disk.write("/a", noise),
        () => disk.write("/b", noise),
      ];
      const codes = [];
      for (const attempt of attempts) codes.push(await codeOf(attempt()));
      return [codes, await thread.files.read("/a"), await disk.list(), (await thread.run("hi")).text];
    });
    await storage(page, "overrideQuotaForOrigin", {});
    expect(outcomes).toMatchObject([
      Array(5).fill("quota_exceeded"),
      "kept",
      [{ path: "/a", size: 4 }],
      "heard: hi",
    ]);
  });
});
