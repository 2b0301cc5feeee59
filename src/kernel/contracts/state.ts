// A thread's state: all that a UI draws.

import type { Failure } from "../base/errors.ts";
import type { ContextSize, DurableEvent, PlanStep, Retry, Source, Todo, TreeNode } from "./events.ts";
import type { Message, Part } from "./model.ts";
import type { Input } from "./parts.ts";
import type { Decision, Pending, Result, UsageTotals, Wait } from "./result.ts";
import type { Tool } from "./tool.ts";

/** `interrupted` is a run whose process died. Later releases may add values. */
export type ThreadStatus =
  | "loading"
  | "idle"
  | "running"
  | "running_elsewhere"
  | "interrupted"
  | "paused"
  | "done"
  | "stopped"
  | "failed";

/** A reply that is being streamed. */
export interface Draft extends Source {
  text: string;
  reasoning: string;
  /** The calls in it so far, if any. `text` is the start of the JSON of a call's input. */
  calls?: readonly { id: string; name: string; text: string }[];
}

/** A message that will start a run. */
export interface InboxMessage {
  id: string;
  content: readonly Part[];
  /** It waits until this time, in milliseconds since 1970. */
  at?: number;
  /** It is the outcome of this job, and not the user's words. */
  fromJob?: string;
}

/** A call of a `background` tool that has not ended. Its id is the call's. */
export interface Job {
  id: string;
  name: string;
  input: unknown;
  /** What a job is `waiting` for is in the state's `pending` and `waits`. */
  status: "running" | "waiting";
  /** Why it could not go on. It is tried again later. */
  error?: Failure;
}

/** What the state says of a message besides its content. */
export interface MessageMarks {
  /** The outcome of this job, and not the user's words. */
  fromJob?: string;
  /** The run was stopped in the middle of this reply. */
  cutShort?: boolean;
}

export interface RunningCall extends Source {
  id: string;
  name: string;
  input: unknown;
  /** What the tool last reported. */
  progress?: unknown;
}

export interface Trial {
  trial: number;
  score?: number;
  passed?: boolean;
  feedback?: string;
  reflection?: string;
}

/** A change that was asked of a remote thread, and that the server has not yet confirmed. Later releases may add types. */
export type UnsentCall =
  | { type: "run"; id: string; input: Input; note?: string }
  | { type: "resume"; decisions: readonly Decision[] }
  | { type: "steer"; text: string }
  | { type: "write_file" | "delete_file"; path: string }
  | { type: "send"; id: string; input: Input }
  | { type: "abort" | "fork" | "delete" | "signal" | "cancel" | "rewind" | "update" };

/** How the line to a remote thread's server is. */
export interface ThreadConnection {
  readonly reachable: boolean;
  /** Why the server cannot be reached. */
  readonly error?: Failure;
  /** In the order in which they will be sent. */
  readonly unsent: readonly UnsentCall[];
}

/** All that a UI renders. The todos, plan, trials and tree are the main agent's; `events` has its subagents'. */
export interface ThreadState<Tools extends Tool = Tool> {
  /** Only a type: the agent's tools, for those who show their calls. */
  readonly "~tools"?: Tools;
  readonly status: ThreadStatus;
  /** The main conversation, never compacted. Each tool result is a message of its own. */
  readonly messages: readonly (Message & { seq: number } & MessageMarks)[];
  /** The whole journal, with what `rewind` took back. */
  readonly events: readonly DurableEvent[];
  /** On a thread that was opened with `turns`: how many events are left out at the start, if any are. */
  readonly earlier?: number;
  readonly drafts: readonly Draft[];
  readonly calls: readonly RunningCall[];
  readonly pending: readonly Pending[];
  readonly waits: readonly Wait[];
  readonly inbox: readonly InboxMessage[];
  readonly jobs: readonly Job[];
  /** The thread is a copy, and its open work is held until `resume`, `send` or `signal`. */
  readonly asleep?: boolean;
  /** Present while a model call is waiting to be tried again, or its server is silent. */
  readonly retry?: Retry & Source;
  /** What `update` set. */
  readonly title?: string;
  readonly meta?: unknown;
  readonly todos: readonly Todo[];
  /** The latest run's. */
  readonly plan: readonly PlanStep[];
  readonly trials: readonly Trial[];
  readonly tree: readonly TreeNode[];
  /** Of the whole thread. */
  readonly usage: UsageTotals;
  /** At the main agent's latest model call. */
  readonly contextSize?: ContextSize;
  readonly result?: Result;
  readonly error?: Failure;
  /** Only on a remote thread, and only while its server cannot be reached or a call is unsent. */
  readonly connection?: ThreadConnection;
}
