// The model knows the date and the time, and can set a reminder by them.
import { createAgent, memoryStore, textOf } from "sele";
import { jobTools, recorder } from "sele/plugins";
import { replay, scriptedModel } from "sele/testing";
import { afterEach, beforeEach, describe, expect, test, vi } from "vitest";
import { claudeSays, fakeAnthropic, text } from "../models/wire.ts";
import { approve, call, calls, expectSendable, lastResults, lastText, next, simple } from "../support/kit.ts";

const at = (time: string) => vi.setSystemTime(new Date(time));
beforeEach(() => void vi.useFakeTimers({ toFake: ["Date"], now: new Date("2027-03-26T22:30:20Z") }));
afterEach(() => void vi.useRealTimers());

const timesIn = ({ system, messages }) =>
  (system + JSON.stringify(messages)).match(/\w+day \d{4}-[^(]*\([^)]*\)/g);

test.each([
  ["Europe/Oslo", "Friday 2027-03-26 23:30 +01:00 (Europe/Oslo)"],
  ["Asia/Kathmandu", "Saturday 2027-03-27 04:15 +05:45 (Asia/Kathmandu)"],
  ["America/St_Johns", "Friday 2027-03-26 20:00 -02:30 (America/St_Johns)"],
  ["UTC", "Friday 2027-03-26 22:30 +00:00 (UTC)"],
])("in %s, the agent and its subagent are told %s", async (timeZone, told) => {
  const model = scriptedModel([calls(call("task", { description: "Look." })), "Seen.", "Done."]);
  await createAgent({ model, timeZone }).run("Go.");
  expect(model.requests.map(timesIn)).toEqual(Array(3).fill([told]));
});

test("the default is the host's zone, and a wrong name is refused", async () => {
  const model = scriptedModel(["Done."]);
  await createAgent({ model }).run("Go.");
  expect(model.requests[0].system).toContain(`(${Intl.DateTimeFormat().resolvedOptions().timeZone})`);
  expect(() => createAgent({ model, timeZone: "Oslo" })).toThrow('such as "Europe/Oslo", not "Oslo"');
});

test("it is told again only when it has moved on, and each request starts with the one before", async () => {
  const model = scriptedModel(["1", "2", calls(call("pay")), "3", calls(call("pay")), "4"]);
  const options = {
    model,
    timeZone: "Europe/Oslo",
    store: memoryStore(),
    tools: [simple("pay", () => "Paid.")],
    interruptOn: { pay: true },
  };
  const thread = () => createAgent(options).thread("t");
  await thread().run("One.");
  at("2027-03-26T22:31:10Z");
  await thread().run("Two.");
  at("2027-03-26T22:50:00Z");
  let { pending } = await thread().run("Three.");
  at("2027-03-26T22:59:00Z");
  await thread().resume(pending.map(approve));
  at("2027-03-26T23:00:00Z");
  ({ pending } = await thread().run("Four."));
  at("2027-03-29T07:00:00Z");
  const last = thread();
  await last.resume(pending.map(approve));

  const { requests } = model;
  expect(requests.map((request) => timesIn(request).length)).toEqual([1, 1, 2, 2, 3, 3]);
  expect(timesIn(requests[5])[2]).toBe("Saturday 2027-03-27 00:00 +01:00 (Europe/Oslo)");
  for (const [index, before] of requests.slice(0, -1).entries()) {
    const { system, messages } = requests[index + 1];
    expect([system, messages.slice(0, before.messages.length)]).toEqual([before.system, before.messages]);
  }
  expectSendable(requests[5]);
  expect([0, 1, 2, 4].map((index) => lastText(requests[index]))).toEqual(["One.", "Two.", "Three.", "Four."]);
  expect(last.state.messages.map(({ content }) => textOf(content)).join()).not.toContain("2027");
});

