// A small model goes round in circles: it makes again a call that has worked, or one that has just failed.

import type { ModelCall, ToolCall } from "../../kernel/index.ts";
import { isChange } from "./change.ts";
import { askedIn, type Done, doneFor, entry, latestSlips, type Made, shown } from "./log.ts";
import { objectOf, type Question, text } from "./question.ts";
import { avoid, type Task } from "./task.ts";
import { pathIn, unmet } from "./wish.ts";

const ORDER = 'You count what a request asks for. Reply in JSON: {"times": ...}';

const withoutAmounts = (_: string, value: unknown): unknown => (typeof value === "number" ? 0 : value);

/** What a call acts on. A second refund on one order is a repeat, though its amount is another. */
function targetOf(call: Made): string {
  if (isChange(call)) return pathIn(call.input);
  // With no text among its arguments, a number is what names the thing.
  const hasText = Object.values(Object(call.input)).some((value) => typeof value === "string");
  return shown(call, hasText && call.name !== "read_file" ? withoutAmounts : undefined);
}

const timesMade = (call: Made, done: readonly Done[]): number =>
  done.filter((earlier) => !earlier.isSlip && targetOf(earlier) === targetOf(call)).length;

/** The calls that can run now. A change to a file has only its path yet, and waits for its text. */
function goAhead(calls: ToolCall[], task: Task): ToolCall[] {
  const changes = new Map(calls.filter(isChange).map((call) => [pathIn(call.input), call]));
  task.planned.unshift(...changes.values());
  return calls.filter((call) => !isChange(call));
}

/** With a repeat among them, the calls wait for `repeatQuestion`. */
export function unlessRepeated(calls: ToolCall[], done: readonly Done[], task: Task): ToolCall[] {
  const slips = latestSlips(done);
  if (calls.length && calls.every((call) => slips.some((slip) => shown(slip) === shown(call)))) {
    task.planned = [];
    avoid(task, slips);
    return [];
  }
  if (!calls.some((call) => timesMade(call, done))) return goAhead(calls, task);
  task.held = calls;
  return [];
}

/** A count is asked for, since a small model says yes or no almost by chance. */
export function repeatQuestion(call: ModelCall, task: Task): Question | undefined {
  const { held = [] } = task;
  const done = doneFor(call);
  const repeat = held.find((each) => timesMade(each, done));
  if (!repeat) return undefined;
  return {
    system: ORDER,
    // Shown the log, it would count the calls in that.
    content: [
      text(
        entry("Request", askedIn(call)),
        `How many times in all does the request ask for ${shown(repeat)}?`,
      ),
    ],
    output: objectOf({ times: { type: "integer" } }),
    read({ times }) {
      if (typeof times !== "number") return undefined;
      task.held = undefined;
      const kept = held.filter((each) => timesMade(each, done) < Math.max(times, 1));
      if (kept.length) return goAhead(kept, task);
      avoid(task, held);
      // Left with little but `edit_file`, a model that has misjudged the request would be driven to spoil a file.
      if (task.wish === "edit") task.planned = [];
      task.isDone = !task.planned.length && !(task.wish === "create" && unmet(task.wish, done));
      return [];
    },
  };
}
