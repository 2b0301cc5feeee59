// Finding what a server refuses, by trying requests without it. The server's words play no part.

import type { ModelCall, PluginEvent, SeleError } from "../../kernel/index.ts";
import { isRefusal } from "./refusal.ts";

/** The most changes that are tried for one refusal. */
const MAX_TRIALS = 24;

/** How often a request is sent before its refusal is believed: if the server has been steady, and if it has not. */
const REPEATS = { steady: 2, wavering: 8 };

/** Before any change is tried, a request that passes and this many of the refused one alternate this many times. */
const PROOF = { rounds: 4, refusals: 4 };

/** Gives nothing once the trials are used up, and the search then ends with what is known to work. */
type Passes<T> = (without: T[]) => Promise<boolean | undefined>;

/**
 * Sends trial requests. One that is taken proves something, but a server may fail anything now and then, so one that is
 * refused is sent again. When the server's answers prove nothing, the first error is thrown, which ends the repair.
 */
export class Trials {
  readonly #call: ModelCall;
  readonly #first: SeleError;
  /** The changes that leave the least of the history. The server has to take this request. */
  readonly #control: PluginEvent[];
  #left = MAX_TRIALS;
  #isWavering = false;

  constructor(call: ModelCall, first: SeleError, control: PluginEvent[]) {
    this.#call = call;
    this.#first = first;
    this.#control = control;
  }

  /** Whether the history is the cause: the request is refused every time, while the control is taken in between. */
  async blamesHistory(): Promise<boolean> {
    // A reply in which the model declines is paid for, and is no fault that comes and goes.
    const { rounds, refusals } = this.#first.rejected ? PROOF : { rounds: 1, refusals: REPEATS.steady };
    for (let round = 0; round < rounds; round++) {
      if (await this.#refusal(this.#control)) throw this.#first;
      for (let count = 0; count < refusals; count++) if (!(await this.#refusal([]))) return false;
    }
    return true;
  }

  readonly passes: Passes<PluginEvent> = async (changes) =>
    this.#left-- > 0 ? this.isTaken(changes) : undefined;

  async isTaken(changes: PluginEvent[]): Promise<boolean> {
    for (let count = 0; count < REPEATS[this.#isWavering ? "wavering" : "steady"]; count++) {
      const refusal = await this.#refusal(changes);
      this.#isWavering ||= refusal ? Boolean(refusal.retryable) : count > 0;
      if (!refusal) return true;
    }
    // The server may have gone down meanwhile.
    if (this.#isWavering && (await this.#refusal(this.#control))) throw this.#first;
    return false;
  }

  async #refusal(changes: PluginEvent[]): Promise<{ retryable?: boolean } | undefined> {
    try {
      return (await this.#call.trial(changes)).stop === "refusal" ? {} : undefined;
    } catch (error) {
      if (isRefusal(error) || this.#first.message === (error as Error).message) return error as SeleError;
      throw this.#first;
    }
  }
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
