// A tool gets the digits that the model wrote, or does not run.
import fc from "fast-check";
import { createAgent, rewoo, tool } from "sele";
import { parseExactJson } from "sele/core";
import { scriptedModel } from "sele/testing";
import { describe, expect, test } from "vitest";
import * as z from "zod";
import { call, calls, lastResults } from "../support/kit.ts";
import {
  chunk,
  claudeSays,
  fakeAiSdk,
  fakeAnthropic,
  fakeOpenAI,
  fakeResponses,
  responds,
  sse,
  text,
} from "./wire.ts";

const ID = "1187654321098765431";

function deleter(type) {
  const got = [];
  const input = { type: "object", properties: { ids: { type: "array", items: { type } } } };
  return {
    got,
    tools: [tool({ name: "remove", description: "Removes.", input, run: ({ ids }) => got.push(...ids) })],
  };
}

const ARGUMENTS = `{"ids":[${ID}]}`;
const chat = (given) =>
  sse(
    chunk(
      { tool_calls: [{ index: 0, id: "a", function: { name: "remove", arguments: given } }] },
      "tool_calls",
    ),
  );
const chatDone = sse(chunk({ content: "Done." }, "stop"));
const asObject = (stream) => stream.replace('"OBJECT"', ARGUMENTS);

describe.each([
  ["openai", fakeOpenAI, chat(ARGUMENTS), chatDone],
  ["openai, as an object", fakeOpenAI, asObject(chat("OBJECT")), chatDone],
  [
    "openai, as text",
    fakeOpenAI,
    sse(chunk({ content: `{"name":"remove","arguments":${ARGUMENTS}}` }, "stop")),
    chatDone,
  ],
  ["aiSdk", fakeAiSdk, chat(ARGUMENTS), chatDone],
  [
    "anthropic",
    fakeAnthropic,
    asObject(claudeSays([{ type: "tool_use", id: "a", name: "remove", input: "OBJECT" }], "tool_use")),
    claudeSays([text("Done.")]),
  ],
  [
    "openaiResponses",
    fakeResponses,
    responds({ type: "function_call", call_id: "a", name: "remove", arguments: ARGUMENTS }),
    responds({ type: "message", content: [text("Done.")] }),
  ],
])("%s", (_, fake, calling, done) => {
  test.each([
    ["string", [ID], ID],
    ["integer", [], "more digits than this tool can take"],
  ])("a tool that takes a %s", async (type, expected, told) => {
    const model = fake((n) => (n ? done : calling));
    const { got, tools } = deleter(type);
    await createAgent({ model, tools }).run("Delete it.");
    expect(got).toEqual(expected);
    const body = JSON.stringify(model.sent[1].body);
    expect([body.includes(ID), body.includes(told), body.includes("765300")]).toEqual([true, true, false]);
  });
});

test("a number that a provider package may have rounded does not run", async () => {
  const model = fakeAiSdk((n) => (n ? chatDone : chat(JSON.stringify(JSON.parse(ARGUMENTS)))));
  const { got, tools } = deleter("integer");
  await createAgent({ model, tools }).run("Delete it.");
  expect([got, JSON.stringify(model.sent[1].body).includes("Write it as a string")]).toEqual([[], true]);
});

test("nor does a schema that coerces get to round it", async () => {
  const model = fakeOpenAI((n) => (n ? chatDone : chat(ARGUMENTS)));
  const { got, tools } = deleter("integer");
  await createAgent({
    model,
    tools: [{ ...tools[0], input: z.object({ ids: z.array(z.coerce.number()) }) }],
  }).run("Delete it.");
  expect([got, JSON.stringify(model.sent[1].body).includes("more digits")]).toEqual([[], true]);
});

test("mending a list that came as text rounds nothing", async () => {
  const model = scriptedModel([calls(call("remove", { ids: `[${ID}]` })), "Done."]);
  const { got, tools } = deleter("integer");
  await createAgent({ model, tools }).run("Delete it.");
  expect([got, lastResults(model)[0].isError]).toEqual([[], true]);
});

test("a plan, and an answer, keep the digits too", async () => {
  const plan = `{"steps":[{"id":"#E1","tool":"remove","input":${ARGUMENTS}}]}`;
  const model = scriptedModel([plan, `{"id":${ID}}`]);
  const { got, tools } = deleter("string");
  const { output } = await createAgent({
    model,
    tools,
    strategy: rewoo(),
    output: z.object({ id: z.string() }),
  }).run("Go.");
  expect([got, output]).toEqual([[ID], { id: ID }]);
});

test.each([
  ["9007199254740991", 9007199254740991],
  ["9007199254740993", "9007199254740993"],
  [`-${ID}.0`, `-${ID}.0`],
  ["1.187654321098765431e18", "1.187654321098765431e18"],
  ["1e400", "1e400"],
  ["6.022e23", 6.022e23],
  ["100000000000000000000", 1e20],
  ["3.14159265358979323846", Math.PI],
  [`"a \\" ${ID}"`, `a " ${ID}`],
])("%s is read as %j", (json, value) => {
  expect(parseExactJson(`{"${ID}":[${json}]}`)).toEqual({ [ID]: [value] });
});

test("any integer keeps its digits, and any JSON that was printed comes back as it was", () => {
  const options = { seed: 24, numRuns: 300 };
  const keepsDigits = (n: bigint) => String(parseExactJson(`${n}`)) === `${n}`;
  fc.assert(fc.property(fc.bigInt(-(2n ** 64n), 2n ** 64n), keepsDigits), options);
  fc.assert(
    fc.property(fc.json(), (json) => void expect(parseExactJson(json)).toEqual(JSON.parse(json))),
    options,
  );
});
