// After a failed call a small model gives up, or makes it again. Asked which other tool would help, it mostly knows.

import { CHANGES_FILES } from "./bounds.ts";
import { logFor, systemFor } from "./calls.ts";
import { asText, objectOf, oneOf } from "./json.ts";
import { latestSlips } from "./log.ts";
import { ask, type Task, type Work } from "./task.ts";

const LOOKS = "get information";
const ACTS = "make a change";
/** These give nothing to look up, and their failures need no looking up. */
const NO_LOOK_UP = [...CHANGES_FILES, "run_code"];

/** The request did not ask for the call that would help, so it must be to a tool that has no effect. */
function askWhichLookUp({ request }: Task): Work<string[]> {
  const tools = request.tools.filter(({ name }) => !NO_LOOK_UP.includes(name));
  const names = tools.map(({ name }) => name);
  return ask({
    system: `You sort functions. Reply in JSON with the purpose of each: "${LOOKS}" or "${ACTS}".`,
    lines: tools.map(({ name, description }) => `${name}: ${description}`),
    output: objectOf(Object.fromEntries(names.map((name) => [name, oneOf([LOOKS, ACTS])]))),
    read: (answer) => names.filter((name) => answer[name] === LOOKS),
  });
}

/** The tool to call next, if the latest call was a slip and the model knows of one. */
export function* askForLookUp(task: Task): Work<string[]> {
  const last = task.done.at(-1);
  if (!last?.isSlip || NO_LOOK_UP.includes(last.name)) return [];
  const tried = latestSlips(task.done).map(({ name }) => name);
  // With no files, listing them only leads the model astray.
  if (!task.call.stored.index.size) tried.push("ls");
  task.lookUps ??= yield* askWhichLookUp(task);
  const others = task.lookUps.filter((name) => !tried.includes(name));
  if (!others.length) return [];
  const picked = yield* ask({
    system: systemFor(task),
    log: logFor(task),
    lines: [`Which other function would show the value that ${last.name} needs? Reply {"function": "..."}`],
    output: objectOf({ function: oneOf([...others, "none"]) }),
    read: (answer) => asText(answer.function),
  });
  return others.filter((name) => name === picked);
}
