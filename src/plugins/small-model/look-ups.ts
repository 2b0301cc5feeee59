// Chains of look-ups. A small model starts in the middle, with an id of the wrong kind, or stops one short, and gives
// the id of a record as if it were what the record holds.

import type { ToolSpec } from "../../kernel/index.ts";
import { jsonIn } from "./question.ts";
import { keywordsIn, LOOKS_UP, wordsIn } from "./wording.ts";
import type { Work } from "./work.ts";

/** The look-up that the last result gives the id for, if its tool speaks of something that is asked and not yet found. */
export function nextLookUp({ asked, deeds, offered }: Work): string | undefined {
  const last = deeds.at(-1);
  if (!last || last.failed) return undefined;
  const found = wordsIn(
    deeds.map(({ name, result, failed }) => (failed ? "" : `${name} ${result}`)).join(" "),
  );
  const missing = keywordsIn(asked).filter((word) => !found.has(word));
  const record = jsonIn(last.result);

  for (const tool of offered) {
    const key = onlyArgument(tool);
    const id = key && record[key];
    if (!key || !LOOKS_UP.test(tool.name) || (typeof id !== "string" && typeof id !== "number")) continue;
    const isDone = deeds.some(({ name, input }) => name === tool.name && input[key] === id);
    const about = wordsIn(tool.description);
    if (!isDone && missing.some((word) => about.has(word)))
      return `Use ${tool.name} with the ${key} ${JSON.stringify(id)}.`;
  }
  return undefined;
}

/** The ids that a text gives for the tools' arguments. "Order A12" gives the `order_id`. */
export function idsIn(text: string, tools: readonly ToolSpec[]): [id: string, key: string][] {
  const keys = tools.flatMap(({ input }) => Object.keys(input.properties ?? {}));
  const words = text.split(/[^\p{L}\p{N}-]+/u);
  return words.flatMap((id, index): [string, string][] => {
    const kind = /\d/.test(id) && `${words[index - 1]?.toLowerCase()}id`;
    const key = kind && keys.find((each) => each.replace("_", "").toLowerCase() === kind);
    return key ? [[id, key]] : [];
  });
}

function onlyArgument({ input }: ToolSpec): string | undefined {
  const required = (input.required ?? []) as string[];
  return required.length === 1 ? required[0] : undefined;
}
