// One reply of a model on its way to the client: a reasoning message, and an assistant message with text and calls.

import type { Part, ToolCall } from "../../kernel/contracts/model.ts";
import { callsOf } from "../../kernel/contracts/parts.ts";
import { restOf } from "../../kernel/observe/reconcile.ts";
import type { AgUiEvent, AgUiMessage } from "./protocol.ts";

const KINDS = {
  reasoning: {
    role: "reasoning",
    start: ["REASONING_START", "REASONING_MESSAGE_START"],
    content: "REASONING_MESSAGE_CONTENT",
    end: ["REASONING_MESSAGE_END", "REASONING_END"],
  },
  text: {
    role: "assistant",
    start: ["TEXT_MESSAGE_START"],
    content: "TEXT_MESSAGE_CONTENT",
    end: ["TEXT_MESSAGE_END"],
  },
};
type Kind = keyof typeof KINDS;
type ShownCall = NonNullable<AgUiMessage["toolCalls"]>[number];

/** Where a reply goes. */
export interface Outlet {
  messages: { set(id: string, message: AgUiMessage): unknown; delete(id: string): unknown };
  send(event: AgUiEvent): void;
  /** The name by which the client knows a tool. */
  nameOf(tool: string): string;
}

export interface ReplyPlace {
  /** What the ids of its messages start with. */
  id: string;
  subagentRunId?: string;
  /** The call of the tool whose steps made this reply. */
  parentToolCallId?: string;
}

export class Reply {
  readonly messages: Partial<Record<Kind, AgUiMessage>> = {};
  readonly #outlet: Outlet;
  readonly #place: ReplyPlace;
  /** What has been started, and must be ended. */
  readonly #writing = new Set<Kind>();
  readonly #calls = new Map<string, ShownCall>();

  constructor(outlet: Outlet, place: ReplyPlace) {
    this.#outlet = outlet;
    this.#place = place;
  }

  write(kind: Kind, delta: string): void {
    const { role, start, content } = KINDS[kind];
    const message = this.#message(kind);
    const messageId = message.id;
    if (!this.#writing.has(kind)) {
      if (kind === "text") this.#end("reasoning");
      for (const type of start)
        this.#send({ type, messageId, role: type.includes("MESSAGE") ? role : undefined });
      this.#writing.add(kind);
    }
    message.content = (message.content ?? "") + delta;
    this.#send({ type: content, messageId, delta });
  }

  writeCall(toolCallId: string, tool: string, delta: string): void {
    let call = this.#calls.get(toolCallId);
    if (!call) {
      this.#end("reasoning");
      const message = this.#message("text");
      const { parentToolCallId } = this.#place;
      call = this.#shown(toolCallId, tool, "");
      this.#calls.set(toolCallId, call);
      message.toolCalls = [...this.#calls.values()];
      this.#send({
        type: "TOOL_CALL_START",
        toolCallId,
        toolCallName: call.function.name,
        parentMessageId: message.id,
        metadata: parentToolCallId && { parentToolCallId },
      });
    }
    call.function.arguments += delta;
    if (delta) this.#send({ type: "TOOL_CALL_ARGS", toolCallId, delta });
  }

  /** Empties the reply for the model's next attempt. Only a snapshot can tell the client so. */
  reset(): void {
    this.#endCalls();
    for (const message of Object.values(this.messages)) {
      message.content &&= "";
      message.toolCalls = undefined;
    }
  }

  /**
   * Sends what the stored reply has beyond what was streamed, since a model need not stream and a slow reader skips
   * deltas. False if the client has been sent something else, which a snapshot must put right.
   */
  complete(content: readonly Part[]): boolean {
    const calls = callsOf(content);
    const agreed = [
      this.#completeText("reasoning", content),
      this.#completeText("text", content),
      ...calls.map((call) => this.#completeCall(call)),
      this.#calls.size === calls.length,
    ];
    this.#endCalls();
    const { text } = this.messages;
    const shown = calls.map(({ id, name, input }) => this.#shown(id, name, JSON.stringify(input)));
    if (text) text.toolCalls = shown.length ? shown : undefined;
    for (const { id, content, toolCalls } of Object.values(this.messages))
      if (!content && !toolCalls) this.#outlet.messages.delete(id);
    return agreed.every(Boolean);
  }

  #completeText(kind: Kind, content: readonly Part[]): boolean {
    const whole = content.map((part) => (part.type === kind ? part.text : "")).join("");
    const rest = restOf(whole, this.messages[kind]?.content as string | undefined);
    if (rest) this.write(kind, rest);
    this.#end(kind);
    const message = this.messages[kind];
    if (message) message.content = whole || undefined;
    return rest !== undefined;
  }

  #completeCall({ id, name, input }: ToolCall): boolean {
    const json = JSON.stringify(input);
    const streamed = this.#calls.get(id)?.function;
    const rest = restOf(json, streamed?.arguments);
    if (rest !== undefined) this.writeCall(id, name, rest);
    if (!streamed) return true;
    return streamed.name === this.#outlet.nameOf(name) && compact(streamed.arguments) === json;
  }

  #shown(id: string, tool: string, json: string): ShownCall {
    const { parentToolCallId } = this.#place;
    const call = { name: this.#outlet.nameOf(tool), arguments: json };
    return {
      id,
      type: "function",
      function: call,
      ...(parentToolCallId && { metadata: { parentToolCallId } }),
    };
  }

  #message(kind: Kind): AgUiMessage {
    const { id, subagentRunId } = this.#place;
    const message = this.messages[kind] ?? { id: `${id}-${kind}`, role: KINDS[kind].role, subagentRunId };
    this.messages[kind] = message;
    this.#outlet.messages.set(message.id, message);
    return message;
  }

  #end(kind: Kind): void {
    if (!this.#writing.delete(kind)) return;
    for (const type of KINDS[kind].end) this.#send({ type, messageId: this.messages[kind]?.id });
  }

  #endCalls(): void {
    for (const toolCallId of this.#calls.keys()) this.#send({ type: "TOOL_CALL_END", toolCallId });
    this.#calls.clear();
  }

  #send(event: AgUiEvent): void {
    this.#outlet.send({ ...event, subagentRunId: this.#place.subagentRunId });
  }
}

/** A model may put spaces in its JSON, or leave it unfinished. */
function compact(json: string): string | undefined {
  try {
    return JSON.stringify(JSON.parse(json));
  } catch {
    return undefined;
  }
}
