// A thread, as its user holds it.

import type { On, ThreadEvent } from "./events.ts";
import type { Files } from "./files.ts";
import type { Limits } from "./options.ts";
import type { Input } from "./parts.ts";
import type { Claim, Decision, Result } from "./result.ts";
import type { ThreadState, ThreadStatus } from "./state.ts";
import type { Tool } from "./tool.ts";

export interface ThreadOptions {
  /** Scopes the thread, its listing and `storeFiles`. */
  owner?: string;
  /** Given to the tools and approval rules of the work that this handle starts. It is never stored. */
  context?: unknown;
  /** Stands in where this process lacks the `context` of whoever started the work, as after a restart. */
  threadContext?: unknown;
  /** Who is using this handle. Their decisions are recorded under this name. */
  actor?: string;
  /** The actor's roles, for approvals that need one. Without the list, the handle may decide anything. */
  roles?: readonly string[];
  /**
   * Lets the state hold only the latest runs: at least this many, and more if the thread has no recent snapshot or
   * another handle has asked for more. To page back, `load()` a handle that asks for more.
   */
  turns?: number;
  /** For a host with a time limit. The thread then sets no timer, and leaves what is not done by then to `wake`. */
  deadline?: Deadline;
}

/** When this process must stop working, in milliseconds since 1970. `deadlineIn` from `sele/http` makes one. */
export interface Deadline {
  /** From then on no step starts. Those under way finish, and the run is left `interrupted`. */
  lastStart: number;
  /** Steps that are still under way then are stopped. */
  cutOff: number;
}

export interface EventsOptions {
  /** The `seq` of the last event already seen. Default 0. */
  after?: number;
  /** Keep going when nothing is running, until `signal` fires or the loop is left. */
  follow?: boolean;
  /** Ends the iteration, not the run. */
  signal?: AbortSignal;
}

export interface ResumeOptions extends Pick<RunOptions, "signal"> {
  /** New limits for this run, counted from its start. With them, a run that a limit stopped goes on. */
  limits?: Pick<Limits, "maxSteps" | "maxTokens" | "maxCost">;
}

export interface SendOptions extends Pick<RunOptions, "note"> {
  /** A message with an id that the thread has had before is dropped. */
  id?: string;
  /** The message waits until this time, in milliseconds since 1970. */
  at?: number;
}

export interface RunOptions {
  /** Aborts the run. */
  signal?: AbortSignal;
  /** Names the run. Repeating an id joins that run rather than starting another. */
  id?: string;
  /** Text from the app for the model, such as the route and the selection. At most 16,000 characters. */
  note?: string;
}

export interface ClaimOptions {
  /** A random name for this attempt. A claim under the same name renews the first. */
  by: string;
  /** With no answer or renewal in this many milliseconds, the call counts as interrupted. By default it waits. */
  lease?: number;
}

export interface ForkOptions {
  /** The `seq` of the last event to keep, or the id of the last run to keep. By default, everything. */
  at?: number | string;
  /** The new thread's id. By default, a random one. */
  id?: string;
}

/** A whole thread as JSON, without what its mounts hold. */
export interface ThreadExport {
  format: number;
  id: string;
  events: object[];
  /** The contents of files, by the `seq` of the event that wrote them. */
  files: Record<string, string>;
}

export interface ThreadInfo {
  id: string;
  /** What `update` set, or else the start of the first input. */
  title: string;
  createdAt: number;
  /** When the latest run started. */
  updatedAt: number;
  /** Absent for a thread that has not changed since it was stored in format 1. */
  status?: ThreadStatus;
  /** How many approvals and questions wait for a person, if any do. */
  pending?: number;
  /** How many background jobs are open, if any are. */
  jobs?: number;
  meta?: unknown;
}

export interface ListOptions {
  owner?: string;
  cursor?: string;
  /** Default 100. */
  limit?: number;
  /** `recent` puts the thread whose run started last first. Default `id`. */
  order?: "id" | "recent";
}

