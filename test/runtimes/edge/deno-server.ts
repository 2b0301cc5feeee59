import { denoKvStore, resumeInterrupted } from "../../../src/entries/deno.ts";
import { createHandler } from "../../../src/entries/http.ts";
import { bearer, shopAgent } from "./agent.ts";
import { runCheck } from "./checks.ts";

const [port, database, shop] = Deno.args;
const kv = await Deno.openKv(database);
const store = denoKvStore(kv, { lease: 1500, poll: 50 });
const agent = shopAgent(store, shop);
const contextOf = ({ owner }) => `context of ${owner}`;
resumeInterrupted(agent, store, { context: contextOf, every: 200, attempts: 2 });

const handler = createHandler(agent, {
  authorize(request) {
    const owner = bearer(request);
    return owner && { owner, context: contextOf({ owner }) };
  },
  cors: { origin: "*" },
  allowImport: true,
});

const onListen = ({ port }) => console.log(JSON.stringify({ port }));
Deno.serve({ hostname: "127.0.0.1", port: Number(port), onListen }, async (request) => {
  if (request.url.includes("/check/")) return runCheck(request, denoKvStore(kv, { name: "checks" }));
  if (!request.url.includes("/inspect/")) return handler(request);
  const entries = await Array.fromAsync(kv.list({ prefix: ["checks", "data"] }));
  return Response.json({ keys: entries.map(({ key }) => key.at(-1)) });
});
