// What plugins tell the model with `call.note`, and the services that they give each other.
import { createAgent, SeleError } from "sele";
import { createAgent as createCore } from "sele/core";
import { files } from "sele/plugins";
import { scriptedModel } from "sele/testing";
import { expect, test } from "vitest";
import { call, calls, expectSendable, lastText, simple } from "../support/kit.ts";

const noting = (name: string, note: string) => ({
  name,
  fit(call) {
    call.note = note;
  },
});
const count = ({ system, messages }, text: string) =>
  (system + JSON.stringify(messages)).split(text).length - 1;

test.each([
  ["after", [files(), noting("app", "Selected: c1")]],
  ["before", [noting("app", "Selected: c1"), files()]],
])("a note %s the list of files leaves it whole, and the list is not told again", async (_, plugins) => {
  const model = scriptedModel(() => "Fine.");
  const thread = createCore({ model, plugins }).thread("t");
  await thread.files.write("/invoice.txt", "x");
  await thread.run("One.");
  await thread.run("Two.");
  await thread.files.write("/order.txt", "x");
  await thread.run("Three.");
  await thread.run("Four.");
  expect(model.requests.map((request) => count(request, "/invoice.txt"))).toEqual([1, 1, 2, 2]);
  expect(model.requests.map((request) => count(request, "Selected: c1"))).toEqual([1, 2, 3, 4]);
});

test("a second fit, after an overflow, does not repeat a note", async () => {
  const model = scriptedModel([new SeleError("context_overflow", "Too long."), "Fine."]);
  await createCore({ model, plugins: [noting("a", "First."), noting("b", "Second.")] }).run("Go.");
  expect(model.requests.map(({ system }) => system)).toEqual(Array(2).fill("First.\n\nSecond."));
});

test("a note follows tool results, so that they stay beside their calls", async () => {
  const model = scriptedModel([calls(call("get")), calls(call("get", { page: 2 })), "Fine."]);
  await createAgent({ model, tools: [simple("get", () => "ok")], plugins: [noting("app", "Hurry.")] }).run(
    "Go.",
  );
  const [, second, third] = model.requests;
  expectSendable(third);
  expect(lastText(second)).toBe("Hurry.");
  expect(third.messages.slice(0, second.messages.length)).toEqual(second.messages);
});
