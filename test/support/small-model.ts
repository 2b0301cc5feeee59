// Scripted answers to the questions of `smallModel()`.
import { createAgent } from "sele";
import { smallModel } from "sele/plugins";
import { scriptedModel } from "sele/testing";
import { expectSendable } from "./kit.ts";

export const wants = (wish) => JSON.stringify({ wants: wish });
/** Each is a name and its arguments. */
export const list = (...calls) =>
  JSON.stringify({ calls: calls.map(([name, input = {}]) => ({ name, arguments: input })) });
export const step = (name, input) => list([name, input]);
/** No more calls, and then the answer. */
export const answer = (text) => [list(), text];
export const fileText = (text) => JSON.stringify({ text });
export const times = (count) => JSON.stringify({ times: count });

/** Runs one task, and checks that every request could have been sent to a strict server. */
export async function attempt(task, script, { given = {}, parts = {}, plugins = [], ...options } = {}) {
  const model = scriptedModel(Array.isArray(script) ? script.flat() : script);
  const thread = createAgent({ model, plugins: [smallModel(parts), ...plugins], ...options }).thread("t");
  for (const [path, text] of Object.entries(given)) await thread.files.write(path, text);
  const events = [];
  thread.on("*", (event) => events.push(event));
  const result = await thread.run(task);
  for (const request of model.requests) expectSendable(request);
  const of = (type) => events.filter((event) => event.type === type);
  const paths = (await thread.files.list()).map(({ path }) => path);
  const files = Object.fromEntries(
    await Promise.all(paths.map(async (path) => [path, await thread.files.read(path)])),
  );
  return {
    requests: model.requests,
    thread,
    result,
    of,
    files,
    ran: of("tool_start").map(({ name }) => name),
  };
}

/** The tools that a step's schema lets the model choose from. */
export const choices = ({ output }) =>
  output.properties.calls.items.anyOf.map(({ properties }) => properties.name.const);
