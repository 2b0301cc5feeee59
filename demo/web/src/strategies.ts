import { reAct, type Strategy } from "sele";

export interface StrategyChoice {
  title: string;
  note: string;
  strategy: Strategy;
  /** The export that makes it, for the Code tab. */
  factory: string;
}

/** A strategy is only a name and a function, so its code can wait until it first runs. */
function onDemand(name: string, factory: keyof typeof import("./other-strategies.ts")) {
  const run: Strategy["run"] = async (scope) => (await import("./other-strategies.ts"))[factory]().run(scope);
  return { strategy: { name, run }, factory };
}

const REACT: StrategyChoice = {
  title: "ReAct",
  note: "Think, act, repeat",
  strategy: reAct(),
  factory: "reAct",
};

export const STRATEGIES: StrategyChoice[] = [
  { title: "Direct", note: "One call, no tools", ...onDemand("direct", "direct") },
  REACT,
  { title: "ReWOO", note: "Plan every call at once", ...onDemand("rewoo", "rewoo") },
  {
    title: "Plan-and-Execute",
    note: "An agent for each step",
    ...onDemand("plan-execute", "planExecute"),
  },
  { title: "Reflexion", note: "Try, judge, retry", ...onDemand("reflexion", "reflexion") },
  {
    title: "Tree of Thoughts",
    note: "Search, without tools",
    ...onDemand("tree-of-thoughts", "treeOfThoughts"),
  },
];

/** By the name that a run stores. */
export const strategyNamed = (name?: string): StrategyChoice =>
  STRATEGIES.find(({ strategy }) => strategy.name === name) ?? REACT;
