// What Sele uses of the AI SDK's provider specification.

import type { JsonObject } from "../json.ts";

// The AI SDK's language model specification, as far as Sele uses it. It is written out here because each of its
// three live versions is a different major version of @ai-sdk/provider.

export const VERSIONS = ["v2", "v3", "v4"] as const;
export type Version = (typeof VERSIONS)[number];

/** What an AI SDK provider gives for a model's name, or `wrapLanguageModel` returns. */
export interface AiSdkModel {
  readonly specificationVersion: Version;
  readonly provider: string;
  readonly modelId: string;
  doStream(options: never): PromiseLike<{ stream: ReadableStream<unknown> }>;
}

/** By provider. It comes as `providerMetadata`, and goes back as `providerOptions`. */
export type Metadata = Record<string, JsonObject>;

type Bytes = string | Uint8Array;

/** A number in v2, a breakdown since. */
type Tokens = number | { total?: number; cacheRead?: number; cacheWrite?: number };

export interface Finish {
  type: "finish";
  finishReason: string | { unified: string; raw?: string };
  usage: { inputTokens?: Tokens; outputTokens?: Tokens; cachedInputTokens?: number; raw?: JsonObject };
  providerMetadata?: Metadata;
}

export type StreamPart = { providerMetadata?: Metadata } & (
  | { type: `${"text" | "reasoning"}-${"start" | "delta" | "end"}`; id: string; delta?: string }
  | { type: "tool-input-start"; id: string; toolName: string; providerExecuted?: boolean }
  | { type: "tool-input-delta"; id: string; delta: string }
  | { type: "tool-call"; toolCallId: string; toolName: string; input: string; providerExecuted?: boolean }
  | {
      type: "tool-result";
      toolCallId: string;
      toolName: string;
      result: unknown;
      isError?: boolean;
      preliminary?: boolean;
    }
  | { type: "file" | "reasoning-file"; mediaType: string; data: Bytes | { data?: Bytes; url?: URL } }
  | { type: "custom"; kind: string }
  | { type: "tool-approval-request" }
  | { type: "error"; error: unknown }
  | Finish
);
