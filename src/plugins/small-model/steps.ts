// The work as a series of narrow questions, each of which a small model answers far better than one open request.

import type { ModelCall, ModelRequest, Part } from "../../kernel/index.ts";
import { callsQuestion } from "./calls.ts";
import { changeQuestion, isChange, readBeforeChange } from "./change.ts";
import { doneFor } from "./log.ts";
import type { Question } from "./question.ts";
import { repeatQuestion } from "./repeats.ts";
import { slipQuestion } from "./slips.ts";
import { tableQuestion } from "./table.ts";
import type { Task } from "./task.ts";

/** After going round in circles this often, or after this many failed calls, the model may only answer. */
const MAX_CIRCLES = 3;
const MAX_SLIPS = 4;

/** The next question, or none if it is time for the answer. */
export function stepQuestion(request: ModelRequest, call: ModelCall, task: Task): Question | undefined {
  const done = doneFor(call);
  const last = done.at(-1);
  // With the file changed and nothing more planned, the model would only wander. After a pause the plan is not known.
  const hasChanged = task.hasWritten && last && isChange(last) && !last.failed && !task.planned.length;
  const slips = done.filter(({ name, isSlip }) => isSlip && name !== "read_file");
  if (task.isDone || hasChanged || task.circles >= MAX_CIRCLES || slips.length >= MAX_SLIPS) return undefined;
  if (last?.failed && last.id !== task.failure) {
    task.failure = last.id;
    // What was planned may rest on the call that failed. But a read before a write fails because the file is new.
    const isNewFile = last.name === "read_file" && task.planned[0]?.name === "write_file";
    if (!isNewFile) task.planned = [];
  }
  const question =
    repeatQuestion(call, task) ??
    changeQuestion(request, call, task) ??
    tableQuestion(call) ??
    slipQuestion(request, call, task) ??
    callsQuestion(request, call, task);
  return question && { ...question, read: (answer) => afterAnswer(question.read(answer), call, task) };
}

function afterAnswer(calls: Part[] | undefined, call: ModelCall, task: Task): Part[] | undefined {
  if (!calls || task.held) return calls;
  const next = calls.length ? calls : readBeforeChange(task, call);
  if (next.length) task.avoided = [];
  return next;
}
