// Tools: what a model can ask to have done.

import { checkOptions } from "../base/checks.ts";
import type { StrategyEvent } from "./events.ts";
import type { FileContent, Workspace } from "./files.ts";
import type { Model } from "./model.ts";
import type { Infer, Schema } from "./schema.ts";
import type { BranchOptions, Scope } from "./strategy.ts";
import type { Thread } from "./thread.ts";

/** Whose thread a call belongs to. */
export interface CallContext {
  threadId: string;
  owner?: string;
  /** What the host gave to `agent.thread`. It is never stored. */
  context?: unknown;
  /** `main`, or the name of a subagent. */
  agent: string;
}

export interface ToolContext extends CallContext {
  /** The id that the call has in events. */
  callId: string;
  /** Fires on abort and on the tool's timeout. */
  signal: AbortSignal;
  /** The same for every attempt at this call, across restarts. */
  idempotencyKey: string;
  /** Changes to the thread's own files are stored together with the result. */
  files: Workspace;
  /** The zone in which the model is told the time, unless that is the host's. */
  timeZone?: string;
  /** The text of a document, such as a PDF, if a plugin can read it. */
  documentText(path: string, bytes: Uint8Array): Promise<string | undefined>;
  /** The model that gets the result. */
  model: Pick<Model, "accepts">;
  /** Emits a `progress` event. */
  progress(data: unknown): void;
  /** The tokens that the result may take before it is moved to a file. */
  budget: number;
  /** Stores an event together with the result. */
  emit(event: StrategyEvent): void;
  /** Whether a rule would hold this call of another tool. Ask before doing that tool's work, as a search reads files. */
  needsApproval(name: string, input: unknown): Promise<boolean>;
  /** Gives content as the guards let it be shown. Ask before you cut or encode it, which could hide a pattern from them. */
  screen<Content extends FileContent>(content: Content): Promise<Content>;
  /** The thread that the call belongs to. */
  thread: Pick<Thread, "state" | "send" | "signal" | "cancel">;
}

export interface Tool<Input = unknown, Name extends string = string> {
  /** Letters, digits, `_` and `-`; at most 64. */
  name: Name;
  description: string;
  input: Schema;
  /**
   * Returns text, any JSON value, or text and file parts. A throw becomes an error result for the model.
   * Without `run` or `steps`, the thread pauses until a page runs the call or a person answers it.
   */
  run?(input: Input, context: ToolContext): unknown;
  /** In milliseconds. For `steps` it starts again after each pause. */
  timeout?: number;
  /** The call is safe to repeat, so one that a crash interrupted runs again. */
  idempotent?: boolean | ((input: never) => boolean);
  /** The call changes nothing, so a rewind need not mention it. This lifts no approval. */
  readOnly?: boolean;
  /** All that the call itself changes lies in the thread, so a rewind undoes it. Calls in its steps count apart. */
  undoable?: boolean | ((input: never) => boolean);
  /** Sequential tools, the file tools among them, run one at a time in call order. */
  sequential?: boolean;
  /**
   * In place of `run`, for a tool that calls other tools or the model, sleeps or waits. Like a strategy, it is
   * called again after a pause or a crash, and the steps that it took before return their stored results.
   *
   * @example
   * steps: async ({ order }, scope) => (await scope.call("refund", { order })).text
   */
  steps?(input: Input, scope: Scope, context: ToolContext): unknown;
  /** Takes over in steps when `run` returns an `Unfinished`, and gives the result. `run` is not called again. */
  finish?(input: Input, state: unknown, scope: Scope, context: ToolContext): unknown;
  /** How the scope for `steps` begins. With an `agent`, the call is that subagent at work. */
  branch?(input: Input): BranchOptions;
  /** The tool starts subagents, so `limits.maxSubagents` binds its calls, and it is not offered past `maxDepth`. */
  delegates?: boolean;
  /** The call becomes a job. The model gets a receipt at once, and the outcome later, as a message. */
  background?: boolean | ((input: never) => boolean);
  /** What the model is shown of the result. The whole of it is the `value` of the `tool_result` event. */
  toModel?(result: never): unknown;
  /** Only your own steps can call it. No model is told of it, and none can call it, by a script or otherwise. */
  hidden?: boolean;
  /** The model may call it, but is not told of it up front. It is had with the tool named here, as a search's are. */
  via?: string;
  /** Without a rule of its own, a call is held by the rules of these tools, each of which gets the input given here. */
  ruledBy?(input: Input): Record<string, unknown>;
  /** Puts valid input in its canonical form, before approval rules see it. */
  normalize?(input: Input): Input;
  /** All that a sequential call touches, so that it need not wait behind a pending call on something else. */
  resource?(input: Input): string;
  /** The tool keeps within `context.budget` by itself, so its result is never moved to a file. */
  paged?: boolean;
}

/** What `run` returns when it finds that it has to wait or to ask. `state` is stored as JSON, and given to `finish`. */
export class Unfinished {
  readonly state: unknown;

  constructor(state: unknown = null) {
    this.state = state;
  }
}

/** The type of a tool's result, for those who show it. No tool has this field at run time. */
export interface Returning<Result> {
  readonly "~result"?: Result;
}

export interface ToolDefinition<S extends Schema, Input, Name extends string, Result = unknown>
  extends Omit<Tool<Input, Name>, "idempotent"> {
  /** A Standard Schema (zod, valibot, arktype) or plain JSON Schema. */
  input: S;
  idempotent?: boolean | ((input: Input) => boolean);
  undoable?: boolean | ((input: Input) => boolean);
  run?(input: Input, context: ToolContext): Result;
  steps?(input: Input, scope: Scope, context: ToolContext): Result;
  background?: boolean | ((input: Input) => boolean);
  toModel?(result: Awaited<Result>): unknown;
}

/**
 * Defines a tool, inferring the type of its input from the schema.
 *
 * @example
 * const weather = tool({
 *   name: "weather",
 *   description: "The current weather in a city.",
 *   input: z.object({ city: z.string() }),
 *   run: ({ city }, { signal }) => lookUp(city, signal),
 * });
 */
export function tool<
  S extends Schema,
  Name extends string,
  Input extends Infer<S, unknown> = Infer<S>,
  Result = unknown,
>(definition: ToolDefinition<S, Input, Name, Result>): Tool<Input, Name> & Returning<Awaited<Result>> {
  checkOptions("tool", definition, [
    "name",
    "description",
    "input",
    "run",
    "timeout",
    "idempotent",
    "readOnly",
    "undoable",
    "sequential",
    "steps",
    "finish",
    "branch",
    "delegates",
    "background",
    "toModel",
    "hidden",
    "via",
    "ruledBy",
    "normalize",
    "resource",
    "paged",
  ]);
  return definition;
}
