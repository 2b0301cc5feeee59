// Finding what a server refuses, by trying requests without it. The server's words play no part.

import type { ModelCall, PluginEvent, SeleError } from "../../kernel/index.ts";
import { isRefusal } from "./refusal.ts";

/** The most trial requests for one refusal. */
const MAX_TRIALS = 24;

/** Gives nothing once the trials are used up, and the search then ends with what is known to work. */
type Passes<T> = (without: T[]) => Promise<boolean | undefined>;

/** Gives a function that says whether the server takes the request with some changes. */
export function trials(call: ModelCall, first: SeleError): Passes<PluginEvent> {
  let left = MAX_TRIALS;
  return async (changes) => {
    if (left-- <= 0) return undefined;
    call.signal.throwIfAborted();
    const enough = new AbortController();
    const signal = AbortSignal.any([call.signal, enough.signal]);
    // The first word shows that the request was taken, but a model may still decline after it.
    const onDelta = () => first.code !== "model_refused" && enough.abort();
    try {
      return (
        (await call.model.generate({ ...(await call.request(changes)), signal }, onDelta)).stop !== "refusal"
      );
    } catch (error) {
      if (enough.signal.aborted) return true;
      if (isRefusal(error) || first.message.includes((error as Error).message)) return false;
      // The search ends here.
      throw first;
    }
  };
}

/**
 * The fewest suspects that must go, along with those that are `gone`. They come in groups, the least missed first,
 * and a later group is touched only if the earlier ones are not enough.
 */
export async function culprits<T>(
  passes: Passes<T>,
  [group, ...later]: T[][],
  gone: T[] = [],
): Promise<T[] | undefined> {
  if (!group) return undefined;
  if (await passes([...gone, ...group])) return narrow(passes, group, gone);
  const found = await culprits(passes, later, [...gone, ...group]);
  if (!found || (await passes([...gone, ...found]))) return found;
  return [...found, ...(await narrow(passes, group, [...gone, ...found]))];
}

/** Finds the culprits one by one, the newest first, given that the request passes without all the suspects. */
async function narrow<T>(passes: Passes<T>, suspects: T[], gone: T[]): Promise<T[]> {
  const found: T[] = [];
  // The request is known to pass without those that are found and the first `enough`.
  let enough = suspects.length;
  do {
    for (let tooFew = 0; enough - tooFew > 1; ) {
      const count = Math.ceil((tooFew + enough) / 2);
      const older = suspects.slice(0, count);
      const passed = await passes([...gone, ...found, ...older]);
      if (passed === undefined) return [...found, ...suspects.slice(0, enough)];
      // If either half will do, no part is at fault: there are just too many.
      const isFirst = enough - tooFew === suspects.length;
      if (passed && isFirst && (await passes([...gone, ...suspects.slice(count)]))) return older;
      if (passed) enough = count;
      else tooFew = count;
    }
    found.push(suspects[--enough] as T);
  } while (enough && !(await passes([...gone, ...found])));
  return found;
}
