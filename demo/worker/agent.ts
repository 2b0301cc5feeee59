import { createAgent, type Store, storeFiles, textOf, tool } from "sele";
import { anthropic } from "sele/anthropic";
import { scriptedModel } from "sele/testing";

// Nothing here knows where it runs: ../deno serves this same agent.

const refund = tool({
  name: "refund",
  description: "Refund an order.",
  input: { type: "object", properties: { orderId: { type: "string" } }, required: ["orderId"] },
  run: (input: { orderId: string }) =>
    `Order ${input.orderId} is refunded. (This is a demo: no money moved.)`,
});

/** Stands in for Claude when there is no key. Whatever it is told, it asks for one refund. */
const scripted = () =>
  scriptedModel(
    ({ messages }) => {
      const result = messages.at(-1)?.content.at(-1);
      if (result?.type === "tool-result") return `[Scripted model] The tool said: ${textOf(result.content)}`;
      return {
        text: "[Scripted model] No API key is set, so I follow a script. May I refund order 1042?",
        calls: [{ name: "refund", input: { orderId: "1042" } }],
      };
    },
    { delay: 30 },
  );

export const supportAgent = (store: Store, apiKey?: string) =>
  createAgent({
    model: apiKey ? anthropic({ apiKey }) : scripted(),
    system: "You handle support for a bike shop.",
    tools: [refund],
    interruptOn: { refund: true },
    store,
    mounts: { "/memories/": storeFiles(store, "memories") },
    memory: ["/memories/customer.md"],
  });
