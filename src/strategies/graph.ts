// Plans as graphs of steps: checking them, and running each step as soon as it can.

import type { Scope, ToolSpec } from "../kernel/index.ts";

interface Node {
  id: string;
  dependsOn: readonly string[];
}

/** The tools for a plan's steps. The plan is the todo list, so they get no other. */
export const stepTools = ({ tools }: Scope): ToolSpec[] => tools.filter(({ name }) => name !== "write_todos");

/** Why these steps cannot run after the `finished` ones, in words for the planner. */
export function flawIn(steps: readonly Node[], finished: readonly Node[] = []): string | undefined {
  const ids = new Set(finished.map(({ id }) => id));
  for (const { id } of steps) {
    if (ids.has(id)) return `The id "${id}" is taken. Give each new step an id of its own.`;
    ids.add(id);
  }
  for (const { id, dependsOn } of steps) {
    if (dependsOn.includes(id))
      return `This step depends on itself, which is a cycle: ${id}. Use only earlier steps.`;
    const unknown = dependsOn.find((other) => !ids.has(other));
    if (unknown !== undefined) return `Step "${id}" depends on "${unknown}", which is not the id of a step.`;
  }
  const ordered = inOrder(steps);
  const stuck = steps.filter((step) => !ordered.includes(step)).map(({ id }) => id);
  return stuck.length
    ? `These steps wait on a cycle: ${stuck.join(", ")}. Use only earlier steps.`
    : undefined;
}

/** Each step after those that it depends on. Steps that wait on a cycle are left out. */
function inOrder<Step extends Node>(steps: readonly Step[]): Step[] {
  const waiting = new Map(steps.map((step) => [step.id, step]));
  const ordered: Step[] = [];
  for (;;) {
    const ready = [...waiting.values()].filter(({ dependsOn }) => !dependsOn.some((id) => waiting.has(id)));
    if (ready.length === 0) return ordered;
    for (const { id } of ready) waiting.delete(id);
    ordered.push(...ready);
  }
}

/** Runs each step in a branch of its own, as soon as those that it depends on have ended. */
export async function runGraph<Step extends Node>(
  scope: Scope,
  key: string,
  steps: readonly Step[],
  work: (step: Step, scope: Scope) => Promise<void>,
): Promise<void> {
  const branches = new Map<string, Promise<void>>();
  // All branches open at once and wait inside, because a scope opens no more once one of them has paused.
  for (const step of inOrder(steps)) {
    const needed = step.dependsOn.map((id) => branches.get(id));
    const branch = scope.branch(`${key}-${step.id}`, async (own) => {
      await Promise.all(needed);
      await work(step, own);
    });
    branches.set(step.id, branch);
  }
  await Promise.all(branches.values());
}
