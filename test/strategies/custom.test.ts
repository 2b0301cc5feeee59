import { readFileSync, writeFileSync } from "node:fs";
import { createAgent, memoryStore } from "sele";
import { scriptedModel } from "sele/testing";
import { expect, test } from "vitest";
import { approve, lastText } from "../support/kit.ts";
import { scratch } from "../support/project.ts";

const page = readFileSync(new URL("../../docs/strategies.md", import.meta.url), "utf8");
const path = `${scratch()}/vote.ts`;
writeFileSync(path, page.match(/## Writing your own.*?```ts\n(.*?)```/s)[1]);
const { vote } = await import(path);

test.each([
  [["7", "9", "9 "], 0],
  [["9", "8", "7"], 1],
])("the strategy in the docs votes on %j, with %i pauses", async (answers, pauses) => {
  const store = memoryStore();
  const model = scriptedModel((request) => (lastText(request).includes("alone") ? answers.shift() : "Hm."));
  const open = () => createAgent({ model, store, strategy: vote(3) }).thread("t");

  const { pending } = await open().run("What is 4 + 5?");
  expect(pending).toHaveLength(pauses);
  expect(await open().resume(pending.map(approve))).toMatchObject({ status: "done", text: "9" });
  expect(model.requests).toHaveLength(6);
});
