// Never run: the type checker is the test.
import { toStandardJsonSchema } from "@valibot/to-json-schema";
import { type } from "arktype";
import { askUser, createAgent, type Model, tool } from "sele";
import * as v from "valibot";
import * as z from "zod";

declare const model: Model;

const refund = tool({
  name: "refund",
  description: "Refund an order.",
  input: z.object({ orderId: z.string(), amount: z.number() }),
  run: ({ orderId, amount }, { idempotencyKey }) => orderId.trim() + amount.toFixed() + idempotencyKey,
});
const ark = tool({ name: "ark", description: "", input: type({ n: "number" }), run: ({ n }) => n.toFixed() });
const vali = tool({
  name: "vali",
  description: "",
  input: toStandardJsonSchema(v.object({ s: v.string() })),
  // @ts-expect-error A string has no toFixed.
  run: ({ s }) => s.toFixed(),
});
const plain = tool({ name: "plain", description: "", input: { type: "object" }, run: ({ x }) => String(x) });
const typed = tool({ name: "typed", description: "", input: {}, run: ({ n }: { n: number }) => n + 1 });

const agent = createAgent({
  model,
  tools: [refund, ark, vali, plain, typed, askUser],
  interruptOn: {
    refund: (input) => input.amount > 50,
    // @ts-expect-error The input has no such field.
    ark: (input) => input.amount > 50,
    edit_file: ({ file_path }) => file_path.startsWith("/memories/"),
    delete_file: true,
    of_a_subagent: (input: { to: string }) => input.to.endsWith("@example.com"),
  },
  output: z.object({ total: z.number() }),
});

(await agent.run("Go")).output?.total.toFixed();
agent.thread("a").on("text", (event) => event.text.trim());
agent.on("tool_start", (event) => event.name.trim() + event.seq.toFixed() + event.threadId);
agent.on("*", (event) => event.type === "run_end" && event.result.usage.inputTokens);
createAgent({ model, interruptOn: { write_file: ({ content }) => content.length > 5 } });
