// The tours on an app, documents and a spreadsheet. The readers and the sandbox are real, and every model is scripted.
import { readFileSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { docx, pdf, xlsx } from "../documents/made.ts";
import { faults } from "../elements/visit.ts";
import { noChromium } from "../support/chromium.ts";
import { calls } from "./site.mjs";
import { eventually, file, useDemo, withModel } from "./visit.ts";

describe.skipIf(noChromium)("the tours on the visitor's data", () => {
  const visit = useDemo();

  test("the app's agent sees the selection, changes the page once approved, and is undone", async () => {
    const { page, tour, click, see, answer, texts, button } = await visit();
    const shipped = () => texts(".board section:last-child small").then((ids) => ids.sort());
    await tour("Inside an app");
    await click(/Lomvi rope/);
    await click(/^Ask: Move/);
    await see("move_cards: go ahead?");
    expect(await shipped()).toEqual(["A-1044"]);
    expect(await texts(".board [aria-pressed=true] small")).toEqual(["A-1051", "A-1042"]);
    expect(await faults(page, ["serious", "critical"])).toEqual([]);
    await click("Approve");
    expect(await answer()).toContain("Moved A-1051 and A-1042 to Shipped.");
    expect(await shipped()).toEqual(["A-1042", "A-1044", "A-1051"]);

    await page.reload();
    await eventually(shipped).toEqual(["A-1042", "A-1044", "A-1051"]);
    await click("Undo");
    await eventually(shipped).toEqual(["A-1044"]);
    await click(/^Ask: Move/);
    await click("Reject");
    expect(await answer(2)).toContain("I did not finish the move.");
    expect([await shipped(), await button("Undo").isDisabled()]).toEqual([["A-1044"], true]);
  });

  test("the documents tour cites its pages, and a model gets the visitor's PDF, Word and Excel files with their places", async () => {
    const { server } = await withModel(({ messages }) =>
      messages.at(-1).role === "tool"
        ? [{ content: "Read." }]
        : [calls(["search_files", { query: "crampons" }])],
    );
    const { page, tour, answer, connect, send, see, click, texts } = await visit();
    await tour("Ask a document");
    expect(await answer()).toMatch(
      /page 3:\s+The shop must report .* 14 days[\s\S]*page 4:\s+The supplier pays/,
    );
    await page
      .locator(".composer input")
      .setInputFiles([
        file("own.pdf", pdf(["Nothing here.", "Crampons cost 90."]), "application/pdf"),
        file("own.docx", docx(["# Winter", "Crampons are sold out."])),
        file("own.xlsx", xlsx({ First: [["Rope"]], Stock: [["Crampons", 3]] })),
      ]);
    await send("What about crampons?");
    await see("A script cannot answer that");
    await connect("OpenAI-compatible", { "Base URL": server.url, Model: "stand-in" });
    await click("Send");
    expect(await answer(2)).toBe("Read.");
    const found = server.requests.at(-1).messages.at(-1).content;
    for (const place of [/own\.pdf:\d+: \[page 2/, /own\.docx:\d+: \[.*Winter/, /own\.xlsx:\d+: \[.*Stock/])
      expect(found).toMatch(place);
    expect(await texts("[role=alert]")).toEqual([]);
  });

  test("a spreadsheet's run shows the code and its nested calls, and ends with a table, a chart and a clean file", async () => {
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

  test("reads every sheet of an attached workbook, draws long labels and negative values, and runs nothing that a model put in a chart", async () => {
    const chart = () =>
      `<svg xmlns="http://www.w3.org/2000/svg" width="9" height="9"><script>fetch("${server.origin}/leak")</script><image href="${server.origin}/leak"/></svg>`;
    const { server, model } = await withModel(({ messages }) => {
      const { role, content } = messages.at(-1);
      if (role === "tool") return [{ content: content.split("\n").at(-1) }];
      const path = /\/\S+\.xlsx/.exec(content)?.[0];
      const code = `await files.write("/own.svg", ${JSON.stringify(chart())}); 
        const rows = parseCsv(await files.read("${path}"), { sheet: "Changes" });
        await files.write("/bars.svg", await barChart("Changes", Object.fromEntries(rows.map((row) => [row.Item, Number(row.Change)]))));
        return rows.length + " rows";`;
      return [path ? calls(["run_code", { code }]) : { content: "Ready." }];
    });
    const long = `${"A rope with a name that goes on & on, ".repeat(4)}${"W".repeat(60)}`;
    const Changes = [
      ["Item", "Change"],
      [long, 1200],
      ["Tau på rull", -400],
    ];
    const workbook = xlsx({ Stock: [["Item"], ["Rope"]], Changes });
    const { page, tour, answer, click, requests } = await visit("", { model });
    await tour("Clean a spreadsheet");
    await answer();
    await page.getByLabel("Message").fill("What is in");
    await page.locator(".composer input").setInputFiles(file("stock.xlsx", workbook));
    await click("Send");
    expect(await answer(2)).toBe("2 rows");
    const drawn = await page.getByAltText("/bars.svg").evaluate((image: HTMLImageElement) => {
      const text = decodeURIComponent(image.src.slice(image.src.indexOf(",") + 1));
      const svg = document.body.appendChild(
        new DOMParser().parseFromString(text, "image/svg+xml").documentElement,
      );
      const frame = svg.getBoundingClientRect();
      const boxes = (name) => [...svg.querySelectorAll(name)].map((shape) => shape.getBoundingClientRect());
      const [gain, loss] = boxes("rect");
      return {
        words: svg.textContent.replaceAll("\n", ""),
        cutOff: boxes("*").filter(
          ({ left, right, bottom }) => left < frame.left || right > frame.right || bottom > frame.bottom,
        ).length,
        bars: [gain.left - loss.right, gain.width / loss.width],
      };
    });
    expect(drawn).toEqual({ words: `Changes${long}1,200Tau på rull-400`, cutOff: 0, bars: [0, 3] });
    await eventually(() =>
      page.getByAltText("/own.svg").evaluate((image: HTMLImageElement) => image.naturalWidth),
    ).toBe(9);
    expect(requests.filter((url) => url.startsWith("http") && url.includes("leak"))).toEqual([]);
  });
});
