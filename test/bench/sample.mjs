// Measures one library, in a process of its own so that none warms or litters another's heap. It is forked with
//   <peer> <loop|deltas|prompt|import> [size] [variant]
// and answers each message with one sample.
const [peer, measure, size, variant] = process.argv.slice(2);
const PACKAGES = { sele: "../../dist/index.js", pi: "@earendil-works/pi-agent-core" };
const WARM_UP_MS = 1000;

async function timed(work) {
  const started = performance.now();
  const value = await work();
  return { ms: performance.now() - started, value };
}

async function warmUp(prepare) {
  for (const until = performance.now() + WARM_UP_MS; performance.now() < until; ) {
    const job = await prepare(measure === "loop" ? 100 : 2000, variant);
    await job.run();
    await job.close?.();
    await new Promise(setImmediate);
  }
}

let isWarm = false;

async function sample() {
  if (measure === "import") return { ms: (await timed(() => import(PACKAGES[peer] ?? peer))).ms };
  const prepare = (await import(`./peers/${peer}.mjs`))[measure];
  if (measure === "prompt") return { characters: await prepare() };

  const isFirst = !isWarm;
  if (isFirst) await warmUp(prepare);
  isWarm = true;
  const job = await prepare(Number(size), variant);
  const { ms, value } = await timed(job.run);
  await job.close?.();
  if (value !== Number(size)) throw new Error(`${peer} did ${value} of ${size}.`);
  return { ms, stored: isFirst ? await job.stored?.() : undefined };
}

process.on("message", async () => process.send(await sample()));
