// Timing libraries against each other. The machine's speed can drift by half within seconds, so they take turns run by
// run, and all meet the same drift.
import { fork } from "node:child_process";
import { median } from "./report.mjs";

// A library whose runs take longer than this is run only once in a process, or only once at all.
const ONCE_A_PROCESS_MS = 500;
const ONCE_MS = 4000;

/** A process that runs sample.mjs. */
function start(args) {
  const child = fork(new URL("sample.mjs", import.meta.url), args.map(String), {
    execArgv: ["--max-old-space-size=8192"],
    env: { ...process.env, LANGSMITH_TRACING: "false", LANGCHAIN_TRACING_V2: "false" },
  });
  const ended = new Promise((resolve) => child.once("exit", resolve));
  return {
    sample: () =>
      new Promise((resolve, reject) => {
        ended.then(() => reject(new Error(`The benchmark "${args.join(" ")}" failed.`)));
        child.once("message", resolve).send("sample");
      }),
    stop: () => child.kill() && ended,
  };
}

export function sampleOnce(...args) {
  const { sample, stop } = start(args);
  return sample().finally(stop);
}

/** The median time of each case, over `runs` runs in each of so many new `processes`. */
export async function inTurns(cases, { processes = 9, runs = 15 } = {}) {
  const all = cases.map((args) => ({ args, samples: [] }));
  for (let round = 0; round < processes; round++) {
    const due = all.filter(({ samples }) => !(samples[0]?.ms > ONCE_MS));
    const running = [];
    for (const { args, samples } of due) {
      const child = start(args);
      samples.push(await child.sample());
      if (samples[0].ms > ONCE_A_PROCESS_MS) await child.stop();
      else running.push({ child, samples });
    }
    for (let run = 1; run < runs; run++) {
      for (const { child, samples } of running) samples.push(await child.sample());
    }
    for (const { child } of running) await child.stop();
  }
  return all.map(({ samples }) => ({ ms: median(samples.map(({ ms }) => ms)), stored: samples[0].stored }));
}
