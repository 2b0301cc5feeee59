// All that can happen in a thread. Durable events make up its journal; live ones are only passed on.

import type { Failure } from "../base/errors.ts";
import type { JsonSchema, Message, Part, Reply, ToolCall, Usage } from "./model.ts";
import type { Outcome } from "./outcome.ts";
import type { Decision, Pending, Result, StopReason } from "./result.ts";

/** The name of the agent that a thread's runs start with. */
export const MAIN = "main";

/** Whether an event comes from the run's own agent, and not from a subagent or a job. */
export const isMain = ({ agent, job }: Source): boolean => agent === MAIN && !job;

export const opensRun = ({ type }: { type: string }): boolean =>
  type === "run_start" || type === "run_resume";

export interface Todo {
  task: string;
  status: "pending" | "in_progress" | "completed";
}

export interface PlanStep {
  id: string;
  task: string;
  dependsOn: string[];
  status: "pending" | "running" | "done" | "failed";
  result?: string;
}

export interface TreeNode {
  id: string;
  /** Absent on the first level. */
  parent?: string;
  /** From 1. */
  depth: number;
  thought: string;
  score: number;
  /** Whether the search went on from here. */
  kept: boolean;
}

/** The structure that a strategy shows through `scope.emit`. */
export type StrategyEvent =
  | { type: "todos"; todos: Todo[] }
  | { type: "plan"; steps: PlanStep[] }
  | { type: "plan_step"; id: string; status: PlanStep["status"]; result?: string }
  | { type: "trial"; trial: number }
  | { type: "score"; trial: number; score: number; passed: boolean; feedback?: string }
  | { type: "reflection"; trial: number; text: string }
  | { type: "tree_node"; node: TreeNode }
  | { type: "custom"; name: string; data?: unknown };

/** How full the context is, in tokens, and the size at which it is summarised. */
export interface ContextSize {
  tokens: number;
  limit?: number;
}

/** A request as `recorder()` keeps it. Read it with `requestAt`. Each string is the name of a part. */
export interface RecordedRequest {
  /** The conversation is as it stood after the event with this `seq`. */
  at: number;
  system: string;
  tools: string;
  output?: string;
  /** A pair is a range of the conversation's messages. A part is one message, or a list like this one. */
  messages: (string | [from: number, to: number])[];
  /** The parts that the thread did not have yet. */
  parts?: Record<string, unknown>;
}

/** An event as it is stored. */
export type EventBody =
  | StrategyEvent
  | {
      type: "run_start";
      runId: string;
      content: readonly Part[];
      strategy: string;
      /** The message in the inbox that started the run. */
      messageId?: string;
      /** The input is the outcome of this job, and not the user's words. */
      fromJob?: string;
      /** What the app told the model with this input. */
      note?: string;
    }
  | { type: "run_resume" }
  | { type: "run_pause" }
  | { type: "run_end"; reason?: StopReason; output?: unknown }
  | {
      type: "run_error";
      error: Failure;
    }
  | { type: "scope_start"; parent: string; content?: readonly Part[]; history: boolean; callId?: string }
  | { type: "scope_end"; error?: Failure }
  | { type: "message"; message: Message; source: "strategy" | "steer" | "repetition" | "answer" }
  | {
      type: "reply";
      content: Part[];
      stop: Reply["stop"];
      refusal?: string;
      usage?: Usage;
      model: string;
      /** In milliseconds, retries included. */
      duration: number;
      contextSize: ContextSize;
      cost?: number;
      /** The run was stopped in the middle of this reply, which is the text so far. */
      cutShort?: boolean;
      request?: RecordedRequest;
    }
  | { type: "no_reply"; request?: RecordedRequest }
  /** Tokens that no other event tells of, such as those of a reply that was thrown away. */
  | { type: "usage"; model: string; usage: Usage; cost?: number }
  | { type: "tool_call"; call: ToolCall }
  | { type: "tool_start"; id: string }
  | {
      type: "tool_result";
      id: string;
      content: readonly Part[];
      isError?: boolean;
      /** What kind of error it is. */
      outcome?: Outcome;
      evicted?: string;
      /** The whole result of a tool that has `toModel`. */
      value?: unknown;
    }
  | {
      type: "pending";
      id: string;
      needs: Pending["needs"];
      name: string;
      input: unknown;
      schema?: JsonSchema;
      role?: string;
      expiresAt?: number;
    }
  | { type: "claim"; id: string; by: string; until?: number }
  | { type: "decision"; decision: Decision; actor?: string; expired?: boolean }
  | { type: "steer"; text: string }
  | { type: "file"; path: string; size: number; deleted?: boolean }
  | { type: "memory"; text: string }
  | {
      type: "compaction";
      text: string;
      dropped: number;
      path: string;
      model: string;
      duration: number;
      usage?: Usage;
      cost?: number;
      request?: RecordedRequest;
    }
  | {
      type: "revision";
      /** What the model is sent from now on in place of the message at each index. `null` leaves one out. */
      changes: [index: number, message: Message | null][];
    }
  | { type: "warning"; code: string; message: string }
  | {
      type: "record";
      name: string;
      value?: unknown;
    }
  | {
      type: "step_failed";
      error: Failure;
    }
  | { type: "inbox"; id: string; content: readonly Part[]; at?: number; fromJob?: string; note?: string }
  | { type: "signal"; id: string; name: string; data?: unknown }
  | { type: "cancel"; id: string }
  | { type: "abort" }
  | { type: "wait"; id: string; signal?: string; until?: number }
  | { type: "wait_end"; id: string; signalId?: string; data?: unknown }
  | { type: "job_start"; id: string; name: string; input: unknown }
  | { type: "job_resume" }
  | {
      type: "job_pause";
      /** It could not go on, and is tried again later. */
      error?: Failure;
    }
  | { type: "job_end"; outcome: "done" | "failed" | "cancelled" | "unknown" }
  | { type: "update"; title?: string; meta?: unknown }
  | {
      type: "rewind";
      from: number;
      /** The seqs of the `file` events after that which stay. */
      files?: number[];
    }
  | {
      type: "copy";
      /** A copy without this has left its jobs and messages behind. */
      by?: "fork" | "import";
    }
  | { type: "wake" };

