// After a failed call a small model gives up, or makes it again. Asked which other tool would help, it mostly knows.

import type { ModelCall, ModelRequest } from "../../kernel/index.ts";
import { callsSystem, toolsOffered } from "./calls.ts";
import { callTo, distracting, doneFor, latestSlips, logOf } from "./log.ts";
import { objectOf, type Question } from "./question.ts";
import type { Task } from "./task.ts";
import { CHANGES_FILES } from "./wish.ts";

/** These give nothing to look up, and their failures need no looking up. */
const NO_LOOK_UP = [...CHANGES_FILES, "run_code"];

/** Asked once after each slip. */
export function slipQuestion(request: ModelRequest, call: ModelCall, task: Task): Question | undefined {
  const done = doneFor(call);
  const last = done.at(-1);
  if (!last?.isSlip || last.id === task.slip || NO_LOOK_UP.includes(last.name)) return undefined;
  const tried = [...latestSlips(done).map(({ name }) => name), ...NO_LOOK_UP];
  // With no files, listing them only leads the model astray.
  if (!call.stored.index.size) tried.push("ls");
  // By elimination the model would come to a tool that acts. So its second choice is only among those that list things.
  const isSecond = done.some(({ id }) => id === task.slip);
  const others = toolsOffered(request, done, task)
    .filter(({ name, input }) => !tried.includes(name) && !(isSecond && (input.required as string[])?.length))
    .map(({ name }) => name);
  if (!others.length) return undefined;
  const ask = `Which other function would show the value that ${last.name} needs? Reply {"function": "..."}`;
  return {
    system: callsSystem(request, call, task),
    content: logOf(request, call, { last: [ask], omitted: distracting(done) }),
    output: objectOf({ function: { type: "string", enum: [...others, "none"] } }),
    read(answer) {
      if (typeof answer.function !== "string") return undefined;
      task.slip = last.id;
      task.planned = others.includes(answer.function) ? [callTo(answer.function, {})] : [];
      return [];
    },
  };
}
