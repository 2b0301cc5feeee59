// Messages, and the seam to a language model.

import type { Outcome } from "./outcome.ts";

export type JsonSchema = Record<string, unknown>;

interface PartBase {
  /** Opaque JSON, such as a signature. It is sent back only to the model that issued it. */
  provider?: unknown;
}

export interface TextPart extends PartBase {
  type: "text";
  text: string;
}

export interface ReasoningPart extends PartBase {
  type: "reasoning";
  text: string;
  /**
   * Its `provider` data does not depend on what came before it. Other reasoning that has such data is left out
   * after a summary, or a change of prompt or tools, because its signature would be refused.
   */
  unbound?: boolean;
}

/** An image or a PDF. */
export interface FilePart extends PartBase {
  type: "file";
  mediaType: string;
  /** Base64. */
  data: string;
  /** The file's name, such as `report.pdf`. */
  name?: string;
}

export interface ToolCall extends PartBase {
  type: "tool-call";
  /** The kernel replaces an id that is empty, illegal or already used in the thread. */
  id: string;
  name: string;
  input: unknown;
  /** Why the arguments are unusable. The call does not run, and the model is told this instead. */
  error?: string;
}

export interface ToolResult extends PartBase {
  type: "tool-result";
  id: string;
  content: readonly Part[];
  isError?: boolean;
  /** What kind of error it is. */
  outcome?: Outcome;
}

/** A block that only its provider understands, such as a server-side search. */
export interface ProviderPart extends PartBase {
  type: "provider";
}

/** A piece of a message. Later releases may add kinds. */
export type Part = TextPart | ReasoningPart | FilePart | ToolCall | ToolResult | ProviderPart;

/** The results of a turn's calls share the next user message. Two user messages may follow each other. */
export interface Message {
  role: "user" | "assistant";
  content: readonly Part[];
}

/** A tool as the model sees it. */
export interface ToolSpec {
  name: string;
  description: string;
  input: JsonSchema;
}

export interface ModelRequest {
  system: string;
  messages: readonly Message[];
  tools: readonly ToolSpec[];
  /** The end of `system` that is this conversation's own. Other threads may share a cache of what comes before it. */
  preface?: string;
  /** The shape of the final answer. The prompt states it too, so a model may ignore this. */
  output?: JsonSchema;
  signal: AbortSignal;
  /** The thread that the request is for. The kernel always gives this. */
  threadId?: string;
  owner?: string;
  /** `main`, or the name of a subagent. */
  agent?: string;
}

export interface Usage {
  /** Cached tokens included. */
  inputTokens: number;
  outputTokens: number;
  cacheReadTokens?: number;
  cacheWriteTokens?: number;
}

/** What a million tokens cost, in any one currency. Cached tokens cost `input` unless they have a price here. */
export interface Price {
  input: number;
  output: number;
  cacheRead?: number;
  cacheWrite?: number;
}

export interface Reply {
  content: Part[];
  /** Tool calls count by their presence. `continue` asks for another call with this reply appended. */
  stop: "end" | "length" | "refusal" | "continue";
  usage?: Usage;
  /** Why the model refused, if it says. */
  refusal?: string;
  /** The model that answered, when that is not the one asked. */
  model?: string;
  /** The price of the model that answered, when that is not the one asked. */
  price?: Price;
}

/** A piece of a reply in progress. `reset` withdraws all that came before it. */
export type Delta =
  | { type: "text" | "reasoning"; text: string }
  | {
      type: "tool-input";
      name: string;
      text: string;
      /** The provider's id for the call, if it has given one. Read it and `index` by name: a spread may miss them. */
      id?: string;
      /** Which call of this reply it is, from 0. */
      index?: number;
    }
  | { type: "reset" };

/** What a model tells the kernel besides its reply. No plugin sees these. */
export type Notice =
  /** Tokens that no reply will carry, such as those of one that broke off. */
  | ({ type: "usage" } & Pick<Reply, "usage" | "model" | "price">)
  /** The request waits its turn before it is sent, and then no longer does. */
  | { type: "queued" | "dequeued" };

/** Written as a method, so that a listener may declare `Delta` alone. */
export type OnDelta = { hear(delta: Delta | Notice): void }["hear"];

/**
 * The seam to a language model. It makes one attempt: to have the kernel try again, throw a `SeleError` that is
 * `retryable`; to have it compact the history first, throw one with the code `context_overflow`.
 */
export interface Model {
  readonly id: string;
  /** In tokens. Compaction shrinks its thresholds to fit. */
  readonly contextWindow?: number;
  /** With a price, the cost of a run is counted. */
  readonly price?: Price;
  /** The milliseconds of silence after which the model gives up an attempt, if it ever does. */
  readonly idleTimeout?: number;
  /** Whether a file of this media type can be sent. The server may still refuse it. */
  accepts?(mediaType: string): boolean;
  generate(request: ModelRequest, onDelta: OnDelta): Promise<Reply>;
}
