import { readFileSync } from "node:fs";
import { gzipSync } from "node:zlib";
import { createServer } from "vite";
import { describe, expect, onTestFinished, test } from "vitest";
import { version } from "../../package.json";
import { faults } from "../elements/visit.ts";
import { noChromium } from "../support/chromium.ts";
import { scratch } from "../support/project.ts";
import { calls, configFile, longWinded } from "./site.mjs";
import { file, useDemo, withModel } from "./visit.ts";

describe.skipIf(noChromium)("the page", () => {
  const visit = useDemo();
  const cacheDir = scratch();

  test("loads under 150 KB of gzipped scripts and styles for research, with its subagents, evicted result and summary", async () => {
    const { page, tour, answer, see, readFile, requests } = await visit();
    await tour("Research over files");
    expect(await answer()).toContain(
      "Lot L-207 is behind the returns: it sat under a roof leak from day 118 to day 120",
    );
    await see("Model calls");
    const scripts = requests.filter((url) => /\.(js|css)$/.test(url));
    const sizes = await Promise.all(
      scripts.map(async (url) => gzipSync(await (await fetch(url)).arrayBuffer()).length),
    );
    const total = sizes.reduce((sum, size) => sum + size, 0);
    expect(total).toBeGreaterThan(30_000);
    expect(total).toBeLessThan(150_000);

    expect(await page.locator(".call .call > .line > .name").allInnerTexts()).toEqual(
      Array(3).fill("read_file"),
    );
    expect(await page.locator(".meter .evicted").count()).toBe(1);
    expect(await page.locator(".meter .summarised").count()).toBeGreaterThan(0);
    await see("so it was moved to /large_tool_results");
    expect(await readFile("large_tool_results")).toContain("day 118 lot L-207 ALERT");
  });

  test("on a phone, its first screen says what Sele is, how to install and use it, and leads to the manual", async () => {
    const { page, texts, see } = await visit("", { viewport: { width: 375, height: 667 } });
    await see("Pick a route");
    const hero = page.locator(".hero");
    expect(await hero.innerText()).toMatch(/TypeScript library[\s\S]*npm pack[\s\S]*sele-chat/);
    expect(await hero.innerText()).toContain(`npm install /path/to/sele-${version}.tgz`);
    const { y, height } = await page.locator(".start").boundingBox();
    expect(y + height).toBeLessThan(667);

    await page.getByRole("link", { name: "Read the manual" }).click();
    await page.getByRole("heading", { name: "Get started" }).waitFor();
    await page.getByRole("link", { name: "All pages" }).click();
    await page.locator('.manual a[href*="elements.md"]').first().click();
    await see("is a whole chat for an end user");
    expect((await texts(".manual table")).length).toBeGreaterThan(0);
  });

  test("works on the development server", async () => {
    const server = await createServer({
      configFile,
      cacheDir,
      logLevel: "error",
      server: { host: "127.0.0.1", port: 0, open: false, watch: null },
    });
    onTestFinished(() => server.close());
    await server.listen();
    const { page, tour, answer } = await visit("", { url: server.resolvedUrls?.local[0] });
    await tour("Plan every call");
    expect(await answer()).toContain("€219");
    expect(
      await page.evaluate(() => [
        crossOriginIsolated,
        getComputedStyle(document.body.lastElementChild as Element).display,
      ]),
    ).toEqual([true, "flex"]);
  });

  test("its CSP refuses an inline script and a remote image", async () => {
    const { server } = await withModel(() => []);
    const { page } = await visit("", { expected: /Content Security Policy/ });
    const refused = await page.evaluate(
      (origin) =>
        new Promise<string[]>((resolve) => {
          const directives: string[] = [];
          addEventListener(
            "securitypolicyviolation",
            (event) => directives.push(event.effectiveDirective) > 1 && resolve(directives),
          );
          document.body.append(
            Object.assign(document.createElement("script"), { text: "document.title = 'ran'" }),
          );
          new Image().src = `${origin}/pixel.png`;
        }),
      server.origin,
    );
    expect(refused.sort()).toEqual(["img-src", "script-src-elem"]);
  });

  test("hostile HTML stays text in a reply, a file's name and its content", async () => {
    const hostile = `<img src=x onerror="document.title='pwned'">`;
    const markdown = () =>
      `${hostile}\n\n<script>alert(1)</script>\n\n![secret](${server.origin}/leak.png) [run](javascript:alert(1)) [site](https://example.com/) **bold**`;
    const { server, model } = await withModel(({ messages }) =>
      messages.at(-1).role === "tool"
        ? [{ content: markdown() }]
        : [
            calls(
              ["write_file", { file_path: `/${hostile}.md`, content: markdown() }],
              [hostile, { [hostile]: hostile }],
            ),
          ],
    );
    const { page, send, answer, readFile, requests } = await visit("#thread=hostile&new", { model });
    await send(hostile);
    const reply = await answer();
    expect(reply).toContain(hostile);
    expect(reply).toContain("<script>alert(1)</script>");
    expect(await readFile(hostile)).toBe(markdown());
    expect(await page.locator(".viewer h2").innerText()).toBe(`/${hostile}.md`);

    expect(await page.locator("main script, main img, aside script, aside img").count()).toBe(0);
    expect(
      await page
        .locator(".reply a[href]")
        .evaluateAll((links) => links.map((link) => link.getAttribute("href"))),
    ).toEqual(["https://example.com/"]);
    expect(await page.locator(".reply strong").innerText()).toBe("bold");
    expect(requests.filter((url) => /leak|\/x$/.test(url))).toEqual([]);
  });

  test("files are added, viewed and downloaded unchanged, and none is overwritten", async () => {
    const { page, see, click, tab, readFile } = await visit("#thread=files&new");
    await see("Your own questions need a real model");
    await tab("Files");
    await page
      .locator("sele-inspector input[multiple]")
      .setInputFiles([
        file("sales.csv", "\uFEFFblåbær,1\r\n"),
        file("sales.csv", "second"),
        file("<b>blob.bin", Uint8Array.of(0, 255, 254)),
      ]);
    await see("<b>blob.bin");
    expect(await readFile("sales.csv")).toContain("blåbær,1");
    await click("All files");
    expect(await readFile("sales (2).csv")).toBe("second");
    await click("All files");
    await page.locator(".file", { hasText: "blob.bin" }).click();
    await see("This is not a text file");
    const [download] = await Promise.all([page.waitForEvent("download"), click("Download <b>blob.bin")]);
    expect([...readFileSync(await download.path())]).toEqual([0, 255, 254]);
  });

  test("a thread is forked at a pause, stopped and deleted, and its original is untouched", async () => {
    const { page, tour, click, see, button } = await visit();
    await tour("Support desk");
    await see("change_order: go ahead?");
    await click("Fork this thread");
    await page.locator(".threads [aria-current]", { hasText: "Fork" }).waitFor();
    await click("Stop");
    await see(/^Stopped ·/);

    page.once("dialog", (dialog) => dialog.accept());
    await page.locator(".threads li", { hasText: "Fork" }).getByRole("button", { name: "Delete" }).click();
    await expect.poll(() => page.locator(".threads li").count(), { timeout: 10_000 }).toBe(1);
    await page.locator(".threads a").click();
    await button("Approve").waitFor();
  });

  test("the theme follows the system, until it is switched", async () => {
    const { page, click, button } = await visit("", { colorScheme: "dark" });
    const background = () => page.evaluate(() => getComputedStyle(document.body).backgroundColor);
    const dark = await background();
    await click("Light theme");
    await page.reload();
    await button("Dark theme").waitFor();
    expect(await background()).not.toBe(dark);
  });

  test("a tour can be taken by keyboard alone", async () => {
    const { page, see, answer } = await visit();
    async function press(name: string) {
      for (
        let tabs = 0;
        !(await page.evaluate((name) => {
          const focused = document.activeElement?.shadowRoot?.activeElement ?? document.activeElement;
          return focused?.matches("button") && focused.textContent?.trim() === name;
        }, name));
        tabs++
      ) {
        expect(tabs).toBeLessThan(50);
        await page.keyboard.press("Tab");
      }
      await page.keyboard.press("Enter");
    }
    await see("Pick a route");
    await press("Watch it work");
    for (const name of ["change_order", "edit_file"]) {
      await see(`${name}: go ahead?`);
      await press("Approve");
    }
    expect(await answer()).toContain("is now size M");
    await press("Overview");
    await page.keyboard.press("ArrowLeft");
    expect(await page.locator(".code-panel > .code").innerText()).toContain(
      "interruptOn: { change_order: true, edit_file: true }",
    );
  });

  test.for([
    { colorScheme: "light", viewport: { width: 1440, height: 900 } },
    { colorScheme: "dark", viewport: { width: 375, height: 700 } },
  ] as const)("has no serious axe finding: $colorScheme, $viewport.width px", async (options) => {
    const { page, click, see, tab, answer, button } = await visit("", options);
    const check = async () => expect(await faults(page, ["serious", "critical"])).toEqual([]);
    await see("Pick a route");
    await check();
    await click("Use a real model");
    await page.getByRole("radio", { name: "Claude" }).check();
    await check();
    await click("Cancel");

    await click("Watch it work");
    await click("Approve");
    await see("edit_file: go ahead?");
    await click("Edit");
    await check();
    for (const title of ["Research over files", "Learn from failure", "The Game of 24"]) {
      await page.goBack();
      await page.locator(".tours button", { hasText: title }).click();
      await answer();
      await check();
    }
    if (await button("Details").isVisible()) await click("Details");
    for (const name of ["Steps", "Files", "Code"]) {
      await tab(name);
      await check();
    }
    await page.evaluate(() => location.assign("#compare"));
    await see("€219");
    await check();
  });

  // It takes as long as ten others, so `npm run soak:demo` runs it.
  const soak = test.runIf(process.env.SOAK);

  soak(
    "streaming into a thread of 2,000 events touches only the new reply, and follows it",
    async () => {
      let open = () => {};
      const gate = new Promise<void>((resolve) => (open = resolve));
      const { model } = await withModel(
        longWinded(async function* () {
          yield { content: "Start. " };
          await gate;
          for (let line = 1; line <= 40; line++) yield { content: `Line ${line}.\n\n` };
          await new Promise(() => {});
        }),
      );
      const { page, send, see, tab } = await visit("#thread=long&new", { model });
      await send("Go");
      // Over a thousand calls are stored and drawn first, which takes a slow machine longer than the usual wait.
      await page.locator("[part=end]").waitFor({ timeout: 150_000 });
      await tab("Journal");
      expect(Number(await page.locator(".journal small").last().innerText())).toBeGreaterThan(2000);
      await send("More");
      await see("Start.");

      const touched = await page.evaluateHandle(() => {
        const rows = new Set<Element | null | undefined>();
        new MutationObserver((records) => {
          for (const { target } of records)
            if (target.isConnected)
              rows.add(
                (target instanceof Element ? target : target.parentElement)?.closest(".reply, .group"),
              );
        }).observe(document.querySelector("sele-chat").shadowRoot.querySelector("[role=log]"), {
          subtree: true,
          childList: true,
          attributes: true,
          characterData: true,
        });
        return rows;
      });
      open();
      await see("Line 40.");
      expect(await touched.evaluate((rows) => [...rows].map((row) => row?.className))).toEqual(["reply"]);
      const gap = () =>
        page.locator(".scroller").evaluate((each) => each.scrollHeight - each.scrollTop - each.clientHeight);
      await expect.poll(gap, { timeout: 10_000 }).toBeLessThan(2);
    },
    240_000,
  );
});
