// Reasons to send the model back to work. Each is an order, as a small model answers a statement by discussing it.

import { type ToolCall, textOf } from "../../kernel/index.ts";
import { copiesExample, EXAMPLE_FOLDER } from "./examples.ts";
import { nextLookUp } from "./look-ups.ts";
import { filesOfTask } from "./read-first.ts";
import { isTable, missingCondition, missingGroup } from "./tables.ts";
import {
  ASKS_FOR_SUM,
  CLAIMS_CHANGE,
  CLAIMS_DEED,
  fileNamesIn,
  GIVES_UP,
  isNameOf,
  numbersIn,
  PUTS_OFF,
} from "./wording.ts";
import { inputOf, isChange, linesIn, linesSeen, onlyLooks, pathOf, type Work } from "./work.ts";

/** The kernel's words for a call that a person did not allow, or that may have had its effect. */
const IS_FINAL = /^(?:The user rejected|Nobody answered|This call was interrupted)/;

const CHANGES_FILES = /^(?:write|edit|delete)_file$/;

const MAX_TABLE_BYTES = 1_000_000;

/** These name no tool, so the model is asked to pick a call. */
const TRY_AGAIN = "Try other arguments, or use another tool to find what is missing.";
const GO_ON = "Make the next call.";
const LOOK_UP = "Look it up first, with another tool.";

const NOT_KNOWN = "is not known yet.";
const TAKE_BACK = "Answer again, without saying that a file was changed.";

export const needsPick = (objection: string): boolean =>
  [TRY_AGAIN, GO_ON, LOOK_UP].some((ending) => objection.endsWith(ending));

/** After such a call, the model must not be urged on. */
export const mustStop = ({ deeds }: Work): boolean =>
  deeds.some(({ failed, result }) => failed && IS_FINAL.test(result));

/** For an answer that comes straight after a failed call. */
export function afterError({ deeds }: Work): string | undefined {
  const last = deeds.at(-1);
  if (!last?.failed) return undefined;
  if (last.name === "run_code") return "Use run_code again, with corrected code.";
  return TRY_AGAIN;
}

/** For an answer that what was done does not bear out. */
export function againstAnswer(work: Work, answer: string): string | undefined {
  return (
    brokenResult(work) ??
    mentalArithmetic(work, answer) ??
    nextLookUp(work) ??
    unmadeChange(work, answer) ??
    madeUpFile(work, answer) ??
    heldBackCall(work, answer) ??
    unmadeCall(work, answer) ??
    copiedExample(work, answer)
  );
}

/** For a call that rests on a guess, or would do harm. */
export async function againstCall(work: Work, call: ToolCall): Promise<string | undefined> {
  if (call.name === "run_code") return wrongRows(work, String(inputOf(call).code));
  if (call.name !== "write_file") return guessedArgument(work, call);
  if (copiesExample(work, pathOf(call))) return `Save nothing in ${EXAMPLE_FOLDER}.`;
  const content = String(inputOf(call).content);
  return erasedLines(work, pathOf(call), content) ?? mentalArithmetic(work, content);
}

async function wrongRows({ asked, deeds, peek }: Work, code: string): Promise<string | undefined> {
  const table = deeds.find(({ path, failed }) => !failed && isTable(path) && code.includes(path));
  if (!table) return undefined;
  const text = await peek(table.path, MAX_TABLE_BYTES);
  const condition = missingCondition(text, asked, code);
  if (condition) return `Use run_code, and take only the rows where ${condition}.`;
  const column = missingGroup(text, asked, code);
  return column && `Use run_code, and add up the rows by ${column}, in sums[row['${column}']].`;
}

function brokenResult({ deeds }: Work): string | undefined {
  const last = deeds.at(-1);
  const isBroken = last?.name === "run_code" && /^(?:NaN|null|undefined)$/.test(last.result);
  return isBroken ? "Use run_code again, with corrected code." : undefined;
}

