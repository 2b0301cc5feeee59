import { mkdtemp, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { runnerImport } from "vite";

/** Gives `work` a page with the exports of `entry` as `window.app`, and a profile on disk. Without Chromium, it gives nothing. */
export async function inChromium(entry, work) {
  const { module: support } = await runnerImport(
    fileURLToPath(new URL("../support/chromium.ts", import.meta.url)),
  );
  if (support.noChromium) return undefined;
  const profile = await mkdtemp(join(tmpdir(), "sele-bench-"));
  const site = await support.serveEntry(new URL(entry, import.meta.url));
  const browser = await support.launchProfile(profile);
  try {
    const page = await browser.newPage();
    await page.goto(site.url);
    await page.waitForFunction("window.app");
    return await work(page);
  } finally {
    await browser.close();
    await site.close();
    await rm(profile, { recursive: true });
  }
}
