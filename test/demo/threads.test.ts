// Editing, retrying and renaming; what the sidebar shows; and threads that wait. Every model is scripted.
import { describe, expect, test } from "vitest";
import { noChromium } from "../support/chromium.ts";
import { calls } from "./site.mjs";
import { choose, connected, eventually, FAILED_REQUEST, slowReply, useDemo, withModel } from "./visit.ts";

describe.skipIf(noChromium)("a thread", () => {
  const visit = useDemo();

  test("is edited, retried and renamed in place, and its cost is counted", async () => {
    const usage = { prompt_tokens: 1000, completion_tokens: 100 };
    const replies = [
      [calls(["write_file", { file_path: "/draft.txt", content: "Old" }]), { usage }],
      ...["First.", "Second.", "Third."].map((content) => [{ content }, { usage }]),
    ];
    const { server } = await withModel(() => replies.shift());
    const { page, send, click, see, answer, texts, tab } = await visit("#thread=own&new");
    await choose(page, "OpenAI-compatible", { "Base URL": server.url, Model: "stand-in" });
    await page.getByLabel("million tokens in").fill("3");
    await page.getByLabel("million out").fill("15");
    await click("Use this model");
    await connected(page);
    await send("Old wording");
    await answer();
    expect(await page.locator("[part=end]").innerText()).toContain("Tokens: 2,200 · Cost: US$ 0.009");

    await click("Edit what you wrote");
    await page.getByLabel("New wording").fill("Better wording");
    await page.keyboard.press("Enter");
    await see("Second.");
    await click("Retry");
    await see("Third.");
    await page.getByLabel("Title").fill("<b>Ropes");
    await click("Rename");
    await eventually(() => texts(".threads a span")).toEqual(["<b>Ropes"]);

    await page.reload();
    await answer();
    expect(await texts("h1, .bubble p, .reply .prose")).toEqual(["<b>Ropes", "Better wording", "Third."]);
    expect(server.requests.at(-1).messages.slice(1)).toEqual([{ role: "user", content: "Better wording" }]);
    expect(await page.locator(".figures dd").last().innerText()).toBe("0.018");
    await tab("Files");
    await see("This thread has no files yet.");
  });

  test("under a script, is retried, but takes no edit that the script cannot read", async () => {
    const { page, tour, click, see, answer, tab } = await visit();
    await tour("Plan every call");
    await answer();
    await click("Edit what you wrote");
    await page.getByLabel("New wording").fill("Who spent least?");
    await click("Ask again");
    await see("A script cannot answer that");
    expect(await answer()).toContain("€219");
    await click("Cancel");
    await click("Retry");
    await tab("Journal");
    await see("rewind");
    expect(await answer()).toContain("€219");
    expect(await page.locator(".bubble").count()).toBe(1);
  });

  test("shows in the sidebar whether it runs or needs the visitor, and keeps its text at Stop", async () => {
    const reply = slowReply("Half an answer");
    const replies = [[calls(["change_order", { order_id: "A-1042", size: "M" }])], reply.stream()];
    const { model } = await withModel(() => replies.shift());
    const { page, send, click, see, texts, answer } = await visit("#thread=first&new", { model });
    const statuses = () => texts(".threads b").then((all) => all.map((text) => text.replace(/ ·\s*$/, "")));
    await send("Change it");
    await see("change_order: go ahead?");
    await click("New thread");
    await see("What should the agent do?");
    await send("Think");
    await see("Half an answer");
    await page.getByRole("link", { name: "Tours" }).click();
    await eventually(statuses).toEqual(["Running", "Needs you"]);

    await page.goBack();
    await click("Stop");
    expect(await answer()).toBe("Half an answer");
    await eventually(statuses).toEqual(["Needs you"]);
  });

  test("says when the server asks it to wait, or is silent, and when the next attempt comes", async () => {
    const replies = [{ status: 429, headers: { "retry-after": "40" } }, slowReply("").stream()];
    const { server, model } = await withModel(() => replies.shift() ?? [{ content: "At last." }]);
    const { page, send, see, answer, texts } = await visit("#thread=own&new", {
      model,
      expected: FAILED_REQUEST,
    });
    await page.clock.install();
    await send("Hello");
    await see("Attempt 1 failed");
    expect(await texts(".notice p")).toContainEqual(
      expect.stringMatching(/^Next attempt: in (40|3\d) seconds$/),
    );
    expect(await texts(".working")).toEqual([]);

    const wait = (read: () => unknown) => eventually(() => page.clock.fastForward(10_000).then(read));
    await wait(() => server.requests.length).toBe(2);
    await wait(() => texts(".notice strong")).toEqual(["The model has not answered yet"]);
    expect(await texts(".notice p")).toEqual([
      expect.stringMatching(/^Next attempt: in \d+ (seconds|minutes)$/),
    ]);
    await wait(() => server.requests.length).toBe(3);
    expect(await answer()).toBe("At last.");
  });

  test("keeps a job and a reminder over a reload while the chat goes on, and wakes off screen", async () => {
    const { page, tour, click, answer, texts } = await visit();
    await page.clock.install();
    await tour("Wait without blocking");
    await answer();
    await click(/^Ask: Meanwhile/);
    expect(await answer(2)).toContain("Teist 50 m");
    await page.reload();
    await eventually(() => texts(".background .name")).toEqual(["ask_supplier", "remind"]);
    await page.clock.fastForward(15_000);
    expect(await answer(3)).toContain("40 of “Skarv 60 m” will ship on Thursday");

    await page.getByRole("link", { name: "Tours" }).click();
    await eventually(() => texts(".threads b")).toEqual([expect.stringContaining("Waiting")]);
    await page.clock.fastForward(15_000);
    await eventually(() => texts(".threads b")).toEqual([]);
    await page.goBack();
    expect(await answer(4)).toBe("Reminder: call Ingrid.");
    expect([(await texts(".bubble")).length, (await texts(".outcome")).length]).toEqual([2, 2]);
  });

  test("lets a job be cancelled, does not double its jobs on a retry, and has them back after an import", async () => {
    const { page, tour, click, see, answer, texts, until, exportThread, importThread } = await visit();
    await page.clock.install();
    await tour("Wait without blocking");
    await answer();
    await click("Cancel remind");
    await see("Cancelled");
    expect(await texts(".background .name, .status")).toEqual(["Waiting", "ask_supplier"]);
    await click("Retry");
    await eventually(() => texts(".background .name")).toEqual(["ask_supplier", "remind"]);
    expect(await texts(".note")).toEqual([]);

    await answer();
    await importThread(await exportThread());
    await see("This is a copy, made before the work was finished.");
    expect(await texts(".background li")).toEqual(Array(2).fill(expect.stringContaining("Held")));
    await click("Resume");
    await until("Reminder: call Ingrid.", 5000);
    expect(await page.getByText("Cancelled").count()).toBe(0);
  });
});
