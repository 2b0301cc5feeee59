// Strategies, and the steps that they can take.

import type { StrategyEvent } from "./events.ts";
import type { Workspace } from "./files.ts";
import type { Model, Part, ToolCall, ToolResult, ToolSpec } from "./model.ts";
import type { Outcome } from "./outcome.ts";
import type { Input } from "./parts.ts";
import type { Decision, Pending, StopReason } from "./result.ts";
import type { Infer, Schema } from "./schema.ts";
import type { CallContext } from "./tool.ts";

/**
 * How an agent goes about a task. After a pause or a crash `run` is called again from the top, and the steps that it
 * took before return their stored results. So it must take the same steps given the same results.
 */
export interface Strategy {
  /** Stored with the run; a run resumes only under the same name. */
  name: string;
  run(scope: Scope): Promise<string | Answer>;
}

export interface Answer {
  text: string;
  output?: unknown;
  /** Marks the answer as falling short, which makes the result `stopped`. */
  reason?: StopReason;
}

export interface Turn {
  text: string;
  calls: readonly ToolCall[];
}

export interface Observation {
  /** What a model would be shown: a preview, if the result was moved to a file. */
  text: string;
  /** The whole result, with its JSON type. */
  value: unknown;
  isError: boolean;
  /** What kind of error it is. */
  outcome?: Outcome;
  /** The input that the call ran with, if a person changed it. */
  edited?: unknown;
  /** The images and PDFs in the result, if it has any. */
  files?: readonly Part[];
}

export interface BranchOptions {
  /** The branch's task and first message. Without it, the branch works on its parent's task. */
  input?: Input;
  /** Start from a copy of the parent's conversation. The default is true only when there is no `input`. */
  history?: boolean;
  /** Replaces the agent's `system`. */
  system?: string;
  /** The names of the tools that the branch may use; by default, its parent's. */
  tools?: readonly string[];
  model?: Model;
  /** Runs the branch as this subagent, with its model, prompt and tools. It counts against `limits.maxDepth`. */
  agent?: string;
  /** What the branch is for. Plugins see it as `label` on its model calls. */
  label?: string;
}

export interface OutputOptions<S extends Schema> {
  output: S;
  /** A further check. Return what is wrong, and the model is asked to mend it. */
  check?(value: Infer<S, unknown>): string | undefined;
  /** Is given JSON that does not fit. What it returns is used if that does, which saves asking again. */
  mend?(json: unknown): unknown;
  /** How often the model is asked again before `invalid_output`. Default 2. */
  repairs?: number;
}

export interface StepContext extends CallContext {
  signal: AbortSignal;
  files: Workspace;
}

/**
 * One conversation, and the steps that a strategy can take in it. Steps are numbered as they are called, so give
 * each concurrent sequence of steps its own `branch`.
 *
 * @example
 * async function run(scope: Scope) {
 *   const draft = await scope.answer();
 *   const { action } = await scope.checkpoint("publish", draft);
 *   return action === "reject" ? "Not published." : (await scope.call("publish", { draft })).text;
 * }
 */
export interface Scope {
  /** The text of the input that this scope works on. */
  readonly task: string;
  /** The `scope` of its events. */
  readonly path: string;
  readonly tools: readonly ToolSpec[];

  /** Calls the model, with the tools, and adds its reply to the conversation. */
  think(): Promise<Turn>;
  /** Runs calls from `think` concurrently, and adds their results to the conversation in call order. */
  act(calls: readonly ToolCall[]): Promise<ToolResult[]>;
  /** Adds a user message to the conversation. */
  say(input: Input): Promise<void>;
  /** Calls the model, without tools, for text or for a value that fits a schema. */
  answer(): Promise<string>;
  answer<S extends Schema>(options: OutputOptions<S>): Promise<Infer<S, unknown>>;
  /** `answer` in a branch of its own, which leaves this conversation as it is. Text may be cut short. */
  ask<S extends Schema>(prompt: Input, options: BranchOptions & OutputOptions<S>): Promise<Infer<S, unknown>>;
  ask(prompt: Input, options?: BranchOptions): Promise<string>;
  /**
   * Runs a tool outside the conversation, under the same validation and approval rules. Set `byModel` if a model
   * chose the name, which keeps hidden tools out of its reach.
   */
  call(name: string, input: unknown, options?: { byModel?: boolean }): Promise<Observation>;

  /** Stores what `work` returns, as JSON. Time, randomness and reads belong here; a crash may repeat it. */
  step<T>(name: string, work: (context: StepContext) => T | Promise<T>): Promise<T>;
  emit(event: StrategyEvent): Promise<void>;
  /**
   * Pauses until a person approves, edits or rejects `input`, or answers it if that is what it `needs`. An edit or an
   * answer must fit the JSON Schema form of `schema`.
   */
  checkpoint(
    name: string,
    input: unknown,
    schema?: Schema,
    options?: { needs?: Pending["needs"] },
  ): Promise<Decision>;
  /** Pauses for this many milliseconds, holding nothing in memory. */
  sleep(ms: number): Promise<void>;
  /**
   * Pauses until `thread.signal(name)`, and gives its data, or `undefined` after `timeout` milliseconds.
   *
   * @example
   * const payment = await scope.waitFor(`paid:${invoice}`, { timeout: 3 * DAY });
   */
  waitFor<T = unknown>(name: string, options?: { timeout?: number }): Promise<T | undefined>;

  /** Runs `work` in a child scope. `key` must be unique in this scope. */
  branch<T>(key: string, work: (scope: Scope) => Promise<T>, options?: BranchOptions): Promise<T>;
  /** Runs a strategy in a child scope. */
  delegate(key: string, strategy: Strategy, options?: BranchOptions): Promise<Answer>;
  /** One branch for each item, at most `concurrency` at a time, with the results in order. */
  map<Item, T>(
    items: readonly Item[],
    work: (item: Item, scope: Scope, index: number) => Promise<T>,
    options?: { concurrency?: number },
  ): Promise<T[]>;
}
