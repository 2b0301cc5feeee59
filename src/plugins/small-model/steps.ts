// The work as a series of narrow questions, each of which a small model answers far better than one open request.

import type { ToolCall } from "../../kernel/index.ts";
import { unmet } from "./bounds.ts";
import { askForCalls } from "./calls.ts";
import { changeFiles, isChange } from "./change.ts";
import { latestSlips, shown } from "./log.ts";
import { withoutRepeats } from "./repeats.ts";
import { askForLookUp } from "./slips.ts";
import { isFigures, workOutTable } from "./table.ts";
import { make, type Task, type Work } from "./task.ts";

/** After this many failed calls, the model may only answer. */
const MAX_SLIPS = 4;
const READS_TABLES = ["run_code", "read_file", "grep", "ls"];

const slipsIn = ({ done }: Task): number =>
  done.filter(({ name, isSlip }) => isSlip && name !== "read_file").length;

/**
 * A call that has just failed would fail again, and with a table's figures in hand the model would go on to read it by eye.
 * Such tools are still offered, since the schema would otherwise turn the call into one to another tool, which may act.
 */
const isIdle = (call: ToolCall, { done }: Task): boolean =>
  latestSlips(done).some((slip) => shown(slip) === shown(call)) ||
  (done.some(isFigures) && READS_TABLES.includes(call.name));

/** It ends when it is time for the answer. */
export function* takeSteps(task: Task): Work {
  yield* workOutTable(task);
  // The tools whose calls the model writes once those before them have their results.
  let planned = yield* askForLookUp(task);
  while (slipsIn(task) < MAX_SLIPS) {
    const listed = yield* askForCalls(task, planned.shift());
    // A call to another tool may need the first one's result, which the model could only have guessed.
    const end = listed.findIndex(({ name }) => name !== listed[0]?.name);
    const now = end < 0 ? listed : listed.slice(0, end);
    planned.push(...new Set(listed.slice(now.length).map(({ name }) => name)));

    const before = task.done.at(-1)?.id;
    yield* carryOut(now, task);
    const last = task.done.at(-1);
    if (last && last.id !== before) {
      // What was planned may rest on the call that failed.
      if (last.failed) planned = yield* askForLookUp(task);
      // With the file changed and nothing more planned, the model would only wander.
      else if (isChange(last) && !planned.length) return;
    } else if (!planned.length) {
      // It has gone round in circles, and may not have come to the new file.
      if (now.length && task.wish === "create" && unmet(task))
        yield* carryOut(yield* askForCalls(task, undefined, "write_file"), task);
      return;
    }
  }
}

function* carryOut(calls: ToolCall[], task: Task): Work {
  const fresh = yield* withoutRepeats(
    calls.filter((call) => !isIdle(call, task)),
    task,
  );
  yield* make(fresh.some(isChange) ? yield* changeFiles(fresh, task) : fresh);
}
