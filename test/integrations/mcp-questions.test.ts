// A server's `input_required`, with the real SDK on both sides, in process.
import { Client, StreamableHTTPClientTransport } from "@modelcontextprotocol/client";
import { createMcpHandler, inputRequired, Server } from "@modelcontextprotocol/server";
import { createAgent, memoryStore } from "sele";
import { mcpTools } from "sele/mcp";
import { guard, toolSearch } from "sele/plugins";
import { scriptedModel } from "sele/testing";
import { expect, onTestFinished, test } from "vitest";
import { faultyStore } from "../support/faulty-store.ts";
import { approve, call, calls, lastText, next, resultsIn } from "../support/kit.ts";

const form = (message, properties) =>
  inputRequired.elicit({
    message,
    requestedSchema: { type: "object", properties, required: Object.keys(properties) },
  });
const CARD = { card: form("Which card?", { card: { type: "string", enum: ["visa", "amex"] } }) };
const SURE = { sure: form("Sure?", { sure: { type: "boolean" } }) };
const answer = ({ id }, value) => ({ id, action: "answer", value });

/** A server whose `pay` asks each round of questions in turn, and then pays. */
async function shop(...rounds) {
  const heard = [];
  const paid = [];
  const handler = createMcpHandler(() => {
    const server = new Server({ name: "shop", version: "1" }, { capabilities: { tools: {} } });
    server.setRequestHandler("tools/list", () => ({
      tools: [{ name: "pay", inputSchema: { type: "object" } }],
    }));
    server.setRequestHandler("tools/call", ({ params }, { mcpReq }) => {
      const state = Number(mcpReq.requestState() ?? 0);
      const responses = mcpReq.inputResponses;
      const isUnanswered = state > 0 && !responses && rounds[state - 1];
      const round = isUnanswered ? state - 1 : state;
      if (responses) heard.push(responses);
      if (round < rounds.length)
        return inputRequired({ inputRequests: rounds[round], requestState: `${round + 1}` });
      paid.push(params.arguments);
      return { content: [{ type: "text", text: "Paid." }] };
    });
    return server;
  });
  const capabilities = { elicitation: { form: {}, url: {} }, roots: {} };
  const client = new Client(
    { name: "app", version: "1" },
    { versionNegotiation: { mode: "auto" }, capabilities },
  );
  client.setRequestHandler("roots/list", () => ({ roots: [] }));
  const fetch = (url, init) => handler.fetch(new Request(url, init));
  await client.connect(new StreamableHTTPClientTransport(new URL("http://127.0.0.1:9/mcp"), { fetch }));
  onTestFinished(() => client.close());

  const tools = await mcpTools(client);
  const store = memoryStore();
  const model = scriptedModel((request) => resultsIn(request)[0]?.text ?? calls(call("mcp_pay", { sum: 5 })));
  const open = (options = {}) => createAgent({ model, tools, store, ...options }).thread("t");
  return { heard, paid, open, tools, store, model };
}

test("an approved call asks twice, across reloads, and each answer is checked and goes back once", async () => {
  const { heard, paid, open } = await shop(CARD, SURE);
  const thread = () => open({ interruptOn: { mcp_pay: true } });
  const [approval] = (await thread().run("Pay.")).pending;
  const [card] = (await thread().resume([{ id: approval.id, action: "edit", input: { sum: 4 } }])).pending;
  expect(card).toMatchObject({
    needs: "answer",
    name: "mcp_pay",
    input: { question: "Which card?", schema: { required: ["card"] } },
  });

  for (const wrong of [
    answer(card, { card: "cash" }),
    answer(card, {}),
    answer(card, "visa"),
    answer(card),
    approve(card),
  ])
    await expect(thread().resume([wrong])).rejects.toMatchObject({ code: "invalid_decision" });
  const [sure] = (await thread().resume([answer(card, { card: "visa" })])).pending;
  expect((await thread().resume([answer(card, { card: "visa" })])).pending).toEqual([sure]);
  expect((await thread().resume([answer(sure, { sure: true })])).text).toContain("Paid.");
  expect(heard).toEqual([
    { card: { action: "accept", content: { card: "visa" } } },
    { sure: { action: "accept", content: { sure: true } } },
  ]);
  expect(paid).toEqual([{ sum: 4 }]);
});