/** Where an event comes from. */
export interface Source {
  /** `main`, or the name of a subagent. */
  agent: string;
  /** The path of the scope: empty for the run's own, and a child's starts with its parent's and a slash. */
  scope: string;
  /** The step's number or key in its scope, for an event that is a step or part of one. */
  step?: number | string;
  /** The background job that the event belongs to, if it is not the run's. */
  job?: string;
}

export interface Address {
  threadId: string;
  owner?: string;
}

export function addressed<Event extends Address>(event: Event, { threadId, owner }: Address): Event {
  event.threadId = threadId;
  if (owner) event.owner = owner;
  return event;
}

/** Fields that follow from earlier events, and so are filled in on reading rather than stored again. */
interface Derived {
  run_pause: { result: Result };
  run_end: { result: Result };
  tool_start: { name: string; input: unknown };
  tool_result: { name: string };
}

type WithDerived<Body> = Body extends { type: infer Type extends keyof Derived }
  ? Body & Derived[Type]
  : Body;

/** An event in the journal. `seq` counts from 1 with no gap; `time` is in milliseconds since 1970. */
export type DurableEvent = WithDerived<EventBody> & Source & Address & { seq: number; time: number };

/** A model call that is taking longer than it should. */
export interface Retry {
  /** The attempt that failed, or is silent, from 1. */
  attempt: number;
  error: Failure;
  /** The attempt has not failed yet, and the server may still answer. */
  silent?: boolean;
  /** The attempt has not been sent yet, since it waits its turn. */
  queued?: boolean;
  /** When the next attempt comes, in milliseconds since 1970, if that is known. */
  nextAt?: number;
}

export type LiveBody =
  | { type: "model_start"; model: string }
  | { type: "text"; text: string }
  | { type: "reasoning"; text: string }
  | { type: "tool_input"; id: string; name: string; text: string }
  | ({ type: "retry" } & Retry)
  | { type: "dequeued" }
  | { type: "reset" }
  | { type: "progress"; id: string; data: unknown };

/** An event that is emitted but not stored. */
export type LiveEvent = LiveBody & Source & Address & { seq?: undefined };

/** Later releases may add types and fields. */
export type ThreadEvent = DurableEvent | LiveEvent;

/** The event with a given `type`; `*` stands for all of them. */
export type EventOf<Type extends ThreadEvent["type"] | "*"> = Type extends "*"
  ? ThreadEvent
  : Extract<ThreadEvent, { type: Type }>;

/** Adds a listener, and returns the function that removes it. */
export type On = <Type extends ThreadEvent["type"] | "*">(
  type: Type,
  listener: (event: EventOf<Type>) => unknown,
) => () => void;
