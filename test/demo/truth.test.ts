// Off the scripted path, the page must not do or claim the wrong thing. Every server is a stand-in on loopback.
import { createServer } from "node:http";
import { describe, expect, onTestFinished, test } from "vitest";
import { noChromium } from "../support/chromium.ts";
import { calls } from "./site.mjs";
import {
  choose,
  connected,
  controls,
  eventually,
  FAILED_REQUEST,
  slowReply,
  useDemo,
  withModel,
} from "./visit.ts";

const OPENAI = "OpenAI-compatible";
const claim = (spentMore: string) => JSON.stringify({ spentMore, byEuros: 219 });

describe.skipIf(noChromium)("the page tells the truth", () => {
  const visit = useDemo();

  test("a script does not finish a follow-up that a real model began", async () => {
    const { server } = await withModel(slowReply("Let me see").stream);
    const { page, tour, click, see, answer, connect, send, button } = await visit();
    await tour("Support desk");
    await click("Approve");
    await see("edit_file: go ahead?");
    await click("Approve");
    await answer();
    await connect(OPENAI, { "Base URL": server.url, Model: "stand-in", "API key": "secret" });
    await send("When does it ship?");
    await see("Let me see");
    await page.reload();
    await see("Connect a model to go on");
    expect(await button("Resume").count()).toBe(0);
  });

  test("an edit to one approval outlasts the other's approval and a reload", async () => {
    const replies = [
      [
        calls(
          ["change_order", { order_id: "A-1042", size: "M" }],
          ["edit_file", { file_path: "/a.txt", old_string: "a", new_string: "b", replace_all: false }],
        ),
      ],
      [{ content: "Finished." }],
    ];
    const { server, model } = await withModel(() => replies.shift());
    const { page, send, see, click, answer } = await visit("#thread=two&new", { model });
    await send("Go");
    await page
      .getByRole("form", { name: "edit_file: go ahead?" })
      .getByRole("button", { name: "Edit" })
      .click();
    await page.getByLabel("new_string").fill("edited");
    await page.getByLabel("replace_all").check();

    await click("Approve");
    await see("Tind harness");
    expect(await page.getByLabel("new_string").inputValue()).toBe("edited");
    await page.reload();
    await page.getByLabel("new_string").press("Enter");
    await answer();
    expect(await page.locator(".call .excerpt", { hasText: "/a.txt ·" }).innerText()).toBe(
      "/a.txt · a · edited · true",
    );
    expect(server.requests).toHaveLength(2);
  });

  test("a step that is added to a second plan gets the focus and an id of its own, and runs", async () => {
    const { page, tour, click, see, answer } = await visit();
    await tour("Plan, fail, replan");
    await click("Approve");
    await see("New plan");
    await click("Edit");
    // With both new steps gone, nothing in the editor shows that the first plan's ids are taken.
    await click("Remove Step 6");
    await click("Remove Step 5");
    await click("Add a step");
    await page.locator(".plan-lines input:focus").waitFor();
    await page.keyboard.type("Reserve 4 helmets in Bergen");
    await page.keyboard.press("Enter");
    expect(await answer()).toContain("Reserved 4 × helmet in Bergen.");
  });

  test("a run stays on its model when another is connected, and says so", async () => {
    const reply = slowReply("First ");
    const first = await withModel(reply.stream);
    const second = await withModel(() => [{ content: "Second." }]);
    const { page, send, see, connect, answer, texts } = await visit("#thread=own&new", {
      model: first.model,
    });
    await send("One");
    await see("First");
    await connect("Scripted");
    await see("This run stays on stand-in. This thread cannot go on under a script");
    await connect(OPENAI, { "Base URL": second.server.url, Model: "other" });
    await see("This run stays on stand-in. other takes over when it pauses or ends.");
    expect(await texts(".status")).toEqual(["Running"]);
    reply.finish("answer.");
    expect(await answer()).toBe("First answer.");
    expect(await page.getByText("This run stays").count()).toBe(0);
    await send("Two");
    expect(await answer(2)).toBe("Second.");
    expect([first.server.requests.length, second.server.requests.length]).toEqual([1, 1]);
  });

  test("the comparison marks its answers, opens its runs, lasts, and keeps the script's figures labelled", async () => {
    const usage = { prompt_tokens: 1000, completion_tokens: 100 };
    const replies = [
      "Tomas is €219 ahead of Ingrid.",
      claim("Tomas"),
      "She is, by 219.",
      claim("Ingrid"),
      "Bye.",
    ];
    const { server } = await withModel(() => [{ content: replies.shift() }, { usage }]);
    const { page, see, click, send, texts, answer } = await visit("#compare");
    const marks = () => texts(".race header .tag");
    await eventually(marks).toEqual(["Wrong", "Right", "Right", "Right"]);
    await choose(page, OPENAI, { "Base URL": server.url, Model: "stand-in" });
    await page.getByLabel("million tokens in").fill("3");
    await page.getByLabel("million out").fill("15");
    await click("Use this model");
    await connected(page);
    await page.getByRole("link", { name: "Open the run of ReWOO" }).click();
    expect(await answer()).toContain("€219");
    await page.goBack();
    await page.reload();
    await eventually(marks).toEqual(["Wrong", "Right", "Right", "Right"]);
    await see("These runs are the scripted model's");
    expect(await texts(".race footer small")).toEqual(Array(4).fill("scripted model"));
    expect(server.requests).toEqual([]);

    for (const name of ["ReAct", "ReWOO", "Plan-and-Execute"])
      await page.getByRole("checkbox", { name }).uncheck();
    await click("Run side by side");
    await eventually(() => texts(".race footer small")).toEqual(["stand-in"]);
    await eventually(marks).toEqual(["Wrong"]);
    await eventually(() => texts(".threads li")).toEqual([]);

    await click("Run side by side");
    await eventually(marks).toEqual(["Right"]);
    await page.getByRole("link", { name: "Open the run of Direct" }).click();
    await answer();
    await send("Thanks");
    expect(await answer(2)).toBe("Bye.");
    await page.goBack();
    await eventually(marks).toEqual(["Right"]);
    expect(await texts(".race dd")).toEqual(["2", "2,200", expect.any(String), "$0.009"]);
    expect(await texts(".first-answer")).toEqual(["She is, by 219."]);

    await page.getByLabel("Task").fill(" \n ");
    await eventually(() => page.getByRole("button", { name: "Run side by side" }).isDisabled()).toBe(true);
  });

  test("a failure reads the same once the server is back, and under another model", async () => {
    const { server, model } = await withModel(() => []);
    server.close();
    const { page, send, alert, connect, click } = await visit("#thread=own&new", {
      model,
      expected: FAILED_REQUEST,
    });
    await send("Hello");
    const failure = await alert();
    expect(failure).toContain("The model could not be reached");
    expect(await page.locator("sele-chat .root").innerText()).not.toMatch(/CORS|`/);

    const back = createServer((_, response) => response.end()).listen(
      Number(new URL(server.url).port),
      "127.0.0.1",
    );
    onTestFinished(() => void back.close());
    const other = await withModel(() => [{ content: "Hei." }]);
    await click("New thread");
    await connect(OPENAI, { "Base URL": other.server.url });
    await page.goBack();
    expect(await alert()).toBe(failure);
  });

  test("a key does not follow a change of URL, is not stored unasked, and can be forgotten", async () => {
    const [first, second] = [await withModel(() => []), await withModel(() => [])];
    const { page, context, click, connect, alert } = await visit("", {
      model: { ...first.model, key: "kept-secret", keepKey: true },
      expected: FAILED_REQUEST,
    });
    const dead = (await withModel(() => [])).server;
    dead.close();
    const stored = async () => JSON.stringify(await context.storageState());
    const key = page.getByRole("textbox", { name: "API key" });
    await choose(page, OPENAI);
    expect(await key.inputValue()).toBe("kept-secret");
    await choose(page, OPENAI, { "Base URL": second.server.url });
    await eventually(() => key.inputValue()).toBe("");

    for (const [kind, url, secret] of [
      [OPENAI, "Base URL", "API key"],
      ["Your Worker", "Worker URL", "Access token"],
    ]) {
      const field = page.getByRole("textbox", { name: secret });
      await choose(page, kind, {
        [url]: dead.url,
        ...(kind === OPENAI && { Model: "stand-in" }),
        [secret]: "tried-secret",
      });
      await click("Use this model");
      expect(await alert()).toContain("Nothing answers");
      await choose(page, kind, { [url]: second.server.url });
      await eventually(() => field.inputValue()).toBe("");
    }

    await click("Forget the key");
    await eventually(stored).not.toContain("kept-secret");
    await choose(page, OPENAI, { "Base URL": second.server.url.replace("//", "//me:url-secret@") });
    await click("Use this model");
    expect(await alert()).toContain("Take the name and password out of the URL");
    await connect(OPENAI, { "Base URL": `${second.server.url}?key=url-secret` });
    expect(await stored()).toContain(second.server.url);
    expect(await stored()).not.toContain("url-secret");
    expect(second.server.keys.join()).not.toContain("secret");
  });

  test("a key that is forgotten is gone from another tab: its run, its dialog and its storage", async () => {
    let finish = () => {};
    const held = new Promise<void>((resolve) => (finish = resolve));
    const { server, model } = await withModel(async function* () {
      yield { content: "Looking" };
      await held;
      yield calls(["find_customer", { email: "tomas@example.com" }]);
    });
    const { page, context, send, see, click } = await visit("#thread=own&new", {
      model: { ...model, key: "kept-secret", keepKey: true },
    });
    await send("Who is Tomas?");
    await see("Looking");
    await choose(page, OPENAI);
    const other = await context.newPage();
    await other.goto(page.url());
    await choose(other, OPENAI);
    await controls(other).click("Forget the key");

    await eventually(() => page.getByRole("textbox", { name: "API key" }).inputValue()).toBe("");
    finish();
    await see("The key was forgotten, so nothing was sent.");
    await click("Use this model");
    await connected(page);
    expect(server.keys).toEqual(["Bearer kept-secret", undefined]);
    expect(JSON.stringify(await context.storageState())).not.toContain("kept-secret");
  });

  test.for([
    ["Budget: €1,000", "within the €1000 budget"],
    ["Budget: €1.000", "The script cannot read “Budget: €1.000”"],
  ])("the script follows the edit %s, or says that it cannot", async ([content, expected]) => {
    const { page, tour, click, answer, see } = await visit();
    await tour("Remember me");
    await click("Edit");
    await click("Budget: €100");
    await eventually(() => page.getByLabel("content").inputValue()).toBe("Budget: €100");
    await page.getByLabel("content").fill(content);
    await click("Approve with edits");
    await click(/^Ask in a new thread/);
    await see(/^Which rope should I buy/);
    expect(await answer()).toContain(expected);
  });

  test("the script does not act on a step that it only half understands", async () => {
    const { page, tour, click, see, answer, texts } = await visit();
    await tour("Plan, fail, replan");
    await click("Edit");
    await page.getByLabel("Step 1", { exact: true }).fill("Reserve 1.5 ropes in Oslo");
    await page.getByLabel("Step 2", { exact: true }).fill("Do not book a courier for Friday");
    await click("Remove Step 3");
    await click("Remove Step 4");
    await click("Approve with edits");
    await see("New plan");
    await click("Approve");
    expect((await answer()).match(/The script cannot follow this step/g)).toHaveLength(2);
    expect(await texts(".call")).toEqual([]);
  });

  test("a fork or an import that is made during a send says that it is a copy, and neither it nor a retry mails anyone twice", async () => {
    const { page, tour, click, see, answer, until, texts, exportThread, importThread } = await visit();
    await page.clock.install();
    await page.clock.pauseAt(Date.now() + 60_000);
    await tour("Pull the plug");
    await until("Waiting for the receipt", 200);
    const exported = await exportThread();
    await click("Fork this thread");
    const COPY = "This is a copy, made before the work was finished.";
    await until(COPY, 20);
    // The original goes on meanwhile.
    await click("Resume");
    await until("4 notices went to 4 buyers", 400);
    await see("This conversation is a copy");

    await importThread(exported);
    await until(COPY);
    await click("Resume");
    await until("Another run had already sent 3 of them", 400);
    await click("Retry");
    await until("This has already happened, and stays done");
    await click("Ask again");
    await until("Another run had already sent 4 of them", 400);
    expect(await answer()).toContain("4 notices went to 4 buyers");
    const mail = await page.evaluate(() => JSON.parse(localStorage["sele-demo:mail"]));
    expect(Object.values(mail).flat()).toEqual(
      ["ada", "bo", "cai", "dag"].map((name) => `${name}@example.com`),
    );

    // Another browser has another pretend mail server.
    await page.evaluate(() => localStorage.removeItem("sele-demo:mail"));
    await importThread(exported);
    await until(COPY);
    await click("Resume");
    await until("I cannot tell whether ada@example.com has the notice");
    expect(await texts(".call > .line > .name")).toEqual(["send_notice", "check_outbox"]);
  });

  test("of two tabs that decide differently at once, the second is told what the first decided", async () => {
    const { page, context, tour, button } = await visit();
    await tour("Support desk");
    const approve = await button("Approve").elementHandle();
    const other = await context.newPage();
    await other.goto(page.url());
    const reject = await controls(other).button("Reject").elementHandle();
    await reject.evaluate((button: HTMLElement) => {
      Object.assign(window, {
        cue: Object.assign(new BroadcastChannel("cue"), { onmessage: () => button.click() }),
      });
    });
    await approve.evaluate((button: HTMLElement) => {
      new BroadcastChannel("cue").postMessage("now");
      button.click();
    });
    const alerts = async () => [
      ...(await page.getByRole("alert").allInnerTexts()),
      ...(await other.getByRole("alert").allInnerTexts()),
    ];
    await eventually(alerts).toEqual([expect.stringMatching(/^Already (approved|rejected)/)]);
  });

  test("a double click is one action", async () => {
    const replies = [401, [{ content: "Hei." }]];
    const { server } = await withModel(() => replies.shift());
    const { page, button, see, texts, click, send, answer, connect } = await visit("", {
      expected: FAILED_REQUEST,
    });
    await button("Watch it work").dblclick();
    // Slow enough for the next approval to have taken this one's place.
    await button("Approve").dblclick({ delay: 150 });
    await see("edit_file: go ahead?");
    expect(await texts(".call .tag")).toEqual(["Approved", "Needs you"]);
    expect(await texts(".threads li")).toHaveLength(1);

    await click("New thread");
    await connect(OPENAI, { "Base URL": server.url, Model: "stand-in" });
    await send("Hello");
    await button("Try again").dblclick();
    expect(await answer()).toBe("Hei.");

    await page.getByRole("link", { name: "Compare strategies" }).click();
    for (const name of ["ReAct", "ReWOO", "Plan-and-Execute"])
      await page.getByRole("checkbox", { name }).uncheck();
    replies.push([{ content: "Ingrid, by €219." }], [{ content: claim("Ingrid") }]);
    await button("Run side by side").dblclick();
    await eventually(() => texts(".race header .tag")).toEqual(["Right"]);
    expect(server.requests).toHaveLength(4);
    expect(await page.getByRole("alert").count()).toBe(0);
  });

  test("Stop is not shown as errors", async () => {
    const task = (description: string) => ["task", { description }];
    const { server, model } = await withModel(() =>
      server.requests.length === 1 ? [calls(task("a"), task("b"), task("c"))] : slowReply("Reading").stream(),
    );
    const { send, click, see, texts } = await visit("#thread=own&new", { model });
    await send("Go");
    await eventually(() => server.requests.length).toBe(4);
    await click("Stop");
    await see(/^Stopped ·/);
    expect(await texts(".call .tag")).toEqual(Array(3).fill(expect.stringMatching(/^Stopped/)));
    expect(await texts("main .bad")).toEqual([]);
  });
});
