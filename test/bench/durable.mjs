// Sele beside pi-durable, which also stores every step and resumes after a crash.
import { inChromium } from "./browser.mjs";
import { figure, median, table } from "./report.mjs";
import { inTurns } from "./turns.mjs";

const STEPS = 200;

const row = (name, own, other, unit) => [
  name,
  figure(own, unit),
  figure(other, unit),
  (own / other).toFixed(2),
];

async function inMemory() {
  const cases = ["sele", "pi-durable"].map((peer) => [peer, "loop", STEPS]);
  const times = await inTurns(cases, { processes: 3, runs: 7 });
  return row("A step in memory", ...times.map(({ ms }) => (ms * 1000) / STEPS), "µs");
}

async function onIndexedDb(page) {
  const cases = [["sele"], ["sele", "idempotent"], ["pi-durable"]];
  const sample = ([peer, variant], steps) =>
    page.evaluate((args) => window.app.sample(...args), [peer, steps, variant]);
  for (const each of cases) await sample(each, 30);
  const samples = cases.map(() => []);
  for (let round = 0; round < 3; round++) {
    for (const [index, each] of cases.entries()) samples[index].push((await sample(each, STEPS)) / STEPS);
  }
  const [flushed, unflushed, other] = samples.map(median);
  return [
    row("A step on IndexedDB", flushed, other, "ms"),
    row("The same with an idempotent tool, which needs no flush", unflushed, other, "ms"),
  ];
}

export async function durable() {
  const rows = [await inMemory(), ...((await inChromium("durable-page.mjs", onIndexedDb)) ?? [])];
  table(["Measure", "Sele", "pi-durable", "Ratio"], rows);
}
