// A run is `done` when the model has answered, whether or not it did all that it set out to do.

import type { PlanStep, Todo } from "../kernel/contracts/events.ts";
import type { PlanItem, TimelineItem } from "./items.ts";

const unfinished = (plan?: PlanItem): PlanStep[] =>
  plan?.steps.filter(({ status }) => status !== "done") ?? [];

/** The tasks that a run's todos and plans named, that were not done, and that no later step took the place of. */
export function undoneIn(run: readonly TimelineItem[], todos: readonly Todo[]): string[] {
  const owed: PlanStep[] = [];
  const done = new Set<string>();
  /** The latest plan that was carried out, and the one after it that a person edited. */
  let carriedOut: PlanItem | undefined;
  let edited: PlanItem | undefined;

  for (const [index, plan] of run.entries()) {
    if (plan.type !== "plan") continue;
    for (const { task, status } of plan.steps) if (status === "done") done.add(task);
    const next = run[index + 1];
    const action = next?.type === "checkpoint" ? next.decision?.action : undefined;
    if (action === "reject") continue;

    const known = new Set(carriedOut?.steps.flatMap(({ id, status }) => (status === "done" ? id : [])));
    const fresh = plan.steps.filter(({ id }) => !known.has(id));
    // A new plan stands in for what went wrong only if it has as many steps to do it with.
    if (!edited && fresh.length < unfinished(carriedOut).length) owed.push(...unfinished(carriedOut));
    // What is edited out of a first plan was never wanted. In a later one it stood in for something that failed.
    if (edited && carriedOut) owed.push(...unfinished(edited));
    edited = action === "edit" ? plan : undefined;
    if (!edited) carriedOut = plan;
  }

  const open = todos.filter(({ status }) => status !== "completed");
  const tasks = [...owed, ...unfinished(edited ?? carriedOut), ...open].map(({ task }) => task);
  return [...new Set(tasks)].filter((task) => !done.has(task));
}
