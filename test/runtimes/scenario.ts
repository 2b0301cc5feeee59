// One run through most of the kernel, as any runtime must do it. The model behind `baseURL` is scripted.
import { createAgent, memoryStore, storeFiles, tool } from "sele";
import { anthropic } from "sele/anthropic";
import * as z from "zod";

const store = memoryStore();
const refund = tool({
  name: "refund",
  description: "Refund an order.",
  input: z.object({ amount: z.number() }),
  timeout: 10_000,
  run: ({ amount }) => ({ refunded: amount }),
});

// Made at the top of the module, where a Worker allows no I/O, timer or random value.
let model: ReturnType<typeof anthropic>;
const agents = [0, 1].map(() =>
  createAgent({
    model: { id: "claude", generate: (request, onDelta) => model.generate(request, onDelta) },
    store,
    tools: [refund],
    mounts: { "/memories/": storeFiles(store, "memories") },
    interruptOn: { refund: ({ amount }) => amount > 50 },
    output: { type: "object", properties: { ok: { type: "boolean" } }, required: ["ok"] },
  }),
);

export async function scenario(baseURL: string) {
  model = anthropic({ apiKey: "test-key", baseURL, dangerouslyAllowBrowser: true });
  const [before, after] = agents.map((agent) => agent.thread("order"));
  await before.files.write("/orders.txt", "order 7: 60 kr\r\n");
  const { pending } = await before.run("Refund order 7.");

  let streamed = "";
  const off = after.on("text", ({ agent, text }) => (streamed += agent === "main" ? text : ""));
  const { status, output, usage } = await after.resume(pending.map(({ id }) => ({ id, action: "approve" })));
  off();
  return {
    pending: pending.map(({ name, agent }) => [name, agent]),
    status,
    output,
    streamed,
    modelCalls: usage.modelCalls,
    remembered: await agents[0].thread("next").files.read("/memories/log.md"),
  };
}
