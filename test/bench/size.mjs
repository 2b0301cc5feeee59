// What a page downloads.
import { builtinModules } from "node:module";
import { bundleParts, bundleSize } from "./bundle.mjs";
import { figure, table } from "./report.mjs";

const from = (entry, names) => `export { ${names} } from "../../dist/${entry}.js";`;
const CORE = from("entries/core", "createAgent, tool");
const SELE = from("index", "createAgent, tool");
const CLAUDE = from("entries/anthropic", "anthropic");

const PI = 'export { Agent } from "@earendil-works/pi-agent-core";';
const AI = 'export { ToolLoopAgent, tool } from "ai";';
const DEEP = 'export { createDeepAgent } from "deepagents"; export { tool } from "@langchain/core/tools";';

const BUNDLES = {
  "`sele/core`": CORE,
  "`sele`": SELE,
  "`sele` with Claude": SELE + CLAUDE,
  "pi-durable":
    'export { Harness, MemoryStorage, createRegistry, defineTool } from "@earendil-works/pi-durable";',
  "pi-agent-core": PI,
  "pi-agent-core with Claude": `${PI} export { anthropicProvider } from "@earendil-works/pi-ai/providers/anthropic";`,
  ai: AI,
  "ai with Claude": `${AI} export { createAnthropic } from "@ai-sdk/anthropic";`,
  deepagents: DEEP,
  "deepagents with Claude": `${DEEP} export { ChatAnthropic } from "@langchain/anthropic";`,
};

const PLUGINS = [
  "files",
  "jsonSchema",
  "compaction",
  "recovery",
  "subagents",
  "todos",
  "guard",
  "smallModel",
];
const OPTIONS = { external: ["re2js", "node:*", ...builtinModules] };

const kilobytes = (bytes) => figure(bytes / 1000, "KB");

export async function size() {
  const rows = [];
  const add = (name, { first, all }, base = { first: 0, all: 0 }) =>
    rows.push([name, kilobytes(first - base.first), kilobytes(all - base.all)]);
  for (const [name, entry] of Object.entries(BUNDLES)) add(name, await bundleSize(entry, OPTIONS));
  const core = await bundleSize(CORE, OPTIONS);
  for (const name of PLUGINS)
    add(
      `\`${name}()\` adds to the core`,
      await bundleSize(CORE + from("entries/plugins", name), OPTIONS),
      core,
    );
  const sele = await bundleSize(SELE, OPTIONS);
  for (const name of ["page", "use-chat", "proxy"]) {
    const entry = `export * from "../../dist/entries/${name}.js";`;
    add(`\`sele/${name}\` adds to \`sele\``, await bundleSize(SELE + entry, OPTIONS), sele);
  }
  add("re2js", { ...(await bundleSize('export { RE2JS } from "re2js";')), first: 0 });
  table(["Browser bundle, gzipped", "First load", "In all"], rows);

  const parts = await bundleParts(SELE, OPTIONS);
  table(
    ["In `sele`", "Minified"],
    parts.map(([name, bytes]) => [name, kilobytes(bytes)]),
  );
}
