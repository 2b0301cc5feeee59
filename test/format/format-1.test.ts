// Each fixture is a whole store, as format 1 wrote it. They are never regenerated: a later release must open these.
import { readFileSync } from "node:fs";
import { memoryStore, textOf } from "sele";
import { expect, test } from "vitest";
import { approve, expectSendable, firstText } from "../support/kit.ts";
import { fixtureAgent } from "./agent.ts";

const fixture = (name) =>
  JSON.parse(readFileSync(new URL(`fixtures/1/${name}.json`, import.meta.url), "utf8"));

async function open(name: string) {
  const store = memoryStore();
  await store.write({ put: Object.entries(fixture(name)) });
  const opened = fixtureAgent(name, store);
  return { ...opened, state: await opened.thread.load() };
}

test("a finished thread opens whole, and goes on", async () => {
  const { agent, thread, state, model } = await open("finished");
  expect(state).toMatchObject({ status: "done", todos: [{ task: "Rest" }], usage: { inputTokens: 900 } });
  expect(state.messages.map(({ content }) => textOf(content))).toEqual([
    "Go.",
    "",
    "",
    "0 of 1 todos completed.",
  ]);
  expect((await agent.threads({ owner: "ada" })).threads).toMatchObject([{ id: "sæle/1", title: "Go." }]);
  expect(await thread.files.read("/nøte.txt")).toBe("Text\r\n");
  expect(await thread.files.readBytes("/data.bin")).toEqual(new Uint8Array([0, 255, 128]));
  expect(await thread.files.read("/memories/AGENTS.md")).toBe("Likes tea.");

  expect((await thread.run("Again.")).text).toBe("Once more.");
  expect(model.requests[0].system).toContain("Likes tea.");
  expectSendable(model.requests[0]);
});

test("a thread paused inside a subagent resumes there", async () => {
  const { thread, state, model, paid } = await open("paused-in-subagent");
  expect(state.pending).toMatchObject([{ name: "pay", agent: "general-purpose", input: { amount: 60 } }]);
  expect(await thread.resume(state.pending.map(approve))).toMatchObject({ status: "done", text: "Paid 60." });
  expect([paid, model.requests.length]).toEqual([[60], 2]);
});

test("a compacted thread keeps its summary, its history and its evicted result", async () => {
  const { thread, state, model } = await open("compacted");
  expect(state.messages).toHaveLength(18);
  expect(await thread.files.read(state.events.find(({ type }) => type === "compaction").path)).toContain(
    "page 1 word",
  );
  expect(await thread.files.read(state.events.find(({ evicted }) => evicted).evicted)).toHaveLength(4507);
  await thread.run("Again.");
  expect(firstText(model.requests.at(-1))).toContain("In short.");
  expectSendable(model.requests.at(-1));
});

// A paused run replays its strategy's steps, so their order is part of the format.
test.each([
  ["planExecute", "In short.", 2],
  ["rewoo", "In short.", 1],
  ["reflexion", "Paid 60.", 1],
  ["treeOfThoughts", "In short.", 1],
])("a run paused under %s resumes", async (name, text, modelCalls) => {
  const { thread, state, model, paid } = await open(name);
  expect(await thread.resume(state.pending.map(approve))).toMatchObject({ status: "done", text });
  expect([paid, model.requests.length]).toEqual([[60], modelCalls]);
});

test("an export imports and resumes", async () => {
  const { agent, paid } = fixtureAgent("paused-in-subagent", memoryStore());
  const thread = await agent.import(fixture("export"));
  expect((await thread.resume((await thread.load()).pending.map(approve))).text).toBe("Paid 60.");
  expect([paid, await thread.files.read("/nøte.txt")]).toEqual([[60], "Text\r\n"]);
});
