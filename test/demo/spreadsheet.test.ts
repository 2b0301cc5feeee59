// The tour on a spreadsheet. The sandbox is the real one, and the model is scripted.
import { readFileSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { noChromium } from "../support/chromium.ts";
import { calls } from "./site.mjs";
import { eventually, useDemo, withModel } from "./visit.ts";

describe.skipIf(noChromium)("the spreadsheet tour", () => {
  const visit = useDemo();

  test("shows the code and its nested calls, and ends with a table, a chart and a clean file", async () => {
    const { page, tour, answer, click, texts } = await visit();
    await tour("Clean a spreadsheet");
    expect(await answer()).toMatch(
      /Oslo\s+€1429.00\s+Bergen\s+€697.75\s+Tromsø\s+€452.00[\s\S]*1 repeated, and 1 with no amount/,
    );
    expect((await texts(".call .code")).at(-1)).toContain('await files.write("/cleaned.csv"');
    expect(await texts(".call .call > .line > .name")).toEqual(["write_file", "write_file"]);
    await eventually(() =>
      page.getByAltText("/chart.svg").evaluate((image: HTMLImageElement) => image.naturalWidth),
    ).toBe(560);
    const [download] = await Promise.all([page.waitForEvent("download"), click("Save cleaned.csv")]);
    expect(
      readFileSync(await download.path(), "utf8")
        .split("\n")
        .slice(0, 4),
    ).toEqual(["order,shop,amount", "A-1001,Oslo,189", "A-1002,Bergen,85.5", "A-1003,Oslo,1240"]);
  });

  test("reads an attached xlsx file, and runs nothing that a model put in a chart", async () => {
    const chart = () =>
      `<svg xmlns="http://www.w3.org/2000/svg" width="9" height="9"><script>fetch("${server.origin}/leak")</script><image href="${server.origin}/leak"/></svg>`;
    const { server, model } = await withModel(({ messages }) => {
      const { role, content } = messages.at(-1);
      if (role === "tool") return [{ content: `\`${content}\`` }];
      const path = /\/\S+\.xlsx/.exec(content)?.[0];
      const code = `await files.write("/own.svg", ${JSON.stringify(chart())}); return JSON.stringify((await readSheets("${path}")).map(({ data }) => data));`;
      return [path ? calls(["run_code", { code }]) : { content: "Ready." }];
    });
    const { page, tour, answer, click, requests } = await visit("", { model });
    await tour("Clean a spreadsheet");
    await answer();
    await page.getByLabel("Message").fill("What is in");
    await page.locator(".composer input").setInputFiles(new URL("stock.xlsx", import.meta.url).pathname);
    await click("Send");
    expect(await answer(2)).toBe('[[["Item","Count"],["Tau på rull",12]]]');
    await eventually(() =>
      page.getByAltText("/own.svg").evaluate((image: HTMLImageElement) => image.naturalWidth),
    ).toBe(9);
    expect(requests.filter((url) => url.startsWith("http") && url.includes("leak"))).toEqual([]);
  });
});
