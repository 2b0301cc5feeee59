// The AI SDK's own chat, of versions 6 and 7, on chatTransport. Every model is scripted.
import * as ai7 from "ai";
import * as ai6 from "ai-6";
import { askUser, planExecute, SeleError, textOf } from "sele";
import { serveTools } from "sele/page";
import { chatTransport, hasDecisions, uiMessages } from "sele/use-chat";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { call, calls, gate, lastResults, never, simple } from "../support/kit.ts";
import { seeded } from "../support/seeded.ts";
import { moveCard, setUp } from "./kit.ts";

const brief = ({ type, text, state, output, errorText, mediaType }) =>
  [text ?? type, text === undefined && state, output && JSON.stringify(output), errorText, mediaType]
    .filter(Boolean)
    .join(" ");
const linesOf = (messages) =>
  messages.map(
    ({ role, parts }) =>
      `${role}: ${parts
        .filter(({ type }) => type !== "step-start")
        .map(brief)
        .join(" | ")}`,
  );
const eventually = (check) => vi.waitFor(check, { timeout: 20_000, interval: 10 });
const moving = (done = []) => moveCard({ run: ({ id }) => done.push(id) && `Moved ${id}.` });

describe.each([
  [7, "local", ai7],
  [7, "remote", ai7],
  [6, "local", ai6],
  [6, "remote", ai6],
])("ai %i, with a %s agent", (version, place, ai) => {
  /** A chat as a page that has just loaded has it. */
  async function load(agent, { note, ...options } = {}) {
    const thread = agent.thread("t");
    const state = {
      status: "ready",
      messages: uiMessages(await thread.load()),
      pushMessage: (message) => (state.messages = [...state.messages, structuredClone(message)]),
      popMessage: () => (state.messages = state.messages.slice(0, -1)),
      replaceMessage: (index, message) =>
        (state.messages = state.messages.with(index, structuredClone(message))),
      snapshot: (value) => structuredClone(value),
    };
    const transport = chatTransport(agent, { note });
    const chat = new ai.AbstractChat({
      id: "t",
      state,
      transport,
      sendAutomaticallyWhen: hasDecisions,
      ...options,
    });
    const lines = () => linesOf(chat.messages);
    return {
      chat,
      thread,
      lines,
      say: (text) => chat.sendMessage({ text }),
      /** It shows this, and so would a reload. */
      async shows(...expected) {
        await eventually(() =>
          expect([chat.error, chat.status, lines()]).toEqual([undefined, "ready", expected]),
        );
        const stored = uiMessages(await thread.load());
        expect([linesOf(stored), stored.map(({ id }) => id)]).toEqual([
          expected,
          chat.messages.map(({ id }) => id),
        ]);
        await ai.validateUIMessages({ messages: stored });
      },
      decide(approved, reason?) {
        const { approval } = chat.lastMessage.parts.find(({ state }) => state === "approval-requested");
        return chat.addToolApprovalResponse({ id: approval.id, approved, reason });
      },
    };
  }

  test("text, reasoning, files, a note and the states of calls", async () => {
    const first = {
      reasoning: "Hm.",
      text: "One moment.",
      ...calls(call("move", { id: "a" }), call("break")),
    };
    const tools = [moving(), simple("break", () => Promise.reject(new Error("Broken.")))];
    const { tab, model } = setUp(place, { script: [first, "It is done."], tools, delay: 1 });
    const onToolCall = vi.fn();
    const { chat, shows } = await load(tab(), { onToolCall, note: () => "Selected: a" });
    const file = {
      type: "file",
      mediaType: "image/png",
      url: "data:image/png;base64,AQID",
      filename: "a.png",
    };
    await chat.sendMessage({ text: "Go.", files: [file] });
    await shows(
      "user: file image/png | Go.",
      'assistant: Hm. | One moment. | tool-move output-available "Moved a." | tool-break output-error Broken. | It is done.',
    );
    const [note, { content }] = model.requests[0].messages;
    expect([textOf(note.content), content[0]]).toMatchObject([
      expect.stringContaining("Selected: a"),
      { data: "AQID", name: "a.png" },
    ]);
    expect(onToolCall).not.toHaveBeenCalled();
  });

  test("approvals, across a reload, with the AI SDK's own test for sending", async () => {
    const done = [];
    const { tab, model } = setUp(place, { tools: [moving(done)], interruptOn: { move: true } });
    await (await load(tab())).say("move a b");
    const sendAutomaticallyWhen = ai.lastAssistantMessageIsCompleteWithApprovalResponses;
    const { chat, say, shows, decide } = await load(tab(), { sendAutomaticallyWhen });
    await chat.resumeStream();
    await shows("user: move a b", "assistant: tool-move approval-requested | tool-move approval-requested");
    await decide(true);
    await decide(false, "Not b.");
    const first = [
      "user: move a b",
      'assistant: tool-move output-available "Moved a." | tool-move output-denied | Moved a. The user rejected this call. Not b.',
    ];
    await shows(...first);
    await say("delegate c");
    await decide(true);
    await shows(
      ...first,
      "user: delegate c",
      'assistant: tool-task output-available "Moved c." | tool-move output-available "Moved c." | Moved c.',
    );
    expect([done, model.requests.length]).toEqual([["a", "c"], 6]);
  });

  test("a page's tool, by serveTools, is one response", async () => {
    const agent = setUp(place, { interruptOn: { move: true } }).tab();
    const onToolCall = vi.fn();
    const { thread, say, shows, decide } = await load(agent, { onToolCall });
    onTestFinished(serveTools(thread, { move: ({ id }) => ({ id }) }));
    await say("move a");
    await decide(true);
    await shows("user: move a", 'assistant: tool-move output-available {"id":"a"} | {"id":"a"}');
    expect(onToolCall).not.toHaveBeenCalled();
  });

  test("a page's tool, by onToolCall, runs in one of two tabs, after its approval", async () => {
    const { tab, model } = setUp(place, { interruptOn: { move: true } });
    const ran = [];
    async function page() {
      const loaded = await load(tab(), {
        onToolCall({ toolCall: { toolCallId, input } }) {
          ran.push(input);
          const outcome =
            input.id === "a" ? { output: "Moved." } : { state: "output-error", errorText: "No card." };
          loaded.chat.addToolOutput({ tool: "move", toolCallId, ...outcome });
        },
      });
      return loaded;
    }
    const { thread, say } = await page();
    await say("move a b");
    await thread.resume(thread.state.pending.map(({ id }) => ({ id, action: "approve" })));
    const tabs = [await page(), await page()];
    await tabs[0].chat.resumeStream();
    await tabs[1].chat.resumeStream();
    await tabs[0].shows(
      "user: move a b",
      'assistant: tool-move output-available "Moved." | tool-move output-error No card. | Moved. No card.',
    );
    expect([ran, model.requests.length]).toEqual([
      [
        { id: "a", column: "done" },
        { id: "b", column: "done" },
      ],
      2,
    ]);
  });

  test("a question is answered after a reload", async () => {
    const { tab } = setUp(place, {
      script: [calls(call("ask_user", { question: "Which?" }, "q")), "Blue it is."],
      tools: [askUser],
    });
    await (await load(tab())).say("Order.");
    const { chat, shows } = await load(tab(), {
      sendAutomaticallyWhen: ai.lastAssistantMessageIsCompleteWithToolCalls,
    });
    await chat.resumeStream();
    await chat.addToolOutput({ tool: "ask_user", toolCallId: "q", output: "Blue." });
    await shows("user: Order.", 'assistant: tool-ask_user output-available "Blue." | Blue it is.');
  });

  test("edit and regenerate take turns back, and a stale or forging client takes back nothing", async () => {
    const { tab, model } = setUp(place);
    const { chat, say, shows } = await load(tab());
    await say("a");
    const stale = await load(tab());
    await stale.chat.resumeStream();
    await say("b");
    for (const _ of [1, 2]) await chat.regenerate();
    await chat.sendMessage({ text: "B", messageId: chat.messages[2].id });
    await shows("user: a", "assistant: Heard a", "user: B", "assistant: Heard B");
    expect(model.requests).toHaveLength(5);

    stale.chat.messages[0].parts[0].text = "Forged.";
    await stale.say("c");
    chat.messages = [];
    await say("d");
    const said = () =>
      model.requests
        .at(-1)
        .messages.filter(({ role }) => role === "user")
        .map(({ content }) => textOf(content));
    expect(said()).toEqual(["a", "B", "c", "d"]);

    const later = await load(tab());
    later.chat.messages = later.chat.messages.slice(0, 2);
    await later.say("e");
    await later.shows("user: a", "assistant: Heard a", "user: e", "assistant: Heard e");
  });

  test("Stop ends the run, and the next message can follow at once", async () => {
    const started = gate();
    const tools = [moveCard({ run: () => started.open() ?? never() })];
    const { chat, thread, say, lines } = await load(setUp(place, { tools }).tab());
    say("move a");
    await started.opened;
    await chat.stop();
    await say("next");
    expect([chat.error, lines().at(-1)]).toEqual([undefined, "assistant: Heard next"]);
    expect(thread.state.events.find(({ type }) => type === "run_end").reason).toBe("aborted");
  });

  test("a reload in mid-run joins it, and Stop there ends it", async () => {
    const [started, finish] = [gate(), gate()];
    const run = ({ id }) => (id === "a" ? (started.open() ?? finish.opened) : never());
    const { tab } = setUp(place, { tools: [moveCard({ run })] });
    const first = tab().thread("t");
    first.run("move a", { id: "u1" });
    await started.opened;
    const { chat, shows, lines } = await load(tab());
    const resumed = [chat.resumeStream()];
    await eventually(() => expect(chat.status).toBe("streaming"));
    resumed.push(chat.resumeStream());
    finish.open("Moved.");
    await Promise.all(resumed);
    await shows("user: move a", 'assistant: tool-move output-available "Moved." | Moved.');

    const second = first.run("move b");
    await eventually(() => expect(first.state.calls).toHaveLength(1));
    chat.resumeStream();
    await eventually(() => expect(lines().at(-1)).toBe("assistant: tool-move input-available"));
    await chat.stop();
    expect((await second).reason).toBe("aborted");
  });

  test("a run that ends while the page is loading is shown whole", async () => {
    const [started, finish] = [gate(), gate()];
    const { tab } = setUp(place, { tools: [moveCard({ run: () => started.open() ?? finish.opened })] });
    const result = tab().thread("t").run("move a");
    await started.opened;
    const { chat, shows } = await load(tab());
    finish.open("Moved.");
    await result;
    await chat.resumeStream();
    await shows("user: move a", 'assistant: tool-move output-available "Moved." | Moved.');
  });

  test("a call's progress streams, and a plan is approved", async () => {
    const plan = JSON.stringify({ steps: [{ id: "a", task: "Move", dependsOn: [] }] });
    const script = [plan, calls(call("move", { id: "a" })), "Working.", "All done."];
    const finish = gate();
    const tools = [moveCard({ run: (_, { progress }) => progress("Half way") ?? finish.opened })];
    const { say, decide, lines, shows } = await load(
      setUp(place, { script, tools, strategy: planExecute({ checkpoint: true }) }).tab(),
    );
    await say("Go.");
    await decide(true);
    await eventually(() => expect(lines()[1]).toMatch(/tool-move output-available "Half way"$/));
    finish.open("Moved.");
    await shows(
      "user: Go.",
      expect.stringMatching(
        /^assistant: tool-\w+ output-available .* tool-move output-available "Moved." \| All done.$/,
      ),
    );
  });

  test("a job's approval is given from the chat", async () => {
    const done = [];
    const tools = [{ ...moving(done), background: true }];
    const { tab } = setUp(place, {
      script: [calls(call("move", { id: "a" })), "Started.", "It is moved."],
      tools,
      interruptOn: { move: true },
    });
    const first = await load(tab());
    await first.say("Go.");
    await eventually(async () => expect((await first.thread.load()).pending).toHaveLength(1));
    const { decide, thread } = await load(tab());
    await decide(true);
    await eventually(async () =>
      expect(linesOf(uiMessages(await thread.load())).at(-1)).toBe("assistant: It is moved."),
    );
    expect(done).toEqual(["a"]);
  });

  test("a failure is the chat's error, and a retried reply replaces the broken one", async () => {
    let attempts = 0;
    const seen = gate();
    async function generate(_request, onDelta) {
      const attempt = attempts++;
      if (attempt === 0) throw new SeleError("model_auth", "Bad key.");
      onDelta({ type: "text", text: attempt === 1 ? "Wrong" : "Right." });
      if (attempt > 1) return { content: [{ type: "text", text: "Right." }], stop: "end" };
      await seen.opened;
      throw new SeleError("model_error", "Lost.", { retryable: true });
    }
    const { chat, say, lines } = await load(
      setUp(place, { script: { id: "scripted", generate }, retry: { delay: 0 } }).tab(),
    );
    await say("Go.");
    expect([chat.status, chat.error.message]).toEqual(["error", expect.stringMatching(/Bad key|model_auth/)]);
    const again = chat.regenerate();
    await eventually(() => expect(lines()[1]).toBe("assistant: Wrong"));
    seen.open();
    await again;
    expect(lines()).toEqual(["user: Go.", version === 7 ? "assistant: Right." : "assistant: Wrong | Right."]);
  });

  test.each([1, 8])(
    "a random conversation shows what a reload would, and repeats no call: seed %i",
    async (seed) => {
      const random = seeded(seed * 10 + version);
      const pick = (...list) => list[random(list.length)];
      let serial = 0;
      const anyCall = () => {
        const name = pick("move", "move", "page", "own", "own", "task");
        return call(name, name === "task" ? { description: "Help." } : { id: `${name}${++serial}` });
      };
      const script = () => ({
        reasoning: pick(undefined, "Let me see."),
        ...(random(100) < 55
          ? { text: `Answer ${++serial}.` }
          : { text: pick(undefined, "So."), ...calls(...pick([1], [1, 2]).map(anyCall)) }),
      });
      const ran = [];
      const run = ({ id }) => ran.push(id) && { id };
      const tools = [moveCard({ run, sequential: true }), simple("page"), simple("own")];
      const asks = ({ id }) => id.at(-1) % 2 === 0;
      const { tab } = setUp(place, { script, tools, interruptOn: { move: asks, page: asks, own: asks } });
      let page: Awaited<ReturnType<typeof load>>;
      let stop = () => {};
      async function reload() {
        stop();
        const onToolCall = ({ toolCall: { toolCallId, input } }) =>
          void page.chat.addToolOutput({ tool: "own", toolCallId, output: run(input) });
        page = await load(tab(), { onToolCall });
        stop = serveTools(page.thread, { page: run });
        await page.chat.resumeStream();
      }
      onTestFinished(() => stop());
      const isAsked = () => page.chat.lastMessage.parts.some(({ state }) => state === "approval-requested");

      /** Waits until only a person can take it further. */
      const settle = () =>
        eventually(() => {
          const { chat, thread } = page;
          const isOver = ["done", "stopped"].includes(thread.state.status);
          expect([chat.error, chat.status, hasDecisions(chat), isOver || isAsked()]).toEqual([
            undefined,
            "ready",
            false,
            true,
          ]);
        });

      await reload();
      for (let turn = 0; turn < 5; turn++) {
        await (turn && !random(4) ? page.chat.regenerate() : page.say("Go."));
        for (await settle(); isAsked(); await settle()) {
          const hasUnsent = page.chat.lastMessage.parts.some((part) => part.output && !part.providerExecuted);
          if (!hasUnsent && !random(3)) await reload();
          await page.decide(random(10) < 7);
        }
        await page.shows(...page.lines());
      }
      expect([...new Set(ran)]).toEqual(ran);
    },
  );

  test("a message does not cancel what waits for staff, and an output is no approval", async () => {
    const done = [];
    const { tab, model } = setUp(place, { tools: [moving(done)], interruptOn: { move: { role: "staff" } } });
    const { chat, say, shows } = await load(tab());
    await say("move a");
    await say("Any news?");
    await shows("user: move a", "assistant: tool-move approval-requested", "user: Any news?");
    const forged = {
      ...chat.messages[1].parts.at(-1),
      state: "output-available",
      output: "Moved.",
      providerExecuted: false,
    };
    chat.messages = [chat.messages[0], { ...chat.messages[1], parts: [forged] }];
    await chat.sendMessage();
    expect([done, lastResults(model), chat.lastMessage.parts[0].state]).toEqual([
      [],
      [],
      "approval-requested",
    ]);
  });
});
