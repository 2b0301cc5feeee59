import { type Answer, direct, type ModelRequest, reflexion } from "sele";
import { promptOf, transcriptOf } from "./script.ts";
import type { Options, TourContent } from "./tour.ts";

/** The evaluator is ordinary code, whichever model writes the message. */
function checkMessage({ text }: Answer) {
  const foreign = [...new Set(text.match(/[^\n -~]/gu))];
  const faults = [
    text.length > 160 && `It has ${text.length} characters, and the limit is 160.`,
    !text.includes("L-207") && "It does not name the lot, L-207.",
    foreign.length > 0 && `It has characters outside ASCII: ${foreign.join(" ")}`,
  ].filter(Boolean);
  return {
    passed: faults.length === 0,
    score: 1 - faults.length / 3,
    feedback: faults.join(" ") || "All three checks pass.",
  };
}

const LESSONS = {
  "the limit is 160": "I padded it with apologies, so next time I will give only the facts.",
  "does not name the lot": "A buyer cannot act without the lot number, so it must be in.",
  "outside ASCII": "I saved space with typographic signs, but only plain ones are safe.",
};

function script(request: ModelRequest): string {
  const earned = Object.entries(LESSONS).filter(([fault]) => promptOf(request).includes(fault));
  if (earned.length) return earned.map(([, lesson]) => lesson).join(" ");

  const [brief, named, plain] = Object.values(LESSONS).map((lesson) =>
    transcriptOf(request).includes(lesson),
  );
  const rope = named ? "Skarv rope from lot L-207" : "Skarv rope";
  if (!brief) {
    return `Dear customer, we are truly sorry to tell you that your ${rope} may have been stored in damp conditions. Out of an abundance of caution, we kindly ask that you stop using it and get in touch.`;
  }
  return plain
    ? `RECALL: stop using your ${rope}. Reply YES for a free replacement.`
    : `⚠ Stop using your ${rope} — reply YES for a free replacement.`;
}

const options: Options = {
  system: "You write to the customers of a climbing shop.",
  builtins: false,
  strategy: reflexion({ actor: direct(), evaluate: checkMessage }),
};

export const recall: TourContent = {
  source: "recall.ts",
  prompt:
    "Write the text message that recalls Skarv ropes from lot L-207. It must fit in one SMS. Give only the message.",
  hint: "The check is real code: at most 160 characters, the lot named, plain ASCII.",
  options,
  script,
};
