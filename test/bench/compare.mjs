// Sele beside its peers.
import { builtinModules } from "node:module";
import { bundleParts, bundleSize } from "./bundle.mjs";
import { figure, table } from "./report.mjs";
import { inTurns, sampleOnce } from "./turns.mjs";

const PEERS = ["sele", "pi", "ai", "deepagents"];

const ENTRIES = {
  sele: [
    'export { createAgent, tool } from "../../dist/index.js";',
    'export { anthropic } from "../../dist/entries/anthropic.js";',
  ],
  pi: [
    'export { Agent } from "@earendil-works/pi-agent-core";',
    'export { anthropicProvider } from "@earendil-works/pi-ai/providers/anthropic";',
  ],
  ai: ['export { ToolLoopAgent, tool } from "ai";', 'export { createAnthropic } from "@ai-sdk/anthropic";'],
  deepagents: [
    'export { createDeepAgent } from "deepagents"; export { tool } from "@langchain/core/tools";',
    'export { ChatAnthropic } from "@langchain/anthropic";',
  ],
};

const CORE = 'export { createAgent, tool } from "../../dist/entries/core.js";';
const PLUGINS = [
  "files",
  "todos",
  "subagents",
  "compaction",
  "jsonSchema",
  "recovery",
  "guard",
  "smallModel",
];

const bytesOf = async (entry) =>
  (await bundleSize(entry, { external: ["re2js", "node:*", ...builtinModules] })).all;
const kilobytes = (bytes) => figure(bytes / 1000, "KB");
const sizes = (count) =>
  Promise.all(PEERS.map((peer) => bytesOf(ENTRIES[peer].slice(0, count).join("")).then(kilobytes)));

/** The core, and what each thing adds to it. */
async function coreSizes() {
  const core = await bytesOf(CORE);
  const rows = [
    ["sele/core", kilobytes(core)],
    ["sele/core with Claude", kilobytes(await bytesOf(CORE + ENTRIES.sele[1]))],
  ];
  for (const name of PLUGINS) {
    const both = await bytesOf(`${CORE} export { ${name} } from "../../dist/entries/plugins.js";`);
    rows.push([`${name}() adds`, kilobytes(both - core)]);
  }
  rows.push(["re2js, on demand", kilobytes((await bundleSize('export { RE2JS } from "re2js";')).all)]);
  table(["Browser bundle", "Gzipped"], rows);
}

const againstPi = (results, unit) =>
  results.map(({ ms }) => `${figure(ms, unit)} (${Number((ms / results[1].ms).toPrecision(2))}×)`);

export async function compare() {
  const steps = await inTurns([
    ...PEERS.map((peer) => [peer, "loop", 1000]),
    ["deepagents", "loop", 1000, "checkpoints"],
    ["sele", "loop", 1000, "subscriber"],
  ]);
  const [checkpoints, subscriber] = againstPi(steps, "µs").slice(PEERS.length);
  const deltas = await inTurns(PEERS.map((peer) => [peer, "deltas", 20_000]));
  const imports = await inTurns(
    PEERS.map((peer) => [peer, "import"]),
    { runs: 1 },
  );
  const growth = async (peer, ...variant) => {
    const [short, long] = await inTurns(
      [500, 5000].map((size) => [peer, "loop", size, ...variant]),
      { runs: 3 },
    );
    return `${(long.ms / 10 / short.ms).toFixed(2)}×`;
  };
  const prompt = async (peer) =>
    `${(await sampleOnce(peer, "prompt")).characters.toLocaleString("en")} characters`;

  table(
    ["Measure", ...PEERS],
    [
      ["Browser bundle", ...(await sizes(1))],
      ["The same with Claude", ...(await sizes(2))],
      ["Time per step at 1,000 steps", ...againstPi(steps, "µs").slice(0, PEERS.length)],
      ["The same with a state subscriber", subscriber, "", "", ""],
      ["The same with checkpoints", "", "", "", checkpoints],
      ["20,000 text deltas", ...againstPi(deltas, "ms")],
      ["Time per step at 5,000 steps, over that at 500", await growth("sele"), await growth("pi"), "", ""],
      ["The same with a state subscriber", await growth("sele", "subscriber"), "", "", ""],
      [
        "Stored after 1,000 steps",
        figure(steps[0].stored / 1e6, "MB"),
        "none",
        "none",
        figure(steps[4].stored / 1e6, "MB"),
      ],
      ["Default system prompt and tools", await prompt("sele"), "", "", await prompt("deepagents")],
      ["Cold import in Node", ...imports.map(({ ms }) => figure(ms, "ms"))],
    ],
  );

  await coreSizes();

  const parts = await bundleParts(ENTRIES.sele.join(""), { external: ["re2js"] });
  table(
    ["In the bundle with Claude", "Minified"],
    parts.map(([name, bytes]) => [name, figure(bytes / 1000, "KB")]),
  );
}
