import { BACKGROUND_CONTEXT as context } from "@earendil-works/chord/context";
import {
  createRegistry,
  defineExtension,
  defineTool,
  Harness,
  MemoryStorage,
} from "@earendil-works/pi-durable";
import { RESULT, TOOL } from "../workload.mjs";

// pi-durable asks for Node 22, and this is all that a run needs of it.
Promise.withResolvers ??= () => {
  const parts = {};
  parts.promise = new Promise((resolve, reject) => Object.assign(parts, { resolve, reject }));
  return parts;
};

const model = {
  id: "scripted",
  api: "scripted",
  provider: "scripted",
  input: ["text"],
  contextWindow: 1e9,
  maxTokens: 1e3,
};
const nothing = { input: 0, output: 0, cacheRead: 0, cacheWrite: 0 };
const usage = { ...nothing, totalTokens: 0, cost: { ...nothing, total: 0 } };

const assistant = (content, stopReason) => ({
  role: "assistant",
  content,
  stopReason,
  api: model.api,
  provider: model.provider,
  model: model.id,
  usage,
  timestamp: 0,
});

export async function loop(steps, _variant, storage = new MemoryStorage()) {
  let step = 0;
  let calls = 0;
  // Only what a run uses of pi-ai's `Models`, so that no provider's work is timed.
  const models = {
    getModel: () => model,
    getAuth() {},
    streamSimple() {
      const n = step++;
      const message =
        n < steps
          ? assistant([{ type: "toolCall", id: `call_${n}`, name: TOOL.name, arguments: { n } }], "toolUse")
          : assistant([{ type: "text", text: "Done." }], "stop");
      return Object.assign([{ type: "done", message }], { result: async () => message });
    },
  };
  const execute = async () => ++calls && { output: [{ type: "text", text: RESULT }] };
  const lookup = defineTool({
    name: TOOL.name,
    description: TOOL.description,
    parameters: TOOL.schema,
    execute,
  });
  const registry = createRegistry();
  registry.install(defineExtension({ name: "bench", tools: [lookup] }));
  const settings = { compaction: { enabled: false } };
  const harness = await Harness.open(storage, { models, registry, settings }, context);
  const root = await harness.root(context, {
    agent: { model: { provider: model.provider, modelId: model.id } },
  });
  return {
    async run() {
      const submission = await root.submit({ type: "input", content: "Go." }, context);
      const { status, detail } = await submission.wait(context);
      if (status !== "done") throw new Error(`pi-durable did not answer: ${detail}`);
      return calls;
    },
    close: () => harness.close(context),
  };
}
