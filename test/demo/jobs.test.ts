// What a visitor needs to finish a job: files, drafts, copies of threads, and errors and drawings that can be read.
import type { Locator } from "playwright-core";
import { describe, expect, test } from "vitest";
import { noChromium } from "../support/chromium.ts";
import { choose, controls, eventually, FAILED_REQUEST, file, useDemo, withModel } from "./visit.ts";

const PDF = `%PDF-1.1
1 0 obj <</Type /Catalog /Pages 2 0 R>> endobj
2 0 obj <</Type /Pages /Kids [3 0 R] /Count 1>> endobj
3 0 obj <</Type /Page /Parent 2 0 R /MediaBox [0 0 200 100]>> endobj
trailer <</Root 1 0 R>>`;

/** Whether all of an element is on the screen, and at the front. */
const isSeen = (locator: Locator) =>
  locator.evaluate((element) => {
    const { left, right, top, bottom } = element.getBoundingClientRect();
    const front = (element.getRootNode() as Document).elementFromPoint(
      (left + right) / 2,
      (top + bottom) / 2,
    );
    return left >= 0 && top >= 0 && right <= innerWidth && bottom <= innerHeight && element.contains(front);
  });

describe.skipIf(noChromium)("the page lets a job be finished", () => {
  const visit = useDemo();

  test("a Windows-1252 CSV and a PDF are viewed, and a file is deleted", async () => {
    const { page, tab, click, see, texts, readFile } = await visit("#thread=files&new");
    await tab("Files");
    await page
      .locator("sele-inspector input[multiple]")
      .setInputFiles([
        file("sales.csv", Buffer.from("bl\xe5b\xe6r;5 \x80\r\n", "latin1")),
        file("terms.pdf", PDF),
      ]);
    await click(/^\/terms\.pdf/);
    await click("Show the PDF");
    // Chromium's viewer is a frame of its own, which appears only if the page's policy lets it.
    await eventually(() => page.frames().some((frame) => frame.url().startsWith("chrome-extension:"))).toBe(
      true,
    );
    page.once("dialog", (dialog) => dialog.accept());
    await click("Delete terms.pdf");
    await eventually(() => texts(".file span")).toEqual(["/sales.csv"]);

    await click(/^\/sales\.csv/);
    await see("This is not a text file in UTF-8");
    await page.getByLabel("Encoding").selectOption("Windows-1252");
    await see("blåbær;5 €");
    await click("Save a UTF-8 copy for the agent");
    expect(await readFile("sales (UTF-8).csv")).toContain("blåbær;5 €");
  });

  test("a failure gives the server's reason and a remedy that the page offers, in the dialog and in the chat", async () => {
    const refusal = (status, message, more = {}) => ({
      status,
      headers: { "retry-after": "0" },
      body: JSON.stringify({ error: { message, ...more } }),
    });
    const cases = [
      [refusal(403, "Not available in your region"), /Not available in your region/, /choose another model/],
      [
        refusal(429, "You have no credit", { code: "insufficient_quota" }),
        /You have no credit/,
        /add credit/,
      ],
      [refusal(529, "Overloaded"), /Overloaded/, /Try again/],
      [
        { ...refusal(502), body: "<html><h1>Bad gateway</h1></html>" },
        /(could not|cannot) answer/,
        /Try again/,
      ],
    ];
    let reply: unknown;
    const { server } = await withModel(() => reply);
    const { page, send, alert, see, click, connect } = await visit("#thread=own&new", {
      expected: FAILED_REQUEST,
    });
    async function expectEach(attempt: () => Promise<void>) {
      for (const [given, reason, remedy] of cases) {
        reply = given;
        await attempt();
        await eventually(alert).toMatch(reason);
        expect(await alert()).toMatch(remedy);
        expect(await alert()).not.toMatch(/[<`_{]|\b[45]\d\d\b/);
      }
    }
    await choose(page, "OpenAI-compatible", { "Base URL": server.url, Model: "strict" });
    await expectEach(() => click("Use this model"));

    await connect("OpenAI-compatible", { Model: "stand-in" });
    reply = 413;
    await send("Hello");
    await see("Give the model's context window under “Choose a model”");
    await expectEach(() => click("Try again"));
  });

  test("at 390 px, a wrong model and a refused upload are seen", async () => {
    const { server } = await withModel(() => []);
    const { page, click, tab } = await visit("#thread=own&new", {
      viewport: { width: 390, height: 664 },
      expected: FAILED_REQUEST,
    });
    await choose(page, "OpenAI-compatible", { "Base URL": server.url, Model: "missing" });
    await click("Use this model");
    expect(await isSeen(page.getByRole("alert"))).toBe(true);
    await click("Cancel");

    await click("Details");
    await tab("Files");
    await page.locator("sele-inspector input[multiple]").evaluate((input: HTMLInputElement) => {
      const dataTransfer = new DataTransfer();
      dataTransfer.items.add(new File([new Uint8Array(2 ** 25 + 1)], "big.bin"));
      input.files = dataTransfer.files;
      input.dispatchEvent(new Event("change"));
    });
    expect(await isSeen(page.getByRole("alert").filter({ hasText: "over 32 MB" }))).toBe(true);
  });

  test("at 360 px, every step of a wide plan is on screen, and a long card opens", async () => {
    const long = `${"A sentence that a real model might write. ".repeat(8)}The end.`;
    const steps = ["1", "2", "3", "4", "5", "6"].map((id) => ({ id, task: long, dependsOn: [] }));
    const { model } = await withModel(() => [{ content: JSON.stringify({ steps }) }]);
    const { page, tour, see } = await visit("", { model, viewport: { width: 360, height: 740 } });
    await tour("Plan, fail, replan");
    await see("Go ahead with this plan?");
    const rightEdges = () =>
      page
        .locator(".node")
        .evaluateAll((nodes) => nodes.map((node) => node.getBoundingClientRect().right < 360));
    await eventually(rightEdges).toEqual(Array(6).fill(true));
    await page.locator(".node").last().click();
    expect(await page.locator("figcaption p").innerText()).toBe(long);
  });

  test("in the dark, a tree's best path makes 24, its edges stand out, and its nodes open", async () => {
    const { page, tour, answer } = await visit("", { colorScheme: "dark" });
    await tour("The Game of 24");
    expect(await answer()).toMatch(/10 − 4 = 6\s+13 − 9 = 4\s+6 × 4 = 24/);
    expect([await page.locator(".node").count(), await page.locator(".node.active").count()]).toEqual([
      15, 3,
    ]);
    const contrast = await page.evaluate(() => {
      const root = document.querySelector("sele-chat").shadowRoot;
      const luminance = (colour: string) => {
        const [r, g, b] = colour.match(/\d+/g).map((part) => ((Number(part) / 255 + 0.055) / 1.055) ** 2.4);
        return 0.2126 * r + 0.7152 * g + 0.0722 * b + 0.05;
      };
      const style = (selector: string) => getComputedStyle(root.querySelector(selector));
      return luminance(style(".graph path.pruned").stroke) / luminance(style(".root").backgroundColor);
    });
    expect(contrast).toBeGreaterThan(3);
    await page.locator(".node.active").last().click();
    expect(await page.locator("figcaption p").innerText()).toContain("6 × 4 = 24");
  });

  test("a draft and the dialog's settings outlast leaving and a reload", async () => {
    const { page, click } = await visit("#thread=own&new");
    await page.getByLabel("Message").fill("Half a thought");
    await choose(page, "OpenAI-compatible", { Model: "my-model", "API key": "secret" });
    await choose(page, "Claude");
    await choose(page, "OpenAI-compatible");
    expect(await page.getByRole("textbox", { name: "API key" }).inputValue()).toBe("secret");
    await click("Cancel");
    await click("New thread");
    await eventually(() => page.getByLabel("Message").inputValue()).toBe("");

    await page.goBack();
    await page.reload();
    expect(await page.getByLabel("Message").inputValue()).toBe("Half a thought");
    await choose(page, "OpenAI-compatible");
    expect(await page.getByRole("textbox", { name: "Model" }).inputValue()).toBe("my-model");
    expect(await page.getByRole("textbox", { name: "API key" }).inputValue()).toBe("");
  });

  test("sending a message scrolls to it", async () => {
    const replies = ["Line.\n\n".repeat(80), "Short."];
    const { model } = await withModel(() => [{ content: replies.shift() }]);
    const { page, send, answer, timeline, button } = await visit("#thread=own&new", { model });
    await send("One");
    await answer();
    await eventually(() => timeline.evaluate((element) => element.scrollTop)).toBeGreaterThan(500);
    await timeline.press("Home");
    await button("Go to the latest").waitFor();
    await eventually(() => timeline.evaluate((element) => element.scrollTop)).toBe(0);
    await send("Two");
    await answer(2);
    await eventually(() => isSeen(page.locator(".bubble p").last())).toBe(true);
  });

  test("a missing thread says so, and a deleted one too; the focus stays, and storage is asked to last", async () => {
    const { page, context, tour, click, see, button } = await visit("#thread=nowhere");
    await see("There is no such thread in this browser");
    const asked = await page.evaluateHandle(() => {
      const asked = { times: 0 };
      navigator.storage.persist = async () => Boolean(++asked.times);
      return asked;
    });
    await page.getByRole("link", { name: "Back to the tours" }).click();
    await tour("Support desk");
    await see("change_order: go ahead?");
    const other = await context.newPage();
    await other.goto(page.url());
    await controls(other).see("change_order: go ahead?");
    page.once("dialog", (dialog) => dialog.accept());
    await click("Delete Support desk");
    await controls(other).see("This thread was deleted");
    await eventually(() => button("New thread").evaluate((each) => each.matches(":focus"))).toBe(true);
    expect(await asked.jsonValue()).toEqual({ times: 1 });
    await page.goBack();
    await see("This thread was deleted");
  });

  test("a paused thread is exported, and goes on with its files in another browser", async () => {
    const first = await visit();
    await first.tour("Support desk");
    await first.see("change_order: go ahead?");
    const exported = await first.exportThread();

    const { page, click, see, answer, readFile, texts, importThread: pick } = await visit();
    await page.clock.install();
    await pick(exported.slice(0, 500));
    await see("thread.json is not an exported thread");
    await eventually(() => page.clock.fastForward(5000).then(() => texts(".toast"))).toEqual([]);
    await pick(JSON.stringify({ ...JSON.parse(exported), files: {} }));
    await see(/This is not what thread.export\(\) gives: .* is missing/);
    await click("Dismiss");
    await pick(`\uFEFF${exported}`);
    await click("Approve");
    await see("edit_file: go ahead?");
    await click("Approve");
    expect(await answer()).toContain("is now size M");
    expect(await readFile("log.txt")).toContain("Tomas Vik");
    await pick(exported);
    await eventually(() => texts(".threads small")).toEqual(
      Array(2).fill(expect.stringContaining("Imported")),
    );
  });
});
