// What only Sele has: the journal and the files.
import { scriptedModel } from "../../dist/entries/testing.js";
import { createAgent, memoryStore } from "../../dist/index.js";
import { inChromium } from "./browser.mjs";
import { loopAgent } from "./peers/sele.mjs";
import { figure, median, table, time } from "./report.mjs";
import { RESULT } from "./workload.mjs";

const count = (value) => value.toLocaleString("en");

async function journal(steps) {
  const store = memoryStore();
  let writes = 0;
  const write = (batch) => ++writes && store.write(batch);
  const thread = () => loopAgent(steps, { ...store, write }).agent.thread("bench");
  await thread().run("Go.");
  return [
    [`Store writes per step, over ${count(steps)} steps`, (writes / steps).toFixed(2)],
    [
      `Opening ${count(steps)} steps from memory`,
      figure(await time((each) => each.load(), { prepare: thread }), "ms"),
    ],
  ];
}

async function grep(files) {
  let pattern;
  const model = scriptedModel(({ messages }) =>
    messages.at(-1).content[0].type === "text"
      ? { calls: [{ name: "grep", input: { pattern } }] }
      : messages.at(-1).content[0].content[0].text,
  );
  const thread = createAgent({ model }).thread("bench");
  const text = `${RESULT.slice(0, 99)}\n`.repeat(100);
  for (let n = 1; n <= files; n++)
    await thread.files.write(`/docs/${n}.txt`, n === files ? `${text}needle42` : text);

  const rows = [];
  for (pattern of ["needle42", "needle\\d+", "(needle|haystack)\\d"]) {
    const ms = await time(async () => {
      if (!(await thread.run("Find it.")).text.includes(`/docs/${files}.txt`))
        throw new Error("grep missed.");
    });
    rows.push([
      `grep \`${pattern.replace("|", "\\|")}\` over ${count(files)} files of 10 KB`,
      figure(ms, "ms"),
    ]);
  }
  return rows;
}

async function indexedDb(page) {
  const rows = [];
  for (const steps of [1000, 10_000]) {
    const { run, open } = await page.evaluate((steps) => window.app.measure(steps), steps);
    rows.push([`Time per step on IndexedDB, over ${count(steps)} steps`, figure(run / steps, "ms")]);
    rows.push([`Opening ${count(steps)} steps from IndexedDB`, figure(open, "ms")]);
  }
  const runs = [];
  for (let run = 0; run < 5; run++)
    runs.push(await page.evaluate((name) => window.app.againstFloor(2000, name), `floor-${run}`));
  rows.push(["Three bare IndexedDB writes", figure(median(runs.map(({ floor }) => floor)), "ms")]);
  rows.push([
    "A step on IndexedDB, against those writes",
    figure(median(runs.map(({ ratio }) => ratio)), "×"),
  ]);
  return rows;
}

export async function own() {
  const rows = [
    await journal(1000),
    await journal(10_000),
    (await inChromium("page.mjs", indexedDb)) ?? [],
    await grep(1000),
    await grep(10_000),
  ];
  table(["Measure", "sele"], rows.flat());
}
