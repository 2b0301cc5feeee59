// Getting a value that fits a schema out of a model.

import { SeleError } from "../base/errors.ts";
import { parseExactJson } from "../base/json.ts";
import { type Input, inputParts, textOf } from "../contracts/parts.ts";
import { type Checked, check, type Schema, usableJson } from "../contracts/schema.ts";
import type { OutputOptions } from "../contracts/strategy.ts";
import { stepPath } from "../fold/paths.ts";
import type { Frame } from "./frame.ts";
import { buildPreamble } from "./preamble.ts";
import { takeStep } from "./replay.ts";
import { think } from "./think.ts";

const UNUSABLE = "That answer cannot be used:";
const CUT_OFF = "it was cut off at the output limit (maxTokens), so it must be shorter.";

/** One step that adds a user message. `input` is not called on replay. */
export async function say(frame: Frame, input: () => Input): Promise<void> {
  await takeStep(frame, "message", (step) => {
    const message = { role: "user", content: inputParts(input()) } as const;
    return frame.append([{ type: "message", step, message, source: "strategy" }]);
  });
}

export const repairPrompt = (problem: string): string =>
  `${UNUSABLE} ${problem}\nReply again, with the corrected JSON alone.`;

/** Finds a valid value in a reply, which may wrap its JSON in a code fence or in prose. */
export async function parseOutput(
  { stretch }: Frame,
  text: string,
  options: OutputOptions<Schema>,
): Promise<Checked> {
  const between = (open: string, close: string) =>
    text.slice(text.indexOf(open), text.lastIndexOf(close) + 1);
  const fenced = text.split(/```\w*/).filter((_, index) => index % 2);
  const found = [text, ...fenced, between("{", "}"), between("[", "]")].flatMap((candidate) => {
    try {
      return [parseExactJson(candidate)];
    } catch {
      return [];
    }
  });
  let problem: string | undefined;
  for (const json of options.mend ? [...found, ...found.map(options.mend)] : found) {
    const checked = await check(options.output, json, stretch.host.setup.validate);
    const wrong = checked.problem ?? options.check?.(checked.value as never);
    if (!wrong) return checked;
    problem ??= wrong;
  }
  return { problem: problem ?? "it holds no valid JSON." };
}

/** Asks, without tools, until the reply fits the schema or the repairs run out. */
export async function structuredAnswer(frame: Frame, options: OutputOptions<Schema>): Promise<unknown> {
  const preamble = buildPreamble(frame, [], usableJson(options.output, frame.stretch.host.setup.validate));
  let repairs = options.repairs ?? 2;
  for (;;) {
    const replayedUpTo = frame.stretch.host.journal.seq;
    const reply = await think(frame, preamble);
    // A run that is on record as asking again went on with that answer, so its replay must too.
    const next = frame.stretch.record.steps.get(stepPath(frame.scope, frame.numbers.next));
    const wasAskedAgain = next?.type === "message" && textOf(next.message.content).startsWith(UNUSABLE);
    const mend = wasAskedAgain ? undefined : options.mend;
    const checked = await parseOutput(frame, textOf(reply.content), { ...options, mend });
    if (checked.problem === undefined) return checked.value;
    const problem = reply.stop === "length" ? CUT_OFF : checked.problem;
    // Giving up happens inside the step, so that it is recorded if the strategy catches it.
    await say(frame, () => {
      // Only new replies use up repairs, so that resuming after `invalid_output` gives the model fresh tries.
      if (reply.seq <= replayedUpTo || repairs-- > 0) return repairPrompt(problem);
      throw new SeleError("invalid_output", `The model's answer does not fit the schema: ${problem}`);
    });
  }
}
