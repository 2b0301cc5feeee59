import { describe, expect, test } from "vitest";
import { caseNames, cases } from "../../files/conformance.ts";
import { noChromium } from "../../support/chromium.ts";
import { useTabs } from "./tabs.ts";

describe.skipIf(noChromium)("files in Chromium", () => {
  const { open, storage } = useTabs();

  test.each(["the thread's own files", "storeFiles", "directoryFiles"])(
    "%s pass every case",
    async (kind) => {
      const page = await open();
      for (const [index, name] of caseNames(kind !== "the thread's own files").entries()) {
        const result = await page.evaluate(
          async ([kind, name, place]) => {
            const store = app.indexedDbStore(place);
            const directory = await (await navigator.storage.getDirectory()).getDirectoryHandle(place, {
              create: true,
            });
            const backends = {
              storeFiles: app.storeFiles(store, "shared"),
              directoryFiles: app.directoryFiles(directory),
            };
            return app.runCase(name, backends[kind], store);
          },
          [kind, name, `case-${index}`],
        );
        expect.soft(result, name).toEqual(cases[name].gives);
      }
    },
  );

  test.each(["storeFiles", "directoryFiles"])(
    "two tabs that edit one file in %s lose nothing",
    async (kind) => {
      const tabs = [await open(), await open()];
      const slots = Array.from({ length: 20 }, (_, index) => `<${index}>`);
      for (const tab of tabs) {
        await tab.evaluate(async (kind) => {
          const root = await navigator.storage.getDirectory();
          const backend =
            kind === "storeFiles" ? app.storeFiles(app.store, "shared") : app.directoryFiles(root);
          globalThis.desk = app.openDesk({ mounts: { "/": backend } });
        }, kind);
      }
      await tabs[0].evaluate((text) => globalThis.desk.files.write("/a", text), slots.join(""));
      await Promise.all(
        tabs.map((tab, half) => {
          const calls = slots
            .filter((_, index) => index % 2 === half)
            .map((slot) => ["edit_file", { file_path: "/a", old_string: slot, new_string: "x" }]);
          return tab.evaluate((calls) => globalThis.desk.turn(...calls), calls);
        }),
      );
      expect(await tabs[1].evaluate(() => globalThis.desk.files.read("/a"))).toBe("x".repeat(20));
    },
  );

  test("a full quota is named even when the browser reports only a broken write", async () => {
    const page = await open();
    await storage(page, "overrideQuotaForOrigin", { quotaSize: 1e6 });
    const outcomes = await page.evaluate(async () => {
      // Chromium does this by itself, now and then.
      const { write } = FileSystemWritableFileStream.prototype;
      FileSystemWritableFileStream.prototype.write = function (data) {
        return write.call(this, data).catch(() => Promise.reject(new DOMException("Broken.", "AbortError")));
      };
      const root = await navigator.storage.getDirectory();
      const { files } = app.openDesk({ mounts: { "/": app.directoryFiles(root) } });
      const attempt = (path, size) => app.codeOf(files.write(path, new Uint8Array(size)));
      const codes = [await attempt("/a", 9e5), await attempt("/a", 3e6), await attempt("/b", 3e6)];
      return [codes, (await files.list()).map(({ path, size }) => [path, size])];
    });
    await storage(page, "overrideQuotaForOrigin", {});
    expect(outcomes).toEqual([["no error", "quota_exceeded", "quota_exceeded"], [["/a", 9e5]]]);
  });

  test("a name with accents as macOS spells them is found and replaced in place", async () => {
    const page = await open();
    const names = await page.evaluate(async () => {
      const root = await navigator.storage.getDirectory();
      await root.getFileHandle("é".normalize("NFD"), { create: true });
      const { files } = app.openDesk({ mounts: { "/": app.directoryFiles(root) } });
      await files.write("/é", "new");
      return (await files.list()).map(({ path, size }) => [path, size]);
    });
    expect(names).toEqual([["/é", 3]]);
  });
});
