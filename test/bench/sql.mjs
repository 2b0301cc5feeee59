// What Sele costs on a PostgreSQL server on loopback, which flushes every commit. The models are scripted.
import { setTimeout as sleep } from "node:timers/promises";
import pg from "pg";
import { connect, createHandler } from "../../dist/entries/http.js";
import { postgresStore } from "../../dist/entries/sql.js";
import { createAgent, memoryStore, tool } from "../../dist/index.js";
import { startInstance } from "../support/instance.mjs";
import { noPostgres, startPostgres } from "../support/postgres.mjs";
import { figure, median, table, time } from "./report.mjs";
import { RESULT, TOOL } from "./workload.mjs";

const say = (text) => ({ content: [{ type: "text", text }], stop: "end" });
const chatting = { id: "scripted", generate: async () => say(RESULT.slice(0, 512)) };

/** A step is a reply, a call's start and its result. Its share of starting and ending the run is counted too. */
async function step(client) {
  const STEPS = 200;
  const ROUNDS = 9;
  const lookup = tool({
    name: TOOL.name,
    description: TOOL.description,
    input: TOOL.schema,
    run: () => RESULT,
  });
  const generate = async ({ messages: { length } }) =>
    length > 2 * STEPS
      ? say("Done.")
      : { content: [{ type: "tool-call", id: "", name: TOOL.name, input: { n: length } }], stop: "end" };
  const agent = createAgent({
    model: { id: "scripted", generate },
    tools: [lookup],
    store: postgresStore(client, { table: "steps" }),
    limits: { maxSteps: Infinity },
    compaction: { summarizeAt: Infinity },
  });
  await client.query("CREATE TABLE bare (key text PRIMARY KEY, value text)");
  let made = 0;
  async function inserts() {
    for (let count = 0; count < STEPS; count++) {
      for (const length of [250, 150, 1200])
        await client.query("INSERT INTO bare VALUES ($1, $2)", [
          String(made++),
          RESULT.padEnd(length).slice(0, length),
        ]);
    }
  }
  // In turns, so that a slow moment of the disk meets both.
  const [own, bare] = [[], []];
  for (let round = 0; round < 3 * ROUNDS; round++) {
    own.push((await time(() => agent.run("Go."), { rounds: 1 })) / STEPS);
    bare.push((await time(inserts, { rounds: 1 })) / STEPS);
  }
  const compare = (name, from, to) => {
    const [ours, theirs] = [median(own.slice(from, to)), median(bare.slice(from, to))];
    return [name, `${figure(ours, "ms")} against ${figure(theirs, "ms")}, or ${figure(ours / theirs, "×")}`];
  };
  return [
    compare("A step, against three bare inserts on the same connection", ROUNDS),
    compare("The same in a new process, while V8 is still compiling", 0, ROUNDS),
  ];
}

/** Replies of one second start at once, each after the watching instance has been idle long enough to slow down. */
async function streaming(url) {
  const start = () => startInstance(new URL("sql-instance.mjs", import.meta.url), url);
  const [runner, watcher] = await Promise.all([start(), start()]);
  const delays = [];
  const thread = connect(watcher.url).thread("t");
  const stop = thread.on("text", ({ text }) => {
    for (const written of text.trim().split(" ")) delays.push(Date.now() - written);
  });
  try {
    for (let round = 0; round < 10; round++) {
      await sleep(2100 + round * 50);
      await connect(runner.url).thread("t").run("Go.");
    }
    await sleep(1000);
  } finally {
    stop();
    await Promise.all([runner.kill(), watcher.kill()]);
  }
  if (delays.length < 500) throw new Error("Some text never came.");
  delays.sort((a, b) => a - b);
  const at = (share) => figure(delays[Math.floor(delays.length * share)], "ms");
  return [["Text reaches a client on another instance: median, 95th percentile", `${at(0.5)}, ${at(0.95)}`]];
}

async function idle(client) {
  let queries = 0;
  const store = postgresStore({ query: (...args) => ++queries && client.query(...args) });
  const agent = createAgent({ model: chatting, store });
  const stops = Array.from({ length: 100 }, (_, index) => agent.thread(`idle-${index}`).subscribe(() => {}));
  await sleep(3000);
  queries = 0;
  await sleep(5000);
  const perSecond = queries / 5;
  for (const stop of stops) stop();
  return [["Queries a second, for an instance that watches 100 idle threads", String(perSecond)]];
}

/** Builds threads in memory, which is quicker, and copies their entries. */
async function fill(client, name, threads, turns) {
  const memory = memoryStore();
  const agent = createAgent({ model: chatting, store: memory });
  const thread = agent.thread("t", { owner: "ada" });
  for (let turn = 0; turn < turns; turn++) await thread.run(`${turn}: ${RESULT.slice(0, 512)}`);
  for (let other = 1; other < threads; other++)
    await agent.thread(`o${other}`, { owner: "ada" }).run("Hello.");
  const entries = await memory.list("");
  const store = postgresStore(client, { table: name });
  while (entries.length) await store.write({ put: entries.splice(0, 2000) });
  return name;
}

const MESSAGES = 30;

/** Each message goes to an instance that has just started. The tables take turns. */
async function oneMore(client, tables) {
  const costs = tables.map(() => ({ queries: 0, read: 0, times: [] }));
  for (let round = 0; round < MESSAGES; round++) {
    for (const [index, name] of tables.entries()) {
      const cost = costs[index];
      async function query(...args) {
        const result = await client.query(...args);
        cost.queries++;
        for (const { value = "" } of result.rows) cost.read += value.length;
        return result;
      }
      const store = postgresStore({ query }, { table: name });
      const handler = createHandler(createAgent({ model: chatting, store }), { authorize: () => "ada" });
      const body = JSON.stringify({ input: RESULT.slice(0, 512) });
      const request = { method: "POST", headers: { "content-type": "application/json" }, body };
      const send = async () => {
        const response = await handler(new Request("http://bench/threads/t/run", request));
        if ((await response.json()).status !== "done") throw new Error("The message failed.");
      };
      cost.times.push(await time(send, { rounds: 1 }));
      await sleep(5);
    }
  }
  return costs.map(({ queries, read, times }) => [
    figure(median(times), "ms"),
    String(Math.round(queries / MESSAGES)),
    figure(read / MESSAGES / 1000, "KB"),
  ]);
}

const SIZES = [
  ["500 turns", 1, 500],
  ["5,000 turns", 1, 5000],
  ["1,000 threads stored", 1000, 1],
  ["10,000 threads stored", 10_000, 1],
];

export async function sql() {
  if (noPostgres) return console.log("The sql benchmark needs Debian's postgresql, or POSTGRES_BIN.\n");
  const server = await startPostgres();
  const client = new pg.Pool({ connectionString: server.url, max: 1 });
  try {
    table(
      ["On Postgres", "Result"],
      [...(await step(client)), ...(await streaming(server.url)), ...(await idle(client))],
    );
    const tables = [];
    for (const [, threads, turns] of SIZES)
      tables.push(await fill(client, `size${tables.length}`, threads, turns));
    const costs = await oneMore(client, tables);
    table(
      ["One more message, with", "Time", "Queries", "Read"],
      SIZES.map(([name], index) => [name, ...costs[index]]),
    );
  } finally {
    await client.end();
    await server.remove();
  }
}