/** A table was read, and the text gives a number for it that no code worked out. */
function mentalArithmetic({ asked, deeds, tools }: Work, text: string): string | undefined {
  const table = deeds.find(({ path, failed }) => !failed && isTable(path));
  if (!table || !tools.includes("run_code") || deeds.some(({ name, failed }) => !failed && !onlyLooks(name)))
    return undefined;
  const cells = deeds.flatMap(({ result }) => linesIn(result)).join(" ");
  const known = new Set(numbersIn(`${asked} ${cells.replaceAll(",", " ")}`));
  if (!ASKS_FOR_SUM.test(asked) && numbersIn(text).every((number) => known.has(number))) return undefined;
  return `Use run_code to calculate this from ${table.path}.`;
}

/** The last file that a text names and that is not there. */
function missingFile({ allDeeds, paths }: Work, text: string): string | undefined {
  // A mounted file is not among the paths, but a call will have named it.
  const known = [...paths, ...allDeeds.flatMap(({ path, failed }) => (failed ? [] : path))];
  return fileNamesIn(text).findLast((name) => !known.some((path) => isNameOf(name, path)));
}

function madeUpFile(work: Work, answer: string): string | undefined {
  return CLAIMS_CHANGE.test(answer) && missingFile(work, answer) ? TAKE_BACK : undefined;
}

/** A call was held back for a guessed argument, and the model speaks as if it had run. */
function heldBackCall({ objections, deeds, tools }: Work, answer: string): string | undefined {
  const held = tools.find((tool) => objections.some((each) => each.includes(` for ${tool} ${NOT_KNOWN}`)));
  const isOwed = held && CLAIMS_DEED.test(answer) && !deeds.some(({ name }) => name === held);
  return isOwed ? `Use ${held} now, as that has not been done.` : undefined;
}

function unmadeChange(work: Work, answer: string): string | undefined {
  const { deeds, tools } = work;
  const isAboutFile = filesOfTask(work).length > 0 || deeds.some(({ name }) => name === "read_file");
  if (!isAboutFile || !tools.includes("edit_file") || deeds.some(isChange)) return undefined;
  // Told to make good a claim that nobody asked for, the model would spoil a file.
  return CLAIMS_CHANGE.test(answer) ? TAKE_BACK : undefined;
}

function unmadeCall({ asked, briefing, deeds, tools }: Work, answer: string): string | undefined {
  // A name such as `refund` is also a word.
  const unused = tools.filter((tool) => tool.includes("_") && !deeds.some(({ name }) => name === tool));
  const named = unused.find((tool) => answer.includes(tool) && !CHANGES_FILES.test(tool));
  if (named) return `Use ${named} yourself.`;
  // A step of a plan may give its result, and then speak of what the next step will do.
  const [own = ""] = briefing === asked ? [answer] : answer.split(/[.\n]\s/, 1);
  return PUTS_OFF.test(own) || GIVES_UP.test(answer) ? GO_ON : undefined;
}

function copiedExample(work: Work, answer: string): string | undefined {
  return copiesExample(work, answer) ? `Answer again, without ${EXAMPLE_FOLDER}.` : undefined;
}

function erasedLines(work: Work, path: string, content: string): string | undefined {
  const lines = linesSeen(work, path).filter((line) => line.trim());
  const lost = lines.filter((line) => !content.includes(line));
  const isLoss = lost.length > 1 && work.tools.includes("edit_file");
  return isLoss ? `Use edit_file, so that the rest of ${path} is kept.` : undefined;
}

/** Before anything has been looked up, a number that nobody has mentioned can only be made up. */
function guessedArgument({ allDeeds, messages }: Work, call: ToolCall): string | undefined {
  if (allDeeds.some(({ failed }) => !failed) || onlyLooks(call.name) || pathOf(call) !== "/")
    return undefined;
  const known = new Set(numbersIn(messages.map(({ content }) => textOf(content)).join(" ")));
  const [name] =
    Object.entries(inputOf(call)).find(
      ([, value]) => typeof value === "number" && !known.has(Math.abs(value)),
    ) ?? [];
  return name && `The ${name} for ${call.name} ${NOT_KNOWN} ${LOOK_UP}`;
}
