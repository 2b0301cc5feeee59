// A Worker for the tests of AG-UI on Durable Objects. Its model is scripted.
import { createAgent, textOf } from "sele";
import { hostAgent } from "sele/cloudflare";
import { scriptedModel } from "sele/testing";

const model = scriptedModel(
  ({ messages }) => {
    const [last] = messages.at(-1).content;
    if (last.type === "tool-result") return `You are in ${textOf(last.content)}.`;
    if (last.text === "Wait.") return { text: "word ".repeat(5000) };
    return last.text === "Where?" ? { calls: [{ name: "client_locate", input: {} }] } : `Heard ${last.text}`;
  },
  { delay: 1 },
);

const revoked = new Set();
const now = Date.now;
Date.now = () => now() + revoked.size * 30_000;

const host = hostAgent({
  agent: (store, _env, _address, frontendTools) => createAgent({ model, store, tools: frontendTools }),
  namespace: (env) => env.AGENT,
  authorize: ({ headers }) => !revoked.has(headers.get("authorization")) && headers.get("authorization"),
  basePath: "/api",
  agUi: true,
});

export class AgentObject extends host.AgentObject {
  state;
  constructor(state, env) {
    super(state, env);
    this.state = state;
  }

  fetch(request) {
    if (!request.url.endsWith("/keys")) return super.fetch(request);
    return Response.json([...this.state.storage.kv.list()].map(([key]) => key));
  }
}

export default {
  fetch(request, env) {
    if (request.url.endsWith("/keys")) return env.AGENT.getByName("t/ann/gone/").fetch(request);
    if (request.url.endsWith("/revoke")) return Response.json(revoked.add("eve").size);
    return host.fetch(request, env);
  },
};
