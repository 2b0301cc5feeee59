// The page of the elements' tests. Every model is scripted, and the server of a remote thread runs in the page too.
import "sele/elements";
import "sele/inspector";
import * as sele from "sele";
import { connect, createHandler } from "sele/http";
import { jobTools, recorder } from "sele/plugins";
import { scriptedModel } from "sele/testing";

export { recorder, scriptedModel, sele };

/** What the tools have done. */
export const effects = [];
export const violations = [];
addEventListener("securitypolicyviolation", (event) => violations.push(event.effectiveDirective));

const object = (properties) => ({ type: "object", properties });
const effect = (name, properties, more = {}) =>
  sele.tool({
    name,
    description: name,
    input: object(properties),
    run(input) {
      effects.push([name, input]);
      return { receipt: "R-77", forTheModel: true };
    },
    ...more,
  });

export const tools = [
  effect("refund", { order: { type: "string" }, amount: { type: "number", maximum: 100 } }),
  effect("send_mail", { to: { type: "string" } }),
  effect("find_order", { order: { type: "string" } }, { readOnly: true }),
  effect("broken", {}, { run: () => Promise.reject(new Error("ECONNRESET at db-7")) }),
  effect("slow", {}, { run: () => new Promise(() => {}) }),
  { name: "move_card", description: "Runs in the page.", input: object({ column: { type: "string" } }) },
  sele.askUser,
  ...jobTools(),
];

/** The line to the server. `losing` lets a request through and loses its answer. */
export const line = { down: false, losing: false, streams: new Set<AbortController>() };

export function cut() {
  line.down = true;
  for (const stream of line.streams) stream.abort();
}

function remotely(agent, { retryFor, ...options }) {
  const handler = createHandler(agent, { authorize: () => "me", onError() {}, ...options });
  async function fetch(url, init) {
    if (line.down) throw new TypeError("Failed to fetch");
    const response = await handler(new Request(url, init));
    if (line.losing && init.method === "POST") {
      cut();
      throw new TypeError("Failed to fetch");
    }
    const stream = new AbortController();
    line.streams.add(stream);
    return new Response(response.body?.pipeThrough(new TransformStream(), stream), response);
  }
  return connect(location.origin, { fetch, retryFor });
}

export let model: ReturnType<typeof scriptedModel>;
export let agent: sele.Agent;
export let chat: HTMLElementTagNameMap["sele-chat"];

/** Puts a chat in the page. With `remote`, which has the handler's options, its thread is a remote one. */
export function show(script, { remote, modelOptions, props, ...options } = {} as never) {
  model = scriptedModel(script, modelOptions);
  agent = sele.createAgent({ model, tools, interruptOn: { refund: true }, ...options });
  const thread = (remote ? remotely(agent, remote) : agent).thread("t");
  chat = Object.assign(document.createElement("sele-chat"), { thread }, props);
  document.querySelector("main").replaceChildren(chat);
}

export function inspect(props) {
  document
    .querySelector("main")
    .replaceChildren(Object.assign(document.createElement("sele-inspector"), props));
}
