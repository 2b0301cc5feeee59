// Runs in Chromium.
import { createStore, set } from "idb-keyval";
import { indexedDbStore } from "../../dist/entries/indexeddb.js";
import { loopAgent } from "./peers/sele.mjs";
import { time } from "./report.mjs";
import { RESULT } from "./workload.mjs";

export async function measure(steps) {
  const store = indexedDbStore("bench");
  const thread = (round) => loopAgent(steps, store).agent.thread(`${steps}-${round}`);
  const options = { prepare: thread, rounds: steps > 1000 ? 1 : 3 };
  return {
    run: await time((each) => each.run("Go."), options),
    open: await time((each) => each.load(), options),
  };
}

/** About as long as a step's three records: the reply, the start of the call, and its result. */
const RECORDS = ["r".repeat(400), "s".repeat(150), RESULT + "t".repeat(150)];
const TURN = 20;

/** A step against the least that it could cost: three transactions of one `put`. Neither side flushes. */
export async function againstFloor(steps, name) {
  const bare = createStore(`${name}-bare`, "bare");
  let floor = 0;
  // The two take turns every few steps, so that a busy moment slows both.
  async function writeBare(step) {
    if (step % TURN || step === steps) return;
    const started = performance.now();
    for (let index = step * 3; index < (step + TURN) * 3; index++)
      await set(String(index).padStart(11, "0"), RECORDS[index % 3], bare);
    floor += performance.now() - started;
  }
  const thread = loopAgent(steps, indexedDbStore(name), {
    beforeStep: writeBare,
    idempotent: true,
  }).agent.thread("bench");
  const both = await time(() => thread.run("Go."), { rounds: 1 });
  return { floor: floor / steps, ratio: (both - floor) / floor };
}
