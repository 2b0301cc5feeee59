// npm run bench [-- size | durable | compare | own | growth | long | edge | code | documents | sql]
import { cpus } from "node:os";

const PARTS = {
  size: async () => (await import("./size.mjs")).size(),
  durable: async () => (await import("./durable.mjs")).durable(),
  compare: async () => (await import("./compare.mjs")).compare(),
  own: async () => (await import("./own.mjs")).own(),
  growth: async () => (await import("./long.mjs")).growth(),
  long: async () => (await import("./long.mjs")).long(),
  edge: () => import("./edge.mjs"),
  code: async () => (await import("./code.mjs")).code(),
  documents: async () => (await import("./documents.mjs")).documents(),
  sql: async () => (await import("./sql.mjs")).sql(),
};

const chosen = process.argv.length > 2 ? process.argv.slice(2) : Object.keys(PARTS);
const unknown = chosen.find((name) => !Object.hasOwn(PARTS, name));
if (unknown)
  throw new Error(`There is no benchmark "${unknown}". Choose from: ${Object.keys(PARTS).join(", ")}.`);

console.log(`Node ${process.versions.node} on ${cpus().length} × ${cpus()[0].model}\n`);
for (const name of chosen) await PARTS[name]();
