// What a model of a few billion parameters needs to finish its work, and a large one does not. In place of the usual
// request it is asked short questions under a schema, and each answer is turned into an ordinary reply.

import {
  checkOptions,
  demand,
  type ModelCall,
  type ModelRequest,
  type Plugin,
  type Reply,
  type ToolCall,
  textOf,
} from "../../kernel/index.ts";
import { answerRequest } from "./answer.ts";
import { allowedTools, bound, CHANGES_FILES } from "./bounds.ts";
import { jsonIn } from "./json.ts";
import { doneFor, logOf, text } from "./log.ts";
import { filesNamed, findFirst, readFirst, toolsFound } from "./look-first.ts";
import { boundPlan, planSchema, plansCalls } from "./plans.ts";
import { takeSteps } from "./steps.ts";
import { make, type Question, type Task, type Work } from "./task.ts";
import { fewerTools } from "./tools.ts";
import { askForWish } from "./wish.ts";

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

/** A task, and how far the work on it has come. */
interface Progress extends Task {
  /** The user's words. Guidance adds to them, and so starts a new task. */
  said: string;
  work?: Work;
  /** The question that the work waits on. */
  open?: Question;
  /** The question of the latest request, if it was one. */
  asked?: Question;
  /** A question got no usable answer, so no more are asked. */
  usual?: boolean;
}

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

  const tasks = new WeakMap<object, Progress>();
  function taskFor(request: ModelRequest, call: ModelCall): Progress {
    const latest = { request, call, said: call.said.join("\n"), done: doneFor(call) };
    const known = tasks.get(call.history);
    const task =
      known?.call.run === call.run && known.said === latest.said ? Object.assign(known, latest) : latest;
    task.request = { ...request, tools: toolsFor(task, on) };
    tasks.set(call.history, task);
    return task;
  }

  return {
    name: "smallModel",
    request: (request, call) => requestFor(taskFor(request, call), on),
    // The answer to a question is not for the user's eyes.
    stream: (show, call) =>
      tasks.get(call.history)?.asked ? (delta) => delta.type !== "text" && show(delta) : show,
    reply: (reply, call) => replyFor(reply, tasks.get(call.history) as Progress),
    recover(error, call) {
      const task = tasks.get(call.history);
      // The server may have no constrained output, or none for this schema.
      if (!task || task.usual || !(task.asked || plansCalls(call)) || !error.rejected) return undefined;
      task.usual = true;
      return call.attempt([]);
    },
  };
}

function toolsFor({ request: { tools }, call, done }: Task, on: Parts): ModelRequest["tools"] {
  const hasFiles = call.stored.index.size > 0 || done.some(({ name }) => name === "ls");
  const kept = on.fewerTools ? fewerTools(tools, hasFiles) : tools;
  const found = on.findFirst && kept.length ? toolsFound(done) : [];
  return found.length ? [...kept.filter(({ name }) => name !== "call_tool"), ...found] : kept;
}

function* workOn(task: Task, on: Parts): Work {
  const { call } = task;
  const tools = plansCalls(call) ? call.scopeTools : call.tools;
  if (!task.wish && tools.some(({ name }) => PREPARED.includes(name))) {
    const about = yield* askForWish(task, filesNamed(call), on.readFirst);
    if (!task.done.length)
      yield* make([
        ...(on.readFirst ? readFirst(task, about) : []),
        ...(on.findFirst ? findFirst(call) : []),
      ]);
  }
  if (on.constrained) yield* takeSteps(task);
}

function requestFor(task: Progress, on: Parts): ModelRequest {
  const { call } = task;
  const request = { ...task.request, tools: allowedTools(task) };
  // Another plugin is trying the call again in another form, so the question has failed.
  if (call.changes.length) task.usual = true;
  task.asked = undefined;
  if (task.usual) return request;
  task.work ??= workOn(task, on);
  task.open ??= task.work.next().value as Question | undefined;
  task.asked = task.open;
  if (task.asked) {
    const { system, log, lines, output } = task.asked;
    const content = log ? logOf(task, log, lines) : [text(...lines)];
    return { ...request, system, messages: [{ role: "user", content }], tools: [], output };
  }
  if (on.plans && plansCalls(call)) return { ...request, output: planSchema(call) };
  return on.constrained && request.tools.length ? answerRequest(task) : request;
}

function replyFor(reply: Reply, task: Progress): Reply {
  if (reply.stop === "refusal") return reply;
  const { asked, wish, call } = task;
  let { content, stop } = reply;
  if (!asked && wish && plansCalls(call)) content = boundPlan(reply, task);
  // A call stands even in reply to a question. It shows that the server does not hold the model to a schema.
  if (content.some(({ type }) => type === "tool-call")) task.usual = true;
  else if (asked) {
    content = callsAfter(asked.read(jsonIn(textOf(content))), task);
    // An empty reply is counted but never read, and the model is asked again.
    stop = content.length ? "end" : "continue";
  }
  // The strategy may have the model go on after its answer.
  if (!asked) task.work = undefined;
  content = content.map((part) => (part.type === "tool-call" ? bound(part, task) : part));
  return { ...reply, content, stop };
}

/** Hands the work an answer, and gives the calls that this leads to. */
function callsAfter(meant: unknown, task: Progress): ToolCall[] {
  // The question is no longer open if another plugin turned down its first answer.
  if (meant === undefined || task.asked !== task.open) task.usual = true;
  const next = task.usual ? undefined : task.work?.next(meant).value;
  task.open = (!Array.isArray(next) && next) || undefined;
  return Array.isArray(next) ? next : [];
}
