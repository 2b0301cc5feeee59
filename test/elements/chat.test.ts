// `<sele-chat>` on a local thread, in Chromium. Every model is scripted.
import { describe, expect, test } from "vitest";
import { noChromium } from "../support/chromium.ts";
import { eventually, faults, useApp } from "./visit.ts";

const calls = (...list) => ({ calls: list.map(([name, input = {}]) => ({ name, input })) });
const REFUND = ["refund", { order: "A-1", amount: 80 }];
const file = (name, content = "Hi", mimeType = "text/plain") => ({
  name,
  mimeType,
  buffer: Buffer.from(content),
});

describe.skipIf(noChromium)("<sele-chat>", () => {
  const visit = useApp();

  test.for([
    { colorScheme: "light", viewport: { width: 360, height: 700 } },
    { colorScheme: "dark", viewport: { width: 1280, height: 800 } },
  ])("shows an end user nothing raw, and axe finds nothing: $colorScheme", async (options) => {
    const { page, show, send, see, click, shown, texts } = await visit(options);
    const first = calls(
      ["find_order", { order: "A-1" }],
      ["broken"],
      ["set_reminder", { minutes: 4320, note: "Ask" }],
    );
    await show([
      { reasoning: "Let me look.", ...first },
      calls(REFUND),
      "### Done\n\n| | b |\n|-|-|\n| 1 | 2 |",
    ]);
    expect(await faults(page)).toEqual([]);
    await send("Refund it");
    await see("Refund: go ahead?");
    expect(await faults(page)).toEqual([]);
    await click("Approve");
    await page.locator(".end").waitFor();
    for (const fold of await page.locator("[aria-expanded]").all()) await fold.click();
    expect(await texts(".call > .line > .name")).toEqual(["Find order", "Broken", "Set reminder", "Refund"]);
    expect(await shown()).toContain("in 3 days");
    expect(await shown()).not.toMatch(/[{}_]|c0000|R-77|ECONNRESET|background job/);
    expect(await faults(page)).toEqual([]);
  });

  test("a call is edited, refused, mended and approved; another is rejected with a reason", async () => {
    const { page, show, send, see, click, texts, focused } = await visit();
    await show([calls(REFUND), calls(REFUND), "Finished."]);
    await send("Go");
    await click("Edit");
    await page.getByLabel("Amount").fill("500");
    await page.keyboard.press("Enter");
    await see("That was not accepted.");
    await page.getByLabel("Amount").fill("50");
    await page.keyboard.press("Enter");
    await eventually(focused).toBe("Refund: go ahead?");
    await click("Say why not");
    await page.keyboard.type("Once is enough");
    await page.keyboard.press("Enter");
    await see("Finished.");
    expect(await texts(".call .tag, q")).toEqual(["Edited", "Rejected", "Once is enough"]);
    expect(await page.evaluate(() => app.effects)).toEqual([["refund", { order: "A-1", amount: 50 }]]);
  });

  test("a question is answered by an option or in the box, and reads as conversation", async () => {
    const { show, send, see, click, texts } = await visit();
    const ask = (question, options) => calls(["ask_user", { question, options }]);
    await show([ask("Which colour?", ["Red", "Blue"]), ask("Which size?"), '{"inStock":true}']);
    await send("A rope");
    await click("Blue");
    await see("Which size?");
    await send("60 m");
    await see("In stock");
    expect((await texts(".reply, .bubble")).map((text) => text.replace(/^\w+:\s*/, ""))).toEqual([
      "A rope",
      "Which colour?",
      "Blue",
      "Which size?",
      "60 m",
      "In stock\nYes",
    ]);
  });

  test("a question with a schema is a form, whose answer has its fields' types", async () => {
    const { page, show, send, see, click } = await visit();
    const properties = {
      card: { type: "string", enum: ["visa", "amex"] },
      tip: { type: "number", title: "Tip" },
      save: { type: "boolean" },
      memo: { type: "string" },
    };
    await show([
      calls(["ask_user", { question: "How will you pay?", schema: { properties, required: ["card"] } }]),
      "Paid.",
    ]);
    await send("Pay");
    await page.getByLabel("Card").selectOption("amex");
    await page.getByLabel("Tip").fill("2.5");
    expect(await faults(page)).toEqual([]);
    await click("Answer");
    await see("Paid.");
    const { decision } = await page.evaluate(() =>
      app.chat.thread.state.events.find(({ type }) => type === "decision"),
    );
    expect(decision.value).toEqual({ card: "amex", tip: 2.5, save: false });
  });

  test.for([undefined, {}])(
    "the page's tools run after their approval, and its note is for the model alone: remote %o",
    async (remote) => {
      const { page, show, send, see, click, shown } = await visit();
      await show([calls(["move_card", { column: "Done" }]), "Moved."], {
        remote,
        interruptOn: { move_card: true },
      });
      await page.evaluate(() => {
        app.chat.note = () => "Selected: card 7";
        app.chat.tools = { move_card: ({ column }) => `Secret ${app.effects.push(column)}` };
      });
      await send("Move it");
      await click("Approve");
      await see("Moved.");
      expect(await page.evaluate(() => app.effects)).toEqual(["Done"]);
      expect(await page.evaluate(() => JSON.stringify(app.model.requests[1].messages))).toMatch(
        /card 7.*Secret 1/,
      );
      expect(await shown()).not.toMatch(/card 7|Secret|Answered/);
    },
  );

  test("a retry or an edit first says what stays done, and a retry with nothing to say just runs", async () => {
    const { page, show, send, see, click, texts } = await visit();
    const work = calls(
      ["find_order", { order: "A-1" }],
      ["write_file", { file_path: "/a", content: "a" }],
      ["send_mail", { to: "ada" }],
    );
    await show([work, "First.", "Second.", "Third.", "Fourth."]);
    await send("Go");
    await click("Retry");
    expect(await texts(".effects li")).toEqual(["Send mail\nada"]);
    await page.keyboard.press("Escape");
    await click("Edit what you wrote");
    expect(await texts(".effects li")).toEqual(["Send mail\nada"]);
    await page.keyboard.type(" on");
    await page.keyboard.press("Enter");
    await see("Second.");
    await click("Retry");
    await see("Third.");
    expect(await texts(".bubble p, .reply .prose")).toEqual(["Go on", "Third."]);
  });

  test("Stop says that a call's outcome is unknown, and text that is sent meanwhile steers", async () => {
    const { page, show, send, see, click, texts } = await visit();
    await show([calls(["slow"])]);
    await send("Go");
    await see("Slow");
    await send("Hurry");
    await page.locator(".bubble", { hasText: "Hurry" }).waitFor();
    await click("Stop");
    await see("may or may not have taken effect");
    expect(await texts(".tag, .facts")).toEqual(["Outcome unknown", "Stopped"]);
  });

  test("a failure gives the server's reason, and no code or advice for a programmer", async () => {
    const { page, send, see, click, shown } = await visit();
    await page.evaluate(() => {
      const failure = (code, reason, more) =>
        new app.sele.SeleError(code, "x failed (403). Check `apiKey`.", { reason, ...more });
      const busy = failure("model_error", "Overloaded", { retryable: true, retryAfter: 40_000 });
      app.show([failure("model_auth", "Not available in your region"), "Hello.", busy]);
    });
    await send("Hi");
    await see("Not available in your region");
    expect(await shown()).not.toMatch(/403|apiKey|model_auth/);
    await click("Try again");
    await see("Hello.");
    await send("More");
    await see("Attempt 1 failed");
    expect(await shown()).toMatch(/Overloaded\s+Next attempt: in \d+ seconds/);
    expect(await shown()).not.toContain("region");
  });

  test("a copy says that it is one, and holds its reminder until it is resumed", async () => {
    const { page, show, send, see, click, texts } = await visit();
    await show([calls(["set_reminder", { minutes: 90, note: "Call" }]), "Set."]);
    await send("Remind me");
    await see("in 90 minutes");
    await page.locator(".end").waitFor();
    await page.evaluate(async () => (app.chat.thread = await app.chat.thread.fork()));
    await see("This is a copy, made before the work was finished.");
    expect(await texts(".background li, .note")).toEqual([
      expect.stringContaining("is a copy"),
      "Set reminder\nCall\nHeld",
    ]);
    await click("Resume");
    await see("in 90 minutes");
    expect(await texts(".notice")).toEqual([]);
  });

  test("a decision that comes second says what the first was", async () => {
    const { page, show, send, see, button } = await visit();
    await show([calls(REFUND), "Refunded."]);
    await send("Go");
    // The other decision is made before this card has heard of it.
    await button("Reject").evaluate((reject: HTMLElement) => {
      const thread = app.agent.thread("t");
      thread.resume([{ id: thread.state.pending[0].id, action: "approve" }]);
      reject.click();
    });
    await see("Already approved");
    expect(await page.evaluate(() => app.effects.length)).toBe(1);
  });

  test("files are attached, removed with the focus kept, and named if too large", async () => {
    const { page, show, send, see, click, texts, focused } = await visit();
    await show(["Thanks."]);
    await page.locator("input[type=file]").setInputFiles([file("a.txt"), file("b.txt"), file("c.txt")]);
    await page.locator(".root").evaluate((root) => {
      const dataTransfer = new DataTransfer();
      dataTransfer.items.add(new File([new Uint8Array(2 ** 25)], "big.bin"));
      root.dispatchEvent(new DragEvent("drop", { dataTransfer, bubbles: true }));
    });
    await see("big.bin is too large. One message can carry 32 MB.");
    await click("Remove a.txt");
    await eventually(focused).toBe("Remove b.txt");
    await page.keyboard.press("Enter");
    await send("Read it");
    await see("Thanks.");
    expect(await texts(".chip")).toEqual(["c.txt"]);
    expect(await page.evaluate(() => app.model.requests[0].messages[0].content.slice(0, 2))).toMatchObject([
      { text: "Read it" },
      { type: "file", name: "c.txt", mediaType: "text/plain", data: btoa("Hi") },
    ]);
  });

  test("each thread keeps its draft, over a reload too, and a message that is held back stays in the box", async () => {
    const { page, show, box, send } = await visit();
    await show([]);
    await box.fill("Half a thought");
    await page.evaluate(() => (app.chat.thread = app.agent.thread("other")));
    await eventually(() => box.inputValue()).toBe("");
    await page.reload();
    await show([]);
    expect(await box.inputValue()).toBe("Half a thought");
    await page.evaluate(
      () => (app.chat.beforeSend = ({ text }) => text === "Yes" && { text: "Yes!", files: [] }),
    );
    await send("No");
    expect(await page.evaluate(() => app.chat.send("Yes"))).toBe(true);
    expect(await page.locator(".bubble p").innerText()).toBe("Yes!");
    expect(await box.inputValue()).toBe("No");
  });

  test("a plan is a checklist, and a step that is edited out of the second plan shows as not done", async () => {
    const { page, send, see, click, texts, shown, focused } = await visit();
    await page.evaluate(() => {
      const plan = (first, ...tasks) =>
        JSON.stringify({ steps: tasks.map((task, at) => ({ id: `${first + at}`, task, dependsOn: [] })) });
      const replies = [
        plan(1, "Book Oslo"),
        "REPLAN: full",
        plan(2, "Book Bergen", "Pack"),
        "Packed.",
        "That is all.",
      ];
      app.show(replies, { strategy: app.sele.planExecute({ checkpoint: true }) });
    });
    await send("Go");
    await click("Approve");
    await see("New plan");
    await click("Edit");
    await click("Remove Step 2");
    await eventually(focused).toBe("Remove Step 3");
    await click("Approve with edits");
    await page.locator(".end").waitFor();
    expect(await texts(".undone li")).toEqual(["Book Bergen"]);
    expect(await shown()).not.toMatch(/REPLAN|dependsOn|Your step/);
  });

  test("a subagent's work is inside its card, and the page can draw a call and reword the rest", async () => {
    const { page, show, send, see, click, texts } = await visit();
    const task = ["task", { description: "Secret brief" }];
    await show([
      calls(task),
      calls(["find_order", { order: "A-1" }]),
      "Found.",
      calls(["send_mail", { to: "ada" }], REFUND),
    ]);
    await page.evaluate(() => {
      app.chat.lang = "nb";
      app.chat.labels = {
        approve: "Godkjenn",
        allow: "Tillat {name}?",
        tools: { refund: "refusjon" },
        fields: { amount: "Beløp" },
      };
      app.chat.renderers = {
        send_mail: ({ input, status }) =>
          Object.assign(document.createElement("h2"), { textContent: `${input.to}: ${status}` }),
      };
    });
    await send("Go");
    await see("Tillat refusjon?");
    expect(await texts("sele-chat > div > h2, .approval dt, .approval .primary")).toEqual(
      expect.arrayContaining(["ada: done", "Beløp", "Godkjenn"]),
    );
    await click(/^Helper/);
    expect(await texts(".call .call .name, .call .remark")).toEqual(["Find order", "Found."]);
    expect(await page.getByText("Secret brief").count()).toBe(0);
  });

  test("Markdown is drawn, and nothing in it runs, loads or stalls", async () => {
    const { page, show, send, see } = await visit();
    const requests = [];
    page.on("request", (request) => requests.push(request.url()));
    const text = [
      "## A &amp; *b* &euro;\\* `<i>&amp;`",
      "3. ~~c~~\n   - [x] d",
      "| e |\n|--:|\n| 1 < 2 |",
      '<img src=/leak onerror="alert(1)"> ![alt](/leak) [run](javascript:alert(1)) [site](https://example.com/)',
      `${">".repeat(500)} deep`,
      "_a*".repeat(5000),
      `${"A long reply goes on.\n\n".repeat(2000)}**End**`,
    ].join("\n\n");
    await show([{ content: [{ type: "text", text }], stop: "end" }]);
    await send("Go");
    await page.locator(".end").waitFor();
    await see(/>>> deep/);
    const blocks = await page.locator(".prose > *").evaluateAll((all) => all.map((each) => each.outerHTML));
    expect([...blocks.slice(0, 4), blocks.at(-1)]).toEqual([
      '<h2 aria-level="2">A &amp; <em>b</em> €* <code>&lt;i&gt;&amp;amp;</code></h2>',
      '<ol start="3"><li><del>c</del><ul><li>☑ d</li></ul></li></ol>',
      '<table tabindex="0"><thead><tr><th align="right">e</th></tr></thead><tbody><tr><td align="right">1 &lt; 2</td></tr></tbody></table>',
      '<p>&lt;img src=/leak onerror="alert(1)"&gt; <em>[alt]</em> run <a href="https://example.com/" title="https://example.com/" target="_blank" rel="noopener noreferrer">site</a></p>',
      "<p><strong>End</strong></p>",
    ]);
    expect(requests).toEqual([]);
  });

  test("it takes the page's font, and no other style gets in or out", async () => {
    const { page, show, box } = await visit();
    await show([]);
    const styleOf = (element) => {
      const { fontFamily, color, letterSpacing, textTransform, fontStyle, lineHeight, textAlign } =
        getComputedStyle(element);
      return { fontFamily, color, letterSpacing, textTransform, fontStyle, lineHeight, textAlign };
    };
    const before = await box.evaluate(styleOf);
    const sheets = await page.evaluate(() => {
      const sheets = [document.styleSheets.length, document.adoptedStyleSheets.length];
      document.styleSheets[0].insertRule(
        "* { font: italic 15px/4 monospace !important; color: red !important; letter-spacing: 9px; text-transform: uppercase; text-align: end }",
      );
      return sheets;
    });
    expect(sheets).toEqual([1, 0]);
    expect(await box.evaluate(styleOf)).toEqual({ ...before, fontFamily: "monospace" });
  });

  describe("on a remote thread", () => {
    test("in an outage it says what is unsent, and keeps what is typed without claiming to send it", async () => {
      const { page, show, send, see, click, box, button } = await visit();
      await show([calls(REFUND), "Refunded."], { remote: {} });
      await send("Go");
      await see("go ahead?");
      await page.evaluate(() => app.cut());
      await see("you can send it once the server is back");
      await send("Hello?");
      await click("Approve");
      await see("Not sent yet: your decision.");
      expect(await button("Reject").count()).toBe(0);
      await page.evaluate(() => (app.line.down = false));
      await see("Refunded.");
      expect([await box.inputValue(), await page.getByRole("alert").count()]).toEqual(["Hello?", 0]);
    });

    test("a message whose answer was lost is sent once, and leaves the box when that is known", async () => {
      const { page, show, send, see, box, texts } = await visit();
      await show(["Hello."], { remote: { retryFor: 0 } });
      await see("How can I help?");
      await page.evaluate(() => (app.line.losing = true));
      await send("Hi");
      await see("The server cannot be reached");
      await page.evaluate(() => Object.assign(app.line, { losing: false, down: false }));
      await see("Hello.");
      await eventually(() => box.inputValue()).toBe("");
      expect(await texts(".bubble p, [role=alert]")).toEqual(["Hi"]);
    });

    test("a file that is too large for the server is named, and stays attached", async () => {
      const { page, show, send, see, texts } = await visit();
      await show([], { remote: { maxBodyBytes: 2000 } });
      await page.locator("input[type=file]").setInputFiles(file("scan.pdf", "x".repeat(3000)));
      await send("Read it");
      await see("scan.pdf is too large for the server.");
      expect(await texts(".composer .chip .excerpt")).toEqual(["scan.pdf"]);
    });
  });
});
