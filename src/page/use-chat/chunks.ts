// Turns the changes in an assistant message's parts into the chunks that make them in a chat.

import { isStreaming, type Shown } from "./messages.ts";
import type { Chunk, HeldPart, ToolPart, UiPart } from "./protocol.ts";

export class ChunkWriter {
  readonly #send: (chunk: Chunk) => void;
  /** What the chat has, by key. */
  readonly #held = new Map<string, HeldPart>();
  /** The keys in the chat's last step. It finds a call by its input chunks only there. */
  #step = new Set<string>();

  constructor(send: (chunk: Chunk) => void) {
    this.#send = send;
  }

  /** Goes on with a message of which the chat has these parts. */
  continueFrom(held: readonly HeldPart[], shown: readonly Shown[]): void {
    for (const part of held) {
      if (part.type === "step-start") this.#step.clear();
      else if (part.toolCallId) this.#hold(part.toolCallId, part);
    }
    const said = new Set(held.map(gist));
    for (const { key, part } of shown)
      if (!("toolCallId" in part) && !isStreaming(part) && said.has(gist(part))) this.#held.set(key, part);
  }

  write(shown: readonly Shown[]): void {
    if (this.#isTakenBack(shown)) this.#resetStep();
    for (const { key, part, startsStep } of shown) {
      const held = this.#held.get(key);
      if (!held && startsStep) this.#startStep();
      if ("toolCallId" in part) this.#writeCall(part);
      else if ("text" in part) this.#writeText(key, part);
      else if (!held) {
        this.#send(part as Chunk);
        this.#hold(key, part);
      }
    }
  }

  /** Leaves a call to the chat's `onToolCall`. */
  handOver(part: ToolPart): void {
    this.#send({ type: "tool-input-available", ...named(part), input: part.input, providerExecuted: false });
  }

  #hold(key: string, part: HeldPart): void {
    if (!this.#held.has(key)) this.#step.add(key);
    this.#held.set(key, part);
  }

  #startStep(): void {
    if (this.#step.size) this.#send({ type: "finish-step" });
    this.#send({ type: "start-step" });
    this.#step = new Set();
  }

  /** Whether something that was streaming is gone, or is no longer the start of what there is now. */
  #isTakenBack(shown: readonly Shown[]): boolean {
    return [...this.#step].some((key) => {
      const held = this.#held.get(key) as HeldPart;
      if (!isStreaming(held)) return false;
      const now: HeldPart | undefined = shown.findLast((each) => each.key === key)?.part;
      const before = held.text ?? held.rawInput ?? "";
      // A stored call has no raw input, since it replaces the streamed one whole.
      return !(now && (now.text ?? now.rawInput ?? before).startsWith(before));
    });
  }

  /** `ai` 6 ignores `reset-step`, so what was streaming is ended first. */
  #resetStep(): void {
    for (const id of this.#step) {
      const { type, state } = this.#held.get(id) as HeldPart;
      if (state === "streaming") this.#send({ type: `${type as "text"}-end`, id });
      if (state === "input-streaming")
        this.#send({
          type: "tool-output-error",
          toolCallId: id,
          errorText: "The model broke off this call.",
        });
      this.#held.delete(id);
    }
    this.#step.clear();
    this.#send({ type: "reset-step" } as never);
  }

  #writeText(id: string, part: UiPart & { type: "text" | "reasoning" }): void {
    const { type, text, state } = part;
    const held = this.#held.get(id);
    if (held?.state === "done") return;
    if (!held) this.#send({ type: `${type}-start`, id });
    const before = held?.text ?? "";
    if (text !== before) this.#send({ type: `${type}-delta`, id, delta: text.slice(before.length) });
    if (state === "done") this.#send({ type: `${type}-end`, id });
    this.#hold(id, part);
  }

  #writeCall(part: ToolPart): void {
    const { toolCallId, input } = part;
    const held = this.#held.get(toolCallId);
    const own = { toolCallId, providerExecuted: true };
    if (part.state === "input-streaming") {
      if (!held) this.#send({ type: "tool-input-start", ...named(part) });
      const inputTextDelta = part.rawInput.slice(held?.rawInput?.length);
      if (inputTextDelta) this.#send({ type: "tool-input-delta", toolCallId, inputTextDelta });
      this.#hold(toolCallId, part);
      return;
    }

    const { preliminary, output }: HeldPart = part;
    const isSame =
      held?.state === part.state &&
      held.preliminary === preliminary &&
      (!preliminary || held.output === output);
    // An output that the chat gave is sent back as the thread's, or the chat would send it again.
    if (isSame && (held.providerExecuted || !part.providerExecuted)) return;
    this.#hold(toolCallId, part);
    if (this.#step.has(toolCallId)) {
      if (held?.input !== input || part.state === "input-available" || !held?.providerExecuted)
        this.#send({ type: "tool-input-available", ...named(part), input });
    } else if (part.state === "input-available" && held?.state === "approval-responded")
      this.#send({ type: "tool-output-available", ...own, output: undefined, preliminary: true });

    if (part.state === "approval-requested")
      this.#send({ type: "tool-approval-request", toolCallId, approvalId: part.approval.id });
    else if (part.state === "output-available")
      this.#send({
        type: "tool-output-available",
        ...own,
        output: part.output,
        preliminary: part.preliminary,
      });
    else if (part.state === "output-error")
      this.#send({ type: "tool-output-error", ...own, errorText: part.errorText });
    else if (part.state === "output-denied") this.#send({ type: "tool-output-denied", toolCallId });
  }
}

const gist = ({ type, text, url, ...part }: HeldPart): string =>
  JSON.stringify([type, text, url, "data" in part && part.data]);

/** `providerExecuted` keeps the chat's `onToolCall` from running a call. */
const named = ({ type, toolCallId }: ToolPart) => ({
  toolCallId,
  toolName: type.slice("tool-".length),
  providerExecuted: true,
});
