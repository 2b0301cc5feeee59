// Told to add a line, a small model often writes it over another.

import type { ToolCall } from "../../kernel/index.ts";
import { AT_THE_END, ORDERS_ADDING, REPLACES } from "./wording.ts";
import { inputOf, lastRead, linesIn, linesSeen, pathOf, type Work } from "./work.ts";

/** The edit that keeps the old line, if the task only gives the new one to be added. Any other call stays as it is. */
export function asAddition(work: Work, call: ToolCall): ToolCall {
  const { asked } = work;
  const { old_string: old, new_string: added } = inputOf(call);
  if (call.name !== "edit_file" || typeof old !== "string" || typeof added !== "string") return call;
  const isAddition =
    ORDERS_ADDING.test(asked) && !REPLACES.test(asked) && added.trim() && asked.includes(added.trim());
  const lines = linesSeen(work, pathOf(call));
  if (!isAddition || added.includes(old) || !lines.includes(old)) return call;
  const before = lineToFollow(work, pathOf(call)) ?? old;
  return { ...call, input: { ...inputOf(call), old_string: before, new_string: `${before}\n${added}` } };
}

/** The last line that is not blank, if the task says to add at the end and the model has read that far. */
export function lineToFollow(work: Work, path: string): string | undefined {
  const read = lastRead(work, path);
  if (!AT_THE_END.test(work.asked) || /^\[.*Continue with offset/m.test(read)) return undefined;
  return linesIn(read).findLast((line) => line.trim());
}
