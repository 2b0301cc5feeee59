// The Reflexion strategy.

import {
  type Answer,
  checkOptions,
  checkStrategy,
  reAct,
  type Scope,
  SeleError,
  type Strategy,
} from "../kernel/index.ts";
import { keepReflection, readReflections } from "./reflections-file.ts";
import {
  bullets,
  type CallbackContext,
  callback,
  checkCounts,
  lines,
  objectOf,
  setback,
  withPrompts,
} from "./shared.ts";

export interface Verdict {
  passed: boolean;
  /** Picks the best trial when none passes. By default 1 for a pass and 0 otherwise. */
  score?: number;
  /** What was wrong, for the reflection. */
  feedback?: string;
}

export interface ReflexionOptions {
  /** Makes each attempt. Default `reAct()`. */
  actor?: Strategy;
  /** Judges an attempt, for example by running tests. By default the model does. */
  evaluate?(answer: Answer, context: CallbackContext): boolean | Verdict | Promise<boolean | Verdict>;
  /** The most attempts. Default 3. */
  trials?: number;
  /** How many of the latest reflections an attempt sees. Default 3. */
  remember?: number;
  /** A file that keeps the reflections, one a line. Under a shared mount, later threads learn from it. */
  file?: string;
  prompts?: Partial<typeof PROMPTS>;
}

interface Outcome extends Verdict {
  score: number;
  /** Absent if the actor gave none. */
  answer?: Answer;
  reflection?: string;
}

const JUDGEMENT = objectOf({
  feedback: { type: "string" },
  passed: { type: "boolean" },
  score: { type: "number", minimum: 0, maximum: 10 },
});

/**
 * Try, evaluate, reflect on a failure in words, and try afresh with those words in view (Shinn et al., 2023).
 * What a trial did to files or to the outside world is not undone.
 *
 * @example
 * createAgent({ model, strategy: reflexion({ evaluate: ({ text }) => runTests(text) }) });
 */
export function reflexion(options: ReflexionOptions = {}): Strategy {
  checkOptions("reflexion", options, ["actor", "evaluate", "trials", "remember", "file", "prompts"]);
  const { actor = reAct(), evaluate = judge, trials = 3, remember = 3, file } = options;
  const prompts = withPrompts(PROMPTS, options.prompts);
  checkStrategy("actor", actor);
  checkCounts(1, { trials, remember });

  async function run(scope: Scope): Promise<Answer> {
    const reflections = file ? await readReflections(scope, file) : [];
    let best: Outcome | undefined;

    for (let trial = 1; trial <= trials; trial++) {
      await scope.emit({ type: "trial", trial });
      // One branch holds the whole trial: the judge and the reflection see what the actor did, and the next does not.
      const outcome = await scope.branch(`trial-${trial}`, async (own): Promise<Outcome> => {
        if (reflections.length) await own.say(prompts.lessons(reflections.slice(-remember)));
        const { answer, ...verdict } = await attempt(own, trial === trials && !best);
        await own.emit({ type: "score", trial, ...verdict });
        if (verdict.passed) return { ...verdict, answer };

        const prompt = prompts.reflect(answer?.text ?? "", verdict.feedback ?? "");
        const reflection = await own.ask(prompt, { label: "reflexion:reflect", history: true });
        await own.emit({ type: "reflection", trial, text: reflection });
        return { ...verdict, answer, reflection };
      });

      if (outcome.passed) return { ...(outcome.answer as Answer), reason: undefined };
      if (outcome.answer && (!best || outcome.score >= best.score)) best = outcome;
      if (outcome.reflection?.trim()) {
        reflections.push(outcome.reflection);
        if (file) await keepReflection(scope, file, outcome.reflection);
      }
    }
    return { ...(best?.answer as Answer), reason: "not_passed" };
  }

  /** With no answer so far and no trial to come, a setback is the run's error. */
  async function attempt(scope: Scope, lastChance: boolean): Promise<Outcome> {
    let answer: Answer;
    try {
      const returned = await actor.run(scope);
      answer = typeof returned === "string" ? { text: returned } : returned;
    } catch (error) {
      if (lastChance) throw error;
      return { passed: false, score: 0, feedback: setback(error) };
    }
    const verdict = await scope.branch("reflexion-evaluator", (own) =>
      callback(
        own,
        "evaluate",
        async (context) => toOutcome(await evaluate(answer, context)),
        !options.evaluate,
      ),
    );
    return { ...verdict, answer };
  }

  async function judge({ text }: Answer, { scope }: CallbackContext): Promise<Verdict> {
    const asking = { label: "reflexion:judge", history: true, output: JUDGEMENT };
    const verdict = (await scope.ask(prompts.judge(text), asking)) as Outcome;
    return { ...verdict, score: verdict.score / 10 };
  }

  return { name: "reflexion", run };
}

function toOutcome(verdict: boolean | Verdict): Outcome {
  if (typeof verdict === "boolean") return toOutcome({ passed: verdict });
  const score = verdict?.score ?? Number(verdict?.passed);
  if (typeof verdict?.passed === "boolean" && Number.isFinite(score))
    return { passed: verdict.passed, score, feedback: verdict.feedback };
  throw new SeleError("strategy_failed", "evaluate must return a boolean, or { passed, score?, feedback? }.");
}

const PROMPTS = {
  lessons: (reflections: readonly string[]): string =>
    lines(
      "Lessons from earlier attempts:",
      bullets(reflections),
      "",
      "With these in mind, carry out the request above.",
    ),
  judge: (answer: string): string =>
    lines(
      "Judge this answer to the request above.",
      `<answer>\n${answer}\n</answer>`,
      "In feedback, say briefly what is wrong or missing, if anything. " +
        "Set passed to true if it is correct and complete. Give a score from 0 to 10.",
    ),
  reflect: (answer: string, feedback: string): string =>
    lines(
      "This attempt failed.",
      `<answer>\n${answer}\n</answer>`,
      feedback,
      "In two or three sentences, say what went wrong and what to do differently. " +
        "The next attempt will see only the request and these sentences.",
    ),
};
