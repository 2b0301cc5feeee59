// A small model goes round in circles, and makes again a call that has worked.

import type { ToolCall } from "../../kernel/index.ts";
import { pathIn } from "./bounds.ts";
import { isChange } from "./change.ts";
import { objectOf } from "./json.ts";
import { askedIn, entry, type Made, shown } from "./log.ts";
import { ask, type Task, type Work } from "./task.ts";

const withoutAmounts = (_: string, value: unknown): unknown => (typeof value === "number" ? 0 : value);

/** What a call acts on. A second refund on one order is a repeat, though its amount is another. */
function targetOf(call: Made): string {
  if (isChange(call)) return pathIn(call.input);
  // With no text among its arguments, a number is what names the thing.
  const hasText = Object.values(Object(call.input)).some((value) => typeof value === "string");
  return shown(call, hasText && call.name !== "read_file" ? withoutAmounts : undefined);
}

/** The calls that have not yet been made as often as the request asks. */
export function* withoutRepeats(calls: ToolCall[], task: Task): Work<ToolCall[]> {
  const { call, done } = task;
  const timesMade = (made: Made) =>
    done.filter((earlier) => !earlier.isSlip && targetOf(earlier) === targetOf(made)).length;
  const repeat = calls.find(timesMade);
  if (!repeat) return calls;
  // A count, since a small model says yes or no almost by chance. Shown the log, it would count the calls in that.
  const times = yield* ask({
    system: 'You count what a request asks for. Reply in JSON: {"times": ...}',
    lines: [
      entry("Request", askedIn(call)),
      `How many times in all does the request ask for ${shown(repeat)}?`,
    ],
    output: objectOf({ times: { type: "integer" } }),
    read: ({ times }) => (typeof times === "number" ? Math.max(times, 1) : undefined),
  });
  task.dropped = calls.filter((each) => timesMade(each) >= times && !isChange(each));
  return calls.filter((each) => timesMade(each) < times);
}
