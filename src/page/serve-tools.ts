// Runs the calls of tools that have no `run`, in this page. Each is claimed on record first, so one page runs it, once.

import { ignore } from "../kernel/base/async.ts";
import { demand } from "../kernel/base/checks.ts";
import { isBusy, SeleError } from "../kernel/base/errors.ts";
import type { Pending, Result } from "../kernel/contracts/result.ts";
import type { ThreadState } from "../kernel/contracts/state.ts";
import type { Thread } from "../kernel/contracts/thread.ts";
import type { Returning, Tool } from "../kernel/contracts/tool.ts";
import { sleep, until } from "../protocols/until.ts";
import { type Handler, type PageCall, runCall } from "./page-call.ts";
import { endIfDead } from "./signs-of-life.ts";

export type { PageCall };

/** A method, so that a handler may name a narrower input where the agent's tools have no types. */
type HandlerOf<Input, Value> = {
  handle(
    input: unknown extends Input ? Record<string, unknown> : Input,
    call: PageCall,
  ): Value | Promise<Value>;
}["handle"];

/** A function for each tool that the page runs, by the tool's name. */
export type PageTools<Tools extends Tool = Tool> = {
  [Each in Tools as Each["name"]]?: Each extends Tool<infer Input>
    ? HandlerOf<Input, Each extends Returning<infer Value> ? Value : unknown>
    : never;
};

/** How long a tab that is not in front waits, in milliseconds, so that the one which the user sees gets the call. */
const DEFERENCE = 300;
const RETRY_DELAY = 1000;
const MAX_RETRY_DELAY = 30_000;

/**
 * Runs a thread's calls of tools that were declared without `run`, until the function that it returns is called.
 * Meanwhile the thread's `run` and `resume` go on through such calls, and do not resolve as paused.
 *
 * @example
 * const stop = serveTools(thread, { move_card: ({ id, column }) => board.move(id, column) });
 */
export function serveTools<Tools extends Tool = Tool>(
  source: Thread<unknown, Tools>,
  tools: NoInfer<PageTools<Tools>>,
): () => void {
  const thread = source as Thread;
  const handlers = tools as Record<string, Handler | undefined>;
  demand(
    Object(tools) === tools && Object.values(handlers).every((each) => !each || typeof each === "function"),
    "serveTools takes a function for each tool, by the tool's name.",
  );
  const stopped = new AbortController();
  /** By the call's id, or by the claim on it. */
  const underWay = new Set<string>();
  const isOurs = ({ needs, name }: Pending) =>
    needs === "answer" && Object.hasOwn(handlers, name) && Boolean(handlers[name]);

  async function serve({ id, name }: Pending): Promise<void> {
    if (globalThis.document?.hasFocus?.() === false) await sleep(DEFERENCE);
    for (let failures = 0; !stopped.signal.aborted; failures++) {
      try {
        return await runCall(thread, id, name, (input, call) => handlers[name]?.(input, call));
      } catch (error) {
        if ((error as SeleError).code === "forbidden") return;
        await sleep(Math.min(RETRY_DELAY * 2 ** failures, MAX_RETRY_DELAY));
      }
    }
  }

  let seen: ThreadState | undefined;
  function look(again = false): void {
    const { pending, asleep } = thread.state;
    const isNew = again || pending !== seen?.pending || asleep !== seen.asleep;
    if (stopped.signal.aborted || !isNew) return;
    seen = thread.state;
    for (const item of pending.filter(isOurs)) {
      const { id, claimedBy } = item;
      const key = claimedBy ?? id;
      if (underWay.has(key) || (claimedBy && underWay.has(id))) continue;
      underWay.add(key);
      const work = claimedBy ? endIfDead(thread, id, claimedBy) : serve(item);
      // What changed meanwhile was passed over.
      work.catch(ignore).then(() => {
        underWay.delete(key);
        if (thread.state.pending !== pending) look(true);
      });
    }
  }

  /** Gives the result that the run comes to once no call of this page's holds it up. */
  async function holdResult(result: Result, signal?: AbortSignal): Promise<Result> {
    const { runId } = result;
    // A call that needs a role may be for another user's page, and so may wait for long.
    const isHeldUp = (paused?: Result) =>
      paused?.runId === runId && paused.pending.some((item) => isOurs(item) && !item.role);
    if (!isHeldUp(result)) return result;
    const abort = () => void thread.abort({ runId }).catch(ignore);
    if (signal?.aborted) abort();
    signal?.addEventListener("abort", abort);
    try {
      const isOver = ({ status, result: now }: ThreadState) =>
        !(status.startsWith("running") || (status === "paused" && isHeldUp(now)));
      const state = await until(thread, isOver, stopped.signal);
      if (state.error) throw new SeleError(state.error.code, state.error.message);
      // The tab that went on with the run has died.
      if (state.status === "interrupted" && !stopped.signal.aborted)
        return await thread.resume([], { signal }).catch((error) => {
          if (!isBusy(error)) throw error;
          return sleep(RETRY_DELAY).then(() => holdResult(result, signal));
        });
      // A message from the inbox may have started the next run already.
      const end = state.events.findLast(
        (event) => "result" in event && (event.result as Result)?.runId === runId,
      );
      return structuredClone((end as { result?: Result } | undefined)?.result ?? result);
    } finally {
      signal?.removeEventListener("abort", abort);
    }
  }

  const stops = [thread.subscribe(() => look()), thread.holdResults(holdResult)];
  return () => {
    stopped.abort();
    for (const stop of stops) stop();
  };
}
