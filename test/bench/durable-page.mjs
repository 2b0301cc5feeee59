// Runs in Chromium: the same loop in each library, on its own IndexedDB store.
import { IndexedDbStorage } from "@earendil-works/pi-durable/storage/indexeddb";
import { indexedDbStore } from "../../dist/entries/indexeddb.js";
import { loop as piLoop } from "./peers/pi-durable.mjs";
import { loop } from "./peers/sele.mjs";

const LOOPS = {
  sele: (steps, variant, name) => loop(steps, variant, indexedDbStore(name)),
  "pi-durable": async (steps, variant, name) => piLoop(steps, variant, await IndexedDbStorage.open(name)),
};

/** The milliseconds that one run takes, in a new database. */
export async function sample(peer, steps, variant) {
  const job = await LOOPS[peer](steps, variant, crypto.randomUUID());
  const started = performance.now();
  const done = await job.run();
  const ms = performance.now() - started;
  await job.close?.();
  if (done !== steps) throw new Error(`${peer} did ${done} of ${steps}.`);
  return ms;
}
