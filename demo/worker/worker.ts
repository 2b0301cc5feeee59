import { hostAgent } from "sele/cloudflare";
import { supportAgent } from "./agent.ts";
import { callerOf, OWNER, type Tokens } from "./owner.ts";
import { isWebhook, webhook } from "./webhook.ts";

interface Env extends Tokens {
  AGENT: DurableObjectNamespace;
  ANTHROPIC_API_KEY?: string;
  /** For a gateway in front of Claude. */
  ANTHROPIC_BASE_URL?: string;
}

const host = hostAgent<Env>({
  agent: (store, env) => supportAgent(store, env.ANTHROPIC_API_KEY, env.ANTHROPIC_BASE_URL),
  namespace: (env) => env.AGENT,
  authorize: callerOf,
  // The demo page, as `npm start` serves it. Name your own page's origin here.
  cors: { origin: ["http://localhost:5173", "http://127.0.0.1:5173"] },
});

export const AgentObject = host.AgentObject;
export default {
  fetch: (request, env) =>
    isWebhook(request) ? webhook(request, host.connect(env, OWNER), env) : host.fetch(request, env),
} satisfies ExportedHandler<Env>;
