import { Agent } from "@earendil-works/pi-agent-core";
import { RESULT, TOOL, words } from "../workload.mjs";

const model = { id: "scripted", api: "scripted", provider: "scripted" };

const assistant = (content, stopReason) => ({ role: "assistant", content, stopReason, timestamp: 0 });

/** pi reads a reply as an async iterable that also has the final message. */
const streamOf = (message, events) => Object.assign(events, { result: async () => message });

export function loop(steps) {
  let step = 0;
  let calls = 0;
  const execute = async () => ++calls && { content: [{ type: "text", text: RESULT }], details: {} };
  const agent = new Agent({
    initialState: { model, tools: [{ ...TOOL, label: TOOL.name, parameters: TOOL.schema, execute }] },
    streamFn() {
      const n = step++;
      const message =
        n < steps
          ? assistant([{ type: "toolCall", id: `call_${n}`, name: TOOL.name, arguments: { n } }], "toolUse")
          : assistant([{ type: "text", text: "Done." }], "stop");
      return streamOf(message, [{ type: "done", message }]);
    },
  });
  return { run: () => agent.prompt("Go.").then(() => calls) };
}

export function deltas(count) {
  const partial = assistant([{ type: "text", text: "" }], "stop");
  // Written out rather than as a second generator, which would add a cost that the others do not have.
  const source = words(count);
  let started = false;
  const events = {
    [Symbol.asyncIterator]: () => events,
    next() {
      if (!started) {
        started = true;
        return { value: { type: "start", partial } };
      }
      return source.next().then(({ done, value: delta }) => {
        if (done) return { value: { type: "done", message: partial } };
        partial.content[0].text += delta;
        return { value: { type: "text_delta", contentIndex: 0, delta, partial } };
      });
    },
  };
  const agent = new Agent({ initialState: { model }, streamFn: () => streamOf(partial, events) });
  let heard = 0;
  agent.subscribe((event) => void (event.assistantMessageEvent?.type === "text_delta" && heard++));
  return { run: () => agent.prompt("Go.").then(() => heard) };
}
