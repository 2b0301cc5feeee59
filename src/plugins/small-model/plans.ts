// Help for the planners of `planExecute` and `rewoo`, which are known by the schema of their answer.

import {
  type JsonSchema,
  type Message,
  type ModelCall,
  type ModelRequest,
  type Reply,
  type ToolSpec,
  textOf,
} from "../../kernel/index.ts";
import { copiesExample } from "./examples.ts";
import { fewerTools } from "./fewer-tools.ts";
import { idsIn } from "./look-ups.ts";
import { callExamples, taskExamples } from "./plan-examples.ts";
import { inOneLine, jsonIn, objectOf } from "./question.ts";
import { said } from "./work.ts";

/** The planner's own instructions end with a sample plan. What follows is about an earlier plan. */
const INSTRUCTIONS = /^Tools:\n[\s\S]*?^\{"steps":.*/m;
const BEFORE_SCHEMA = "Give your final answer as JSON";
const ASKS_FOR_ANSWER = "Now answer the request from these results";
const MAX_TODOS = 12;

const PLANNERS = {
  tasks: {
    examples: taskExamples,
    order:
      "Plan the user's last request, in as few steps as will do. dependsOn lists the earlier steps that one needs.",
  },
  calls: {
    examples: callExamples,
    order:
      'Plan the user\'s last request. Say what is to do, then give every tool call. "#E1" is the result of that step, and "#E1.name" is one field of it.',
  },
};

/** Which planner is asking, if it is one with its usual prompt. */
export function plannerOf({ output, history }: ModelCall): keyof typeof PLANNERS | undefined {
  if (!output || !INSTRUCTIONS.test(textOf(history.task?.content ?? []))) return undefined;
  const fields = Object(output).properties?.steps?.items?.required?.join();
  if (fields === "id,task,dependsOn") return "tasks";
  return fields === "id,tool,input" ? "calls" : undefined;
}

/** Shorter instructions go in the system prompt, so that the request comes last, after examples of the same form. */
export function forPlanner(request: ModelRequest, call: ModelCall): ModelRequest | undefined {
  const planner = plannerOf(call);
  if (!planner) return undefined;
  const { examples, order } = PLANNERS[planner];
  const { task } = call.history;
  const prompt = textOf(task?.content ?? []);
  const tools = fewerTools(call.scopeTools).filter(({ name }) => prompt.includes(`\n- ${name}: `));
  const rest = prompt.replace(INSTRUCTIONS, "").trim();
  const messages = request.messages.flatMap((message, index) => {
    if (message === task) return rest ? said("user", rest) : [];
    return request.messages[index + 1] === task ? withIds(message, tools) : message;
  });

  return {
    ...request,
    system: [`${request.system.split(BEFORE_SCHEMA, 1)}${order} The tools:`, ...tools.map(inOneLine)].join(
      "\n",
    ),
    messages: [...examples(), ...(call.preface ? [said("user", call.preface)] : []), ...messages],
    output: planner === "calls" ? callsSchema(tools) : request.output,
  };
}

/** Told which argument an id is for, the model starts with the tool that takes it. */
function withIds(message: Message, tools: readonly ToolSpec[]): Message {
  const ids = idsIn(textOf(message.content), tools).map(([id, key]) => `The ${key} is ${id}.`);
  return ids.length
    ? { ...message, content: [...message.content, { type: "text", text: ids.join(" ") }] }
    : message;
}

/** A tool's own arguments, each of which may also be an earlier step's result. */
function inputSchema({ properties = {}, required = [], $defs }: JsonSchema): JsonSchema {
  // References would lead nowhere from inside the plan's schema.
  if ($defs) return { type: "object" };
  const fields = Object.entries(properties as Record<string, JsonSchema>).map(([key, own]) => [
    key,
    own.type === "string" && !own.enum
      ? { type: "string" }
      : { anyOf: [own, { type: "string", pattern: "^#E[0-9A-Za-z_.]+$" }] },
  ]);
  return { ...objectOf(Object.fromEntries(fields)), required };
}

/** The model first lists in words what is to do. It would still stop early, so there must be as many steps. */
function callsSchema(tools: readonly ToolSpec[]): JsonSchema {
  const id = { type: "string", pattern: "^#E[0-9]{1,3}$" };
  const task = { type: "string", maxLength: 150 };
  const anyOf = tools.map(({ name, input }) =>
    objectOf({ id, task, tool: { const: name }, input: inputSchema(input) }),
  );
  const planOf = (minItems: number, maxItems: number) =>
    objectOf({
      todo: { type: "array", items: task, minItems, maxItems },
      steps: { type: "array", items: { anyOf }, minItems },
    });
  return { type: "object", anyOf: [planOf(0, 1), planOf(2, 2), planOf(3, MAX_TODOS)] };
}

/** The plan as its strategy expects it, without the model's notes, and without steps that only copy the examples. */
export function tidyPlan(reply: Reply, call: ModelCall): Reply {
  const { steps } = jsonIn(textOf(reply.content));
  if (!Array.isArray(steps)) return reply;
  const paths = [...call.stored.index.keys()];
  const asked = call.history.messages.map(({ content }) => textOf(content)).join("\n");
  const own = steps.filter(
    (step) => !copiesExample({ asked, paths }, JSON.stringify(step)) && !savesEdit(step, steps),
  );
  const plan = {
    steps: plannerOf(call) === "calls" ? own.map((step) => ({ ...step, task: undefined })) : own,
  };
  return { ...reply, content: [{ type: "text", text: JSON.stringify(plan) }] };
}

type Planned = { tool?: string; input?: { file_path?: string } } | null;

/** "Save the change" would write over the file that the plan edits. */
const savesEdit = (step: Planned, steps: Planned[]): boolean =>
  step?.tool === "write_file" &&
  steps
    .slice(0, steps.indexOf(step))
    .some((earlier) => earlier?.tool === "edit_file" && earlier.input?.file_path === step.input?.file_path);

/** Left to itself, the model goes on giving advice until it is cut off. */
export function forSolver(request: ModelRequest): ModelRequest | undefined {
  const prompt = textOf(request.messages.at(-1)?.content ?? []);
  if (!prompt.includes(`\n\n${ASKS_FOR_ANSWER}.`) || request.output) return undefined;
  const brief = said("user", prompt.replace(ASKS_FOR_ANSWER, "$&, in as few sentences as will do"));
  return { ...request, messages: request.messages.with(-1, brief) };
}
