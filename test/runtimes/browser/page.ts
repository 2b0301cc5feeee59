// What the browser tests load: the package, and a small app around a scripted model.
import { createAgent, type Model, storeFiles } from "sele";
import { indexedDbStore } from "sele/indexeddb";
import { relay, textOf } from "../../files/desk.ts";

export { storeFiles } from "sele";
export { toBase64 } from "sele/core";
export { directoryFiles } from "sele/disk";
export { indexedDbStore } from "sele/indexeddb";
export { runCase } from "../../files/conformance.ts";
export { codeOf, openDesk } from "../../files/desk.ts";
export { seeded } from "../../support/seeded.ts";

/** What happened in this tab since it loaded. */
export const log = { modelCalls: 0, effects: 0, system: "", heard: "", text: "" };

let openGate = () => {};
export const finishReply = () => openGate();

/** Scripted. It relays calls, except that "talk" starts a reply that lasts until `finishReply`. */
const model: Model = {
  id: "scripted",
  async generate(request, onDelta) {
    log.modelCalls++;
    log.system = request.system;
    log.heard = textOf(request.messages.at(-1).content);
    if (log.heard.startsWith("[") || !log.heard) return relay.generate(request, onDelta);
    if (log.heard !== "talk")
      return { content: [{ type: "text", text: `heard: ${log.heard}` }], stop: "end" };
    onDelta({ type: "text", text: "Hello" });
    await new Promise<void>((resolve, reject) => {
      openGate = resolve;
      request.signal.addEventListener("abort", () => reject(request.signal.reason));
    });
    onDelta({ type: "text", text: " there" });
    return { content: [{ type: "text", text: "Hello there" }], stop: "end" };
  },
};

export const store = indexedDbStore("app");
export const agent = createAgent({
  model,
  store,
  tools: [{ name: "effect", description: "Counts.", input: { type: "object" }, run: () => ++log.effects }],
  mounts: { "/memories/": storeFiles(store, "memories") },
  memory: ["/memories/AGENTS.md"],
  interruptOn: { write_file: true },
});

export const thread = agent.thread("shared");

/** Shows the thread, as a UI would. */
export function watch() {
  thread.on("text", (event) => {
    log.text += event.text;
  });
  thread.subscribe(() => {});
  return thread.load();
}
