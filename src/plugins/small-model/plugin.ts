// What a model of a few billion parameters needs to finish its work, and a large one does not. In place of the usual
// request it is asked short questions under a schema, and each answer is turned into an ordinary reply.

import {
  checkOptions,
  demand,
  type ModelCall,
  type ModelRequest,
  type Plugin,
  type Reply,
  textOf,
} from "../../kernel/index.ts";
import { answerRequest } from "./answer.ts";
import { doneFor } from "./log.ts";
import { filesNamed, findFirst, readFirst, toolsFound } from "./look-first.ts";
import { boundPlan, planSchema, plansCalls } from "./plans.ts";
import { asRequest, jsonIn, type Question } from "./question.ts";
import { stepQuestion } from "./steps.ts";
import type { Task } from "./task.ts";
import { fewerTools } from "./tools.ts";
import { allows, bound, CHANGES_FILES, wishQuestion } from "./wish.ts";

/** Each part is on unless it is set to `false`. */
export interface SmallModelOptions {
  /** Leaves the rarer built-in tools and options out of the request. */
  fewerTools?: boolean;
  /** Reads the files that a task is about, before the model can guess what they hold. */
  readFirst?: boolean;
  /** Beside `toolSearch`, searches for the task's tools, and offers those that are found. */
  findFirst?: boolean;
  /** Asks for the calls by narrow questions under a schema, and then for the answer. */
  constrained?: boolean;
  /** Holds each step of a `rewoo` plan to its tool's arguments. */
  plans?: boolean;
}

type Parts = Required<SmallModelOptions>;

const ALL: Parts = { fewerTools: true, readFirst: true, findFirst: true, constrained: true, plans: true };

/** With none of these tools, the work needs no question before it. */
const PREPARED = [...CHANGES_FILES, "read_file", "find_tools"];

/**
 * Helps a small model to use its tools, and keeps it from changing files when the request asks for no change.
 *
 * @example
 * createAgent({ model, tools: [codeTool()], plugins: [smallModel()] });
 */
export function smallModel(options: SmallModelOptions = {}): Plugin {
  checkOptions("smallModel", options, Object.keys(ALL) as (keyof Parts)[]);
  const on = { ...ALL };
  for (const [part, value = true] of Object.entries(options)) {
    demand(typeof value === "boolean", `smallModel's ${part} must be true or false.`);
    on[part as keyof Parts] = value;
  }

  const tasks = new WeakMap<object, Task>();
  function taskOf(call: ModelCall): Task {
    const { history, run } = call;
    const said = call.said.join("\n");
    const known = tasks.get(history);
    const task =
      known?.run === run && known.said === said ? known : { run, said, planned: [], avoided: [], circles: 0 };
    tasks.set(history, task);
    return task;
  }

  return {
    name: "smallModel",
    request(request, call) {
      const task = taskOf(call);
      const usual = { ...request, tools: toolsFor(request, call, task, on) };
      // Another plugin is trying the call again in another form, so the question has failed.
      if (call.changes.length) task.usual = true;
      if (on.plans && plansCalls(call) && !task.usual) usual.output = planSchema(call);
      const takesSteps = on.constrained && !task.usual && usual.tools.length > 0;
      task.question = task.usual ? undefined : firstQuestion(call, task, on);
      if (takesSteps) task.question ??= stepQuestion(usual, call, task);
      if (task.question) return asRequest(task.question, request);
      return takesSteps ? answerRequest(request, call, task) : usual;
    },
    // The answer to a question is not for the user's eyes.
    stream: (show, call) =>
      tasks.get(call.history)?.question ? (delta) => delta.type !== "text" && show(delta) : show,
    reply: (reply, call) => replyFor(reply, call, tasks.get(call.history) as Task),
    recover(error, call) {
      const task = tasks.get(call.history);
      // The server may have no constrained output, or none for this schema.
      if (!task || task.usual || !(task.question || plansCalls(call)) || !error.rejected) return undefined;
      task.usual = true;
      return call.attempt([]);
    },
  };
}

function toolsFor(
  { tools }: ModelRequest,
  call: ModelCall,
  { wish }: Task,
  on: Parts,
): ModelRequest["tools"] {
  const done = doneFor(call);
  const hasFiles = call.stored.index.size > 0 || done.some(({ name }) => name === "ls");
  const kept = (on.fewerTools ? fewerTools(tools, hasFiles) : tools).filter(({ name }) => allows(wish, name));
  const found = on.findFirst && kept.length ? toolsFound(done) : [];
  return found.length ? [...kept.filter(({ name }) => name !== "call_tool"), ...found] : kept;
}

/** The question before the work, unless it has been answered or no tool calls for it. */
function firstQuestion(call: ModelCall, task: Task, on: Parts): Question | undefined {
  const tools = plansCalls(call) ? call.scopeTools : call.tools;
  if (task.wish || !tools.some(({ name }) => PREPARED.includes(name))) return undefined;
  const named = filesNamed(call);
  return wishQuestion(call, on.readFirst && !named.length, (wish, picked) => {
    task.wish = wish;
    if (doneFor(call).length) return [];
    return [
      ...(on.readFirst ? readFirst(call, wish, [...named, ...picked]) : []),
      ...(on.findFirst ? findFirst(call) : []),
    ];
  });
}

function replyFor(reply: Reply, call: ModelCall, task: Task): Reply {
  if (reply.stop === "refusal") return reply;
  const { question, wish } = task;
  let { content, stop } = reply;
  if (!question && wish && plansCalls(call)) content = boundPlan(reply, wish, call);
  // A call stands even in reply to a question. It shows that the server does not hold the model to a schema.
  if (content.some(({ type }) => type === "tool-call")) task.usual = true;
  else if (question) {
    const meant = question.read(jsonIn(textOf(content)));
    task.usual = !meant;
    content = meant ?? [];
    // An empty reply is counted but never read, and the model is asked again.
    stop = content.length ? "end" : "continue";
  }
  // The strategy may have the model go on after its answer.
  if (!question) [task.isDone, task.circles] = [false, 0];
  const done = doneFor(call);
  content = content.map((part) => (part.type === "tool-call" ? bound(part, task.wish, done, call) : part));
  return { ...reply, content, stop };
}
