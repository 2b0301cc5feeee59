// The log: princeton-nlp/tree-of-thought-llm, MIT, © 2023 Shunyu Yao.
import { createAgent, treeOfThoughts } from "sele";
import { scriptedModel } from "sele/testing";
import { expect, test } from "vitest";
import { lastText } from "../support/kit.ts";
import { noLogs, readLog } from "./logs.ts";

/** The log lists a level's candidates in one run; this shares them out among the parents, in order. */
function proposalsOf({ parents, candidates }) {
  const waiting = [...candidates];
  return parents.map((parent, index) => {
    const others = waiting.findIndex((candidate) => !candidate.startsWith(parent));
    // The log does not say where the proposals of two equal parents divide, and it makes no difference.
    const share = parents[index + 1] === parent ? 2 : 1;
    const own = waiting.splice(0, (others < 0 ? waiting.length : others) / share);
    return { parent, thoughts: own.map((candidate) => candidate.slice(parent.length)) };
  });
}

async function replay({ puzzle, levels }) {
  const proposals = levels.flatMap(proposalsOf);
  const strategy = treeOfThoughts({
    breadth: 5,
    depth: 4,
    propose(path) {
      const { parent, thoughts } = proposals.shift();
      expect(path.join("")).toBe(parent);
      return thoughts;
    },
    // A duplicate would get its original's score here, so its 0 has to come from the search.
    score(path) {
      const { candidates, scores } = levels[path.length - 1];
      return scores[candidates.indexOf(path.join(""))];
    },
    prompts: { answer: (path) => path.join("") },
  });
  const thread = createAgent({ model: scriptedModel(lastText), strategy }).thread(puzzle);
  const { text } = await thread.run(puzzle);
  return { text, tree: thread.state.tree };
}

test.skipIf(noLogs)(
  "100 games of 24: the same 400 selections, 69 solved, 62 by the best",
  { timeout: 60_000 },
  async () => {
    const totals = { selections: 0, byAny: 0, byBest: 0 };
    for (const game of readLog("game24-tree-of-thoughts.jsonl")) {
      const { text, tree } = await replay(game);
      const pathOf = (node) => (node ? pathOf(tree.find(({ id }) => id === node.parent)) + node.thought : "");

      let kept = [];
      for (const [index, level] of game.levels.entries()) {
        const nodes = tree.filter(({ depth }) => depth === index + 1);
        expect(nodes.map(({ score }) => score)).toEqual(level.scores);
        kept = nodes
          .filter((node) => node.kept)
          .sort((a, b) => b.score - a.score)
          .map(pathOf);
        expect(kept).toEqual(level.kept);
        totals.selections++;
      }
      const solves = (path) => game.solved[game.levels.at(-1).kept.indexOf(path)];
      if (kept.some(solves)) totals.byAny++;
      if (solves(text)) totals.byBest++;
    }
    expect(totals).toEqual({ selections: 400, byAny: 69, byBest: 62 });
  },
);
