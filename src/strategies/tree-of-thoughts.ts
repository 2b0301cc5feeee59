// The Tree of Thoughts strategy.

import { checkOptions, type Scope, SeleError, type Strategy } from "../kernel/index.ts";
import { type CallbackContext, callback, checkCounts, lines, objectOf, withPrompts } from "./shared.ts";

export interface TreeOfThoughtsOptions {
  /** How many paths are kept at each level. Default 2. */
  breadth?: number;
  /** The most levels. Default 3. */
  depth?: number;
  /** The thoughts that could follow `path`. By default the model gives up to three. */
  propose?(path: readonly string[], context: CallbackContext): readonly string[] | Promise<readonly string[]>;
  /** How promising `path` is; higher is better. By default the model rates it from 0 to 1. */
  score?(path: readonly string[], context: CallbackContext): number | Promise<number>;
  /** The search ends once a path scores this much. Default 1, or never if you give `score`. */
  stopAt?: number;
  /** How many calls of `propose` or `score` run at once. Default 4. */
  concurrency?: number;
  prompts?: Partial<typeof PROMPTS>;
}

interface Candidate {
  id: string;
  parent?: string;
  path: string[];
  score: number;
}

const ROOT: Candidate = { id: "", path: [], score: -Infinity };
const PROPOSALS = 3;
const THOUGHTS = objectOf({ thoughts: { type: "array", items: { type: "string" }, minItems: 1 } });
const RATING = objectOf({ reason: { type: "string" }, score: { type: "number", minimum: 0, maximum: 10 } });

/**
 * Breadth-first search over steps of reasoning: propose, score, keep the best few, go deeper (Yao et al., 2023).
 *
 * @example
 * createAgent({ model, strategy: treeOfThoughts({ breadth: 5, depth: 4 }) });
 */
export function treeOfThoughts(options: TreeOfThoughtsOptions = {}): Strategy {
  checkOptions("treeOfThoughts", options, [
    "breadth",
    "depth",
    "propose",
    "score",
    "stopAt",
    "concurrency",
    "prompts",
  ]);
  const { breadth = 2, depth = 3, concurrency = 4, propose = askForThoughts, score = askForScore } = options;
  const { stopAt = options.score ? Infinity : 1 } = options;
  const prompts = withPrompts(PROMPTS, options.prompts);
  checkCounts(1, { breadth, depth, concurrency });

  async function run(scope: Scope): Promise<string> {
    let kept = [ROOT];
    let best = ROOT;
    for (let level = 1; level <= depth && best.score < stopAt; level++) {
      const candidates = await rate(scope, await expand(scope, kept));
      if (candidates.length === 0) break;
      // The sort is stable, so ties keep the order in which they were proposed.
      kept = candidates.toSorted((a, b) => b.score - a.score).slice(0, breadth);
      best = kept[0] as Candidate;

      for (const candidate of candidates) {
        const { path, ...rest } = candidate;
        const node = {
          ...rest,
          depth: level,
          thought: path.at(-1) as string,
          kept: kept.includes(candidate),
        };
        await scope.emit({ type: "tree_node", node });
      }
    }
    if (best === ROOT)
      throw new SeleError("strategy_failed", "propose gave no first thought to search from.");
    await scope.say(prompts.answer(best.path));
    return scope.answer();
  }

  async function expand(scope: Scope, parents: Candidate[]): Promise<Omit<Candidate, "score">[]> {
    const childrenOf = async ({ id, path }: Candidate, own: Scope) => {
      const thoughts = await callback(
        own,
        "propose",
        async (context) => asThoughts(await propose(path, context)),
        !options.propose,
      );
      return thoughts.map((thought, index) => ({
        id: id ? `${id}.${index + 1}` : `${index + 1}`,
        parent: id || undefined,
        path: [...path, thought],
      }));
    };
    return (await scope.map(parents, childrenOf, { concurrency })).flat();
  }

  /** As in the paper's code, a path that repeats an earlier one ranks last, so copies do not crowd out the rest. */
  async function rate(scope: Scope, children: Omit<Candidate, "score">[]): Promise<Candidate[]> {
    const keys = children.map(({ path }) => JSON.stringify(path));
    const scores = await scope.map(
      children,
      async ({ path }, own, index) =>
        keys.indexOf(keys[index] as string) < index
          ? undefined
          : callback(own, "score", async (context) => asScore(await score(path, context)), !options.score),
      { concurrency },
    );
    const lowest = Math.min(...scores.map((each) => each ?? 0));
    const repeatScore = lowest < 0 ? lowest - 1 : 0;
    return children.map((child, index) => ({ ...child, score: scores[index] ?? repeatScore }));
  }

  async function askForThoughts(path: readonly string[], { scope }: CallbackContext): Promise<string[]> {
    const asking = { label: "tree-of-thoughts:propose", history: true, output: THOUGHTS };
    const reply = await scope.ask(prompts.propose(path), asking);
    return (reply as { thoughts: string[] }).thoughts.slice(0, PROPOSALS);
  }

  async function askForScore(path: readonly string[], { scope }: CallbackContext): Promise<number> {
    const asking = { label: "tree-of-thoughts:score", history: true, output: RATING };
    const reply = await scope.ask(prompts.score(path), asking);
    return (reply as { score: number }).score / 10;
  }

  return { name: "tree-of-thoughts", run };
}

function asThoughts(value: readonly string[]): readonly string[] {
  if (Array.isArray(value) && value.every((thought) => typeof thought === "string")) return value;
  throw new SeleError("strategy_failed", "propose must return a list of strings.");
}

function asScore(value: number): number {
  if (Number.isFinite(value)) return value;
  throw new SeleError("strategy_failed", `score must return a finite number, not ${value}.`);
}

const reasoning = (path: readonly string[]): string =>
  `Reasoning so far:\n${path.map((thought, index) => `${index + 1}. ${thought}`).join("\n") || "(none)"}`;

const PROMPTS = {
  propose: (path: readonly string[]): string =>
    lines(
      reasoning(path),
      "",
      `Give ${PROPOSALS} different thoughts that could each be the one next step towards answering ` +
        "the request above. Work each out, in a sentence or two.",
    ),
  score: (path: readonly string[]): string =>
    lines(
      reasoning(path),
      "",
      "Check this reasoning against the request above. Give a short reason, then a score: 0 if it is wrong, " +
        "1 to 9 for how likely it is to lead to the answer, and 10 only if it is right and has reached the answer.",
    ),
  answer: (path: readonly string[]): string =>
    lines(reasoning(path), "", "Now answer the request, using this reasoning."),
};
