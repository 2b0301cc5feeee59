// Plugins: how files, compaction, subagents and anything of your own are added to the kernel.

import type { SeleError } from "../base/errors.ts";
import type { ContextSize, EventBody, RecordedRequest, Todo } from "./events.ts";
import type { FileChange, FileSession, Files, FileUser, StoredFiles } from "./files.ts";
import type {
  Delta,
  FilePart,
  JsonSchema,
  Message,
  Model,
  ModelRequest,
  Part,
  Reply,
  TextPart,
  ToolSpec,
} from "./model.ts";
import type { Validate } from "./schema.ts";
import type { CallContext, Tool } from "./tool.ts";

// biome-ignore lint/suspicious/noConfusingVoidType: a hook that only looks returns nothing.
type Maybe<T> = T | void | Promise<T | void>;

/**
 * A name and any of these hooks. Plugins are asked in the order given. A hook that is given a value may return
 * another in its place, and `undefined` leaves it as it is.
 *
 * @example
 * const shouting: Plugin = { name: "shouting", prompt: () => "Answer in capitals." };
 */
export interface Plugin {
  name: string;
  /** Tools for the agent and all its subagents. */
  tools?: readonly Tool[];
  /** Tools that join the agent's own `tools`, so a subagent with a list of its own lacks them. */
  agentTools?: readonly Tool[];
  /** The agents that a branch may run as, with its `agent` option. */
  agents?: readonly AgentDefinition[];
  /** Text for the system prompt of a request with these tools. It must be the same each time. */
  prompt?(tools: readonly ToolSpec[]): string | undefined;
  /** Text for the system prompt that is worked out once for each thread, and stored. */
  memory?: MemorySource;

  /** Sees what a person sends, or a subagent is asked, before it is stored. A throw refuses it. */
  input?(
    parts: readonly (TextPart | FilePart)[],
    context: CallContext,
  ): Maybe<readonly (TextPart | FilePart)[]>;
  /** Sees a tool's result before it is stored. A throw makes it an error result. */
  result?(result: ToolOutput, context: CallContext & { name: string; callId: string }): Maybe<ToolOutput>;
  /** Sees any other value before it is stored or shown. A throw refuses it. */
  data?(value: unknown, context: CallContext & { kind: DataKind }): unknown;

  /**
   * May change the conversation before each model call, and again if the model says that it `overflowed`. That is
   * false the second time too if `fitAttachments` has made room.
   */
  fit?(call: ModelCall, overflowed: boolean): Maybe<ContextSize>;
  /** May change a request on its way to the model. Nothing is stored, so make the same change each time. */
  request?(request: ModelRequest, call: ModelCall): Maybe<ModelRequest>;
  /** Stands between each attempt's deltas and the listeners, whom it reaches with `show`. */
  stream?(show: (delta: Delta) => void, call: ModelCall): (delta: Delta) => void;
  /** Sees a reply before it is stored. Throwing a `SeleError` that is `retryable` has the model asked again. */
  reply?(reply: Reply, call: ModelCall): Maybe<Reply>;
  /**
   * May get a reply in another way when a model call has failed for good. A reply that is a refusal comes here too,
   * as a `model_refused` that is not `rejected`.
   */
  recover?(error: SeleError, call: ModelCall): Maybe<Reply>;

  // Only the first plugin that has one of these is asked.

  /** Checks values against plain JSON Schema. */
  validate?: Validate;
  /** Is given arguments that failed their schema. What it returns is used if it passes. */
  mend?(input: unknown, schema: JsonSchema): unknown;
  /** Opens the thread's files for one tool call, step or command. */
  files?(stored: StoredFiles, owner: string, user?: FileUser): FileSession;
  /** Gives the text of a file that is not plain text, or nothing if it is of another kind. */
  documentText?(path: string, bytes: Uint8Array): Promise<string> | undefined;
  /** Keeps tool results short. */
  eviction?: Eviction;
  /** The zone in which the model is told the time. Tools get it in their context. */
  timeZone?: string;
  /** Comes before `fit`, and takes out the attachments that cannot be sent. It says whether it took any. */
  fitAttachments?(call: ModelCall, overflowed: boolean): boolean | Promise<boolean>;
  /** Gives the events that put a summary in place of the first `count` messages, and stores nothing. */
  summarize?(call: ModelCall, count: number): Promise<PluginEvent[]>;
  /** Is given each request as the model gets it. What it returns is stored with the reply, or with the failure. */
  record?(request: ModelRequest, call: ModelCall, isStored: (part: string) => boolean): RecordedRequest;
}

/**
 * From outside: a decision's edited input or its answer if that is not text, a signal's data, the `{ title, meta }` of
 * an update, the text of a `document`, and the `{ path, content }` of `thread.files.write`, whose path stays as it is. From tools and
 * strategies: progress, a `custom` event's data, a step's value, and the message of an error in a step or a branch.
 * From a tool that `read` a file: the text or bytes that it gave to `context.screen`. From a model: the text that `ask` got, such as a summary.
 */
