// One of the servers of three-instances.mjs. Its model is scripted, and goes by the request alone.
import { appendFileSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import pg from "pg";
import { createAgent, tool } from "sele";
import { createHandler } from "sele/http";
import { postgresStore } from "sele/sql";
import { scriptedModel } from "sele/testing";
import { serveInstance } from "../support/instance.mjs";

const [connectionString, ledger] = process.argv.slice(2);
const define = (name, rest) => tool({ name, description: name, input: { type: "object" }, ...rest });

async function pay({ tag }) {
  appendFileSync(ledger, `${tag}\n`);
  await sleep(30);
  return "Paid.";
}
const payAfter = (wait) => async (input, scope) => {
  await wait(scope);
  return (await scope.call("pay", input)).text;
};

const tools = [
  define("pay", { run: pay }),
  define("refund", { run: pay }),
  define("watch", { background: true, steps: payAfter((scope) => scope.waitFor("paid")) }),
  define("nap", { steps: payAfter((scope) => scope.sleep(500)) }),
];

const model = scriptedModel(
  ({ messages }) => {
    const [, name, tag] = /^(pay|refund|watch|nap) (\S+)$/.exec(messages.at(-1).content[0].text ?? "") ?? [];
    return name ? { calls: [{ name, input: { tag } }] } : "That is done.";
  },
  { delay: 5 },
);

const store = postgresStore(new pg.Pool({ connectionString }), { lease: 3000 });
const agent = createAgent({ model, tools, store, interruptOn: { refund: true } });
const onError = (error) => error.code === "store_error" || console.error(error);
const handler = createHandler(agent, { authorize: () => "ann", allowSignals: true, onError });

serveInstance(async (request) => {
  if (!request.url.endsWith("/cron")) return handler(request);
  await agent.wake({ onError }).catch(onError);
  return new Response();
});