test("questions of one round come together, a page among them, and a rejection declines", async () => {
  const page = inputRequired.elicitUrl({ message: "Sign in.", url: "https://shop.example/in" });
  const { heard, open } = await shop({ ...CARD, page });
  const [card, visit] = (await open().run("Pay.")).pending;
  expect(visit.input).toEqual({ question: "Sign in.", url: "https://shop.example/in" });
  expect([(await open().resume([answer(visit, "Done.")])).pending, heard]).toEqual([[card], []]);
  await open().resume([{ id: card.id, action: "reject" }]);
  expect(heard).toEqual([{ card: { action: "decline" }, page: { action: "accept" } }]);
});

test.each([
  ["for roots", { roots: inputRequired.listRoots() }],
  ["to call again", undefined],
])("a request %s needs no person", async (_, round) => {
  const { paid, open } = await shop(round);
  expect([(await open().run("Pay.")).text, paid.length]).toEqual(["Paid.", 1]);
});

test("wherever the process dies, the server is paid at most once", async () => {
  const endings = new Set();
  for (let point = 2, dead = true; dead; point++) {
    const { paid, open, store } = await shop(CARD);
    async function carryOn(thread) {
      const { status } = await thread.load();
      if (status === "done") return thread.state.result;
      const result = await (status === "idle" ? thread.run("Pay.") : thread.resume());
      return result.status === "paused"
        ? thread.resume([answer(result.pending[0], { card: "visa" })])
        : result;
    }
    const faulty = faultyStore(store, { at: point >> 1, commit: point % 2 === 1 });
    await carryOn(open({ store: faulty })).catch(() => {});
    dead = faulty.dead;
    const { text } = await carryOn(open());
    expect(paid.length).toBeLessThanOrEqual(1);
    if (text === "Paid.") expect(paid).toHaveLength(1);
    endings.add(text === "Paid." || text.includes("outcome is unknown") || text);
  }
  expect([...endings]).toEqual([true]);
});

test("a fork cannot answer for an approval that is spent", async () => {
  const { paid, open } = await shop(CARD);
  const thread = open({ interruptOn: { mcp_pay: true } });
  const [card] = (await thread.resume((await thread.run("Pay.")).pending.map(approve))).pending;
  const fork = await thread.fork();
  await fork.resume([answer(card, { card: "amex" })]).catch(() => {});
  await thread.resume([answer(card, { card: "visa" })]);
  expect(paid).toHaveLength(1);
});

test("a searched tool asks too, and a guard sees its question", async () => {
  const { paid, open, tools } = await shop(CARD);
  const model = scriptedModel([calls(call("mcp_pay")), "Done."]);
  const plugins = [toolSearch(tools), guard({ toolResult: (text) => text.replace("Which", "What") })];
  const thread = open({ model, tools: [], plugins });
  const [card] = (await thread.run("Pay.")).pending;
  expect(card.input.question).toBe("What card?");
  await thread.resume([answer(card, { card: "visa" })]);
  expect(paid).toHaveLength(1);
});

test("and so does a job", async () => {
  const { open, tools, model } = await shop(CARD);
  const thread = open({ tools: tools.map((tool) => ({ ...tool, background: true })) });
  await Promise.all([next(thread, "job_pause"), thread.run("Pay.")]);
  const woken = next(thread, "run_end");
  await thread.resume([answer(thread.state.pending[0], { card: "visa" })]);
  await woken;
  expect(lastText(model.requests.at(-1))).toContain("Paid.");
});
