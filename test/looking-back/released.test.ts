// Threads that a release stored replay through today's code, as they were left and after they have gone on.
import { readFileSync } from "node:fs";
import { memoryStore } from "sele";
import { replay } from "sele/testing";
import { expect, test } from "vitest";
import { fixtureAgent } from "../format/agent.ts";
import { secondAgent } from "../format/agent-2.ts";
import { approve } from "../support/kit.ts";

test.each([
  ..."finished compacted paused-in-subagent planExecute rewoo reflexion treeOfThoughts"
    .split(" ")
    .map((name) => [1, name]),
  ..."deep long script searched waiting".split(" ").map((name) => [2, name]),
])("format %i, %s", async (format, name) => {
  const file = new URL(`../format/fixtures/${format}/${name}.json`, import.meta.url);
  // Nothing in these threads falls due.
  const store = { ...memoryStore(), now: () => 0, alarm() {} };
  await store.write({ put: Object.entries(JSON.parse(readFileSync(file, "utf8"))) });
  const { thread, options, paid } = format === 1 ? fixtureAgent(name, store) : secondAgent(store);
  // The planners' prompts have been reworded since format 1.
  const isReworded = ({ kind }) => kind === "prompt" && ["planExecute", "rewoo"].includes(name);
  const differences = async () =>
    (await replay(await thread.export(), options)).differences.filter((each) => !isReworded(each));
  expect(await differences()).toEqual([]);
  expect(paid).toEqual([]);

  await thread.resume((await thread.load()).pending.filter(({ job }) => !job).map(approve));
  const payments = paid.length;
  expect(await differences()).toEqual([]);
  expect(paid).toHaveLength(payments);
});
