// Gives each step of a scope its number, which is how a replay finds its record.
//
// Steps are numbered in the order asked for, and a replay asks in the same order, with two exceptions:
// - While a `scope.step` works, other steps may be taken inside it or beside it. A replay skips the work, so it asks
//   only for those beside it.
// - When calls or `scope.step`s follow each other in two sequences at once, their order depends on which finishes first.
// The records of such steps are set aside, and are found by what is asked for instead of by their place.

import { jsonForm } from "../base/json.ts";
import { textOf } from "../contracts/parts.ts";
import { stepPath } from "../fold/paths.ts";
import type { Recorded } from "../fold/recorded.ts";
import type { RunRecord } from "../fold/run-record.ts";

/** What must be the same for a stored step to stand in for the one that the code asks for. */
export function kindOf(event: Recorded): string {
  if (event.type === "step_failed") return event.kind as string;
  if (event.type === "tool_call") return `tool_call ${event.call.name}`;
  return event.type === "record" || event.type === "pending" ? `${event.type} ${event.name}` : event.type;
}

/** `detail` tells steps of one kind apart: a call's input, or the prompt of an `ask`. */
const signature = (kind: string, detail?: unknown): string => kind + JSON.stringify(jsonForm(detail));

export class StepNumbers {
  /** The number that the next new step gets. */
  next = 0;

  readonly #record: RunRecord;
  readonly #scope: string;
  /** Signatures by number. A step that ended without a record has none. */
  readonly #aside = new Map<number, string | undefined>();
  /** The numbers that the latest step set aside. */
  #skipped: number[] = [];
  #underWay = 0;
  /** Steps have overlapped since the last time that none was under way. */
  #crowded = false;
  /** The step that ended last had overlapped with another. */
  #afterCrowd = false;

  constructor(record: RunRecord, scope: string) {
    this.#record = record;
    this.#scope = scope;
  }

  /** Whether a step that is asked for now gets its number by timing. Its record is then marked. */
  get raced(): true | undefined {
    return (this.#afterCrowd && this.#underWay > 0) || undefined;
  }

  take(kind: string, detail?: unknown): number {
    // The step before a marked one is the one that it raced.
    if (this.#record.hasRaced)
      while (this.#stored(this.next)?.raced || this.#stored(this.next + 1)?.raced) this.#setAside();
    const step = (this.#aside.size ? this.#find(kind, signature(kind, detail)) : undefined) ?? this.next++;
    this.#aside.delete(step);
    this.#skipped = [];
    const end = kind.startsWith("record") ? (this.#stored(step)?.next ?? 0) : 0;
    while (this.next < end) this.#skipped.push(this.#setAside());
    return step;
  }

  /** Is told of every step that the strategy takes. It also keeps one that is not awaited yet from being unhandled. */
  watch(step: Promise<unknown>): void {
    this.#crowded = this.#underWay++ > 0;
    const ended = () => {
      this.#underWay--;
      this.#afterCrowd = this.#crowded;
    };
    step.then(ended, ended);
  }

  #find(kind: string, wanted: string): number | undefined {
    const aside = this.#aside;
    const inPlace = this.#signatureOf(this.next) === wanted;
    // The strategy did nothing while that step worked, so unless it asks for one of them now, they were inside it.
    const wasAlone = !this.#underWay && !this.#crowded;
    if (wasAlone && (inPlace || !this.#skipped.some((step) => aside.get(step) === wanted)))
      for (const step of this.#skipped) aside.delete(step);

    for (const [step, each] of aside) if (each === wanted) return step;
    // A step with a reworded prompt, or one that a crash cut off, has only its kind to go by.
    const next = this.#stored(this.next);
    if (next && kindOf(next) !== kind)
      for (const [step, each] of aside) if (each?.startsWith(kind) ?? true) return step;
    return undefined;
  }

  #setAside(): number {
    this.#aside.set(this.next, this.#signatureOf(this.next));
    return this.next++;
  }

  #stored(step: number): Recorded | undefined {
    const path = stepPath(this.#scope, step);
    return this.#record.steps.get(path) ?? this.#record.failures.get(path);
  }

  #signatureOf(step: number): string | undefined {
    const event = this.#stored(step);
    const prompt = event?.type === "scope_start" && event.content ? textOf(event.content) : undefined;
    return event && signature(kindOf(event), event.type === "tool_call" ? event.call.input : prompt);
  }
}
