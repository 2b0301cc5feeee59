// What a Deno process does for threads that no request is about: it resumes, wakes and deletes them.

import { checkOptions } from "../kernel/base/checks.ts";
import { isBusy } from "../kernel/base/errors.ts";
import type { Agent } from "../kernel/contracts/agent.ts";
import type { Address } from "../kernel/contracts/events.ts";
import type { WakeOptions } from "../kernel/contracts/thread.ts";
import { unusedSince } from "../kernel/journal/listing.ts";
import type { DenoKvStore } from "../stores/deno-kv/store.ts";
import { checkKeepFor, deleteIfIdle, type KeepOptions } from "./http/keep-for.ts";

export interface ResumeOptions extends Omit<WakeOptions, "deadline" | "thread">, KeepOptions {
  /** How often to look, in milliseconds. Default 5,000. */
  every?: number;
}

/** When any process last looked for idle threads. */
const SWEPT = "swept";
const DAY = 86_400_000;

/**
 * Resumes the work of processes that died, and wakes threads that have something due, now and from now on. Returns
 * the function that stops this.
 *
 * @example
 * const store = denoKvStore(await Deno.openKv());
 * resumeInterrupted(createAgent({ model, store }), store);
 */
export function resumeInterrupted(agent: Agent, store: DenoKvStore, options: ResumeOptions = {}): () => void {
  checkOptions("resumeInterrupted", options, ["context", "every", "attempts", "onError", "keepFor"]);
  checkKeepFor(options);
  const { context, attempts, every = 5000, keepFor = Infinity, onError = console.error } = options;
  let timer = setTimeout(look);
  let stopped = false;
  let nextSweep = keepFor < Infinity ? 0 : Infinity;

  const open = async (address: Required<Address>) =>
    agent.thread(address.threadId, {
      owner: address.owner,
      threadContext: await context?.(address),
      turns: 0,
    });

  /** Gives the time at which something will be due, if that is still to come. */
  async function wakeIfDue(): Promise<number | undefined> {
    const due = store.nextDue ? await store.nextDue() : 0;
    if (due === undefined || due > Date.now()) return due;
    // It lasts as long as the work does, and other threads must not wait for that.
    agent.wake({ context, attempts, onError }).catch(onError);
    return undefined;
  }

  /** One process looks for all, ten times in `keepFor` and at least daily. */
  async function sweep(): Promise<void> {
    const interval = Math.min(keepFor / 10, DAY);
    const last = await store.get(SWEPT);
    nextSweep = Number(last ?? 0) + interval;
    if (nextSweep > Date.now()) return;
    if (!(await store.write({ put: [[SWEPT, String(Date.now())]], expect: [SWEPT, last] }))) return;
    for await (const address of unusedSince(store, Date.now() - keepFor)) {
      if (stopped) return;
      await open(address)
        .then((thread) => deleteIfIdle(thread, keepFor))
        .catch((error) => isBusy(error) || onError(error));
    }
  }

  async function look(): Promise<void> {
    const due = (await wakeIfDue().catch((error) => void onError(error))) ?? Infinity;
    if (nextSweep <= Date.now()) sweep().catch(onError);
    if (!stopped) timer = setTimeout(look, Math.min(every, due - Date.now()));
  }

  return () => {
    stopped = true;
    clearTimeout(timer);
  };
}
