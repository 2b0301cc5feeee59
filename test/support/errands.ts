// An agent for the race and crash tests. Its scripted model goes by the request alone, so any process can take over.
import { createAgent, textOf } from "sele";
import { scriptedModel } from "sele/testing";
import { call, calls, expectSendable, simple } from "./kit.ts";

/** A message `tool tag` has the model call that tool with that tag. Anything else it answers at once. */
function script(request) {
  expectSendable(request);
  const [part] = request.messages.at(-1).content;
  if (part.type === "tool-result") return `Done: ${textOf(part.content)}`;
  const [, name, tag] = /^(pay|ask|edit|steps|nap|timer|watch|review) (\S+)$/.exec(part.text) ?? [];
  // A rewind to guidance that came in mid-call drops that call, and the model heeds the note that it stays done.
  const staysDone = new RegExp(`"tag":"${tag}[a-c]?"`);
  if (request.messages.some(({ content }) => staysDone.test(textOf(content)))) return "Noted.";
  if (name === "edit") return calls(call("append", { tag }));
  if (name === "review") return calls(call("task", { subagent_type: "clerk", description: `ask ${tag}` }));
  return name ? calls(call(name, { tag })) : "Noted.";
}

/** `effects` has the tag and the idempotency key of every payment. */
export function errands(pause = async () => {}) {
  const effects = [];
  const paying = (name) =>
    simple(name, async ({ tag }, { idempotencyKey }) => {
      effects.push({ tag, key: idempotencyKey });
      await pause();
      return `paid ${tag}`;
    });
  const pay = async (scope, tag, tool = "pay") => (await scope.call(tool, { tag })).text;
  const steps = (name, take, background) =>
    simple(name, undefined, { steps: ({ tag }, scope) => take(scope, tag), background });
  const tools = [
    paying("pay"),
    paying("ask"),
    simple("append", ({ tag }, { files }) => files.update("/log", (log = "") => `${log}${tag}\n`), {
      idempotent: true,
    }),
    steps("steps", async (scope, tag) => [
      ...(await Promise.all([pay(scope, `${tag}a`), pay(scope, `${tag}b`, "ask")])),
      await scope.ask("Well?"),
      await pay(scope, `${tag}c`),
    ]),
    steps("nap", (scope, tag) => scope.sleep(20).then(() => pay(scope, tag))),
    steps("timer", (scope, tag) => scope.sleep(20).then(() => pay(scope, tag)), true),
    steps("watch", (scope, tag) => scope.waitFor("news").then(() => pay(scope, tag)), true),
  ];
  const subagents = [{ name: "clerk", description: "Reviews.", background: true }];
  const model = scriptedModel(async (request) => pause().then(() => script(request)));
  return {
    effects,
    model,
    open: (store) => createAgent({ model, store, tools, subagents, interruptOn: { ask: true } }),
  };
}
