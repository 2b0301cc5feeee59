import { createAgent, type Plugin, type Store, storeFiles, textOf, tool } from "sele";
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

const DAY = 86_400_000;

const awaitPayment = tool({
  name: "await_payment",
  description: "Wait until an invoice is paid.",
  input: { type: "object", properties: { invoice: { type: "string" } }, required: ["invoice"] },
  background: true,
  steps: async (input: { invoice: string }, scope) =>
    (await scope.waitFor(`paid:${input.invoice}`, { timeout: 3 * DAY })) ?? "Not paid within three days.",
});

const giveVoucher = tool({
  name: "give_voucher",
  description: "Give the customer a voucher, if the shop's staff agree.",
  input: { type: "object", properties: { amount: { type: "number" } }, required: ["amount"] },
  background: true,
  run: (input: { amount: number }) => `A voucher for ${input.amount} is issued. (This is a demo.)`,
});

/** The script's call for a message that has one of these words. For any other, it asks for a refund. */
const SCRIPT = [
  { word: "invoice", text: "I will watch invoice 1042.", name: "await_payment", input: { invoice: "1042" } },
  { word: "voucher", text: "I will ask our staff.", name: "give_voucher", input: { amount: 20 } },
];
const OTHERWISE = { text: "May I refund order 1042?", name: "refund", input: { orderId: "1042" } };

/** Stands in for Claude when there is no key. */
const scripted = () =>
  scriptedModel(
    ({ messages }) => {
      const content = messages.at(-1)?.content ?? [];
      const last = content.at(-1);
      if (last?.type === "tool-result") return `[Scripted model] The tool said: ${textOf(last.content)}`;
      const said = textOf(content);
      // A job's outcome comes after a notice that says so.
      if (said.startsWith("[This is not the user"))
        return `[Scripted model] A job said: ${textOf(content.slice(1))}`;
      const { text, name, input } = SCRIPT.find(({ word }) => said.toLowerCase().includes(word)) ?? OTHERWISE;
      return {
        text: `[Scripted model] No API key is set, so I follow a script. ${text}`,
        calls: [{ name, input }],
      };
    },
    { delay: 30 },
  );

/**
 * A handler keeps a provider's words from its clients. This demo's client is whoever deployed it, and needs to know
 * why the model failed. Leave this out where your clients are customers.
 */
const tellsWhy: Plugin = {
  name: "tells-why",
  async recover({ code, reason }, call) {
    if (reason) await call.store({ type: "warning", code, message: `The model's provider said: ${reason}` });
    return undefined;
  },
};

export const supportAgent = (store: Store, apiKey?: string, baseURL?: string) =>
  createAgent({
    model: apiKey ? anthropic({ apiKey, baseURL }) : scripted(),
    system: "You handle support for a bike shop.",
    tools: [refund, awaitPayment, giveVoucher],
    interruptOn: { refund: true, give_voucher: { role: "staff", expiresIn: DAY } },
    plugins: [tellsWhy],
    store,
    mounts: { "/memories/": storeFiles(store, "memories") },
    memory: ["/memories/customer.md"],
  });
