import { type ModelRequest, treeOfThoughts } from "sele";
import { promptOf } from "./script.ts";
import type { Options, TourContent } from "./tour.ts";

const START = [4, 9, 10, 13];

interface Move {
  thought: string;
  left: number[];
}

/** Every way to combine two of the numbers into a whole one. */
function movesFrom(numbers: number[]): Move[] {
  const moves = new Map<string, Move>();
  for (const [i, a] of numbers.entries()) {
    for (const [j, b] of numbers.entries()) {
      if (i === j || a < b) continue;
      for (const [sign, value] of Object.entries({ "+": a + b, "−": a - b, "×": a * b, "÷": a / b })) {
        if (!Number.isInteger(value)) continue;
        const left = [...numbers.filter((_, k) => k !== i && k !== j), value].sort((x, y) => x - y);
        const thought = `${a} ${sign} ${b} = ${value}\n(left: ${left.join(" ")})`;
        moves.set(thought, { thought, left });
      }
    }
  }
  return [...moves.values()];
}

/** How close to 24 these numbers can get. The script works it out, where a model would guess. */
const miss = (numbers: number[]): number =>
  numbers.length === 1
    ? Math.abs(24 - (numbers[0] as number))
    : Math.min(...movesFrom(numbers).map(({ left }) => miss(left)));

function script(request: ModelRequest): string {
  const path = promptOf(request).match(/\d+ . \d+ = \d+\s\(left: [\d ]+\)/g) ?? [];
  const numbers =
    /left: (.*)\)/
      .exec(path.at(-1) ?? "")?.[1]
      ?.split(" ")
      .map(Number) ?? START;
  const gap = miss(numbers);

  if (!request.output) {
    const steps = path.map((thought) => `- ${thought.split("\n")[0]}`).join("\n");
    return `**${gap ? "The search did not reach 24." : "These three steps make 24."}**\n\n${steps}`;
  }
  if (JSON.stringify(request.output).includes('"thoughts"')) {
    const ranked = movesFrom(numbers).sort((a, b) => miss(a.left) - miss(b.left));
    const mixed = new Set([ranked[Math.floor(ranked.length / 2)], ranked[0], ranked.at(-1)]);
    return JSON.stringify({ thoughts: Array.from(mixed, (move) => move?.thought) });
  }
  if (gap)
    return JSON.stringify({
      reason: `This misses 24 by ${gap} at best.`,
      score: Math.max(0, 4 - Math.ceil(gap / 4)),
    });
  return JSON.stringify(
    numbers.length === 1 ? { reason: "This is 24.", score: 10 } : { reason: "24 is within reach.", score: 8 },
  );
}

const options: Options = { builtins: false, strategy: treeOfThoughts({ breadth: 2, depth: 3 }) };

export const gameOf24: TourContent = {
  source: "game-of-24.ts",
  prompt: `Make 24 from ${START.join(", ")}. Use each number once, with + − × ÷, combining two numbers in each step.`,
  hint: "Each level keeps its two best thoughts. The bright line is the best path.",
  options,
  script,
};
