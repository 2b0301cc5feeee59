import { createAgent, memoryStore, textOf } from "sele";
import { codeTool } from "sele/code";
import { jobTools } from "sele/plugins";
import { scriptedModel } from "sele/testing";
import { vi } from "vitest";
import { call, calls, expectSendable, never, simple } from "./kit.ts";

export const DAY = 86_400_000;
/** Needs fake timers. */
export const pass = (ms = 0) => vi.advanceTimersByTimeAsync(ms);

/** A message such as `pay {"n":1}` has the scripted model make that call, and `;` parts several. */
function obey(request) {
  expectSendable(request);
  const [part] = request.messages.at(-1).content;
  if (part.type === "tool-result") return `result: ${textOf(part.content)}`;
  const orders = part.text.split(";").flatMap((each) => {
    const [, name, input] = /^(\w+) (\{.*\})$/.exec(each) ?? [];
    return name ? call(name, JSON.parse(input)) : [];
  });
  return orders.length ? calls(...orders) : "Ok.";
}

/** A shop whose `paid` has each payment as it was made, with its idempotency key and its context. */
export function world(options = {}) {
  const paid = [];
  const pay = ({ n }, { idempotencyKey: key, context }) => `paid ${paid.push({ n, key, context }) && n}`;
  const watch = (_, scope) => scope.waitFor("paid");
  async function order({ n, ms }, scope) {
    await scope.waitFor("paid");
    if (ms) await scope.sleep(ms);
    return (await scope.call("pay", { n })).text;
  }
  const tools = [
    simple("pay", pay),
    simple("pay_later", pay, { background: true }),
    simple("hang", (...args) => pay(...args) && never(), { idempotent: true }),
    simple("look", () => "seen", { readOnly: true }),
    simple("wait", undefined, { steps: watch }),
    simple("watch", undefined, { steps: watch, background: true }),
    simple("order", undefined, { steps: order }),
    simple("order_later", undefined, { steps: order, background: true }),
    codeTool(),
    ...jobTools(),
    ...(options.tools ?? []),
  ];
  const model = options.model ?? scriptedModel(obey);
  const store = options.store ?? memoryStore();
  const agent = (own = store) => createAgent({ ...options, model, store: own, tools });
  const main = agent();
  /** All that the model was last sent. */
  const told = () =>
    model.requests
      .at(-1)
      .messages.map(({ content }) => textOf(content))
      .join("\n");
  return {
    paid,
    keys: () => new Set(paid.map(({ key }) => key)).size,
    told,
    model,
    store,
    agent,
    main,
    thread: main.thread("t"),
  };
}

export const seqOf = ({ state }, text) => state.messages.find(({ content }) => textOf(content) === text).seq;
