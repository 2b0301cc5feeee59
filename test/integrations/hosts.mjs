// node test/integrations/hosts.mjs [FOLDER]
//
// Runs the samples of docs/servers.md on Next.js, Node and Bun, with a scripted model. It installs those in a scratch
// folder, so it needs the registry, and CI leaves it out. Run `npm run build` first.
import assert from "node:assert/strict";
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { fileURLToPath } from "node:url";
import { connect } from "sele/http";
import { freePort, startPostgres } from "../support/postgres.mjs";

const root = fileURLToPath(new URL("../..", import.meta.url));
const dir = process.argv[2] ?? mkdtempSync(join(tmpdir(), "sele-hosts-"));
const env = { ...process.env, NEXT_TELEMETRY_DISABLED: "1", DO_NOT_TRACK: "1", CRON_SECRET: "secret" };
const run = (program, ...args) =>
  execFileSync(program, args, { cwd: dir, env, stdio: ["ignore", "pipe", "inherit"] });
const bin = (name) => join(dir, "node_modules/.bin", name);

function write(name, text) {
  mkdirSync(dirname(join(dir, name)), { recursive: true });
  writeFileSync(join(dir, name), text);
}

for (const [, name, code] of readFileSync(join(root, "docs/servers.md"), "utf8").matchAll(
  /^```js (\S+)\n(.*?)^```/gms,
))
  write(name, code);
write(
  "app.js",
  `import { tool } from "sele";
  import { scriptedModel } from "sele/testing";
  export const userIdOf = () => "ann";
  const define = (name, rest) => tool({ name, description: name, input: { type: "object" }, ...rest });
  export const tools = [
    define("slow", { run: () => new Promise((resolve) => setTimeout(resolve, 9000, "Slow.")) }),
    define("nap", { steps: (_, scope) => scope.sleep(3000) }),
  ];
  export const model = scriptedModel(({ messages }) => {
    const [name, count = 0] = messages[0].content[0].text.split(" ");
    const made = messages.filter(({ role }) => role === "assistant").length;
    return made < Number(count) ? { calls: [{ name, input: { made } }] } : "All of it is done.";
  }, { delay: 50 });`,
);
write("package.json", '{ "type": "module" }');
const packed = run("npm", "pack", "--silent", "--ignore-scripts", root).toString().trim().split("\n").at(-1);
const packages = ["next@16", "react", "react-dom", "pg", "bun@1", "node@24", "@hono/node-server", "hono"];
run("npm", "install", "--no-audit", "--no-fund", `./${packed}`, ...packages);

const children = new Set();

async function start(program, args, path = "") {
  const port = await freePort();
  const child = spawn(bin(program), args, { cwd: dir, env: { ...env, PORT: port }, stdio: "inherit" });
  children.add(child);
  const url = `http://127.0.0.1:${port}`;
  const isUp = () =>
    fetch(`${url}${path}/threads`).then(
      ({ ok }) => ok,
      () => false,
    );
  while (!(await isUp())) {
    assert.equal(child.exitCode, null, `${program} did not start`);
    await sleep(200);
  }
  const kill = () => children.delete(child) && child.kill("SIGKILL") && once(child, "exit");
  return { url, kill, agent: connect(url + path) };
}

/** Streams a run, and then has a new process finish one that was asleep when the old was killed. */
async function onSqlite(program, file) {
  const first = await start(program, [file]);
  let text = "";
  for await (const event of first.agent.thread(`${program}-a`).stream("Hello"))
    text += event.type === "text" ? event.text : "";
  assert.equal(text, "All of it is done.");
  assert.equal((await first.agent.thread(`${program}-b`).run("nap 1")).status, "paused");
  await first.kill();
  const second = await start(program, [file]);
  // The listing opens no thread, so only `wake` can have done it.
  while ((await second.agent.threads()).threads.some(({ status }) => status !== "done")) await sleep(500);
  await second.kill();
  console.log(`${program}: a run streamed, and a timer outlived SIGKILL.`);
}

async function onNext() {
  run(bin("next"), "build");
  const launch = () => start("next", ["start", "-H", "127.0.0.1"], "/api/agent");
  const [a, b] = [await launch(), await launch()];
  const apart = (url, init) => fetch(init.method === "POST" ? url : String(url).replace(a.url, b.url), init);
  const watched = connect(`${a.url}/api/agent`, { fetch: apart }).thread("watched");
  await a.agent.thread("alone").send("slow 6");
  assert.equal((await watched.run("slow 6")).status, "done");

  assert.equal((await fetch(`${b.url}/api/cron`)).status, 401);
  const cron = ({ url }) => fetch(`${url}/api/cron`, { headers: { authorization: "Bearer secret" } });
  await Promise.all([cron(a), cron(b)]);
  for (const id of ["watched", "alone"]) {
    const { status, events } = await b.agent.thread(id).load();
    const results = events.filter(({ type, isError }) => type === "tool_result" && !isError);
    assert.deepEqual(
      [status, results.length, events.some(({ type }) => type === "run_resume")],
      ["done", 6, true],
    );
  }
  console.log("Next.js: on two instances, a client and cron each carried a run past the time limit.");
}

const postgres = await startPostgres();
env.DATABASE_URL = postgres.url;
try {
  rmSync(join(dir, "agent.db"), { force: true });
  await onSqlite("node", "node-server.js");
  await onSqlite("bun", "bun-server.js");
  await onNext();
} finally {
  for (const child of children) child.kill("SIGKILL");
  await postgres.remove();
  if (!process.argv[2]) rmSync(dir, { recursive: true });
}
