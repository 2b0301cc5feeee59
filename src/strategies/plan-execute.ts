// The Plan-and-Execute strategy.

import {
  type Answer,
  checkOptions,
  checkStrategy,
  type PlanStep,
  reAct,
  type Scope,
  type Strategy,
  type Todo,
  type ToolSpec,
} from "../kernel/index.ts";
import { flawIn, runGraph, stepTools } from "./graph.ts";
import { planMender } from "./plan-form.ts";
import { bullets, checkCounts, lines, objectOf, setback, withPrompts } from "./shared.ts";

export interface PlanExecuteOptions {
  /** Carries out each step. Default `reAct()`. */
  executor?: Strategy;
  /** Pauses before each plan runs, for a person to approve, edit or reject it. */
  checkpoint?: boolean;
  /** How often the rest may be planned again after a step fails. Default 2. */
  replans?: number;
  prompts?: Partial<typeof PROMPTS>;
}

/** What the planner writes, and what a person may edit. */
interface Plan {
  steps: Pick<PlanStep, "id" | "task" | "dependsOn">[];
}

const STRING = { type: "string" };
const PLAN = objectOf({
  steps: {
    type: "array",
    items: objectOf({ id: STRING, task: STRING, dependsOn: { type: "array", items: STRING } }),
  },
});

/**
 * Plan, carry out the steps, and plan the rest again if one fails (after Plan-and-Solve, Wang et al., 2023).
 *
 * @example
 * createAgent({ model, tools, strategy: planExecute({ checkpoint: true }) });
 */
export function planExecute(options: PlanExecuteOptions = {}): Strategy {
  checkOptions("planExecute", options, ["executor", "checkpoint", "replans", "prompts"]);
  const { executor = reAct(), checkpoint = false, replans = 2 } = options;
  const prompts = withPrompts(PROMPTS, options.prompts);
  checkStrategy("executor", executor);
  checkCounts(0, { replans });

  async function run(scope: Scope): Promise<Answer> {
    let past: PlanStep[] = [];
    for (let round = 0; ; round++) {
      const finished = past.filter(isDone);
      const steps = await makePlan(scope, past, finished);
      const plan = [...finished, ...steps];
      await show(scope, plan);
      await runGraph(scope, `plan-${round}`, steps, (step, own) => execute(own, step, plan));
      // An executor may have shown a plan of its own meanwhile.
      await show(scope, plan);
      past = [...past, ...steps];

      const complete = steps.every(isDone);
      if (!complete && round < replans) continue;
      await scope.say(prompts.answer(past));
      return { text: await scope.answer(), reason: complete ? undefined : "incomplete" };
    }
  }

  /** Asks the planner for the steps that remain, until a person, if one is to be asked, agrees. */
  async function makePlan(scope: Scope, past: PlanStep[], finished: PlanStep[]): Promise<PlanStep[]> {
    const check = (plan: unknown) => flawIn((plan as Plan).steps, finished);
    const mend = planMender("dependsOn", String);
    let prompt = prompts.plan(stepTools(scope));
    if (past.length) prompt += `\n\n${prompts.replan(past)}`;
    for (;;) {
      const asking = { label: "plan-execute:plan", history: true, output: PLAN, check, mend };
      const draft = (await scope.ask(prompt, asking)) as Plan;
      if (!checkpoint) return pending(draft);

      await show(scope, [...finished, ...pending(draft)]);
      const decision = await scope.checkpoint("plan", draft, PLAN);
      const plan = decision.action === "edit" ? (decision.input as Plan) : draft;
      const objection = decision.action === "reject" ? (decision.reason ?? "") : check(plan);
      if (objection === undefined) return pending(plan);
      prompt += `\n\n${prompts.revise(JSON.stringify(plan), objection)}`;
    }
  }

  async function execute(scope: Scope, step: PlanStep, plan: PlanStep[]): Promise<void> {
    const needed = plan.filter(({ id }) => step.dependsOn.includes(id));
    if (!needed.every(isDone)) return;
    const mark = async (status: PlanStep["status"], result?: string) => {
      Object.assign(step, { status, result });
      await scope.emit({ type: "plan_step", id: step.id, status, result });
      await scope.emit({ type: "todos", todos: plan.map(toTodo) });
    };

    await mark("running");
    const tools = stepTools(scope).map(({ name }) => name);
    const input = prompts.step(step, needed);
    await scope
      .delegate("executor", executor, { label: "plan-execute:step", input, history: true, tools })
      .then(
        ({ text, reason }) => mark(reason || ASKS_TO_REPLAN.test(text) ? "failed" : "done", text),
        (error) => mark("failed", setback(error)),
      );
  }

  return { name: "plan-execute", run };
}

const ASKS_TO_REPLAN = /^[ *#]*REPLAN\b/m;

const isDone = ({ status }: PlanStep): boolean => status === "done";

const pending = ({ steps }: Plan): PlanStep[] =>
  steps.map(({ id, task, dependsOn }) => ({ id, task, dependsOn, status: "pending" }));

const TODO_STATUS = {
  pending: "pending",
  running: "in_progress",
  done: "completed",
  failed: "pending",
} as const;

const toTodo = ({ task, status }: PlanStep): Todo => ({ task, status: TODO_STATUS[status] });

async function show(scope: Scope, plan: PlanStep[]): Promise<void> {
  await scope.emit({ type: "plan", steps: plan });
  await scope.emit({ type: "todos", todos: plan.map(toTodo) });
}

const report = (steps: readonly PlanStep[]): string =>
  bullets(
    steps.map(({ id, task, status, result }) =>
      status === "pending" ? `Step ${id} (not run): ${task}` : `Step ${id} (${status}): ${task}\n  ${result}`,
    ),
  );

const PROMPTS = {
  plan: (tools: readonly ToolSpec[]): string =>
    lines(
      "Tools:",
      bullets(tools.map(({ name, description }) => `${name}: ${description}`)) || "(none)",
      "",
      "Write a plan for the request above, in as few steps as will do, with no step for the answer. " +
        "Each task is a full sentence. dependsOn lists the earlier steps that it needs; the rest run at once. " +
        "Use one line:",
      '{"steps":[{"id":"1","task":"...","dependsOn":[]},{"id":"2","task":"...","dependsOn":["1"]}]}',
    ),
  replan: (past: readonly PlanStep[]): string =>
    lines(
      "An earlier plan ran into trouble:",
      report(past),
      "Plan only what remains, under new ids. Do not repeat a step that is done; you may depend on it.",
    ),
  revise: (plan: string, objection: string): string =>
    lines("This plan was turned down:", plan, objection, "Write a better one."),
  step: (step: PlanStep, needed: readonly PlanStep[]): string =>
    lines(
      ...(needed.length ? ["Results so far:", report(needed), ""] : []),
      "Do only this step of the request above, then reply with its result. " +
        "If it cannot be done, or you find that the plan must change, reply with REPLAN and the reason.",
      "",
      `Your step: ${step.task}`,
    ),
  answer: (past: readonly PlanStep[]): string =>
    lines(
      "The work so far:",
      report(past) || "(none)",
      "",
      "Now answer the request from these results. If some of it could not be done, say so.",
    ),
};
