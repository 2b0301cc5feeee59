import { afterAll, beforeAll, describe, expect, onTestFinished, test } from "vitest";
import { calls, serveModel } from "../../demo/site.mjs";
import { ENGINES, openPage } from "../../support/engines.ts";
import { scratch } from "../../support/project.ts";
import { bundledReadmePage, README_PAGE } from "../../support/readme-page.ts";
import { startWorkerd } from "../../support/workerd.ts";
import { checkScenario } from "../check-scenario.ts";
import { as } from "../edge/shop.ts";

const here = (path) => new URL(path, import.meta.url);
const dir = scratch();
let worker: Awaited<ReturnType<typeof startWorkerd>>;
beforeAll(async () => {
  worker = await startWorkerd(here("../edge/idle-worker.ts"), dir, { AGENT: "AgentObject" });
});
afterAll(() => worker?.kill());

for (const { name, missing } of ENGINES) {
  describe.skipIf(missing)(`in ${name}`, () => {
    let page: Awaited<ReturnType<typeof openPage>>;
    beforeAll(async () => {
      page = await openPage(name, here("page.ts"));
    });
    afterAll(() => page?.close());

    describe.each([
      ["a page", "call"],
      ["a service worker", "callInServiceWorker"],
    ])("%s", (_place, method) => {
      const call = (...args) => page[method](...args);

      test("runs the shared scenario", () => checkScenario((url) => call("scenario", url)));

      test("has an IndexedDB that passes the store's checks", async () => {
        expect(await call("checkStore")).toEqual([]);
      });

      test("runs a script with the code tool, through an approval and a reload", async () => {
        expect(await call("runCode", method)).toBe("paused");
        await page.reload();
        expect(await call("runCode", method)).toBe("102");
      });

      test("holds the code tool's limits", async () => {
        const told = [/CPU limit/, /out of memory/, /Stack overflow/, /output limit/];
        expect((await call("passLimits")).slice(0, 4)).toEqual(
          told.map((pattern) => expect.stringMatching(pattern)),
        );
        // Chromium gives a service worker a smaller stack.
        const depth = method === "call" ? 1000 : 500;
        expect(await call("recurse", depth)).toBe(String(depth));
      });

      test("finishes a run that was paused before a reload", async () => {
        expect(await page.call("pause", method)).toBe("paused");
        await page.reload();
        expect(await call("resume", method)).toEqual({ text: "Refunded in full", ran: ["refund"] });
        expect(await call("photoOf", method)).toEqual([0, 128, 255]);
      });
    });

    test("a reload in mid-tool interrupts the run, which resumes without repeating the tool", async () => {
      await page.call("hang", "reloaded");
      await page.reload();
      await expect.poll(() => page.call("statusOf", "reloaded"), { timeout: 10_000 }).toBe("interrupted");
      expect(await page.call("resume", "reloaded")).toEqual({
        text: expect.stringContaining("unknown"),
        ran: [],
      });
    });

    test("a run in a service worker outlives a reload, and the page can abort it", async () => {
      await page.callInServiceWorker("hang", "shared");
      await page.reload();
      expect(await page.call("statusOf", "shared")).toBe("running_elsewhere");
      await page.call("abort", "shared");
      expect(await page.callInServiceWorker("statusOf", "shared")).toBe("stopped");
    });

    test("the README's page takes an approval after a reload, and axe finds nothing", async () => {
      const replies = [
        calls(["refund", { orderId: "1042", amount: 80 }]),
        { content: "**€80** is back &amp; safe." },
      ];
      const model = await serveModel(() => [replies.shift()]);
      onTestFinished(model.close);
      expect(README_PAGE.trimEnd().split("\n").length).toBeLessThan(20);
      expect(await page.call("approveInChat", await bundledReadmePage(model.url), "Refund 1042.")).toEqual({
        answer: "€80 is back & safe.",
        fits: true,
        faults: [],
      });
      expect(model.requests[1].messages.findLast(({ role }) => role === "tool").content).toBe("Refunded.");
    });

    test("a page runs a thread on a Worker, over the event stream and then a WebSocket", async () => {
      expect(await page.call("runRemotely", worker.url, as("ann"))).toBe("Finished: Finished: ");
    });
  });
}
