// The page with demo/worker on workerd, whose model is scripted.
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from "vitest";
import { noChromium } from "../support/chromium.ts";
import { startMessagesApi } from "../support/messages-stand-in.ts";
import { scratch } from "../support/project.ts";
import type { Server } from "../support/server.ts";
import { startWorkerd } from "../support/workerd.ts";
import {
  choose,
  connected,
  eventually,
  FAILED_REQUEST,
  file,
  slowReply,
  useDemo,
  withModel,
} from "./visit.ts";

const ENTRY = new URL("../../demo/worker/worker.ts", import.meta.url);
const ALLOWED_ORIGIN = "http://localhost:5173";

describe.skipIf(noChromium)("the page with a Worker", () => {
  const visit = useDemo();
  const [dir, otherDir] = [scratch(), scratch()];
  let worker: Server;
  beforeAll(async () => {
    worker = await startWorkerd(
      ENTRY,
      dir,
      { AGENT: "AgentObject" },
      { TOKEN: "right", WEBHOOK_TOKEN: "hook" },
    );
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

    await page.locator(".composer input").setInputFiles(file("scan.bin", new Uint8Array(8 * 2 ** 20)));
    await click("Send");
    expect(await alert()).toContain("scan.bin is too large for the Worker.");

    const body = JSON.stringify({ id: "1", thread: "unknown", invoice: "1" });
    const paid = await fetch(new URL("/paid", worker.url), {
      method: "POST",
      headers: { authorization: "Bearer hook" },
      body,
    });
    expect(paid.status).toBe(404);
    await page.evaluate(() => location.assign("#remote=unknown"));
    await see("There is no such thread on this Worker");
  });

  test("an outage and an unsent decision are shown, and a message typed meanwhile is kept", async () => {
    const demo = await open();
    const { page, tour, click, see, send, answer, button, texts } = demo;
    await moveToAllowedOrigin(demo);
    await tour("Plan every call");
    await choose(page, "Your Worker", settings());
    await page.getByLabel("Keep the key").check();
    await click("Use this model");
    await connected(page);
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

    await worker.kill();
    await page.reload();
    await see("Your Worker does not answer");
    await see("you can send it once the server is back");
    await send("Anyone?");
    expect(await texts(".status, .model-button")).toEqual(["Offline", expect.stringMatching(/^Offline: /)]);
    await worker.start();
    await page.locator(".threads a", { hasText: "Refund me" }).waitFor();
    await answer();
    await page.locator(".model-button.up").waitFor();
    expect([await page.getByLabel("Message").inputValue(), await texts(".bubble p")]).toEqual([
      "Anyone?",
      ["Refund me"],
    ]);
  });

  test("a run in the tab cannot go on there, and a refusal of the Worker's own key has its reason and its remedy", async () => {
    const api = await startMessagesApi(() => ({ status: 401, message: "This key has been revoked" }));
    onTestFinished(api.close);
    const vars = { TOKEN: "right", ANTHROPIC_API_KEY: "sk-ant-old", ANTHROPIC_BASE_URL: api.url };
    const keyed = await startWorkerd(ENTRY, otherDir, { AGENT: "AgentObject" }, vars);
    onTestFinished(() => keyed.kill());
    const { server } = await withModel(slowReply("Thinking it over").stream);
    const demo = await open();
    const { page, click, see, send, connect, alert } = demo;
    await moveToAllowedOrigin(demo);
    await connect("OpenAI-compatible", { "Base URL": server.url, Model: "stand-in" });
    await click("New thread");
    await send("Hello");
    await see("Thinking it over");
    await connect("Your Worker", { ...settings(), "Worker URL": keyed.url });
    await see("This run stays on stand-in. This thread cannot go on at your Worker");

    await click("New thread");
    await see("This thread runs on your Worker");
    await send("Hello");
    expect(await alert()).toContain("Check the Worker's secret ANTHROPIC_API_KEY");
    await see("The model's provider said: This key has been revoked");
    expect(await page.locator("sele-chat").getByRole("button", { name: "Choose a model" }).count()).toBe(0);
  });
});
