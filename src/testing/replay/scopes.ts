// The scopes of a replay. A strategy and a tool's `steps` run as they are today, but the work of a `scope.step` may
// have an effect, so its value comes from the record.

import { jsonForm } from "../../kernel/base/json.ts";
import type { BranchOptions, Scope, StepContext, Strategy } from "../../kernel/contracts/strategy.ts";
import type { Recorded } from "../../kernel/fold/recorded.ts";
import type { StepWork } from "../../strategies/shared.ts";
import { isLimitStop } from "./recording.ts";
import type { Replay } from "./replay.ts";

type Step = (...args: unknown[]) => Promise<unknown>;

export class Scopes {
  readonly #replay: Replay;

  constructor(replay: Replay) {
    this.#replay = replay;
  }

  strategy(strategy: Strategy): Strategy {
    return { name: strategy.name, run: (scope) => strategy.run(this.standIn(scope)) };
  }

  options<Options extends BranchOptions | undefined>(options: Options): Options {
    return options?.model ? { ...options, model: this.#replay.models.standIn(options.model) } : options;
  }

  standIn(scope: Scope): Scope {
    let underWay = 0;
    const isAlone = () => underWay === 1;
    const own: Scope = {
      ...scope,
      step: (name, work) =>
        scope.step(name, (context) => this.#step(scope.path, name, work, context, isAlone) as never),
      ask: (prompt: string, options?: BranchOptions) => scope.ask(prompt, this.options(options)) as never,
      branch: (key, work, options) =>
        scope.branch(key, (child) => work(this.standIn(child)), this.options(options)),
      delegate: (key, strategy, options) =>
        scope.delegate(key, this.strategy(strategy), this.options(options)),
      map: (items, work, options) =>
        scope.map(items, (item, child, index) => work(item, this.standIn(child), index), options),
    };
    const ended = () => underWay--;
    function counted(take: Step): Step {
      return (...args) => {
        underWay++;
        const step = take(...args);
        step.then(ended, ended);
        return step;
      };
    }
    const members = Object.entries(own).map(([name, each]) => [
      name,
      typeof each === "function" ? counted(each) : each,
    ]);
    return Object.fromEntries(members);
  }

  async #step(
    path: string,
    name: string,
    work: StepWork,
    context: StepContext,
    isAlone: () => boolean,
  ): Promise<unknown> {
    const { matcher, conductor, recording } = this.#replay;
    const ahead = matcher.ahead(path).filter((event) => !matcher.taken.has(event));
    const isIt = (event: Recorded) =>
      event.type === "record" ? event.name === name : event.kind === `record ${name}`;
    const [stored] = ahead.filter(isIt).sort((a, b) => Number(a.step) - Number(b.step));
    if (work.takesOnlySteps) {
      const value = await work(context);
      // A guard may have changed the value that the recorded run went on with.
      return stored?.type === "record" && !matcher.differences.length ? jsonForm(stored.value) : value;
    }

    const first = ahead.find(matcher.isAwaited);
    // A step that never ended left its number unused, before those of the steps inside it.
    const before = Number(first?.step) - 1;
    const hasInside = stored
      ? Number(stored.next) > Number(stored.step) + 1
      : before >= 0 && !matcher.lane(path).some(({ step }) => step === before);
    // One that threw out of its scope is on record only as the failure of that.
    const failure = ahead.find((event) => event.step === undefined && "error" in event);
    const answer = stored ?? (hasInside || !first || first.seq >= Number(failure?.seq) ? failure : undefined);
    if (answer) matcher.taken.add(answer);
    // Lets the strategy ask for the steps that it takes beside this one.
    await undefined;
    const inside = hasInside && isAlone() ? this.skipInside(path, answer?.seq) : [];

    if (!answer)
      return hasInside
        ? conductor.never(path)
        : this.#replay.noAnswer(path, `the step ${name}, and the record has no value`);
    if (answer.type !== "record") return this.#replay.fail(path, answer);
    await conductor.turnOf(path, answer);
    await recording.write([...inside, ...recording.commitOf(answer)], context.files);
    return jsonForm(answer.value);
  }

  /** Work that is not run takes none of the steps that it took. Gives their events, for the files that they wrote. */
  skipInside(path: string, before = Infinity): Recorded[] {
    const { matcher, recording } = this.#replay;
    const first = matcher.ahead(path).find(matcher.isAwaited);
    if (!first) return [];
    const scope = `${matcher.recordedName(path)}/`;
    const isInside = (event: Recorded) =>
      event.type.startsWith("run_") ? isLimitStop(event) : `${event.scope}/`.startsWith(scope);
    const later = recording.events.slice((recording.commitOf(first)[0] as Recorded).seq - 1, before - 1);
    const end = first.job ? -1 : later.findIndex(({ type }) => type === "run_start" || type === "rewind");
    const inside = later
      .slice(0, end < 0 ? undefined : end)
      .filter((event) => event.job === first.job && isInside(event));
    for (const event of inside) matcher.waive(event);
    return inside;
  }
}
