import { BaseChatModel } from "@langchain/core/language_models/chat_models";
import { AIMessage, AIMessageChunk } from "@langchain/core/messages";
import { ChatGenerationChunk } from "@langchain/core/outputs";
import { tool } from "@langchain/core/tools";
import { convertToOpenAITool } from "@langchain/core/utils/function_calling";
import { MemorySaver } from "@langchain/langgraph";
import { createDeepAgent } from "deepagents";
import * as z from "zod";
import { RESULT, TOOL, words } from "../workload.mjs";

class Scripted extends BaseChatModel {
  constructor(reply, count) {
    super({});
    Object.assign(this, { reply, count });
  }
  // A window that is never reached keeps summarising off.
  get profile() {
    return { maxInputTokens: 1e12 };
  }
  _llmType() {
    return "scripted";
  }
  bindTools(tools) {
    this.bound = tools;
    return this;
  }
  async _generate(messages) {
    return { generations: [{ text: "", message: new AIMessage(this.reply(messages, this.bound)) }] };
  }
  async *_streamResponseChunks(_messages, _options, manager) {
    for await (const text of words(this.count)) {
      const chunk = new ChatGenerationChunk({ text, message: new AIMessageChunk(text) });
      yield chunk;
      await manager?.handleLLMNewToken(text, undefined, undefined, undefined, undefined, { chunk });
    }
  }
}

const input = { messages: [{ role: "user", content: "Go." }] };

const bytesIn = (value) =>
  value instanceof Uint8Array || typeof value === "string"
    ? value.length
    : Object.values(value ?? {}).reduce((sum, each) => sum + bytesIn(each), 0);

export function loop(steps, variant) {
  let step = 0;
  let calls = 0;
  const model = new Scripted(() => {
    const n = step++;
    return n < steps
      ? { content: "", tool_calls: [{ id: `call_${n}`, name: TOOL.name, args: { n } }] }
      : "Done.";
  });
  const lookup = tool(() => ++calls && RESULT, { ...TOOL, schema: z.object({ n: z.number() }) });
  const checkpointer = variant === "checkpoints" ? new MemorySaver() : undefined;
  const agent = createDeepAgent({ model, tools: [lookup], checkpointer });
  return {
    run: () =>
      agent.invoke(input, { recursionLimit: 1e6, configurable: { thread_id: "bench" } }).then(() => calls),
    stored: () => checkpointer && bytesIn([checkpointer.storage, checkpointer.writes]),
  };
}

export function deltas(count) {
  const agent = createDeepAgent({ model: new Scripted(undefined, count) });
  return {
    async run() {
      let heard = 0;
      for await (const [chunk] of await agent.stream(input, { streamMode: "messages" }))
        if (chunk.text) heard++;
      return heard;
    },
  };
}

export async function prompt() {
  let size;
  const model = new Scripted(([first], tools) => {
    const system = first.type === "system" ? first.text : "";
    size = system.length + JSON.stringify(tools.map((each) => convertToOpenAITool(each).function)).length;
    return "Done.";
  });
  await createDeepAgent({ model }).invoke(input);
  return size;
}
