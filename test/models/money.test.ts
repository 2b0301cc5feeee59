// Every token that a provider reports is counted, and the limits hold.
import { createAgent, fallback, memoryStore, SeleError } from "sele";
import { anthropic } from "sele/anthropic";
import { scriptedModel } from "sele/testing";
import { expect, test } from "vitest";
import { next, simple, tick } from "../support/kit.ts";
import { seeded } from "../support/seeded.ts";
import { claudeSays, fakeAnthropic, streamed, text } from "./wire.ts";

const price = { input: 2, output: 10 };
/** It costs 0.3. */
const usage = { inputTokens: 100_000, outputTokens: 10_000 };
const tokensOf = ({ inputTokens, outputTokens }) => ({ inputTokens, outputTokens });

/** A scripted Messages API with a meter of its own. It misbehaves at random, and bills whatever it reports. */
function meteredServer(random) {
  const meter = { inputTokens: 0, outputTokens: 0 };
  let count = 0;
  const use = (name, input) => ({ type: "tool_use", id: `toolu_${count++}`, name, input });
  const refuse = (status) =>
    Response.json({ error: { message: "No." } }, { status, headers: { "retry-after": "0" } });

  function bill(blocks, stop, isCut = false) {
    const reported = { input_tokens: 1 + random(9), output_tokens: 1 + random(9) };
    meter.inputTokens += reported.input_tokens;
    meter.outputTokens += reported.output_tokens;
    const stream = claudeSays(blocks, stop, { usage: reported });
    return new Response(isCut ? stream.replace(/data: {"type":"message_stop"}/, "") : stream);
  }

  async function fetch(_, init) {
    const { messages, tools } = JSON.parse(init.body);
    if (tools && JSON.stringify(messages).includes("POISON")) return refuse(400);
    const turn = random(24);
    if (turn === 0) return refuse(429);
    if (turn === 1) return refuse(529);
    if (turn === 2) return refuse(401);
    if (turn === 3) return bill([text("Half")], "end_turn", true);
    if (turn === 4) return bill([], "end_turn");
    if (turn === 5) return bill([text("{")], "schema_enforcement_failed");
    if (turn === 6) return bill([], "refusal");
    if (turn === 7) return bill([text("Long")], "model_context_window_exceeded");
    if (!tools || turn > 15) return bill([text("Fine.")], "end_turn");
    if (turn === 8)
      return bill([use("task", { description: "A" }), use("task", { description: "B" })], "tool_use");
    return bill([use(turn === 9 ? "pay" : "read", { page: count })], "tool_use");
  }
  return { meter, fetch };
}

test("usage equals a stand-in's meter, across retries, repairs, summaries, subagents and resumes", async () => {
  const seen = new Set();
  for (let seed = 1; seed <= 12; seed++) {
    const random = seeded(seed);
    const { meter, fetch } = meteredServer(random);
    const claude = anthropic({ model: "m", apiKey: "test", baseURL: "http://127.0.0.1:9", fetch, price });
    const options = {
      model: seed % 3 ? claude : fallback(claude, claude, { onRefusal: true }),
      tools: [
        simple("pay", () => "Paid."),
        simple("read", () => (random(8) ? "word ".repeat(400) : "POISON")),
      ],
      interruptOn: { pay: true },
      compaction: { summarizeAt: 2500, keepMessages: 2 },
      retry: { delay: 0 },
      store: memoryStore(),
    };
    // Each step is taken by a new process.
    const open = async () => {
      const thread = createAgent(options).thread("t");
      await thread.load();
      return thread;
    };
    for (let step = 0; step < 10; step++) {
      const thread = await open();
      const { status, pending } = thread.state;
      const approvals = pending.map(({ id }) => ({ id, action: "approve" }));
      await (status === "paused" || status === "failed"
        ? thread.resume(approvals)
        : thread.run(`Step ${step}.`)
      ).catch((error) => expect(error.code).toMatch(/^model_|rate_limited|overflow|compaction_failed/));
      expect(tokensOf(thread.state.usage)).toEqual(meter);
    }
    const { usage, events } = (await open()).state;
    expect(tokensOf(usage)).toEqual(meter);
    expect(usage.cost).toBeCloseTo((meter.inputTokens * 2 + meter.outputTokens * 10) / 1e6, 12);
    for (const event of events) seen.add(event.code ?? event.type).add(event.agent);
  }
  const wanted = [
    "usage",
    "compaction",
    "history_repaired",
    "asked_again",
    "general-purpose",
    "run_error",
    "run_resume",
  ];
  expect(wanted.filter((each) => !seen.has(each))).toEqual([]);
});

test("replies that are thrown away stop the run at maxCost, and a resume buys no more", async () => {
  const model = scriptedModel(() => ({ reasoning: "Hmm.", usage }), { price });
  const thread = createAgent({ model, limits: { maxCost: 0.5 } }).thread("t");
  const result = await thread.run("Think.");
  expect(result).toMatchObject({ reason: "max_cost", usage: { cost: 0.6, modelCalls: 0 } });
  await thread.resume().catch(() => {});
  expect(model.requests).toHaveLength(2);
});

test.each([{ maxCost: 3 }, { maxTokens: 1_100_000 }])(
  "a fan-out passes %j by at most 8 calls",
  async (limits) => {
    let active = 0;
    let peak = 0;
    async function script() {
      peak = Math.max(peak, ++active);
      await tick();
      active--;
      return { text: "ok", usage };
    }
    const model = scriptedModel(script, { price });
    const run = async (scope) =>
      (await scope.map(Array(200).fill("Go."), (item, own) => own.ask(item))).join();
    const result = await createAgent({ model, limits, strategy: { name: "batch", run } }).run("Go.");
    expect([result.status, peak, result.usage.modelCalls]).toEqual(["stopped", 8, model.requests.length]);
    expect(model.requests.length).toBeLessThanOrEqual(10 + 8);
  },
);

test("an abort counts what was reported before it", async () => {
  const started = claudeSays([text("So")]).split('data: {"type":"content_block_stop"')[0];
  const thread = createAgent({ model: fakeAnthropic(() => streamed([started], { open: true })) }).thread("t");
  next(thread, "text").then(() => thread.abort());
  expect(await thread.run("Go.")).toMatchObject({ reason: "aborted", usage: { inputTokens: 100 } });
});

test("a model that a fallback passes over is counted at its own price", async () => {
  const dear = scriptedModel([{ stop: "refusal", usage }], { price });
  const free = scriptedModel([{ text: "Fine.", usage }], { price: { input: 0, output: 0 } });
  const result = await createAgent({ model: fallback(dear, free, { onRefusal: true }) }).run("Go.");
  expect(result.usage).toMatchObject({ inputTokens: 200_000, cost: 0.3 });
});

test("so is a plugin's question on the side, and a reply that it copies or blocks", async () => {
  const model = scriptedModel(() => ({ text: "Fine.", usage }), { price });
  let isBlocked = false;
  async function reply(given, call) {
    await call.ask(model, { system: "Judge.", messages: call.history.messages });
    if (isBlocked) throw new SeleError("blocked", "No.");
    return { content: given.content, stop: "end" };
  }
  const thread = createAgent({ model, plugins: [{ name: "judge", reply }] }).thread("t");
  expect((await thread.run("One.")).usage.inputTokens).toBe(200_000);
  isBlocked = true;
  await expect(thread.run("Two.")).rejects.toThrow("No.");
  expect(thread.state.usage.inputTokens).toBe(400_000);
});
