import { hostAgent } from "sele/cloudflare";
import { supportAgent } from "./agent.ts";
import { ownerOf } from "./owner.ts";

interface Env {
  AGENT: DurableObjectNamespace;
  TOKEN?: string;
  ANTHROPIC_API_KEY?: string;
}

const host = hostAgent<Env>({
  agent: (store, env) => supportAgent(store, env.ANTHROPIC_API_KEY),
  namespace: (env) => env.AGENT,
  authorize: (request, env) => ownerOf(request, env.TOKEN),
  // The demo page, as `npm start` serves it. Name your own page's origin here.
  cors: { origin: ["http://localhost:5173", "http://127.0.0.1:5173"] },
});

export const AgentObject = host.AgentObject;
export default { fetch: host.fetch } satisfies ExportedHandler<Env>;
