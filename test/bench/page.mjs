// Runs in Chromium.
import { indexedDbStore } from "../../dist/entries/indexeddb.js";
import { loopAgent } from "./peers/sele.mjs";
import { time } from "./report.mjs";

export async function measure(steps) {
  const store = indexedDbStore("bench");
  const thread = (round) => loopAgent(steps, store).agent.thread(`${steps}-${round}`);
  const options = { prepare: thread, rounds: steps > 1000 ? 1 : 3 };
  return {
    run: await time((each) => each.run("Go."), options),
    open: await time((each) => each.load(), options),
  };
}
