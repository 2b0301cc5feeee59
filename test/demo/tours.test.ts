import { describe, expect, test } from "vitest";
import { noChromium } from "../support/chromium.ts";
import { eventually, useDemo } from "./visit.ts";

describe.skipIf(noChromium)("the tours", () => {
  const visit = useDemo();

  test("support: two approvals, the second with a diff, and no request beyond the page", async () => {
    const { page, click, see, answer, readFile, requests, site } = await visit();
    await click("Watch it work");
    await see("Scripted model, real everything else.");
    await see("change_order: go ahead?");
    await click("Approve");
    await see("edit_file: go ahead?");
    expect(await page.locator("sele-inspector .in_progress").innerText()).toBe("Update the case log");
    expect(await page.locator(".diff del").innerText()).toContain("not yet handled");
    expect(await page.locator(".diff ins").innerText()).toContain("order A-1042 is now size M");
    await click("Approve");
    expect(await answer()).toContain("Tind harness is now size M");
    await see("4 of 4");
    expect(JSON.parse(await readFile("orders.json"))[2]).toMatchObject({ id: "A-1042", size: "M" });
    expect(requests.filter((url) => !url.startsWith(site.url))).toEqual([]);
  });

  test("support: the size is a choice of five, and Enter submits the edit", async () => {
    const { page, tour, click, see, answer, texts } = await visit();
    await tour("Support desk");
    await click("Edit");
    expect(await texts(".approval .pill")).toEqual(["XS", "S", "M", "L", "XL"]);
    await click("L");
    await page.getByLabel("size").focus();
    await page.keyboard.press("Enter");
    await see("edit_file: go ahead?");
    await click("Approve");
    expect(await answer()).toContain("is now size L");
  });

  test("support: a pause outlasts a reload, and a rejected call shows as undone", async () => {
    const { page, tour, click, see, answer, readFile, texts } = await visit();
    await tour("Support desk");
    await see("change_order: go ahead?");
    await page.reload();
    await click("Say why not");
    await page.getByLabel("Your reason").fill("Ask her first");
    await click("Reject");
    await see("edit_file: go ahead?");
    await click("Reject");
    expect(await answer()).toContain("stays at size S: you said “Ask her first”");
    await see("2 of 4");
    expect(await texts(".todos .pending")).toEqual(["Change the size", "Update the case log"]);
    expect(await texts(".status")).toEqual(["Ended with work undone"]);
    expect(await texts("sele-chat q")).toEqual(["Ask her first"]);
    expect(await readFile("log.txt")).toContain("not yet handled");
    await click("All files");
    expect(await page.locator(".file span").allInnerTexts()).toEqual(["/cases/log.txt", "/tickets/T-301.md"]);
  });

  test("research: the suggested steer can be typed, and shortens the report", async () => {
    const { page, tour, send, click, until, answer, readFile, texts } = await visit("", {
      model: { kind: "scripted" },
    });
    // The script stands still until it is steered, and then skips its pauses.
    await page.clock.install();
    await page.clock.pauseAt(Date.now() + 60_000);
    await tour("Research over files");
    await until(/^\s*Steer: /);
    await send("keep the report to two sentences");
    await eventually(() => page.getByLabel("Message").inputValue()).toBe("");
    await page.evaluate(() => localStorage.setItem("sele-demo:model", '{"kind":"scripted","fast":true}'));
    await page.clock.resume();
    await page.reload();
    await click("Resume");
    expect(await answer()).not.toContain("Evidence");
    expect(await readFile("report.md")).toMatch(/^\*\*Lot L-207 .* inspect the bay\.\s*$/);
    expect((await texts(".bubble p")).at(-1)).toBe("Keep the report to two sentences.");
  });

  test("reload: nothing is sent twice, whether the page dies before or after a send", async () => {
    const { page, tour, click, see, answer, until } = await visit();
    // The clock stands still, so that each reload falls at a known point in the tool.
    await page.clock.install();
    await page.clock.pauseAt(Date.now() + 60_000);

    await tour("Pull the plug");
    for (const moment of ["Connecting", "Waiting for the receipt"]) {
      await until(moment);
      await Promise.all([page.waitForEvent("load"), click("Reload now")]);
      await until("This was interrupted");
      await click("Resume");
    }
    await page.clock.resume();
    await until("4 notices went", 400);
    // The mail server would have refused a repeat, and the answer would say so.
    expect(await answer()).toMatch(/^4 notices went to 4 buyers\. Where a call was cut short, [^.]*\.$/);
    await see("The outbox does not have it, so I can send it.");
    expect(await page.getByText("Outcome unknown", { exact: true }).count()).toBe(2);
  });

  test("plan: the visitor's edit runs, and only the rest is planned again after a failure", async () => {
    const { page, tour, click, see, answer } = await visit();
    await tour("Plan, fail, replan");
    await click("Edit");
    await page.getByLabel("Step 1", { exact: true }).fill("Reserve 3 ropes in Bergen");
    await click("Remove Step 2");
    await click("Approve with edits");
    await see("New plan");
    expect(await page.locator(".node.bad .node-text").allInnerTexts()).toEqual(["Reserve 6 helmets in Oslo"]);
    await click("Approve");
    const text = await answer();
    expect(text.match(/Reserved .*/g)).toEqual([
      "Reserved 3 × rope in Bergen.",
      "Reserved 6 × helmet in Bergen.",
    ]);
    expect(text).toContain("A courier is booked for Friday");
    expect(await page.getByRole("figure", { name: "Plan" }).count()).toBe(2);
    expect(await page.locator("sele-chat .undone").count()).toBe(0);
  });

  test("plan: a rejection brings another plan, and a step beyond the script fails openly", async () => {
    const { page, tour, click, see, answer } = await visit();
    await tour("Plan, fail, replan");
    await click("Reject");
    await see("Reserve 2 ropes in Bergen");
    await click("Edit");
    await click("Add a step");
    await page.getByLabel("Step 5", { exact: true }).fill("Bake a cake");
    await click("Approve with edits");
    await see("I will plan only the rest");
    await click("Approve");
    expect(await answer()).toContain("“Bake a cake” failed: The script cannot follow this step");
    await see("4 of 5");
    expect(await page.locator(".todos .undone").innerText()).toBe("Bake a cake");
    expect(await page.locator("sele-chat .undone li").innerText()).toBe("Bake a cake");
  });

  test("plan: a second plan's failure books nothing twice, and a step that is swapped out shows as undone", async () => {
    const { page, tour, click, see, answer, texts, button } = await visit();
    async function editSecondPlan() {
      await click("Approve");
      await see("New plan");
      await click("Edit");
    }
    await tour("Plan, fail, replan");
    await editSecondPlan();
    await click("Add a step");
    await page.getByLabel("Step 7", { exact: true }).fill("Reserve 7 ropes in Bergen");
    await click("Approve with edits");
    await see("Reserve 7 ropes in Oslo");
    await click("Approve");
    expect((await answer()).match(/Reserved .*|A courier .*/g)).toEqual([
      "Reserved 2 × rope in Oslo.",
      "Reserved 6 × harness in Oslo.",
      "Reserved 6 × helmet in Bergen.",
      "A courier is booked for Friday.",
      "Reserved 7 × rope in Oslo.",
    ]);

    await click("Run it again");
    await button("Run it again").waitFor({ state: "hidden" });
    await editSecondPlan();
    await page.getByLabel("Step 5", { exact: true }).fill("Reserve 1 rope in Bergen");
    await click("Approve with edits");
    await answer();
    expect(await texts("sele-chat .undone li")).toEqual(["Reserve 6 helmets in Bergen"]);
    await eventually(() => texts(".status")).toEqual(["Ended with work undone"]);
    await see("4 of 5");
  });

  test("Reflexion: two trials fail the check, and the third passes", async () => {
    const { page, tour, answer } = await visit();
    await tour("Learn from failure");
    expect(await answer()).toMatch(/^RECALL: .*L-207/);
    expect(await page.locator(".trial > .line > .tag").allInnerTexts()).toEqual([
      "Failed",
      "Failed",
      "Passed",
    ]);
    expect(await page.locator(".reflection").count()).toBe(2);
  });

  test("ReWOO: variables are filled in, in two model calls; and free text gets an invitation", async () => {
    const { page, tour, click, send, see, answer } = await visit();
    await tour("Plan every call");
    expect(await answer()).toContain("Ingrid Solberg has spent €219 more");
    expect(await page.locator("[part=end]").innerText()).toContain("scripted · Model calls: 2");
    await click(/^Step #E3/);
    expect(await page.locator(".plan-step .call .excerpt").first().innerText()).toBe("C-17");

    await send("What is the capital of Norway?");
    await see("A script cannot answer that");
    expect(await page.locator(".bubble").count()).toBe(1);
    expect(await page.getByLabel("Message").inputValue()).toContain("Norway");
    await click("Pick a real model");
    await page.getByRole("dialog", { name: "Choose a model" }).waitFor();
  });

  test("memory: a new thread acts on the budget as the visitor edited it", async () => {
    const { page, tour, click, see, answer } = await visit();
    await tour("Remember me");
    await click("Edit");
    await page.getByLabel("content").fill("Budget: €100");
    await click("Approve with edits");
    await click(/^Ask in a new thread/);
    await see("My memory file sets a budget of €100");
    expect(await answer()).toContain("Teist 50 m at €95");
  });

  test("the comparison runs one task under five strategies", async () => {
    const { page, click } = await visit("#compare");
    await page.locator(".race .reply", { hasText: "€219" }).nth(2).waitFor();
    await page.getByLabel("Reflexion").check();
    await click("Run side by side");
    await expect
      .poll(() => page.locator(".race .reply", { hasText: "€219" }).count(), { timeout: 30_000 })
      .toBe(4);
    const calls = await page.locator(".race > li > dl > :first-child dd").allInnerTexts();
    expect(calls.map(Number)).toEqual([2, 6, 3, 9, 7]);
    expect(await page.locator(".race .reply").first().innerText()).toContain("I cannot tell");
  });
});
