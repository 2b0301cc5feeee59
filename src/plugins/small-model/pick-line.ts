// A second try at an edit whose old text was not in the file. The model picks one of the file's lines, under a schema
// that allows nothing else, and its choice becomes a call to `edit_file`.

import type { ToolCall } from "../../kernel/index.ts";
import { lineToFollow } from "./added-line.ts";
import { askFor, jsonIn, objectOf, type Question } from "./question.ts";
import { ORDERS_ADDING } from "./wording.ts";
import { linesIn, linesSeen, type Work } from "./work.ts";

interface MissedEdit {
  path: string;
  lines: string[];
  /** Those that the model may pick. */
  choices: string[];
  /** Whether the edit was to add text, and not to replace any. */
  adds: boolean;
}

export function pickLine(work: Work): Question | undefined {
  const missed = missedEdit(work);
  return missed && { request: askForLine(missed, work.asked), callIn: (reply) => editFrom(missed, reply) };
}

/** The task's first failed edit, if it has just happened and the model has seen the file. */
function missedEdit(work: Work): MissedEdit | undefined {
  const missed = work.deeds.find(({ name, failed }) => name === "edit_file" && failed);
  if (!missed?.result.startsWith("old_string is") || missed !== work.deeds.at(-1)) return undefined;
  // Anything said since, such as guidance, needs the whole conversation.
  if (work.messages.at(-1)?.content.at(-1)?.type !== "tool-result") return undefined;
  const lines = linesSeen(work, missed.path);
  const { old_string: before, new_string: after } = missed.input as {
    old_string: string;
    new_string: string;
  };
  const adds = ORDERS_ADDING.test(work.asked) || !before || after.startsWith(`${before}\n`);
  const filled = [...new Set(lines.filter((line) => line.trim()))];
  if (!after || !filled.length) return undefined;
  const nearest = filled.filter((line) => linesIn(missed.result).includes(line));
  const last = lineToFollow(work, missed.path);
  const likely = adds ? (last ? [last] : []) : nearest;
  return { path: missed.path, lines, choices: likely.length ? likely : filled, adds };
}

function askForLine({ path, lines, choices, adds }: MissedEdit, asked: string): Question["request"] {
  const which = adds ? "the line after which the new one goes" : "the line to change";
  return askFor(
    [`You edit a file. Reply in JSON: {"line": ${which}, "new_line": the whole new line}`],
    [`${path} holds:`, ...lines, "", `Task: ${asked}`],
    objectOf({
      line: { enum: choices },
      new_line: { type: "string" },
    }),
  );
}

function editFrom({ path, lines, adds }: MissedEdit, reply: string): ToolCall | undefined {
  const { line, new_line: text } = jsonIn(reply);
  if (typeof line !== "string" || !lines.includes(line) || typeof text !== "string") return undefined;
  const indented = line.slice(0, line.search(/\S|$/)) + text.trimStart();
  const input = { file_path: path, old_string: line, new_string: adds ? `${line}\n${indented}` : indented };
  return { type: "tool-call", id: "", name: "edit_file", input };
}
