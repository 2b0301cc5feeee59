// npm run soak:instances [-- THREADS SEED]
//
// Three server processes share one Postgres, and each request goes to any of them. Threads do approvals, signals and
// timers, while the processes are killed in turn and the database crashes once.
import assert from "node:assert/strict";
import { mkdtempSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import fc from "fast-check";
import pg from "pg";
import { allThreads, createAgent } from "sele";
import { connect } from "sele/http";
import { postgresStore } from "sele/sql";
import { scriptedModel } from "sele/testing";
import { startInstance } from "../support/instance.mjs";
import { startPostgres } from "../support/postgres.mjs";

const [THREADS = 500, SEED = 29] = process.argv.slice(2).map(Number);
const AT_ONCE = 40;
const KILLS = 20;
/** Only against a hang. Nothing that is checked depends on time. */
const GIVE_UP = Date.now() + 20 * 60_000;

const dice = fc.sample(fc.noBias(fc.nat(2)), { seed: SEED, numRuns: 9973 });
let rolls = 0;
const anyOfThree = () => dice[rolls++ % dice.length];

const dir = mkdtempSync(join(tmpdir(), "sele-soak-"));
const ledger = join(dir, "ledger");
const postgres = await startPostgres();
const pool = new pg.Pool({ connectionString: postgres.url });
const store = postgresStore(pool);
const start = () => startInstance(new URL("shop-instance.mjs", import.meta.url), postgres.url, ledger);
const instances = await Promise.all([start(), start(), start()]);

const deal = (url, init) =>
  fetch(String(url).replace("http://127.0.0.1:1", instances[anyOfThree()].url), init);
const client = connect("http://127.0.0.1:1", { fetch: deal });

/** Every request has an id, so a client may send it until it is acknowledged. */
async function insist(request) {
  for (;;) {
    try {
      return await request();
    } catch (error) {
      const isPassing = ["store_error", "server_unreachable", "thread_busy"].includes(error.code);
      if (!isPassing || Date.now() > GIVE_UP) throw error;
      await sleep(200);
    }
  }
}

let finished = 0;
const approvals = new Map();

async function customer(id) {
  const thread = client.thread(id);
  const { pending } = await insist(() => thread.run(`refund ${id}-refund`, { id: "refund" }));
  assert.equal(pending.length, 1, `${id} should wait for an approval`);
  await insist(() => thread.resume([{ id: pending[0].id, action: "approve" }]));
  approvals.set(id, pending[0].id);
  await insist(() => thread.send(`watch ${id}-watch`, { id: "watch" }));
  await insist(() => thread.send(`nap ${id}-nap`, { id: "nap" }));
  await insist(() => thread.send(`pay ${id}-later`, { id: "later", at: Date.now() + 1000 }));
  await insist(() => thread.signal("paid", id, { id: "paid" }));
  finished++;
}

/** It goes by how many threads are through, so that a slow machine sees as much trouble as a fast one. */
async function trouble() {
  for (let kill = 1; kill <= KILLS; kill++) {
    while (finished < (THREADS * kill) / (KILLS + 1)) await sleep(10);
    const index = anyOfThree();
    assert.equal(await instances[index].kill(), "SIGKILL", "An instance crashed by itself");
    instances[index] = await start();
    if (kill === KILLS / 2) await postgres.stop().then(postgres.start);
  }
}

/** Nothing but the cron route takes over what the dead left. */
async function untilAllIsDone() {
  for (;;) {
    const open = [];
    for await (const thread of allThreads(store))
      if (thread.status !== "done" || thread.jobs) open.push(thread);
    const due = await store.list("w/");
    if (!open.length && !due.length) return;
    assert(Date.now() < GIVE_UP, `These never ended: ${JSON.stringify([open, due])}`);
    await sleep(1000);
  }
}

async function check(ids) {
  const effects = readFileSync(ledger, "utf8").trim().split("\n");
  const paid = new Set(effects);
  assert.deepEqual(effects, [...paid], "An effect ran twice");
  const agent = createAgent({ model: scriptedModel([]), store });
  let unknown = 0;
  for (const id of ids) {
    const { status, events, jobs, inbox } = await agent.thread(id, { owner: "ann" }).load();
    const of = (type) => events.filter((event) => event.type === type);
    assert.deepEqual([id, status, jobs, inbox], [id, "done", [], []]);
    assert.deepEqual(
      of("decision").map(({ decision }) => decision.id),
      [approvals.get(id)],
    );
    assert.deepEqual(
      of("signal").map(({ data }) => data),
      [id],
    );
    const runs = of("run_start").flatMap(({ runId, messageId, fromJob }) =>
      fromJob ? "outcome" : (messageId ?? runId),
    );
    assert.deepEqual([id, runs.sort()], [id, ["later", "nap", "outcome", "refund", "watch"]]);
    assert.deepEqual([id, of("run_end").filter(({ reason }) => reason)], [id, []]);
    for (const tag of ["refund", "watch", "nap", "later"].map((what) => `${id}-${what}`)) {
      const starts = of("tool_start").filter(
        ({ name, input }) => /pay|refund/.test(name) && input.tag === tag,
      );
      assert.equal(starts.length, 1, `${tag} should start once, in ${JSON.stringify(events)}`);
      // A call that was in flight when its process died may or may not have had its effect, and says so.
      if (of("tool_result").find((result) => result.id === starts[0].id).outcome === "unknown") unknown++;
      else assert(paid.has(tag), `${tag} was lost`);
    }
  }
  return `${effects.length} effects, none twice; ${unknown} calls were cut off and reported as unknown`;
}

const began = Date.now();
const cron = setInterval(() => deal("http://127.0.0.1:1/cron").catch(() => {}), 1000);
try {
  const ids = Array.from({ length: THREADS }, (_, index) => `t${index}`);
  const queue = [...ids];
  const lane = async () => {
    while (queue.length) await customer(queue.shift());
  };
  await Promise.all([trouble(), ...Array.from({ length: AT_ONCE }, lane)]);
  await untilAllIsDone();
  const seconds = Math.round((Date.now() - began) / 1000);
  console.log(
    `${THREADS} threads, ${KILLS} kills and a database crash in ${seconds} s: ${await check(ids)}.`,
  );
} catch (error) {
  console.error(error);
  process.exitCode = 1;
} finally {
  clearInterval(cron);
  await Promise.all(instances.map(({ kill }) => kill()));
  await postgres.remove();
  rmSync(dir, { recursive: true });
  // After a failure, other lanes are still asking.
  process.exit();
}
