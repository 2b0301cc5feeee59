// What an agent is created with.

import type { Model } from "./model.ts";
import type { Plugin } from "./plugin.ts";
import type { Schema } from "./schema.ts";
import type { Store } from "./store.ts";
import type { Strategy } from "./strategy.ts";
import type { CallContext, Tool } from "./tool.ts";

/** They bind subagents too, and each background job counts as a run of its own. `Infinity` lifts a limit. */
export interface Limits {
  /** Model calls in a run, across resumes. Default 200. */
  maxSteps?: number;
  /** Input and output tokens in a run. No default. */
  maxTokens?: number;
  /** The cost of a run, in the currency of the model's `price`. No default. */
  maxCost?: number;
  /** Turns in a row that repeat a call and its result. The model is warned two turns before. Default 5. */
  maxRepeats?: number;
  /** Subagents that one turn runs at once. Default 4. */
  maxSubagents?: number;
  /** How deep subagents may nest. Default 2. */
  maxDepth?: number;
  /** A thread's jobs that are open, or whose outcome the model has not seen. Default 20. */
  maxJobs?: number;
  /** How many times in a row an agent may wake itself, by a job or by a message from a tool. Default 20. */
  maxWakes?: number;
  /** The messages that may wait in a thread's inbox, and the signals too. Default 1,000. */
  maxInbox?: number;
}

export interface RetryOptions {
  /** Tries for one model call, the first included. Default 4. */
  attempts?: number;
  /** The first wait in milliseconds, which then doubles. Default 500. */
  delay?: number;
}

/** Whether a call needs approval. The input has been validated. */
export type ApprovalRule<Input = Record<string, unknown>> =
  | boolean
  // Written as a method, so that a rule may declare a narrower input.
  | { rule(input: Input, context: CallContext): boolean | Promise<boolean> }["rule"];

/** An approval that only some people may give, or that does not wait for ever. */
export interface ApprovalPolicy<Input = Record<string, unknown>> {
  /** Default `true`. */
  when?: ApprovalRule<Input>;
  /** The role that whoever decides must have. */
  role?: string;
  /** After this many milliseconds, the model is told that nobody answered. */
  expiresIn?: number;
}

export type Approval<Input = Record<string, unknown>> = ApprovalRule<Input> | ApprovalPolicy<Input>;

export type Approvals<Inputs> = { [Name in keyof Inputs]?: Approval<Inputs[Name]> };

export type InputsOf<T extends Tool> = {
  [Each in T as string extends Each["name"] ? never : Each["name"]]: Each extends Tool<infer Input>
    ? Input
    : never;
};

/** A function that is asked once when a run or a job starts or resumes. */
export type PerRun<T> = (thread: Omit<CallContext, "agent">) => T | Promise<T>;

/** Where an error came from. `tool` and `callId` are there if it failed a call. */
export interface ErrorSource extends CallContext {
  tool?: string;
  callId?: string;
}

export interface CoreOptions<S extends Schema = Schema, T extends Tool = Tool> {
  model: Model;
  system?: string | PerRun<string>;
  /** A tool with the name of a plugin's tool replaces it. One that a function leaves out cannot run. */
  tools?: readonly T[] | PerRun<readonly T[]>;
  plugins?: readonly Plugin[];
  /** Default `reAct()`. */
  strategy?: Strategy;
  /** Default `memoryStore()`. */
  store?: Store;
  /** The tools whose calls need approval, always or when a rule says so. Subagents are bound too. */
  interruptOn?: NoInfer<Approvals<InputsOf<T>>> & Record<string, Approval>;
  /** The shape of the answer, which then comes validated as `result.output`. */
  output?: S;
  limits?: Limits;
  retry?: RetryOptions;
  /** For your logs. Is given what a tool, a rule or a plugin threw, and what failed a run, with its stack. */
  onError?(error: unknown, source: ErrorSource): unknown;
}
