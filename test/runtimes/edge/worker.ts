import { durableObjectStore, hostAgent } from "sele/cloudflare";
import { bearer, shopAgent } from "./agent.ts";
import { runCheck } from "./checks.ts";

/** Local workerd takes larger values than Cloudflare does, so the documented 2 MB is enforced here. */
function strictly(state) {
  const { kv } = state.storage;
  const put = kv.put.bind(kv);
  kv.put = (key, value) => {
    if (key.length + 2 * (value.length ?? 0) > 2_000_000) throw new Error("SQLITE_TOOBIG");
    put(key, value);
  };
  Object.defineProperty(state.storage, "kv", { value: kv });
  return state;
}

let sharded: unknown;
const host = hostAgent({
  agent(store, env) {
    sharded = store;
    return shopAgent(store, env.SHOP);
  },
  namespace: (env) => env.AGENT,
  authorize: bearer,
  context: ({ owner }) => `context of ${owner}`,
  cors: { origin: "*" },
  allowImport: true,
  alarmEvery: 300,
  attempts: 2,
});

export class AgentObject extends host.AgentObject {
  state;
  constructor(state, env) {
    super(strictly(state), env);
    this.state = state;
  }

  async fetch(request) {
    const { storage } = this.state;
    if (request.url.includes("/check/sharded/")) {
      await super.fetch(new Request("https://agent/threads", { headers: { "sele-owner": "ann" } }));
      return runCheck(request, sharded);
    }
    if (request.url.includes("/check/")) return runCheck(request, durableObjectStore(storage));
    if (!request.url.includes("/inspect/")) return super.fetch(request);
    return Response.json({
      keys: [...storage.kv.list()].map(([key]) => key),
      alarm: await storage.getAlarm(),
    });
  }
}

export default {
  async fetch(request, env) {
    const [, route, ...rest] = new URL(request.url).pathname.split("/");
    if (route === "check") return env.AGENT.getByName(rest[0]).fetch(request);
    if (route === "inspect") return env.AGENT.getByName(rest.join("/")).fetch(request);
    if (route === "webhook") return Response.json(await host.connect(env, "ann").thread("hook").run("[]"));
    return host.fetch(request, env);
  },
};
