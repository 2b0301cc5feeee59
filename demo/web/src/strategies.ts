import { direct, planExecute, reAct, reflexion, rewoo, type Strategy, treeOfThoughts } from "sele";

export interface StrategyChoice {
  title: string;
  note: string;
  strategy: Strategy;
  code: string;
}

const REACT: StrategyChoice = {
  title: "ReAct",
  note: "Think, act, repeat",
  strategy: reAct(),
  code: "reAct()",
};

export const STRATEGIES: StrategyChoice[] = [
  { title: "Direct", note: "One call, no tools", strategy: direct(), code: "direct()" },
  REACT,
  { title: "ReWOO", note: "Plan every call at once", strategy: rewoo(), code: "rewoo()" },
  {
    title: "Plan-and-Execute",
    note: "An agent for each step",
    strategy: planExecute(),
    code: "planExecute()",
  },
  { title: "Reflexion", note: "Try, judge, retry", strategy: reflexion(), code: "reflexion()" },
  {
    title: "Tree of Thoughts",
    note: "Search, without tools",
    strategy: treeOfThoughts(),
    code: "treeOfThoughts()",
  },
];

/** By the name that a run stores. */
export const strategyNamed = (name?: string): StrategyChoice =>
  STRATEGIES.find(({ strategy }) => strategy.name === name) ?? REACT;
