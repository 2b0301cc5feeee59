import type { Script } from "sele/testing";
import { longTermMemory } from "../store.ts";
import { call, play, promptOf, type Story, think } from "./script.ts";
import { listProducts, onlyBuiltins, type Product } from "./shop.ts";
import type { Options, TourContent } from "./tour.ts";

const SEQUEL = "Which rope should I buy?";

function* remember(): Story {
  const written = yield think(
    "This matters beyond this thread, so it belongs in my memory file.",
    call("write_file", {
      file_path: longTermMemory.memory[0],
      content: "- Budget: at most €150 for one item.\n",
    }),
  );
  if (written.failed) return "I have **not** saved that, so a new thread will know nothing of it.";
  if (!written.text.includes("/memories/preferences.md"))
    return "That went to another file than my memory file, so a new thread will know nothing of it.";
  return "Saved. A new thread starts with none of this conversation, but it does read my memory file.";
}

/** A whole line, with commas only between thousands. Anything else might mean something that a script would miss. */
const BUDGET =
  /^(?:- )?Budget: (?:at most )?€?((?:\d{1,3}(?:,\d{3})+|\d+)(?:\.\d\d)?)(?: for one item)?\.?$/i;

function* recommend(system: string): Story {
  const lines = system.match(/^.*\bbudget\b.*$/gim) ?? [];
  const amount = lines.length === 1 ? BUDGET.exec(lines.join().trim())?.[1] : undefined;
  if (lines.length && !amount)
    return `The script cannot read “${lines.join(" ")}” in my memory file. A real model could.`;
  const budget = Number(amount?.replaceAll(",", "") ?? Infinity);
  const ropes = yield think(
    budget < Infinity
      ? `My memory file sets a budget of €${budget}.`
      : "My memory file has no “Budget:” line, which is all that a script can read.",
    call("list_products", { kind: "rope" }),
  );
  const [best] = (ropes.value as Product[])
    .filter(({ price }) => price <= budget)
    .sort((a, b) => b.rating - a.rating);
  if (!best) return `No rope fits the budget of €${budget} that you gave me earlier.`;
  const among =
    budget < Infinity ? `within the **€${budget}** budget that you gave me in another thread` : "we have";
  return `Take the **${best.name}** at €${best.price}. Rated ${best.rating}, it is the best rope ${among}.`;
}

const script: Script = (request) =>
  play(promptOf(request) === SEQUEL ? recommend(request.system) : remember(), request);

const options: Options = {
  system: "You advise the customers of a climbing shop.",
  tools: [listProducts],
  builtins: onlyBuiltins("read_file", "write_file", "edit_file"),
  ...longTermMemory,
  interruptOn: { write_file: true, edit_file: true },
};

export const memory: TourContent = {
  source: "memory.ts",
  prompt: "Remember that I never spend more than €150 on one item.",
  hint: "Edit the budget before it is saved, then see what a new thread recommends.",
  sequel: SEQUEL,
  examples: { write_file: { content: ["Budget: €100", "Budget: €1,000"] } },
  options,
  script,
};
