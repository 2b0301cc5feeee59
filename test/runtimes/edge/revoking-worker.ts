// A Worker whose test can revoke tokens and move the clock. A token is a name, and all names are the owner "ann".
import { createAgent } from "sele";
import { hostAgent } from "sele/cloudflare";
import { scriptedModel } from "sele/testing";

const revoked = new Set<string>();
const now = Date.now;
let skipped = 0;
let births = 0;
Date.now = () => now() + skipped;

const host = hostAgent({
  agent: (store) => createAgent({ model: scriptedModel(() => "Ok."), store }),
  namespace: (env) => env.AGENT,
  authorize: ({ url, headers }) =>
    new URL(url).hostname === "127.0.0.1" && !revoked.has(headers.get("token")) && "ann",
});

export class AgentObject extends host.AgentObject {
  constructor(state, env) {
    super(state, env);
    births++;
  }
}

export default {
  fetch(request, env) {
    const [, token] = request.url.split("/revoke/");
    if (!token) return host.fetch(request, env);
    revoked.add(token);
    skipped += 30_000;
    return Response.json(births);
  },
};
