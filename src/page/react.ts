// A thread as a React hook.

import { useEffect, useMemo, useRef, useState, useSyncExternalStore } from "react";
import { ignore, limiter } from "../kernel/base/async.ts";
import { checkOptions } from "../kernel/base/checks.ts";
import { coded, type Failure } from "../kernel/base/errors.ts";
import type { Input } from "../kernel/contracts/parts.ts";
import type { Decision, Pending, Result } from "../kernel/contracts/result.ts";
import type { ThreadState } from "../kernel/contracts/state.ts";
import type { ResumeOptions, RunOptions, SendOptions, Thread } from "../kernel/contracts/thread.ts";
import type { Tool } from "../kernel/contracts/tool.ts";
import { View } from "../kernel/observe/view.ts";
import type { TimelineItem } from "../timeline/items.ts";
import { redoing } from "../timeline/redo.ts";
import { timeline } from "../timeline/timeline.ts";
import type { Handler } from "./page-call.ts";
import { type PageTools, serveTools } from "./serve-tools.ts";

/** These may be new functions in each render. The latest are the ones that are called. */
export interface UseThreadOptions<Tools extends Tool = Tool> {
  /** Gives the note for each message that is sent: what the app wants the model to know. */
  note?(): string | undefined;
  /** Runs the calls of tools that have no `run`, as `serveTools` does, while the component is mounted. */
  tools?: PageTools<Tools>;
}

/** What the hook uses of a thread, local or remote. A stand-in needs the rest only for the actions that call it. */
type Source<Output, Tools extends Tool> = Pick<
  Thread<Output, Tools>,
  "state" | "subscribe" | "run" | "resume" | "abort" | "steer"
>;

/** `undefined` if the action failed. */
type Outcome<Output> = Promise<Result<Output> | undefined>;

/** The actions never reject, so that an event handler can call them bare. A failure shows in `error`. */
export interface UseThread<Output = unknown, Tools extends Tool = Tool> {
  state: ThreadState<Tools>;
  /** The items to draw. */
  readonly timeline: readonly TimelineItem<Tools>[];
  pending: readonly Pending[];
  jobs: ThreadState["jobs"];
  inbox: ThreadState["inbox"];
  /** Why the latest action failed, or else why the run did. */
  error?: Failure;
  run(input: Input, options?: RunOptions): Outcome<Output>;
  resume(decisions?: readonly Decision[], options?: ResumeOptions): Outcome<Output>;
  approve(id: string): Outcome<Output>;
  edit(id: string, input: unknown): Outcome<Output>;
  reject(id: string, reason?: string): Outcome<Output>;
  answer(id: string, value: unknown): Outcome<Output>;
  steer(text: string): Promise<void>;
  abort(): Promise<void>;
  /** Takes back the latest run, or the one that has the message with this `seq` and all after it, and asks again. */
  retry(seq?: number): Outcome<Output>;
  /** Takes back a user's message and all after it, and sends `input` instead. A string keeps the message's files. */
  replace(seq: number, input: Input): Outcome<Output>;
  send(input: Input, options?: SendOptions): Promise<void>;
  signal(name: string, data?: unknown, options?: { id?: string }): Promise<void>;
  cancel(id: string): Promise<void>;
  update(changes: { title?: string; meta?: unknown }): Promise<void>;
}

/** What a server renders and a browser hydrates, whatever either knows of the thread by then. */
const loading = () => LOADING;
const LOADING = new View({ threadId: "" }, ignore).state as ThreadState<never>;

/**
 * A thread's state and actions. The component renders at most once a frame while a reply streams.
 *
 * @example
 * const { timeline, run, approve, retry } = useThread(thread);
 */
