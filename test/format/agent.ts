// The agent that wrote the fixtures. Its scripted model goes by the request alone, so it can take up any of them.
import * as sele from "sele";
import { scriptedModel } from "sele/testing";
import { call, calls, firstText, lastText, resultsIn, simple } from "../support/kit.ts";

const PLANS = {
  planExecute: { steps: [{ id: "1", task: "Pay.", dependsOn: [] }] },
  rewoo: { steps: [{ id: "#E1", tool: "pay", input: { amount: 60 } }] },
};

const STRATEGIES = {
  planExecute: () => sele.planExecute({ checkpoint: true }),
  rewoo: () => sele.rewoo(),
  reflexion: () => sele.reflexion({ evaluate: ({ text }) => text.startsWith("Paid"), file: "/lessons.md" }),
  treeOfThoughts: () =>
    sele.treeOfThoughts({
      depth: 2,
      propose: () => ["Pay."],
      score: async (path, { scope }) =>
        path.length < 2 ? 0 : (await scope.call("pay", { amount: 60 })).value.length,
    }),
};

function reply(request, name: string) {
  const results = resultsIn(request);
  const { content } = request.messages.at(-1);
  if (request.output) return JSON.stringify(PLANS[name]);
  if (!request.tools.length) return "In short.";
  if (lastText(request) === "Again.") return "Once more.";
  if (name === "compacted") {
    const page = Number(results.at(-1)?.text.match(/page (\d+)/)[1] ?? 0) + 1;
    return page > 8 ? "Read." : calls(call("read", { page }));
  }
  if (content[0].type === "tool-result") return results.at(-1).text;
  if (name === "reflexion" && request.messages.length === 1) return "No.";
  if (name === "finished") {
    const thought = { type: "reasoning", text: "Hm.", provider: { signature: "signed" } };
    const write = {
      type: "tool-call",
      id: "a",
      name: "write_todos",
      input: { todos: [{ task: "Rest", status: "pending" }] },
    };
    return { content: [thought, write], stop: "end", usage: { inputTokens: 900, outputTokens: 20 } };
  }
  const delegates = name === "paused-in-subagent" && firstText(request) === "Go.";
  return calls(delegates ? call("task", { description: "Pay." }) : call("pay", { amount: 60 }));
}

export function fixtureAgent(name: string, store) {
  const paid = [];
  const model = scriptedModel((request) => reply(request, name));
  const options = {
    store,
    strategy: STRATEGIES[name]?.(),
    tools: [
      simple("pay", ({ amount }) => paid.push(amount) && `Paid ${amount}.`),
      simple("read", ({ page }) => `page ${page} ${"word ".repeat(page === 2 ? 900 : 300)}`),
    ],
    mounts: { "/memories/": sele.storeFiles(store, "memories") },
    memory: ["/memories/AGENTS.md"],
    interruptOn: { pay: true },
    compaction: { summarizeAt: 3000, evictOver: 800, keepMessages: 2 },
  };
  const agent = sele.createAgent({ ...options, model });
  return { agent, options, model, paid, thread: agent.thread("sæle/1", { owner: "ada" }) };
}
