// What a model of a few billion parameters needs to finish its work, and a large one does not.
// The plugin keeps no state: each hook works out from the history where the task stands.

import {
  checkOptions,
  type Delta,
  demand,
  type Message,
  type ModelCall,
  type ModelRequest,
  type Part,
  type Plugin,
  type Reply,
  SeleError,
  type ToolCall,
  type ToolSpec,
  textOf,
} from "../../kernel/index.ts";
import { asAddition } from "./added-line.ts";
import { withExamples } from "./examples.ts";
import { fewerTools } from "./fewer-tools.ts";
import { searchBefore, withFound } from "./find-first.ts";
import { afterError, againstAnswer, againstCall, mustStop } from "./objections.ts";
import { pickCall } from "./pick-call.ts";
import { pickLine } from "./pick-line.ts";
import { withPlainReads } from "./plain-reads.ts";
import { forPlanner, forSolver, plannerOf, tidyPlan } from "./plans.ts";
import type { Question } from "./question.ts";
import { readsBefore, readsForAnswer, readsForCall } from "./read-first.ts";
import { MARK, objectionsIn, type Work, workOf } from "./work.ts";

/** Each part is on unless it is set to `false`. */
export interface SmallModelOptions {
  /** Leaves the rarer built-in tools and options out of the request. */
  fewerTools?: boolean;
  /** Starts each request with worked examples of the file tools and the code tool. */
  examples?: boolean;
  /** Reads the files that a task is about, before the model can guess what they hold. */
  readFirst?: boolean;
  /** Beside `toolSearch`, searches for the task's tools, and offers those that are found. */
  findFirst?: boolean;
  /** Of a reply's calls, runs only those to the same tool as the first. */
  oneTool?: boolean;
  /** Has the model go on after a failed call. */
  afterError?: boolean;
  /** Holds answers and calls against what was really done, and sends the model back if they do not agree. */
  checks?: boolean;
  /** Where the model is stuck, asks for the next call under a schema that allows nothing else. */
  constrained?: boolean;
  /** Shows the planners of `planExecute` and `rewoo` worked examples, and keeps their answers short. */
  plans?: boolean;
}

type Parts = Required<SmallModelOptions>;

const ALL: Parts = {
  fewerTools: true,
  examples: true,
  readFirst: true,
  findFirst: true,
  oneTool: true,
  afterError: true,
  checks: true,
  constrained: true,
  plans: true,
};

/** How often the model is sent back in one task. After that its replies stand. */
const MAX_OBJECTIONS = 3;

/**
 * Helps a small model to use its tools, and to finish what it was asked to do.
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
  const plans = (call: ModelCall) => on.plans && plannerOf(call);
  return {
    name: "smallModel",
    request(request, call) {
      if (call.tools.length) return fitRequest(request, call, on);
      return on.plans ? (forPlanner(request, call) ?? forSolver(request)) : undefined;
    },
    stream(show, call) {
      if (call.tools.length) return shown(show, workOf(call), on);
      return plans(call) ? () => {} : show;
    },
    reply(reply, call) {
      if (call.tools.length) return review(reply, call, on);
      return plans(call) ? tidyPlan(reply, call) : undefined;
    },
    recover: (error) => (error instanceof LookFirst ? error.reply : undefined),
  };
}

/** Stops a request before it is sent, so that `recover` can give these calls as the reply. */
class LookFirst extends SeleError {
  readonly reply: Reply;

  constructor(calls: ToolCall[]) {
    super("model_error", "The model is not asked until the task's files and tools have been looked up.");
    this.reply = { content: calls, stop: "end", usage: { inputTokens: 0, outputTokens: 0 } };
  }
}

function fitTools(tools: readonly ToolSpec[], work: Work, on: Parts): readonly ToolSpec[] {
  const kept = on.fewerTools ? fewerTools(tools) : tools;
  return on.findFirst ? withFound(kept, work) : kept;
}

/** The question that takes the place of the usual request, if one is due. */
function questionFor(work: Work, on: Parts): Question | undefined {
  return on.constrained ? (pickLine(work) ?? pickCall(work, fitTools(work.offered, work, on))) : undefined;
}

function fitRequest(request: ModelRequest, call: ModelCall, on: Parts): ModelRequest {
  const work = workOf(call);
  if (!work.deeds.length && !work.objections.length) {
    const looks = [...(on.readFirst ? readsBefore(work) : []), ...(on.findFirst ? searchBefore(work) : [])];
    if (looks.length) throw new LookFirst(looks);
  }
  const question = questionFor(work, on);
  if (question) return { ...request, ...question.request };

  let { system, messages } = on.examples ? withExamples(request, call.preface) : request;
  if (on.readFirst) messages = withPlainReads(messages, work.tools.includes("run_code"));
  return { ...request, system, tools: fitTools(request.tools, work, on), messages };
}

/** Listeners see neither the reply to a question nor the calls that will not run. */
function shown(show: (delta: Delta) => void, work: Work, on: Parts): (delta: Delta) => void {
  if (questionFor(work, on)) return () => {};
  let tool: string | undefined;
  return (delta) => {
    if (delta.type === "reset") tool = undefined;
    if (delta.type === "tool-input") tool ??= delta.name;
    if (delta.type !== "tool-input" || !on.oneTool || delta.name === tool) show(delta);
  };
}

async function review(given: Reply, call: ModelCall, on: Parts): Promise<Reply> {
  if (given.stop === "refusal" || given.stop === "continue") return given;
  const work = workOf(call);
  let reply = given;

  const question = !firstCall(reply) && questionFor(work, on);
  if (question) {
    const chosen = question.callIn(textOf(reply.content));
    if (!chosen) return sendBack(reply, call, "Answer with what you know.");
    reply = { ...reply, content: [chosen], stop: "end" };
  }

  const first = firstCall(reply);
  if (on.readFirst && !mustStop(work)) {
    const reads = first ? readsForCall(work, first) : await readsForAnswer(work);
    if (reads.length) return { ...reply, content: reads, stop: "end" };
  }

  const objection = first
    ? on.checks && (await againstCall(work, first))
    : (on.afterError && afterError(work)) || (on.checks && againstAnswer(work, textOf(reply.content)));
  if (objection && mayObject(work, objection)) return sendBack(reply, call, objection);

  const content = reply.content.flatMap((part): Part | [] => {
    if (part.type !== "tool-call") return part;
    // A call to another tool was written without the first one's result, so its arguments are often made up.
    if (on.oneTool && part.name !== first?.name) return [];
    return on.checks ? asAddition(work, part) : part;
  });
  return { ...reply, content };
}

const firstCall = ({ content }: Reply) => content.find((part) => part.type === "tool-call");

/** A model that has just heard an objection, and replies in the same way, may well be right. */
function mayObject(work: Work, objection: string): boolean {
  const isRepeat = objectionsIn(work.messages.at(-1)).includes(objection);
  return !isRepeat && work.objections.length < MAX_OBJECTIONS && !mustStop(work);
}

/** Stores the reply empty, so that it is counted but nobody reads it, and has the model asked again. */
function sendBack(reply: Reply, call: ModelCall, objection: string): Reply {
  const { messages } = call.history;
  const last = messages.at(-1);
  if (last?.role !== "user") return reply;
  const told: Message = {
    role: "user",
    content: [...last.content, { type: "text", text: MARK + objection }],
  };
  call.emit(
    { type: "revision", changes: [[messages.length - 1, told]] },
    { type: "warning", code: "sent_back", message: `The model was sent back: ${objection}` },
  );
  return { ...reply, content: [], stop: "continue" };
}
