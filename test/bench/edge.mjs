// Threads on Durable Objects, on local workerd with its storage on disk.
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { build } from "esbuild";
import { Miniflare } from "miniflare";
import { connect } from "../../dist/entries/http.js";

const THREADS = 200;
const STEPS = 10;
const LONG_RUN = 500;
const ROUNDS = 5;

// The model is scripted and instant. The input is the number of steps, each a tool call with a 1 KB result.
const WORKER = `
import { createAgent, tool } from "../../dist/index.js";
import { hostAgent } from "../../dist/entries/cloudflare.js";

const model = {
  id: "scripted",
  async generate({ messages }) {
    const step = (messages.length - 1) / 2;
    const call = { type: "tool-call", id: "", name: "work", input: { step } };
    const done = step === Number(messages[0].content[0].text);
    return { content: [done ? { type: "text", text: "Done" } : call], stop: "end" };
  },
};
const run = ({ step }, { threadId }) => (threadId + " " + step).padEnd(1024);
const tools = [tool({ name: "work", description: "Work.", input: { type: "object" }, run })];
const host = hostAgent({
  agent: (store) => createAgent({ model, tools, store, limits: { maxSteps: Infinity } }),
  namespace: (env) => env.AGENT,
  authorize: () => "bench",
});
export const AgentObject = host.AgentObject;
export default { fetch: host.fetch };`;

const { outputFiles } = await build({
  stdin: { contents: WORKER, resolveDir: fileURLToPath(new URL(".", import.meta.url)) },
  bundle: true,
  format: "esm",
  write: false,
});
const dir = mkdtempSync(join(tmpdir(), "sele-bench-"));
const start = () =>
  new Miniflare({
    cf: false,
    modules: [{ type: "ESModule", path: "worker.js", contents: outputFiles[0].text }],
    compatibilityDate: "2026-04-26",
    durableObjects: { AGENT: { className: "AgentObject", useSQLite: true } },
    durableObjectsPersist: dir,
  });

async function seconds(work) {
  const began = performance.now();
  await work();
  return (performance.now() - began) / 1000;
}

async function isWhole(thread) {
  const { status, events } = await thread.load();
  const results = events.filter(({ type }) => type === "tool_result");
  const inOrder = results.every(({ content }, step) => content[0].text.trim() === `${thread.id} ${step}`);
  return status === "done" && results.length === STEPS && inOrder;
}

let worker = start();
try {
  let agent = connect(await worker.ready);
  const runs = [];
  for (let round = 0; round <= ROUNDS; round++) runs.push(await seconds(() => agent.run(String(LONG_RUN))));
  const [fastest, , median, , slowest] = runs
    .slice(1)
    .sort((a, b) => a - b)
    .map((time) => ((time * 1000) / LONG_RUN).toFixed(2));
  console.log("On local workerd, through connect(), with an instant scripted model and 1 KB results");
  console.log(
    `  a step on a Durable Object: ${median} ms (${fastest} to ${slowest} over ${ROUNDS} runs of ${LONG_RUN} steps)`,
  );

  const ids = Array.from({ length: THREADS }, (_, index) => `thread-${index}`);
  const total = await seconds(() => Promise.all(ids.map((id) => agent.thread(id).run(String(STEPS)))));

  // What counts is what a new process finds on disk.
  await worker.dispose();
  worker = start();
  agent = connect(await worker.ready);
  const listed = new Set((await agent.threads({ limit: 1000 })).threads.map(({ id }) => id));
  const kept = await Promise.all(ids.map((id) => listed.has(id) && isWhole(agent.thread(id))));
  const lost = kept.filter((whole) => !whole).length;
  console.log(
    `  ${THREADS} threads at once, ${STEPS} steps each: ${total.toFixed(1)} s, ${lost} lost after a restart\n`,
  );
  if (lost) process.exitCode = 1;
} finally {
  await worker.dispose();
  rmSync(dir, { recursive: true });
}
