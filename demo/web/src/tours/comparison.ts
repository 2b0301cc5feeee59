// The comparison's agent: that of the ReWOO tour, under any strategy, with an answer that can be marked.
import type { SeleError, Strategy } from "sele";
import { isRecord } from "../ui/format.ts";
import { fields } from "./shop.ts";
import { spending } from "./spending.ts";
import type { TourContent } from "./tour.ts";

const CLAIM = fields({
  spentMore: { type: "string", enum: ["Ingrid", "Tomas", "not said"] },
  byEuros: { type: "number" },
});

const questionAbout = (answer: string) => `This answer is about two customers:

${answer}

Going by it alone, who has spent more, and by how many euros? If it does not say, give "not said" and 0.`;

/** After the built-in task, the model is asked what it has claimed, as data. Words could say it in any number of ways. */
const withClaim = ({ name, run }: Strategy): Strategy => ({
  name,
  async run(scope) {
    const given = await run(scope);
    const answer = typeof given === "string" ? { text: given } : given;
    if (scope.task !== spending.prompt) return answer;
    const output = await scope
      .ask(questionAbout(answer.text), { output: CLAIM })
      .catch((error: SeleError) => {
        // The answer still stands, without a mark.
        if (error.code !== "invalid_output") throw error;
      });
    return { ...answer, output };
  },
});

export const comparison: TourContent = {
  ...spending,
  hint: "The next comparison replaces this thread. Fork it to keep it.",
  withStrategy: withClaim,
};

export const RIGHT_ANSWER = "Ingrid, by €219";

export const markOf = (claim: unknown): "Right" | "Wrong" | "Not marked" => {
  if (!isRecord(claim)) return "Not marked";
  return claim.spentMore === "Ingrid" && claim.byEuros === 219 ? "Right" : "Wrong";
};
