import { direct } from "sele";
import { expect, test } from "vitest";
import * as z from "zod";
import { noClock } from "../support/kit.ts";
import { start } from "./kit.ts";

const output = z.object({ stars: z.number() });

test("makes one call, with no tools and nothing added", async () => {
  const { model, thread } = start(direct(), { task: "Hei." }, { system: "Translate.", plugins: [noClock] });
  expect(await thread.run("Hello.")).toMatchObject({ status: "done", text: "Hei." });
  expect(model.requests).toMatchObject([{ system: "Translate.", tools: [], messages: [{ role: "user" }] }]);
});

test.each([
  ["its own", direct({ output }), {}],
  ["the agent's", direct(), { output }],
])("fits %s schema in one call, and adds one message", async (_, strategy, options) => {
  const { thread } = start(strategy, { task: 'Sure: { "stars": 4 }' }, options);
  expect(await thread.run("Rate it.")).toMatchObject({ output: { stars: 4 }, usage: { modelCalls: 1 } });
  expect(thread.state.messages.map(({ role }) => role)).toEqual(["user", "assistant"]);
});

test("an answer that never fits is a coded error", async () => {
  const { model, thread } = start(direct({ output }), { task: "Four stars." });
  await expect(thread.run("Rate it.")).rejects.toMatchObject({ code: "invalid_output" });
  expect(model.requests).toHaveLength(3);
});
