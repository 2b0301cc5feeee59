import type { DurableObjectNamespace } from "@cloudflare/workers-types";
import { anthropic } from "sele/anthropic";
import { hostAgent } from "sele/cloudflare";
import { copilot } from "./src/copilot.ts";

const host = hostAgent<{ AGENT: DurableObjectNamespace; API_KEY: string; TOKEN?: string }>({
  agent: (store, { API_KEY }) => copilot(anthropic({ apiKey: API_KEY }), store),
  namespace: (env) => env.AGENT,
  authorize: ({ headers }, { TOKEN }) =>
    TOKEN && headers.get("authorization") === `Bearer ${TOKEN}` ? "me" : undefined,
  cors: { origin: "http://localhost:5173" },
});

export const AgentObject = host.AgentObject;
export default { fetch: host.fetch };
