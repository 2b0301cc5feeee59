import { stepCountIs, ToolLoopAgent, tool } from "ai";
import * as z from "zod";
import { RESULT, TOOL, words } from "../workload.mjs";

const usage = { inputTokens: { total: 0 }, outputTokens: { total: 0 } };
const scripted = { specificationVersion: "v3", provider: "scripted", modelId: "scripted", supportedUrls: {} };

export function loop(steps) {
  let step = 0;
  let calls = 0;
  async function doGenerate() {
    const n = step++;
    const call = {
      type: "tool-call",
      toolCallId: `call_${n}`,
      toolName: TOOL.name,
      input: JSON.stringify({ n }),
    };
    const [part, unified] = n < steps ? [call, "tool-calls"] : [{ type: "text", text: "Done." }, "stop"];
    return { content: [part], finishReason: { unified }, usage, warnings: [] };
  }
  const lookup = tool({
    ...TOOL,
    inputSchema: z.object({ n: z.number() }),
    execute: () => ++calls && RESULT,
  });
  const agent = new ToolLoopAgent({
    model: { ...scripted, doGenerate },
    tools: { lookup },
    stopWhen: stepCountIs(steps + 1),
  });
  return { run: () => agent.generate({ prompt: "Go." }).then(() => calls) };
}

export function deltas(count) {
  async function* parts() {
    yield { type: "text-start", id: "0" };
    for await (const delta of words(count)) yield { type: "text-delta", id: "0", delta };
    yield { type: "text-end", id: "0" };
    yield { type: "finish", finishReason: { unified: "stop" }, usage };
  }
  const agent = new ToolLoopAgent({
    model: { ...scripted, doStream: async () => ({ stream: ReadableStream.from(parts()) }) },
  });
  return {
    async run() {
      let heard = 0;
      for await (const _ of (await agent.stream({ prompt: "Go." })).textStream) heard++;
      return heard;
    },
  };
}
