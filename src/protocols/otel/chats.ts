// The spans of the model calls in one stretch of a run or a job. A scope has at most one that is open.

import type { Span } from "@opentelemetry/api";
import type { EventOf } from "../../kernel/contracts/events.ts";
import type { Message } from "../../kernel/contracts/model.ts";
import { addUsage, noUsage } from "../../kernel/contracts/result.ts";
import { finishReason, inputMessages, outputMessages, usageAttributes } from "./attributes.ts";
import type { Fault, Spans } from "./spans.ts";

export class Chats {
  /** Of all the calls so far. */
  usage = noUsage();
  readonly #spans: Spans;
  readonly #open = new Map<string, { span: Span; started?: number }>();
  /** By scope, the messages since its last model call. Whole histories would grow with the square of the steps. */
  readonly #unsent = new Map<string, Message[]>();

  constructor(spans: Spans) {
    this.#spans = spans;
  }

  /** Notes a message that the scope's next call will send. */
  queue(scope: string, message: Message): void {
    if (this.#spans.options.content) this.#unsent.set(scope, [...(this.#unsent.get(scope) ?? []), message]);
  }

  start({ scope, model }: EventOf<"model_start">, parent: Span): void {
    // A call that is still open has failed, and the kernel or the strategy has gone on.
    this.end(scope);
    const span = this.#start(model, parent);
    this.#spans.record(span, () => inputMessages(this.#unsent.get(scope) ?? []));
    this.#open.set(scope, { span, started: Date.now() });
  }

  hear(event: EventOf<"text" | "reasoning" | "tool_input" | "reset" | "retry">): void {
    const chat = this.#open.get(event.scope);
    if (event.type === "reset") chat?.span.addEvent("sele.reset");
    else if (event.type === "retry") {
      if (!event.silent && !event.queued) chat?.span.setAttribute("sele.retries", event.attempt);
    } else if (chat?.started !== undefined) {
      chat.span.setAttribute("gen_ai.response.time_to_first_chunk", (Date.now() - chat.started) / 1000);
      chat.started = undefined;
    }
  }

  replied(event: EventOf<"reply" | "compaction">, parent: Span): void {
    const { scope, model, usage, cost } = event;
    if (event.type === "compaction") this.end(scope);
    // The summariser's call has no event for its start, only a duration.
    const span = this.#open.get(scope)?.span ?? this.#start(model, parent, event.time - event.duration);
    this.#open.delete(scope);
    this.usage = addUsage(this.usage, event);
    span.setAttributes({ "gen_ai.response.model": model, ...usageAttributes(usage, cost) });
    if (event.type === "compaction") return void span.setAttribute("sele.compaction", true).end();

    const reason = finishReason(event);
    this.#unsent.delete(scope);
    span.setAttribute("gen_ai.response.finish_reasons", [reason]);
    this.#spans.record(span, () => outputMessages(event.content, reason));
    this.#spans.end(span, event.cutShort ? { code: "aborted" } : undefined);
  }

  /** Tokens that no reply carries count for the run, and show on the call that they were spent on. */
  discarded(event: EventOf<"usage">, parent: Span): void {
    this.usage = addUsage(this.usage, event);
    const attributes = { "gen_ai.response.model": event.model, ...usageAttributes(event.usage, event.cost) };
    (this.#open.get(event.scope)?.span ?? parent).addEvent("sele.discarded", attributes);
  }

  /** Ends a call that brought no reply. */
  end(scope: string, fault: Fault = { code: "model_error" }): void {
    const chat = this.#open.get(scope);
    if (chat) this.#spans.end(chat.span, fault);
    this.#open.delete(scope);
  }

  endAll(fault?: Fault): void {
    for (const scope of this.#open.keys()) this.end(scope, fault);
  }

  #start(model: string, parent: Span, startTime?: number): Span {
    const { provider = "unknown" } = this.#spans.options;
    const attributes = {
      "gen_ai.provider.name": typeof provider === "string" ? provider : provider(model),
      "gen_ai.request.model": model,
    };
    return this.#spans.start("chat", model, { parent, attributes, startTime });
  }
}
