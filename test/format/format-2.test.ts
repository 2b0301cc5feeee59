// Stores written in format 2 open whole, and their open work goes on. The fixtures are never regenerated.
import { readFileSync } from "node:fs";
import { memoryStore, textOf } from "sele";
import { afterEach, expect, test, vi } from "vitest";
import { approve } from "../support/kit.ts";
import { secondAgent } from "./agent-2.ts";

const HOUR = 3_600_000;
const read = (name) => JSON.parse(readFileSync(new URL(`fixtures/2/${name}.json`, import.meta.url), "utf8"));
afterEach(() => vi.useRealTimers());

async function open(name: string, turns?: number) {
  const store = memoryStore();
  await store.write({ put: Object.entries(read(name)) });
  return secondAgent(store, turns);
}

test.each([
  ["script", "Main: Paid 1. Paid 2. Paid 60. true", [60]],
  ["searched", "Main: Paid 9.", [9]],
  ["deep", "Main: Paid 70.", [70]],
])("the paused run %s goes on, and repeats nothing", async (name, text, payments) => {
  const { thread, paid, model } = await open(name);
  const result = await thread.resume((await thread.load()).pending.map(approve));
  expect([result.text, paid, model.requests.length]).toEqual([text, payments, 1]);
});

test("jobs, messages and signals still wait, and each comes once", async () => {
  vi.useFakeTimers({ now: read("export").events.at(-1).time });
  const { agent, thread, paid } = await open("waiting");
  const { threads } = await agent.threads({ owner: "ada" });
  expect(threads).toMatchObject([{ title: "Order 7", meta: { plan: "pro" }, jobs: 3, pending: 1 }]);
  const { messages, jobs, inbox, pending } = await thread.load();
  expect(textOf(messages[0].content)).toBe('watch {"signal":"paid"}');
  expect([jobs.map(({ name }) => name), inbox, pending]).toMatchObject([
    ["watch", "set_reminder", "task"],
    [{ id: "later" }],
    [{ name: "pay", role: "staff" }],
  ]);

  for (const go of [
    () => thread.signal("early", 99, { id: "hook-1" }),
    () => thread.signal("paid", 5),
    () => thread.resume(pending.map(approve)),
    () => thread.run('watch {"signal":"early"}'),
    () => vi.advanceTimersByTimeAsync(3 * HOUR),
  ]) {
    await go();
    await vi.advanceTimersByTimeAsync(0);
  }
  const answers = thread.state.messages.slice(messages.length).map(({ content }) => textOf(content));
  expect(answers.filter((text) => text.startsWith("re: "))).toEqual(
    ["Paid 5.", "Clerk: Paid 60.", "Paid 3.", "Your reminder: Call back.", "Later."].map(
      (text) => `re: ${text}`,
    ),
  );
  expect([paid, await agent.wake()]).toEqual([[5, 60, 3], undefined]);
});

test("an export opens with its past, and holds its jobs and messages asleep", async () => {
  const { agent } = secondAgent(memoryStore());
  const { title, messages, jobs, inbox, asleep } = await (await agent.import(read("export"))).load();
  expect([title, messages.length, jobs.map(({ name }) => name), inbox.map(({ id }) => id), asleep]).toEqual([
    "Order 7",
    12,
    ["watch", "set_reminder", "task"],
    ["later"],
    true,
  ]);
});

test("a long thread has its attachment and its edit, and reads the same from its snapshot", async () => {
  const [fromSnapshot, whole] = [await open("long", 0), await open("long")];
  const { messages } = await whole.thread.load();
  expect(messages[4].content[1]).toMatchObject({ name: "a.png", data: "AAAA".repeat(4200) });

  expect((await fromSnapshot.thread.load()).earlier).toBeGreaterThan(0);
  for (const { thread } of [fromSnapshot, whole]) {
    expect(await thread.files.read("/big.txt")).toBe(`${"line\n".repeat(3400)}new`);
    expect((await thread.run("Go on.")).text).toBe("re: Go on.");
  }
  // The second last message tells the time.
  const sent = ({ model }) => model.requests.at(-1).messages.toSpliced(-2, 1);
  expect(sent(fromSnapshot)).toEqual(sent(whole));
});
