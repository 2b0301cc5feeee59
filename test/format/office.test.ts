// More stores of format 2, each with a kind of open work or of past. The fixtures are never regenerated.
import { readFileSync } from "node:fs";
import { memoryStore, textOf } from "sele";
import { afterEach, beforeEach, expect, test, vi } from "vitest";
import { approve, expectSendable } from "../support/kit.ts";
import { HOUR, officeAgent } from "./office.ts";

const WRITTEN_AT = Date.UTC(2026, 11, 31, 4);
beforeEach(
  () => void vi.useFakeTimers({ now: WRITTEN_AT + 60_000, toFake: ["setTimeout", "clearTimeout", "Date"] }),
);
afterEach(() => void vi.useRealTimers());

async function stored(name: string, id?: string, turns?: number) {
  const store = memoryStore();
  const text = readFileSync(new URL(`fixtures/2/office/${name}.json`, import.meta.url), "utf8");
  await store.write({ put: Object.entries(JSON.parse(text)) });
  const office = officeAgent(store);
  const thread = office.open(id, turns);
  const state = await thread.load();
  /** Lets time pass, and gives the model's answers since the store was opened. */
  async function answersAfter(ms = 0) {
    await vi.advanceTimersByTimeAsync(ms);
    const fresh = thread.state.messages.filter(
      ({ seq, role }) => role === "assistant" && seq > state.events.at(-1).seq,
    );
    office.model.requests.forEach(expectSendable);
    return fresh.map(({ content }) => textOf(content)).filter(Boolean);
  }
  return { ...office, thread, state, answersAfter };
}

async function filesOf(thread) {
  const own = (await thread.files.list()).filter(({ path }) => !path.startsWith("/conversation_history/"));
  const ends = own.map(async ({ path }) => [path, (await thread.files.read(path)).split("\n").at(-1)]);
  return Object.fromEntries(await Promise.all(ends));
}

test("jobs whose process died go on, and only the idempotent call in flight runs again, with its key", async () => {
  const { agent, thread, state, paid, keys, answersAfter } = await stored("open-jobs");
  expect([state.jobs.length, await filesOf(thread)]).toEqual([3, { "/job.txt": "By a job." }]);
  await agent.wake();
  expect((await answersAfter()).sort()).toEqual([expect.stringMatching(/^re: Paid 1\. /), "re: Paid 4."]);
  expect([[...paid].sort(), keys]).toEqual([
    [3, 4],
    expect.arrayContaining(["1wd6gtp1422mey0u6p68c-ss0lcj5jo"]),
  ]);
  expect((await answersAfter(HOUR)).at(-1)).toMatch(/job\.txt.* Paid 5\.$/);
  expect([paid.length, thread.state.jobs, await agent.wake()]).toEqual([3, [], undefined]);
});

test("paused jobs go on once they are approved", async () => {
  const { thread, state, paid, answersAfter } = await stored("paused-jobs");
  expect(state.pending).toMatchObject([{ name: "refund" }, { name: "pay", role: "staff" }]);
  expect([await answersAfter(HOUR), paid]).toEqual([[], []]);
  for (const pending of state.pending) {
    await thread.resume([approve(pending)]);
    await answersAfter();
  }
  expect([await answersAfter(), paid]).toEqual([
    ["re: Paid 7.", "re: Paid 1. Paid 60. Paid 2."],
    [7, 60, 2],
  ]);
});

test("a paused job's approval expires when it was going to", async () => {
  const { thread, paid, answersAfter } = await stored("paused-jobs");
  expect(await answersAfter(23 * HOUR)).toEqual([]);
  expect(await answersAfter(HOUR)).toHaveLength(1);
  expect([paid, thread.state.pending]).toMatchObject([[2], [{ name: "refund" }]]);
});

test.each([
  ["its signal", "Two.", HOUR],
  ["its timeout", undefined, 3 * HOUR],
])("a wait ends with %s, and the message behind it follows", async (_, data, ms) => {
  const { thread, state, paid, answersAfter } = await stored("wait");
  expect(state).toMatchObject({ status: "paused", waits: [{ signal: "second" }], inbox: [{ id: "behind" }] });
  await thread.signal("second", "A repeated id.", { id: "hook" });
  if (data) await thread.signal("second", data);
  expect(await answersAfter(ms - 120_000)).toEqual([]);
  expect([await answersAfter(120_000), paid]).toEqual([
    [`Got: Paid 1. One. ${data ?? "Nothing came."} Paid 2.`, "re: Behind."],
    [2],
  ]);
});

test("timed messages come at their times, once", async () => {
  const { agent, thread, answersAfter } = await stored("timed-message");
  expect(await agent.wake()).toBe(WRITTEN_AT + HOUR);
  await thread.send("Again.", { id: "first" });
  expect(await answersAfter(HOUR)).toEqual(["re: First."]);
  expect([await answersAfter(HOUR), await agent.wake()]).toEqual([["re: First.", "re: Second."], undefined]);
});

