// Calls that a small model often makes by a slip: a repeat, and one that loses a whole file.

import type { ModelCall, ToolCall } from "../../kernel/index.ts";
import { doneFor } from "./log.ts";
import { isOldFile, pathIn, type Wish } from "./wish.ts";

/** A call that is held until the model has said whether the request needs it. */
export interface Doubt {
  call: ToolCall;
  fact: string;
  question: string;
  /** The model has said no. */
  dropped?: boolean;
}

export function doubtAbout(chosen: ToolCall, wish: Wish | undefined, call: ModelCall): Doubt | undefined {
  const done = doneFor(call);
  const { name, input } = chosen;
  const path = pathIn(input);
  const json = (value: unknown) => JSON.stringify({ ...Object(value), read_only: undefined });
  const doubt = (fact: string, question: string) => ({ call: chosen, fact, question });
  if (done.some((earlier) => earlier.name === name && json(earlier.input) === json(input)))
    return doubt(`You have already called ${name} ${json(input)}.`, "Does the request need it once more?");
  if (wish !== "edit") return undefined;
  if (name === "delete_file")
    return doubt(`delete_file would remove all of ${path}.`, "Does the request ask for that?");
  if (name === "write_file" && isOldFile(path, done, call))
    return doubt(`write_file would erase all that ${path} holds.`, "Does the request ask for that?");
  return undefined;
}
