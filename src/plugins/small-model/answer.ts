// The answer is asked for in plain text and with no tools, since a small model words it badly inside JSON.

import type { ModelCall, ModelRequest } from "../../kernel/index.ts";
import { distracting, doneFor, instructionsOf, logOf } from "./log.ts";
import { isFigures, isPreview } from "./table.ts";
import type { Task } from "./task.ts";
import { unmet } from "./wish.ts";

const ASK = "Now reply to the user, briefly.";

export function answerRequest(request: ModelRequest, call: ModelCall, { wish }: Task): ModelRequest {
  const done = doneFor(call);
  const fact = unmet(wish, done);
  const hasCalls = request.messages.some(({ content }) => content.some(({ type }) => type === "tool-call"));
  if (!hasCalls && !fact) return { ...request, tools: [] };
  // The model would claim success for a tool whose last call failed.
  const failed = done.filter(
    (each) =>
      each.failed && each.name !== "read_file" && each === done.findLast(({ name }) => name === each.name),
  );
  const warning =
    failed.length > 0 && `These calls did not work: ${failed.map(({ name }) => name).join(", ")}.`;
  const omitted = [
    ...distracting(done).filter((each) => !failed.includes(each)),
    ...(done.some(isFigures) ? done.filter(isPreview) : []),
  ];
  const content = logOf(request, call, { last: [fact, warning, ASK], omitted });
  return {
    ...request,
    system: instructionsOf(request, call),
    messages: [{ role: "user", content }],
    tools: [],
  };
}
