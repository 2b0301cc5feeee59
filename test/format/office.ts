// The agent that wrote fixtures/2/office. Its scripted model makes the calls in a message, one a line: `pay {"amount":1}`.
import { askUser, createAgent, textOf } from "sele";
import { codeTool } from "sele/code";
import { jobTools } from "sele/plugins";
import { scriptedModel } from "sele/testing";

export const HOUR = 3_600_000;

function reply({ messages, tools }) {
  if (!tools.length) return "In short.";
  const { content } = messages.at(-1);
  const results = content.filter(({ type }) => type === "tool-result");
  if (results.length) return `Got: ${results.map((result) => textOf(result.content)).join(" | ")}`;
  const calls = Array.from(textOf(content).matchAll(/^(\w+) (\{.*\})$/gm), ([, name, input]) => ({
    name,
    input: JSON.parse(input),
  }));
  return calls.length ? { calls } : `re: ${textOf(content).split("\n").at(-1).slice(0, 80)}`;
}

/** `stall` is awaited by the tools that were in flight when the writing process died. */
export function officeAgent(store, stall?: Promise<never>) {
  const paid = [];
  const keys = [];
  const model = scriptedModel(reply);
  const simple = (name, rest) => ({ name, description: name, input: { type: "object" }, ...rest });
  async function pay({ amount, slow }, { idempotencyKey }) {
    keys.push(idempotencyKey);
    if (slow) await stall;
    return `Paid ${paid.push(amount) && amount}.`;
  }
  async function errand({ todo }, scope) {
    const said = [];
    for (const { call, input, sleep, signal, timeout } of todo) {
      if (call) said.push((await scope.call(call, input)).text);
      if (sleep) await scope.sleep(sleep);
      if (signal) said.push((await scope.waitFor(signal, { timeout })) ?? "Nothing came.");
    }
    return said.join(" ");
  }
  const agent = createAgent({
    model,
    store,
    tools: [
      simple("pay", { run: pay }),
      simple("charge", { run: pay, idempotent: true }),
      simple("refund", { run: pay, background: true }),
      simple("errand", { steps: errand }),
      simple("job", { steps: errand, background: true }),
      simple("move_card", {}),
      askUser,
      codeTool(),
      ...jobTools(),
    ],
    interruptOn: {
      pay: { when: ({ amount }) => amount > 50, role: "staff", expiresIn: 24 * HOUR },
      refund: true,
      move_card: true,
      write_file: ({ file_path }) => file_path.startsWith("/published/"),
      edit_file: ({ file_path }) => file_path.startsWith("/published/"),
      delete_file: ({ file_path }) => file_path.startsWith("/published/"),
    },
    compaction: { summarizeAt: 9000, keepMessages: 2 },
  });
  return {
    agent,
    model,
    paid,
    keys,
    open: (id = "t", turns?: number) => agent.thread(id, { owner: "ada", turns }),
  };
}
