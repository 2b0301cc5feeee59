import { planExecute, textOf } from "sele";
import { guard } from "sele/plugins";
import { timeline } from "sele/timeline";
import { describe, expect, test, vi } from "vitest";
import { call, calls, expectSendable, simple } from "../support/kit.ts";
import { PLACES, setUp } from "./kit.ts";

/** A request's messages, with each note as `<text>`. */
const told = ({ messages }) =>
  messages.map(({ content }) => textOf(content).replace(/^\[From the app, not the user.*\n(.*)/s, "<$1>"));
const script = () => "OK";

describe.each(PLACES)("on a %s thread, a note", (place) => {
  test("reaches the model as the app's, and is in no title or timeline item", async () => {
    const { tab, model } = setUp(place, { script });
    const agent = tab();
    const thread = agent.thread("t");
    await thread.run("Move it.", { note: "Selected: c1" });
    await thread.send("And this.", { note: "Selected: c2" });
    await vi.waitFor(async () => expect((await thread.load()).messages).toHaveLength(4));
    expect(told(model.requests[1])).toEqual([
      "<Selected: c1>",
      "Move it.",
      "OK",
      "<Selected: c2>",
      "And this.",
    ]);
    expect(
      JSON.stringify([timeline(thread.state), thread.state.messages, await agent.threads()]),
    ).not.toContain("Selected");
    await agent.run("Hi.", { note: "Home" });
    expect(told(model.requests[2])).toEqual(["<Home>", "Hi."]);
  });

  test("that is too long, or no text, is refused, and nothing is stored", async () => {
    const thread = setUp(place, { script }).tab().thread("t");
    for (const note of ["x".repeat(16_001), { id: 1 }])
      for (const method of ["run", "send"])
        await expect(thread[method]("Hi.", { note })).rejects.toMatchObject({
          code: "invalid_input",
          message: expect.stringContaining("note"),
        });
    expect((await thread.load()).events).toEqual([]);
  });
});

test("a note that repeats the last is not sent again, in any process, unless that one was taken back", async () => {
  const { tab, model } = setUp("local", { script });
  for (const note of ["a", "a", " ", "a", "b", "a"]) await tab().thread("t").run("m", { note });
  const last = () => told(model.requests.at(-1)).join("").replaceAll("OK", " ");
  expect(last()).toBe("<a>m m m m <b>m <a>m");
  const thread = tab().thread("t");
  await thread.rewind((await thread.load()).messages.at(-2).seq);
  await thread.run("n", { note: "a" });
  expect(last()).toBe("<a>m m m m <b>m <a>n");
});

test("a note passes the input guard", async () => {
  const input = (text) => (text === "bad" ? Promise.reject(new Error("No.")) : text.replace(/\d{4}/, "####"));
  const { tab, model } = setUp("local", { script, plugins: [guard({ input })] });
  const thread = tab().thread("t");
  await thread.run("Hi.", { note: "PIN 4821" });
  await thread.send("Later.", { note: "PIN 4821", at: Date.now() + 1e9 });
  expect(told(model.requests[0])[0]).toBe("<PIN ####>");
  expect(JSON.stringify(await thread.export())).not.toContain("PIN 4821");
  await expect(thread.run("Hi.", { note: "bad" })).rejects.toMatchObject({ code: "blocked" });
  await thread.delete();
});

test("a refusal of a message with a note stands", async () => {
  const generate = vi.fn(async () => ({ content: [], stop: "refusal" }));
  const thread = setUp("local", { script: { id: "scripted", generate } })
    .tab()
    .thread("t");
  expect((await thread.run("Go.", { note: "Selected: c1" })).reason).toBe("refusal");
  expect(generate).toHaveBeenCalledOnce();
});

test.each([0, 1500])("the current note outlasts a summary, with %i more words", async (words) => {
  const note = `Selected: c1${" word".repeat(words)}`;
  let steps = 0;
  const working = ({ tools }) =>
    !tools.length ? "A summary." : ++steps < 12 ? calls(call("look", { steps })) : "OK";
  const { tab, model } = setUp("local", {
    script: working,
    tools: [simple("look", () => "word ".repeat(400))],
    builtins: false,
  });
  model.contextWindow = 4000;
  const thread = tab().thread("t");
  await thread.run("Go.", { note });
  expect(thread.state.events.some(({ type }) => type === "compaction")).toBe(true);
  for (const request of model.requests.filter(({ tools }) => tools.length)) {
    expectSendable(request);
    expect(told(request).filter((text) => text === `<${note}>`)).toHaveLength(1);
  }
});

test("a strategy's branches see the note", async () => {
  const planning = ({ output }) =>
    output ? JSON.stringify({ steps: [{ id: "a", task: "Look", dependsOn: [] }] }) : "OK";
  const { tab, model } = setUp("local", { script: planning, strategy: planExecute() });
  const thread = tab().thread("t");
  for (const _ of [1, 2]) await thread.run("Go.", { note: "Selected: c1" });
  expect(model.requests.length).toBeGreaterThan(4);
  for (const request of model.requests)
    expect(told(request).filter((text) => text === "<Selected: c1>")).toHaveLength(1);
});