export interface WakeOptions {
  /** Gives the `threadContext` of a thread that is woken, since contexts are never stored. */
  context?(thread: { threadId: string; owner: string }): unknown;
  /** How many times in a row work is resumed without storing anything, before it fails. Default 5. */
  attempts?: number;
  deadline?: Deadline;
  /** Wakes only this thread, and gives its next time. */
  thread?: { threadId: string; owner?: string };
  /** Hears of a thread that could not be woken, or whose run then failed. Default `console.error`. */
  onError?(error: unknown): void;
}

export interface ThreadPage {
  threads: ThreadInfo[];
  /** Present when there are more. */
  cursor?: string;
}

/** One conversation with an agent. Handles for the same thread share their state. */
export interface Thread<Output = unknown, Tools extends Tool = Tool> {
  /** Only a type: the agent's tools, for those who show their calls. */
  readonly "~tools"?: Tools;
  readonly id: string;
  /** The same object until something changes. */
  readonly state: ThreadState<Tools>;
  readonly files: Files;

  /**
   * Starts a run. One that was paused, failed or interrupted is closed first.
   *
   * @example
   * const result = await thread.run("My order arrived broken.");
   * if (result.status === "paused") showApprovals(result.pending);
   */
  run(input: Input, options?: RunOptions): Promise<Result<Output>>;
  /** Continues a paused, failed or interrupted run; with none, gives the last result. */
  resume(decisions?: readonly Decision[], options?: ResumeOptions): Promise<Result<Output>>;
  /** A run as its events, which starts when iterated. Leaving the loop does not stop it. */
  stream(input: Input, options?: RunOptions): AsyncIterable<ThreadEvent>;
  /** Stops the open run, if there is one. Background jobs go on. */
  abort(): Promise<void>;
  /** Stops the run with this id, if it is the open one. */
  abort(options: { runId?: string }): Promise<void>;
  /** Adds guidance to the open run, which the main agent sees at its next model call. */
  steer(text: string): Promise<void>;
  /** Guidance with an `id` that the thread has had before is dropped. */
  steer(text: string, options: { id?: string }): Promise<void>;

  /**
   * Puts a message in the inbox, and resolves once it is stored. It starts a run when the thread is free.
   *
   * @example
   * await thread.send("Ask whether the parcel came.", { id: "follow-up", at: Date.now() + 2 * DAY });
   */
  send(input: Input, options?: SendOptions): Promise<void>;
  /**
   * Ends a `waitFor(name)`, now or when one begins. A repeated `id` is dropped.
   *
   * @example
   * await thread.signal("paid:1042", { amount: 80 }, { id: webhook.id });
   */
  signal(name: string, data?: unknown, options?: { id?: string }): Promise<void>;
  /** Ends a job, or takes back a message or a signal that waits. It does nothing if none has this id. */
  cancel(id: string): Promise<void>;

  /**
   * Takes back a message and all after it, with what those runs did to the thread's own files.
   *
   * @example
   * await thread.rewind(message.seq);
   * await thread.run("What I meant was this.");
   */
  rewind(seq: number): Promise<void>;
  /** Sets what the state and the listing show. `meta` is any small JSON value, and replaces the one before. */
  update(changes: { title?: string; meta?: unknown }): Promise<void>;

  /** For `serveTools`: takes a call that waits for an answer, or gives nothing if another has or it is over. */
  claim(id: string, options: ClaimOptions): Promise<Claim | undefined>;
  /** For `serveTools`: `run` and `resume` wait for `hold`, and give its result. Returns the function that ends this. */
  holdResults(hold: (result: Result, signal?: AbortSignal) => Promise<Result>): () => void;

  on: On;
  /** The events so far, and then live ones for as long as the thread is running. */
  events(options?: EventsOptions): AsyncIterable<ThreadEvent>;
  /** Calls `listener` now and after changes, and loads the thread. Returns the function that stops this. */
  subscribe(listener: (state: ThreadState<Tools>) => unknown): () => void;
  load(): Promise<ThreadState<Tools>>;

  /** A new thread with a copy of this one's history and files. */
  fork(options?: ForkOptions): Promise<Thread<Output, Tools>>;
  export(): Promise<ThreadExport>;
  /** The same in parts of about half a megabyte, for a thread that may not fit in memory. `import` takes them. */
  exportInParts(): AsyncIterable<ThreadExport>;
  /** Aborts the thread's run, if this process has it, ends its jobs, and removes the thread. */
  delete(): Promise<void>;
}
