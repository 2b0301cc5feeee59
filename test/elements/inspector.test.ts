// `<sele-inspector>` in Chromium. Every model is scripted.
import { readFileSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { noChromium } from "../support/chromium.ts";
import { eventually, faults, useApp } from "./visit.ts";

/** In the page: a thread of two runs, between which the system prompt changes. */
async function twoRuns(remote) {
  const usage = (inputTokens, cacheReadTokens) => ({ inputTokens, outputTokens: 100, cacheReadTokens });
  const write = { name: "write_file", input: { file_path: "/notes.txt", content: "<b>Kept" } };
  const store = app.sele.memoryStore();
  const options = {
    store,
    plugins: [app.recorder(), { name: "clock" }],
    modelOptions: { price: { input: 10, output: 50, cacheRead: 0 } },
  };
  app.show(
    [
      { calls: [write], usage: usage(1000, 0) },
      { text: "Saved.", usage: usage(2000, 1000) },
    ],
    { ...options, system: "Be kind.", remote },
  );
  await app.chat.thread.run("Save it");
  app.show([{ text: "No.", usage: usage(1000, 0) }], { ...options, system: "Be brief.", remote });
  await app.chat.thread.run("Again");
  app.inspect({ thread: app.chat.thread });
}

describe.skipIf(noChromium)("<sele-inspector>", () => {
  const visit = useApp();
  const tab = (page, name) => page.getByRole("tab", { name }).click();

  test("gives tokens, cost and cache hits by step, and each request with what changed", async () => {
    const { page, see, click, texts } = await visit();
    await page.evaluate(twoRuns);
    await see("Model calls");
    expect((await texts(".figures dd")).toSpliced(1, 1)).toEqual(["3", "4,000", "300", "25%", "0.045"]);
    expect(await faults(page)).toEqual([]);

    await page.getByRole("tab", { name: "Overview" }).press("ArrowRight");
    await eventually(() => texts(".model .grow > small")).toEqual([
      "1,000 in · 100 out · cost\u00a00.015",
      "2,000 in · 100 out · 50% cached · cost\u00a00.015",
      "1,000 in · 100 out · cost\u00a00.015",
    ]);
    await click(/Saved\./);
    await see("It starts with all of the request");
    expect(await texts(".pieces .tag")).toEqual(["added", "added"]);
    await click("All steps");
    await click(/No\./);
    await see("It does not start with the request");
    await eventually(() => texts(".diff :is(del, ins)")).toEqual(["- Be kind.", "+ Be brief."]);
    expect(await faults(page)).toEqual([]);
    await click("Whole");
    expect(await page.locator(".pieces .code").first().textContent()).toBe(
      await page.evaluate(() => app.model.requests[0].system),
    );

    await tab(page, "Journal");
    await page.getByLabel("Search the events").fill("NOTES.txt");
    await eventually(() => texts(".journal b")).toEqual(expect.arrayContaining(["reply", "file"]));
    expect(await texts(".journal b")).not.toContain("run_start");
  });

  test("opens a dropped export with its files, and says what is wrong with a bad one", async () => {
    const { page, see, click, texts, button } = await visit({ colorScheme: "dark" });
    await page.evaluate(twoRuns);
    const [download] = await Promise.all([page.waitForEvent("download"), click("Export this thread")]);
    const exported = readFileSync(await download.path(), "utf8");
    await page.evaluate(() => app.inspect({}));
    const drop = (text) =>
      page.locator(".root").evaluate((root, text) => {
        const dataTransfer = new DataTransfer();
        dataTransfer.items.add(new File([text], "t.json"));
        root.dispatchEvent(new DragEvent("drop", { dataTransfer, bubbles: true }));
      }, text);

    await drop(exported.slice(0, 300));
    await see(/cut short/);
    await drop(JSON.stringify({ ...JSON.parse(exported), format: 99 }));
    await see(/format 99/);
    await drop(`\uFEFF${exported}`);
    await tab(page, "Files");
    await click(/^\/notes\.txt/);
    await eventually(() => texts(".viewer .code")).toEqual(["<b>Kept"]);
    expect(await button("Delete notes.txt").count()).toBe(0);
    await tab(page, "Steps");
    await click(/No\./);
    await see("+ Be brief.");
    expect(await faults(page)).toEqual([]);
  });

  test.for([
    [{}, /only to its own code, or with allowInspection/],
    [{ allowInspection: true }, "+ Be brief."],
  ])("on a remote thread with %o, it shows a request or says why not", async ([remote, expected]) => {
    const { page, see, click } = await visit();
    await page.evaluate(twoRuns, remote);
    await tab(page, "Steps");
    await click(/No\./);
    await see(expected);
  });
});
