// Replay. A step that is on record gives what it gave before, and only one that is not does any work.

import { coded, failureOf, SeleError } from "../base/errors.ts";
import { type StepId, stepPath } from "../fold/paths.ts";
import type { Recorded } from "../fold/recorded.ts";
import type { Frame } from "./frame.ts";
import { kindOf } from "./step-numbers.ts";
import { replayMismatch, Unwind } from "./stretch.ts";

export const strategyError = (error: unknown): SeleError =>
  coded(error, "strategy_failed", "The strategy failed");

/** The stored event of this scope's next step, or else the one that `live` appends. */
export function takeStep<Type extends Recorded["type"]>(
  frame: Frame,
  kind: Type | `${Type} ${string}`,
  live: (step: StepId) => Promise<Recorded>,
  detail?: unknown,
): Promise<Recorded<Type>> {
  const step = frame.numbers.take(kind, detail);
  return attempt(frame, step, kind, (stored) => stored ?? live(step)) as Promise<Recorded<Type>>;
}

/** Runs or replays one step. Both ways, it fails with the same error. */
export function attempt<T>(
  frame: Frame,
  step: StepId,
  kind: string,
  work: (stored?: Recorded) => T | Promise<T>,
): Promise<T> {
  const { stretch } = frame;
  const path = stepPath(frame.scope, step);
  const blame = (error: SeleError) => {
    stretch.failedSteps.set(error, [...(stretch.failedSteps.get(error) ?? []), path]);
    return error;
  };

  async function run(): Promise<T> {
    const stored = stretch.record.failures.get(path) ?? stretch.record.steps.get(path);
    if (stored && kindOf(stored) !== kind)
      stretch.fail(replayMismatch(`the step "${kindOf(stored)}"`, `"${kind}"`));
    if (stored?.type === "step_failed") throw blame(new SeleError(stored.error.code, stored.error.message));
    if (!stored) stretch.checkTime();
    const saving = stored ? undefined : frame.proceed();
    try {
      if (saving) await saving;
      return await work(stored);
    } catch (cause) {
      stretch.check();
      if (cause instanceof Unwind) frame.pause();
      const error = await frame.screenError(strategyError(cause));
      frame.failures.push({
        type: "step_failed",
        step,
        kind,
        error: failureOf(error),
        next: frame.numbers.next,
      });
      throw blame(error);
    }
  }
  return frame.track(run());
}
