import { createAgent, type ModelRequest, textOf } from "sele";
import { scriptedModel } from "sele/testing";

/** Which part of a strategy is asking, told by its default prompt. */
const ROLES = {
  replan: "An earlier plan ran into trouble",
  plan: "Write a plan",
  rewoo: "Plan every tool call",
  step: "Your step: ",
  judge: "Judge this answer",
  reflect: "This attempt failed",
  propose: "different thoughts",
  score: "Check this reasoning",
  answer: "Now answer the request",
  retry: "Lessons from earlier attempts",
};

export const textsOf = ({ messages }: ModelRequest) => messages.map(({ content }) => textOf(content));

/** What a script goes by: the role and prompt, and the tool results and repairs since that prompt. */
export function situation({ messages }: Pick<ModelRequest, "messages">) {
  const isRepair = ({ content }) => textOf(content).startsWith("That answer cannot be used");
  const at = messages.findLastIndex(
    (each) => each.role === "user" && textOf(each.content) && !isRepair(each),
  );
  const prompt = textOf(messages[at].content);
  const since = messages.slice(at + 1);
  return {
    role: Object.keys(ROLES).find((role) => prompt.includes(ROLES[role])) ?? "task",
    prompt,
    step: prompt.split(ROLES.step)[1],
    results: since
      .flatMap(({ content }) => content)
      .flatMap((part) => (part.type === "tool-result" ? textOf(part.content) : [])),
    repairs: since.filter(isRepair).map(({ content }) => textOf(content)),
    all: messages.map(({ content }) => textOf(content)).join("\n"),
  };
}

export function replyFrom(script, now) {
  const reply = script[now.role];
  if (reply === undefined) throw new Error(`The script has no "${now.role}" for: ${now.prompt}`);
  return typeof reply === "function" ? reply(now) : reply;
}

/** A scripted model that goes by the request alone, with a reply or a function for each role. */
export function byRole(script) {
  const model = scriptedModel((request) => replyFrom(script, situation(request)));
  const asked = (role) => model.requests.map(situation).filter((now) => now.role === role);
  return Object.assign(model, { asked });
}

export function start(strategy, script, options = {}) {
  const model = byRole(script);
  return { model, thread: createAgent({ model, strategy, ...options }).thread("t") };
}

export const json = JSON.stringify;

/** A plan for planExecute, from `[id, task, ...dependsOn]`. */
export const plan = (...steps: string[][]) =>
  json({ steps: steps.map(([id, task, ...dependsOn]) => ({ id, task, dependsOn })) });

/** A plan for rewoo, from `[id, tool, input, after?]`. */
export const blueprint = (...steps: unknown[][]) =>
  json({ steps: steps.map(([id, tool, input, after]) => ({ id, tool, input, after })) });

export const judgement = (passed: boolean, score = passed ? 10 : 2, feedback = "") =>
  json({ feedback, passed, score });

export const statuses = (thread) =>
  Object.fromEntries(thread.state.plan.map(({ id, status }) => [id, status]));
