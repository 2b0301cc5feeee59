// The page with demo/worker on workerd, whose model is scripted.
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { noChromium } from "../support/chromium.ts";
import { scratch } from "../support/project.ts";
import type { Server } from "../support/server.ts";
import { startWorkerd } from "../support/workerd.ts";
import { choose, connected, eventually, FAILED_REQUEST, useDemo } from "./visit.ts";

const ALLOWED_ORIGIN = "http://localhost:5173";

describe.skipIf(noChromium)("the page with a Worker", () => {
  const visit = useDemo();
  const dir = scratch();
  let worker: Server;
  beforeAll(async () => {
    const entry = new URL("../../demo/worker/worker.ts", import.meta.url);
    worker = await startWorkerd(entry, dir, { AGENT: "AgentObject" }, { TOKEN: "right" });
  });
  afterAll(() => worker?.kill());

  const settings = (token = "right") => ({ "Worker URL": worker.url, "Access token": token });
  const open = () =>
    visit("", {
      expected: new RegExp(`${FAILED_REQUEST.source}|WebSocket connection`),
      permissions: ["local-network-access"],
    });

  /** Opens the same files, as if from the origin that the Worker allows. */
  async function moveToAllowedOrigin({ page, context, site }: Awaited<ReturnType<typeof open>>) {
    await context.route(`${ALLOWED_ORIGIN}/**`, async (route) =>
      route.fulfill({
        response: await route.fetch({ url: site.origin + new URL(route.request().url()).pathname }),
      }),
    );
    await page.goto(site.url.replace(site.origin, ALLOWED_ORIGIN));
  }

  test("CORS and the token are explained, and an empty thread moves there with its draft and files", async () => {
    const demo = await open();
    const { page, click, see, alert, answer, tab, readFile } = demo;
    await choose(page, "Your Worker", settings());
    await click("Use this model");
    expect(await alert()).toContain("add it to cors in demo/worker/worker.ts");

    await moveToAllowedOrigin(demo);
    await click("New thread");
    await tab("Files");
    await page
      .locator("sele-inspector input[multiple]")
      .setInputFiles({ name: "receipt.txt", mimeType: "", buffer: Buffer.from("1042") });
    await page.getByLabel("Message").fill("My bike is broken");
    await choose(page, "Your Worker", settings("wrong"));
    await click("Use this model");
    expect(await alert()).toContain("The token was refused");
    await choose(page, "Your Worker", { "Access token": "right" });
    await click("Use this model");
    await connected(page);

    await see("This thread runs on your Worker");
    await click("Send");
    await click("Approve");
    expect(await answer()).toContain("Order 1042 is refunded");
    expect(await page.locator(".threads a").innerText()).toMatch(/My bike is broken\s+.*Worker/);
    expect(await readFile("receipt.txt")).toBe("1042");
  });

  test("an outage and an unsent decision are shown, and a message typed meanwhile is kept", async () => {
    const demo = await open();
    const { page, tour, click, see, send, connect, answer, button } = demo;
    await moveToAllowedOrigin(demo);
    await tour("Plan every call");
    await connect("Your Worker", settings());
    await answer();
    await send("Refund me");
    await click("Take it to a thread on the Worker");
    await see("This thread runs on your Worker");
    const socket = page.waitForEvent("websocket");
    await click("Send");
    await see("refund: go ahead?");
    await (await socket).waitForEvent("framereceived");

    await worker.kill();
    await see("The Worker cannot be reached");
    await click("Approve");
    await see("Not sent yet: your decision.");
    expect(await button("Reject").count()).toBe(0);
    await send("Are you there?");
    await worker.start();
    expect(await answer()).toContain("Order 1042 is refunded");
    await eventually(() => page.getByRole("alert").count()).toBe(0);
    expect(await page.getByLabel("Message").inputValue()).toBe("Are you there?");
  });
});
