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

export const deed = (words) => JSON.stringify({ wants: words });
export const sorted = (looks, acts = []) =>
  JSON.stringify(
    Object.fromEntries([
      ...looks.map((name) => [name, "get information"]),
      ...acts.map((name) => [name, "make a change"]),
    ]),
  );

const DEEDS = { neither: "summarize", edit: "correct a file", delete: "delete a whole file" };
const isSecondOpinion = ({ output }) => output?.properties?.wants?.enum.includes(DEEDS.edit);

/** A scripted model that gives these replies, and stands by its wish when it is asked for a second opinion. */
export function steadyModel(script) {
  const replies = script.flat();
  let given = 0;
  return scriptedModel((request) =>
    isSecondOpinion(request) ? deed(DEEDS[JSON.parse(replies[given - 1]).wants]) : replies[given++],
  );
}

/** Runs one task, and checks that a strict server would take every request. `requests` has no second opinions. */
export async function attempt(
  task,
  script,
  { given = {}, parts = {}, plugins = [], steady = true, ...options } = {},
) {
  const model = !Array.isArray(script)
    ? scriptedModel(script)
    : steady
      ? steadyModel(script)
      : scriptedModel(script.flat());
  const requests = [];
  const noting = {
    name: "noting",
    request: (request) => void (isSecondOpinion(request) || requests.push(request)),
  };
  const thread = createAgent({ model, plugins: [smallModel(parts), ...plugins, noting], ...options }).thread(
    "t",
  );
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
    requests,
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