export type DataKind =
  | "decision"
  | "signal"
  | "update"
  | "file"
  | "read"
  | "document"
  | "progress"
  | "custom"
  | "step"
  | "error"
  | "summary";

export interface AgentDefinition {
  name: string;
  /** Without one, it has the main agent's, and the thread's memory. */
  system?: string;
  /** In place of the main agent's `tools`. The plugins' `tools` stay, and it can hand work to no others. */
  tools?: readonly Tool[];
  model?: Model;
}

/** Gives text for the system prompt, once per thread. `warn` emits a `warning` event. */
export type MemorySource = (files: Files, warn: (code: string, message: string) => void) => Promise<string>;

export interface ToolOutput {
  /** What the model is shown. */
  content: readonly Part[];
  /** The whole result of a tool that has `toModel`. */
  value?: unknown;
  isError?: boolean;
}

export interface Eviction {
  /** The tokens that each result may take, in a turn with this many calls. */
  budget(model: Model, calls: number): number;
  /** The file for a result that is over budget, and what the model is shown instead. */
  evict(
    text: string,
    budget: number,
    callId: string,
    tools: ReadonlyMap<string, Tool>,
  ): { path: string; preview: string } | undefined;
}

/** The events that a plugin may store. */
export type PluginEvent =
  Extract<EventBody, { type: "compaction" | "revision" | "warning" | "custom" }> | FileChange;

/** One scope's history as the model sees it. The object stays the same, so it can be the key of a `WeakMap`. */
export interface ModelHistory {
  /** It grows in place. Any other change makes it a new array. */
  readonly messages: readonly Message[];
  /** The input being worked on. */
  readonly task?: Message;
  /** The app's note for it. A message that ends in this text comes before the task, and again after a summary. */
  readonly appNote?: string;
  /** What this run was told of the calls that a rewind or a fork dropped. A summary should keep it. */
  readonly pastNote?: string;
  readonly todos: readonly Todo[];
  /** The notes that were stored with the first reply. */
  readonly preface?: string;
  /** The provider's count of tokens for a request with the first so many messages. */
  readonly reported?: { messages: number; tokens: number };
  /** The `seq` of the latest event in this scope. */
  readonly seq: number;
}

/** One call to the model, from fitting its request to storing its reply. */
export interface ModelCall extends CallContext {
  readonly model: Model;
  /** The path of the scope, as in its events. */
  readonly scope: string;
  readonly history: ModelHistory;
  /** What the user has said in this run: each text of its input, and then any guidance. */
  readonly said: readonly string[];
  /** The system prompt and the tools as one text, for counting. */
  readonly preamble: string;
  /** The tools that the model is offered. */
  readonly tools: readonly ToolSpec[];
  /** The tools of the scope, which it has even when this call offers none, as a planner's does. */
  readonly scopeTools: readonly ToolSpec[];
  /** What the strategy called this branch, such as `rewoo:plan`. */
  readonly label?: string;
  /** The schema that the answer must fit, if there is one. */
  readonly output?: JsonSchema;
  /** What `fit` measured. */
  readonly size: ContextSize;
  /** The thread's own files. */
  readonly stored: StoredFiles;
  /** The same object for as long as the run goes on in this process, to key a `WeakMap` with. */
  readonly run: object;
  readonly signal: AbortSignal;
  /**
   * Set it in `fit` to tell the model something, just before the last message or after tool results. Each plugin has
   * its own, and a blank line parts them. They are stored with the reply and stay in later requests, but are not in
   * `state.messages`.
   */
  note?: string;
  /** The notes of the conversation's first call. They end the system prompt, and are not a message. */
  readonly preface?: string;
  /** The `changes` of the latest `attempt`. With any, its request is not the one that `fit` measured. */
  readonly changes: readonly PluginEvent[];
  /** The request of that attempt, as the plugins left it. */
  readonly sent?: ModelRequest;

  /** The time, which in a replay is the recorded one. */
  now(): number;
  /** As a tool's context has it. */
  documentText(path: string, bytes: Uint8Array): Promise<string | undefined>;
  /** Stores events now, together. */
  store(...events: PluginEvent[]): Promise<void>;
  /**
   * Stores events together with the reply, and so only if there is one. In a branch, a change to messages that
   * were copied from the scopes around it is made there too.
   */
  emit(...events: PluginEvent[]): void;
  /** This call's request, as if `changes`, which are `revision` and `compaction` events, had been stored. */
  request(changes: readonly PluginEvent[]): Promise<ModelRequest>;
  /** Makes this call once more, with that request. */
  attempt(changes: readonly PluginEvent[]): Promise<Reply>;
  /** Sends that request only to see if the server takes it. Its tokens count, but no listener or plugin sees the reply. */
  trial(changes: readonly PluginEvent[]): Promise<Reply>;
  /** Asks a model something on the side. It is counted and retried like any call, but nobody sees it stream. */
  ask(
    model: Model,
    request: Pick<ModelRequest, "system" | "messages">,
  ): Promise<Reply & { cost?: number; request?: RecordedRequest }>;
  /** What the first plugin with `summarize` gives, if there is one. */
  summarize(count: number): Promise<PluginEvent[] | undefined>;
}
