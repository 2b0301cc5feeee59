// The ReWOO strategy.

import {
  checkOptions,
  messageOf,
  type Observation,
  type PlanStep,
  type Scope,
  type Strategy,
  type ToolSpec,
} from "../kernel/index.ts";
import { flawIn, runGraph, stepTools } from "./graph.ts";
import { planMender } from "./plan-form.ts";
import { bullets, lines, objectOf, setback, withPrompts } from "./shared.ts";
import { asText, substitute, variablesIn } from "./variables.ts";

export interface RewooOptions {
  prompts?: Partial<typeof PROMPTS>;
}

/** What the planner writes. */
interface Plan {
  steps: { id: string; tool: string; input: object; after?: string[] }[];
}

interface Step extends PlanStep {
  tool: string;
  input: object;
}

/** To the planner, the model is one more tool. */
const ASK_MODEL: ToolSpec = {
  name: "ask_model",
  description: "Ask a language model to extract, compare or write something. It sees only the prompt.",
  input: objectOf({ prompt: { type: "string" } }),
};

/**
 * Reasoning without observation: plan every call at once, run them, and answer from the evidence (Xu et al., 2023).
 *
 * @example
 * createAgent({ model, tools, strategy: rewoo() });
 */
export function rewoo(options: RewooOptions = {}): Strategy {
  checkOptions("rewoo", options, ["prompts"]);
  const prompts = withPrompts(PROMPTS, options.prompts);
  return {
    name: "rewoo",
    async run(scope) {
      // Planner
      const tools = [...stepTools(scope), ...(hasTool(scope, ASK_MODEL.name) ? [] : [ASK_MODEL])];
      const check = (plan: unknown) => flawIn(stepsOf(plan as Plan));
      const output = planSchema(tools);
      const mend = planMender("after", (number) => `#E${number}`);
      const asking = { label: "rewoo:plan", history: true, output, check, mend, repairs: 1 };
      const plan = await scope.ask(prompts.plan(tools), asking);
      const steps = stepsOf(plan as Plan);
      await scope.emit({ type: "plan", steps: steps.map(({ tool: _, input: __, ...shown }) => shown) });

      // Workers
      const evidence = new Map<string, unknown>();
      await runGraph(scope, "plan", steps, async (step, own) => {
        await own.emit({ type: "plan_step", id: step.id, status: "running" });
        const { text, value, isError } = await work(own, step, evidence);
        if (!isError) evidence.set(step.id, value);
        step.status = isError ? "failed" : "done";
        step.result = text;
        await own.emit({ type: "plan_step", id: step.id, status: step.status, result: text });
      });

      // Solver
      await scope.say(prompts.answer(steps));
      return scope.answer();
    },
  };
}

async function work(scope: Scope, step: Step, evidence: Map<string, unknown>): Promise<Observation> {
  const missing = step.dependsOn.find((id) => !evidence.has(id));
  if (missing) return failure(`Not run, because ${missing} failed.`);
  let input: { prompt?: unknown };
  try {
    input = substitute(step.input, evidence) as typeof input;
  } catch (error) {
    return failure(`Not run: ${messageOf(error)}`);
  }
  if (hasTool(scope, step.tool)) return scope.call(step.tool, input);

  const prompt = asText(input.prompt ?? "");
  if (!prompt.trim()) return failure("Not run, because the prompt is empty.");
  return scope.ask(prompt).then(
    (text) => ({ text, value: text, isError: false }),
    (error) => failure(setback(error)),
  );
}

const failure = (text: string): Observation => ({ text, value: undefined, isError: true });

const hasTool = ({ tools }: Scope, name: string): boolean => tools.some((tool) => tool.name === name);

const withHash = (id: string): string => id.replace(/^#?/, "#");

const stepsOf = ({ steps }: Plan): Step[] =>
  steps.map(({ id, tool, input, after = [] }) => ({
    id: withHash(id),
    task: `${tool} ${JSON.stringify(input)}`,
    dependsOn: [...new Set([...variablesIn(input), ...after.map(withHash)])],
    status: "pending",
    tool,
    input,
  }));

function planSchema(tools: readonly ToolSpec[]) {
  const id = { type: "string", pattern: "^#?E[0-9]{1,3}$" };
  const tool = { type: "string", enum: tools.map(({ name }) => name) };
  const step = objectOf({ id, tool, input: { type: "object" }, after: { type: "array", items: id } });
  return objectOf({ steps: { type: "array", items: { ...step, required: ["id", "tool", "input"] } } });
}

const describe = ({ name, description, input }: ToolSpec): string =>
  `${name}: ${description} Input: ${JSON.stringify(input)}`;

const report = ({ id, task, status, result }: PlanStep): string =>
  `${id} = ${task}\n  ${status === "done" ? "Result" : "Failed"}: ${result}`;

const EXAMPLE: Plan = {
  steps: [
    { id: "#E1", tool: "get_film", input: { title: "Up" } },
    { id: "#E2", tool: "get_person", input: { id: "#E1.director_id" } },
  ],
};

const PROMPTS = {
  plan: (tools: readonly ToolSpec[]): string =>
    lines(
      "Tools:",
      bullets(tools.map(describe)),
      "",
      "Plan every tool call that the request above needs, and no others. " +
        `In an input, "#E1" is that step's result and "#E1.name" one field. ` +
        'A step waits only for results it uses and ids in "after". Use one line, like:',
      JSON.stringify(EXAMPLE),
    ),
  answer: (steps: readonly PlanStep[]): string =>
    lines(
      "The calls that were planned, and their results:",
      bullets(steps.map(report)) || "(none)",
      "",
      "Now answer the request from these results. If some of it could not be done, say so.",
    ),
};
