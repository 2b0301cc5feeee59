// The agent that wrote the fixtures of format 2. A message such as `pay {"amount":1}` has its scripted model make that call.
import { createAgent } from "sele";
import { codeTool } from "sele/code";
import { jobTools, toolSearch } from "sele/plugins";
import { scriptedModel } from "sele/testing";
import { simple } from "../support/kit.ts";
import { reply } from "./stories.ts";

export function secondAgent(store, turns?: number) {
  const paid = [];
  const model = scriptedModel((request) => (request.tools.length ? reply(request) : "In short."));
  const pay = ({ amount }) => `Paid ${paid.push(amount) && amount}.`;
  const watch = async ({ signal }, scope) =>
    (await scope.call("pay", { amount: await scope.waitFor(signal) })).text;
  const nest = async ({ depth }, scope) =>
    (await (depth ? scope.call("nest", { depth: depth - 1 }) : scope.call("pay", { amount: 70 }))).text;
  const options = {
    store,
    tools: [
      simple("pay", pay),
      simple("watch", undefined, { steps: watch, background: true }),
      simple("nest", undefined, { steps: nest }),
      codeTool(),
      ...jobTools(),
    ],
    plugins: [toolSearch([simple("wire", pay)])],
    subagents: [{ name: "clerk", description: "Pays.", system: "Clerk", background: true }],
    interruptOn: { pay: { when: ({ amount }) => amount > 50, role: "staff" }, wire: true },
    compaction: { summarizeAt: 9000, keepMessages: 2 },
  };
  const agent = createAgent({ ...options, model });
  return { agent, options, model, paid, thread: agent.thread("t", { owner: "ada", turns }) };
}
