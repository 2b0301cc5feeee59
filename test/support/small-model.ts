// Scripted answers to the questions of `smallModel()`.
import { createAgent } from "sele";
import { smallModel } from "sele/plugins";
import { scriptedModel } from "sele/testing";
import { expectSendable } from "./kit.ts";

export const wants = (wish) => JSON.stringify({ wants: wish });
export const step = (name, input = {}) =>
  JSON.stringify({ missing: "a call", next: { name, arguments: input } });
export const answer = (value) => step("final_answer", { answer: value });
export const YES = '{"yes":true}';
export const NO = '{"yes":false}';

/** Runs one task, and checks that every request could have been sent to a strict server. */
export async function attempt(task, script, { given = {}, parts = {}, plugins = [], ...options } = {}) {
  const model = scriptedModel(script);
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
  output.properties.next.anyOf
    .map(({ properties }) => properties.name.const)
    .filter((name) => name !== "final_answer");
