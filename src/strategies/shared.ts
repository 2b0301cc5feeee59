// What several strategies need.

import {
  demand,
  type ErrorCode,
  type Scope,
  SeleError,
  type StepContext,
  type Workspace,
} from "../kernel/index.ts";

/** What a strategy gives to a function of yours, such as `evaluate`. */
export interface CallbackContext extends StepContext {
  /** For the task, and for calling the model with `ask` or a tool with `call`. */
  scope: Scope;
}

/** The work of a step. `replay` runs only work that `takesOnlySteps`, since any other may have an effect. */
export type StepWork<T = unknown> = ((context: StepContext) => T | Promise<T>) & { takesOnlySteps?: boolean };

/** Calls a user's function, or else the strategy's default for it, as a step, so that a resume does not call it again. */
export function callback<T>(
  scope: Scope,
  name: string,
  work: (context: CallbackContext) => Promise<T>,
  isDefault: boolean,
): Promise<T> {
  // A step's changes to files are stored when it ends. These are steps of their own, so that a tool sees them at once.
  const changes: Pick<Workspace, "write" | "update" | "delete"> = {
    write: (path, content) => scope.step("write", ({ files }) => files.write(path, content)),
    update: (path, change) => scope.step("update", ({ files }) => files.update(path, change)),
    delete: (path) => scope.step("delete", ({ files }) => files.delete(path)),
  };
  const step: StepWork<T> = (context) => work({ ...context, files: { ...context.files, ...changes }, scope });
  step.takesOnlySteps = isDefault;
  return scope.step(name, step);
}

const SETBACKS: ErrorCode[] = ["invalid_output", "output_truncated", "context_overflow", "model_repeating"];

/**
 * The message of an error that another approach might avoid. Any other is thrown on: an outage says nothing about
 * the approach, so it should fail the run, which can be resumed, and not use up a plan or a trial.
 */
export function setback(error: unknown): string {
  if (error instanceof SeleError && SETBACKS.includes(error.code)) return error.message;
  throw error;
}

/** Refuses options that are not whole numbers from `least` up. */
export function checkCounts(least: number, counts: Record<string, number>): void {
  for (const [name, count] of Object.entries(counts)) {
    demand(
      (Number.isInteger(count) || count === Infinity) && count >= least,
      `${name} must be a whole number, ${least} or more.`,
    );
  }
}

export function withPrompts<Prompts extends object>(
  defaults: Prompts,
  given: Partial<Prompts> = {},
): Prompts {
  const entries = Object.entries(given).filter(([, prompt]) => prompt !== undefined);
  for (const [name, prompt] of entries) {
    const names = Object.keys(defaults).join(", ");
    demand(
      name in defaults && typeof prompt === "function",
      `prompts.${name} must be a function, and one of: ${names}.`,
    );
  }
  return { ...defaults, ...Object.fromEntries(entries) };
}

/** The JSON Schema of an object that has all of these properties. */
export const objectOf = (properties: Record<string, unknown>) => ({
  type: "object",
  properties,
  required: Object.keys(properties),
});

export const lines = (...texts: string[]): string => texts.join("\n");

export const bullets = (items: readonly string[]): string => items.map((item) => `- ${item}`).join("\n");