test("and in the middle of a turn, if a summary has taken the note away", async () => {
  const model = scriptedModel(["Fine.", ...[1, 2, 3].map((page) => calls(call("read", { page }))), "Fine."]);
  const compaction = { summarizeAt: 3000, keepMessages: 1, model: scriptedModel(() => "Nothing.") };
  const tools = [simple("read", () => "word ".repeat(1000))];
  const thread = createAgent({ model, tools, compaction, timeZone: "UTC" }).thread("t");
  await thread.run("One.");
  at("2027-04-01T10:00:00Z");
  await thread.run("Read on.");
  expect(compaction.model.requests).not.toEqual([]);
  expect(timesIn(model.requests.at(-1)).at(-1)).toContain("2027-04-01 10:00");
});

test("a replay, months later, is told the same times", async () => {
  const options = { timeZone: "Europe/Oslo", plugins: [recorder()] };
  const model = scriptedModel(() => "Fine.");
  const thread = createAgent({ ...options, model }).thread("t");
  await thread.run("One.");
  at("2027-04-01T10:00:00Z");
  await thread.run("Two.");
  at("2027-09-09T09:00:00Z");
  const again = scriptedModel(() => "Fine.");
  expect((await replay(await thread.export(), { ...options, model: again })).differences).toEqual([]);
  expect(again.requests.map(timesIn)).toEqual(model.requests.map(timesIn));
});

test("threads that start at different times share Claude's cache of the prompt", async () => {
  const model = fakeAnthropic(() => claudeSays([text("Done.")]));
  const agent = createAgent({ model, timeZone: "UTC" });
  await agent.run("Go.");
  at("2027-04-01T10:00:00Z");
  await agent.run("Go.");
  const [first, second] = model.sent.map(({ body }) => body.system);
  expect(first[0]).toEqual({ ...second[0], cache_control: { type: "ephemeral" } });
  expect(second[1]).toEqual(text(expect.stringContaining("2027-04-01")));
});

describe("a reminder", () => {
  const start = (input) => {
    const model = scriptedModel([calls(call("set_reminder", { note: "Tea.", ...input })), "Set.", "Sorry."]);
    return { model, thread: createAgent({ model, tools: jobTools(), timeZone: "Europe/Oslo" }).thread("t") };
  };

  // Oslo's clocks go forward at 02:00 on 28 March, and back at 03:00 on 31 October.
  test.each([
    ["2027-03-27 09:00", "2027-03-27T08:00Z"],
    ["2027-03-28T09:00:00", "2027-03-28T07:00Z"],
    ["2027-03-28 02:30", "2027-03-28T01:30Z"],
    ["2027-10-31 02:30", "2027-10-31T00:30Z"],
    ["2027-03-27T09:00-05:00", "2027-03-27T14:00Z"],
    ["9:00", "2027-03-27T08:00Z"],
    ["23:45", "2027-03-26T22:45Z"],
  ])("at %s is due at %s", async (at, due) => {
    const { thread } = start({ at });
    const [{ until }] = await Promise.all([next(thread, "wait"), thread.run("Remind me.")]);
    expect(until).toBe(Date.parse(due));
    await thread.cancel(thread.state.jobs[0].id);
  });

  test.each([
    {},
    { at: "tomorrow" },
    { at: "2027-02-30 09:00" },
    { at: "25:00" },
    { at: "9:00", minutes: 5 },
  ])("%j is refused at once", async (input) => {
    const { model, thread } = start(input);
    await thread.run("Remind me.");
    expect([lastResults(model)[0].isError, thread.state.jobs]).toEqual([true, []]);
  });

  test("for a time that has passed fails, and says what time it is", async () => {
    const { model, thread } = start({ at: "2026-03-27 09:00" });
    await Promise.all([
      next(thread, "run_end", ({ result }) => result.text === "Sorry."),
      thread.run("Remind me."),
    ]);
    expect(lastText(model.requests[2])).toContain("has passed. It is now Friday 2027-03-26 23:30");
  });
});
