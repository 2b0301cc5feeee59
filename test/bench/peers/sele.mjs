// The built package, by path: inside this folder its name would not resolve.
import { createAgent, memoryStore, tool } from "../../../dist/index.js";
import { RESULT, TOOL, words } from "../workload.mjs";

export function loopAgent(steps, store, { beforeStep, idempotent } = {}) {
  const counts = { steps: 0, calls: 0 };
  const model = {
    id: "scripted",
    async generate() {
      const n = counts.steps++;
      if (beforeStep) await beforeStep(n);
      const call = { type: "tool-call", id: `call_${n}`, name: TOOL.name, input: { n } };
      return { content: [n < steps ? call : { type: "text", text: "Done." }], stop: "end" };
    },
  };
  const { name, description, schema } = TOOL;
  const lookup = tool({ name, description, input: schema, idempotent, run: () => ++counts.calls && RESULT });
  const off = { limits: { maxSteps: Infinity }, compaction: { summarizeAt: Infinity } };
  return { agent: createAgent({ model, tools: [lookup], store, ...off }), counts };
}

export function loop(steps, variant, store = memoryStore()) {
  const { agent, counts } = loopAgent(steps, store, { idempotent: variant === "idempotent" });
  const thread = agent.thread("bench");
  if (variant === "subscriber") thread.subscribe((state) => state.usage.modelCalls);
  return {
    run: () => thread.run("Go.").then(() => counts.calls),
    stored: async () =>
      (await store.list("")).reduce((sum, [key, value]) => sum + key.length + value.length, 0),
  };
}

export function deltas(count) {
  const model = {
    id: "scripted",
    async generate(_request, onDelta) {
      let text = "";
      for await (const word of words(count)) {
        text += word;
        onDelta({ type: "text", text: word });
      }
      return { content: [{ type: "text", text }], stop: "end" };
    },
  };
  const thread = createAgent({ model }).thread("bench");
  let heard = 0;
  thread.on("text", () => heard++);
  return { run: () => thread.run("Go.").then(() => heard) };
}

export async function prompt() {
  let size;
  const generate = async ({ system, tools }) => {
    size = system.length + JSON.stringify(tools).length;
    return { content: [{ type: "text", text: "Done." }], stop: "end" };
  };
  await createAgent({ model: { id: "scripted", generate } }).run("Go.");
  return size;
}