test("a paused script sees again what it read, and changes no file twice", async () => {
  vi.useRealTimers();
  const { thread, state, paid, model } = await stored("script");
  expect(await filesOf(thread)).toEqual({ "/n.txt": "4" });
  await thread.files.write("/n.txt", "Changed during the pause.");
  const { text } = await thread.resume(state.pending.map(approve));
  expect([text, paid, model.requests.length]).toEqual(["Got: 2 2 4 true Paid 2. Paid 5. 24", [5], 1]);
  expect(await filesOf(thread)).toEqual({ "/n.txt": "Changed during the pause.", "/published/n.txt": "24" });
});

test("calls of tools without `run` still wait for their answers", async () => {
  const { thread, state, paid } = await stored("questions");
  expect(state.pending).toMatchObject([
    { name: "ask_user", needs: "answer" },
    { name: "move_card", needs: "answer" },
  ]);
  const [question, move] = state.pending;
  expect((await thread.resume([{ id: question.id, action: "answer", value: "Blue." }])).pending).toEqual([
    move,
  ]);
  const { text } = await thread.resume([{ id: move.id, action: "answer", value: "Moved." }]);
  expect([text, paid]).toEqual(["Got: Blue. | Paid 1. | Moved.", []]);
});

test("approvals of file tools are decided, and the read behind them follows", async () => {
  const { thread, state } = await stored("file-approvals");
  expect(state.pending.map(({ name }) => name)).toEqual(["write_file", "edit_file", "delete_file"]);
  const result = await thread.resume(state.pending.map(approve));
  expect(result).toMatchObject({ status: "done", text: expect.stringMatching(/\bA\.$/) });
  expect(await filesOf(thread)).toEqual({
    "/draft.md": "Draft.",
    "/published/a.md": "A.",
    "/published/b.md": "Bee.",
  });
});

test("a rewound thread has the messages and files that it had, and its paused run goes on", async () => {
  const { agent, thread, state, paid, answersAfter } = await stored("rewind");
  const files = { "/app-before.txt": "Before.", "/app-after.txt": "After.", "/kept.txt": "three" };
  expect(await filesOf(thread)).toEqual(files);
  expect(JSON.stringify(state.messages)).not.toContain("dropped");
  await thread.resume(state.pending.map(approve));
  expect(await answersAfter(2 * HOUR)).toEqual([expect.stringMatching(/Paid 60\.$/)]);
  expect([paid, thread.state.jobs]).toEqual([[60], []]);
  expect(await filesOf(await thread.fork())).toEqual(files);
  expect(await filesOf(await agent.import(await thread.export(), { id: "moved" }))).toEqual(files);
});

test("a thread rewound to a reply gets a new one, and repeats no call", async () => {
  const { thread, paid } = await stored("rewind-to-reply");
  expect([(await thread.resume()).text, paid]).toEqual(["Got: Paid 1.", []]);
});

test("a fork has its files as they were, and none of the jobs and messages that it was made without", async () => {
  const { thread, state, paid, answersAfter } = await stored("forks", "early");
  expect([state.jobs, state.inbox, await filesOf(thread)]).toEqual([[], [], { "/a.txt": "Two." }]);
  await thread.send("Hello.");
  expect([await answersAfter(2 * HOUR), paid]).toEqual([["re: Hello."], []]);
});

test("a fork of a paused run goes on once it is approved", async () => {
  const { thread, state, paid, answersAfter } = await stored("forks", "paused");
  await thread.resume(state.pending.map(approve));
  expect(await answersAfter(2 * HOUR)).toEqual([expect.stringMatching(/Paid 60\.$/)]);
  expect([paid, await filesOf(thread)]).toEqual([[60], { "/a.txt": "Three." }]);
});

test("a fork of a sleeping run stays asleep until it is resumed", async () => {
  const { agent, thread, paid, answersAfter } = await stored("forks", "asleep");
  expect([await answersAfter(2 * HOUR), await agent.wake(), paid]).toEqual([[], undefined, []]);
  await thread.resume();
  expect([await answersAfter(), paid]).toEqual([["Got: Paid 1. Paid 2."], [2]]);
});

test("a thread goes on the same from its snapshot as from its whole journal", async () => {
  const requests = [];
  for (const turns of [0, undefined]) {
    vi.setSystemTime(WRITTEN_AT + 60_000);
    const { thread, state, paid, model, answersAfter } = await stored("snapshot", "t", turns);
    expect(state).toMatchObject({ status: "paused", inbox: [{ id: "later" }], jobs: [] });
    await thread.signal("early", "A repeated id.", { id: "hook" });
    await thread.send("A repeated id.", { id: "sent" });
    await thread.resume(state.pending.map(approve));
    expect(await answersAfter(HOUR)).toEqual(["Got: Paid 2. Paid 60. Early.", "re: Later."]);
    expect((await thread.run("A repeated id.", { id: "first" })).text).toContain("/a.txt");
    expect([paid, await filesOf(thread)]).toEqual([[60], { "/a.txt": "A." }]);
    requests.push(model.requests.map(({ messages }) => messages));
  }
  expect(requests[0]).toEqual(requests[1]);
});