export function useThread<Output = unknown, Tools extends Tool = Tool>(
  source: Source<Output, Tools>,
  options: NoInfer<UseThreadOptions<Tools>> = {},
): UseThread<Output, Tools> {
  checkOptions("useThread", options, ["note", "tools"]);
  const thread = source as Thread<Output, Tools>;
  const { subscribe, snapshot } = useMemo(() => byFrame(thread), [thread]);
  const state = useSyncExternalStore<ThreadState<Tools>>(subscribe, snapshot, loading);
  const [failed, setFailed] = useState<{ thread: Thread<Output, Tools>; error: Failure }>();

  const latest = useRef(options);
  useEffect(() => {
    latest.current = options;
  });
  const served = Object.entries(options.tools ?? {})
    .flatMap(([name, handler]) => (handler ? name : []))
    .join();
  useEffect(() => {
    if (!served) return undefined;
    // A call that was claimed just before the thread changed must not get the next thread's handlers.
    let own = latest;
    const handlerFor =
      (name: string): Handler =>
      (input, call) =>
        (own.current.tools as Record<string, Handler>)[name]?.(input, call);
    const stop = serveTools(
      thread as Thread,
      Object.fromEntries(served.split(",").map((name) => [name, handlerFor(name)])),
    );
    return () => {
      own = { ...latest };
      stop();
    };
  }, [thread, served]);

  const actions = useMemo(() => {
    const noteNow = () => latest.current.note?.();
    const noted = <Options extends { note?: string }>(given?: Options) =>
      latest.current.note ? ({ ...given, note: given?.note ?? noteNow() } as Options) : given;
    async function attempt<T>(action: () => Promise<T>): Promise<T | undefined> {
      setFailed(undefined);
      try {
        return await action();
      } catch (error) {
        setFailed({ thread, error: coded(error, "strategy_failed", "The action failed") });
        return undefined;
      }
    }
    // A thread that is busy with one decision would refuse the next, so they queue. A job takes its own at any time.
    const inTurn = limiter(1);
    const isForJob = ({ id }: Decision) => thread.state.pending.some((each) => each.id === id && each.job);
    const resume = (decisions?: readonly Decision[], options?: ResumeOptions) =>
      attempt(() => {
        const go = () => thread.resume(decisions, options);
        return decisions?.length && decisions.every(isForJob) ? go() : inTurn(go);
      });
    const { retry, replace } = redoing(thread, noteNow);
    return {
      run: (input, options) => attempt(() => thread.run(input, noted(options))),
      resume,
      approve: (id) => resume([{ id, action: "approve" }]),
      edit: (id, input) => resume([{ id, action: "edit", input }]),
      reject: (id, reason) => resume([{ id, action: "reject", reason }]),
      answer: (id, value) => resume([{ id, action: "answer", value }]),
      steer: (text) => attempt(() => thread.steer(text)),
      abort: () => attempt(() => thread.abort()),
      retry: (seq) => attempt(() => retry(seq)),
      replace: (seq, input) => attempt(() => replace(seq, input)),
      send: (input, options) => attempt(() => thread.send(input, noted(options))),
      signal: (name, data, options) => attempt(() => thread.signal(name, data, options)),
      cancel: (id) => attempt(() => thread.cancel(id)),
      update: (changes) => attempt(() => thread.update(changes)),
    } satisfies Partial<UseThread<Output>>;
  }, [thread]);

  // Handles for one thread are different objects with the same state.
  const error = failed?.thread.state === thread.state ? failed.error : state.error;
  return {
    state,
    get timeline() {
      return timeline(state);
    },
    pending: state.pending,
    jobs: state.jobs,
    inbox: state.inbox,
    error,
    ...actions,
  };
}

/** The thread's state as of the latest frame. */
function byFrame<Tools extends Tool>(thread: Pick<Thread<unknown, Tools>, "state" | "subscribe">) {
  let shown = thread.state;
  return {
    snapshot: () => shown,
    subscribe(onChange: () => void) {
      let frame = 0;
      let subscribed = true;
      const show = () => {
        cancelAnimationFrame(frame);
        frame = 0;
        shown = thread.state;
        onChange();
      };
      const unsubscribe = thread.subscribe((state) => {
        if (!subscribed) return;
        // A hidden tab has no frames, and should still learn that an approval is waiting.
        if (state.status !== shown.status || state.pending !== shown.pending) show();
        else if (state !== shown) frame ||= requestAnimationFrame(show);
      });
      return () => {
        subscribed = false;
        cancelAnimationFrame(frame);
        // StrictMode subscribes again at once, which should not cost a remote thread its connection.
        queueMicrotask(unsubscribe);
      };
    },
  };
}
