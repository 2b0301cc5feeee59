// Mending a plan that is right but for its form.

import { parseExactJson } from "../kernel/index.ts";

type Step = Record<string, unknown>;

/** JSON that was sent as a string. */
function opened(value: unknown): unknown {
  try {
    return typeof value === "string" && /^\s*[[{]/.test(value) ? parseExactJson(value) : value;
  } catch {
    return value;
  }
}

/** The steps of a plan, also if it is a bare list, or has them under another name. */
function stepsIn(plan: unknown): Step[] | undefined {
  const values = Array.isArray(plan) ? [plan] : Object.values(Object(plan));
  const steps = opened(Object(plan).steps ?? (values.length === 1 && values[0]));
  // An empty list may be any that was found in a broken reply.
  return Array.isArray(steps) && steps.length ? steps.map((step) => Object(opened(step))) : undefined;
}

/** Gives a `mend` for plans whose steps name those that they wait for in the field `waitsFor`. */
export const planMender =
  (waitsFor: string, idOf: (number: number) => string) =>
  (plan: unknown): unknown => {
    const steps = stepsIn(plan);
    if (!steps) return plan;
    const asId = (id: unknown) => (Number.isSafeInteger(id) ? idOf(id as number) : id);
    // If no step says what it waits for, they may be meant to run in order.
    const isOrderKnown = steps.length === 1 || steps.some((step) => waitsFor in step);
    return {
      steps: steps.map((step) => ({
        ...step,
        id: asId(step.id),
        ...("input" in step && { input: opened(step.input) }),
        ...(isOrderKnown && { [waitsFor]: [opened(step[waitsFor]) ?? []].flat().map(asId) }),
      })),
    };
  };
