// A board's agent, in this process or behind the handler. Its model is scripted.
import { createAgent, memoryStore, textOf, tool } from "sele";
import { connect, createHandler } from "sele/http";
import { scriptedModel } from "sele/testing";
import * as z from "zod";
import { call, calls, noClock } from "../support/kit.ts";

export const moveCard = (extra = {}) =>
  tool({
    name: "move",
    description: "Move a card.",
    input: z.object({ id: z.string(), column: z.string().default("done") }),
    ...extra,
  });

/** `move a b` moves those cards, and any results are then repeated. Anything else is echoed. */
export function boardScript({ messages }) {
  const { content } = messages.at(-1);
  if (content[0].type === "tool-result") return content.map((result) => textOf(result.content)).join(" ");
  const [verb, ...ids] = textOf(content).split(" ");
  if (verb === "delegate") return calls(call("task", { description: `move ${ids.join(" ")}` }));
  return verb === "move" ? calls(...ids.map((id) => call("move", { id }))) : `Heard ${textOf(content)}`;
}

export const PLACES = ["local", "remote"] as const;

/** `tab()` is the agent as one more tab has it. */
export function setUp(place, { script = boardScript as never, delay = 0, ...options } = {}) {
  const model = script.generate ? script : scriptedModel(script, { delay });
  const store = memoryStore();
  const make = () => createAgent({ model, store, tools: [moveCard()], plugins: [noClock], ...options });
  const handler = createHandler(make(), { authorize: () => "ann", onError() {} });
  const fetch = (url, init) => handler(new Request(url, init));
  const tab = place === "local" ? make : () => connect("http://127.0.0.1", { fetch });
  return { model, store, tab, handler };
}
