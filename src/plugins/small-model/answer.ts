// The answer is asked for in plain text and with no tools, since a small model words it badly inside JSON.

import type { ModelRequest } from "../../kernel/index.ts";
import { unmet } from "./bounds.ts";
import { distracting, instructionsOf, logOf, shown } from "./log.ts";
import { spentPreviews } from "./table.ts";
import type { Task } from "./task.ts";

const ASK = "Now reply to the user, briefly.";
/** Told only that no file has changed, the model would still say that it has changed one. */
const ASK_BACK = `No file has changed. You need the user's permission for that.
Now reply to the user, briefly, and ask whether to change the file.`;

export function answerRequest(task: Task): ModelRequest {
  const { request, done } = task;
  const fact = unmet(task);
  const hasCalls = request.messages.some(({ content }) => content.some(({ type }) => type === "tool-call"));
  if (!hasCalls && !fact) return { ...request, tools: [] };
  // The model would claim success for a tool whose last call failed.
  const failed = done.filter(
    (each) =>
      each.failed && each.name !== "read_file" && each === done.findLast(({ name }) => name === each.name),
  );
  const warning =
    failed.length > 0 && `These calls did not work: ${failed.map(({ name }) => name).join(", ")}.`;
  // It would also claim a call that was dropped, though one with another amount is all that ran.
  const notMade = (task.dropped ?? [])
    .filter((call) => !done.some((made) => shown(made) === shown(call)))
    .map((call) => `This call was not made: ${shown(call)}`);
  const omitted = [...distracting(done).filter((each) => !failed.includes(each)), ...spentPreviews(done)];
  const asksBack = task.isUnsure && done.some(({ name }) => name === "read_file");
  const content = logOf(task, { omitted }, [fact, warning, ...notMade, asksBack ? ASK_BACK : ASK]);
  return { ...request, system: instructionsOf(task), messages: [{ role: "user", content }], tools: [] };
}
