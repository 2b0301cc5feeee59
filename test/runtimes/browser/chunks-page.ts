// Each case needs a part of Sele that is loaded on demand. The models are scripted, and go by the request alone.
import { createAgent, SeleError, textOf } from "sele";
import { indexedDbStore } from "sele/indexeddb";
import { scriptedModel } from "sele/testing";

const pay = {
  name: "pay",
  description: "Pays.",
  input: { type: "object", required: ["amount"] },
  run: () => `Payment ${++localStorage.payments}.`,
};

function reply({ messages, tools }) {
  if (!tools.length) return "In short.";
  const [part] = messages.at(-1).content;
  if (part.type === "tool-result") return textOf(part.content);
  const said = textOf(messages.at(-1).content);
  if (said.startsWith("{")) return { calls: [JSON.parse(said)] };
  const all = JSON.stringify(messages);
  if (said === "Refuse." && all.includes("Poison."))
    throw new SeleError("model_error", "Refused.", { rejected: true });
  return all.includes("In short.") ? "Summarised." : "Ok.";
}

const agent = createAgent({
  model: scriptedModel(reply),
  store: indexedDbStore("chunks"),
  tools: [pay],
  compaction: { summarizeAt: 5000, keepMessages: 1 },
});

const outcome = (running) =>
  running.then(
    ({ text }) => text,
    ({ code }) => code,
  );

export async function run(id: string, inputs: string[]) {
  localStorage.payments = 0;
  const thread = agent.thread(id);
  await thread.files.write("/a.txt", "A needle.");
  for (const input of inputs.slice(0, -1)) await thread.run(input);
  return outcome(thread.run(inputs.at(-1)));
}

export const fork = (id: string) =>
  outcome(
    agent
      .thread(id)
      .fork()
      .then((copy) => copy.resume()),
  );

export const resume = (id: string) => outcome(agent.thread(id).resume());

/** The same in a service worker, which may not import, and so is bundled as one file. */
if ("Clients" in globalThis) {
  Object.assign(globalThis, { localStorage: {} });
  addEventListener("message", async ({ data: [id, inputs], ports }) =>
    ports[0].postMessage(await run(id, inputs)),
  );
}
