// The AI SDK's messages and chunks, as far as Sele reads and writes them. These types fit those of `ai` 6 and 7.

type Call = { type: `tool-${string}`; toolCallId: string; input: unknown; providerExecuted: boolean };

export type ToolPart = Call &
  (
    | { state: "input-streaming"; rawInput: string }
    | { state: "input-available" }
    | { state: "approval-requested"; approval: { id: string } }
    | { state: "output-available"; output: unknown; preliminary?: boolean }
    | { state: "output-error"; errorText: string }
    | { state: "output-denied"; approval: { id: string; approved: false; reason?: string } }
  );

export type UiPart =
  | { type: "step-start" }
  | { type: "text" | "reasoning"; text: string; state?: "streaming" | "done" }
  | { type: "file"; mediaType: string; url: string; filename?: string }
  | { type: "data-steer"; data: { text: string } }
  | ToolPart;

export interface UiMessage {
  id: string;
  role: "user" | "assistant";
  parts: UiPart[];
}

type Named = { toolCallId: string; toolName: string; providerExecuted: boolean };

export type Chunk =
  | { type: "start"; messageId: string }
  | { type: "start-step" | "finish-step" | "abort" }
  | { type: "finish"; finishReason: "stop" | "length" | "content-filter" | "tool-calls" | "other" }
  | { type: "error"; errorText: string }
  | { type: `${"text" | "reasoning"}-${"start" | "end"}`; id: string }
  | { type: `${"text" | "reasoning"}-delta`; id: string; delta: string }
  | Extract<UiPart, { type: "file" | "data-steer" }>
  | ({ type: "tool-input-start" } & Named)
  | ({ type: "tool-input-available"; input: unknown } & Named)
  | { type: "tool-input-delta"; toolCallId: string; inputTextDelta: string }
  | { type: "tool-approval-request"; toolCallId: string; approvalId: string }
  | { type: "tool-output-available"; toolCallId: string; output: unknown; preliminary?: boolean }
  | { type: "tool-output-error"; toolCallId: string; errorText: string }
  | { type: "tool-output-denied"; toolCallId: string };

/** A message as a chat holds it. All of it is the client's word. */
export interface HeldMessage {
  id: string;
  role: string;
  metadata?: unknown;
  parts: readonly { type: string }[];
}

export interface HeldPart {
  type: string;
  text?: string;
  url?: string;
  mediaType?: string;
  filename?: string;
  toolCallId?: string;
  state?: string;
  providerExecuted?: boolean;
  approval?: { id: string; approved?: boolean; reason?: string };
  input?: unknown;
  rawInput?: string;
  output?: unknown;
  preliminary?: boolean;
  errorText?: string;
}

export const partsIn = (message?: HeldMessage): readonly HeldPart[] => message?.parts ?? [];
