// One call to the model, as the plugins see it: from fitting its request to having its reply.

import { andThen } from "../base/async.ts";
import { coded, SeleError } from "../base/errors.ts";
import type { ContextSize, RecordedRequest } from "../contracts/events.ts";
import type { StoredFiles } from "../contracts/files.ts";
import type { JsonSchema, Message, Model, ModelRequest, Reply, ToolSpec } from "../contracts/model.ts";
import { callsOf, textOf, textPart, userMessage } from "../contracts/parts.ts";
import type { ModelCall, PluginEvent } from "../contracts/plugin.ts";
import { costOf } from "../contracts/result.ts";
import { type Conversation, withNote } from "../fold/conversation.ts";
import type { StepId } from "../fold/paths.ts";
import type { Entry, Recorded } from "../fold/recorded.ts";
import type { Frame } from "./frame.ts";
import { generate, type Spent } from "./generate.ts";
import { pass } from "./hooks.ts";
import { type Preamble, toolSpecs } from "./preamble.ts";
import { ReplyStream } from "./reply-stream.ts";

export class Call implements ModelCall {
  readonly threadId: string;
  readonly owner?: string;
  readonly context: unknown;
  readonly agent: string;
  readonly scope: string;
  readonly model: Model;
  readonly signal: AbortSignal;
  readonly history: Conversation;
  readonly stored: StoredFiles;
  readonly run: object;
  readonly preamble: string;
  readonly tools: readonly ToolSpec[];
  readonly output?: JsonSchema;
  size: ContextSize = { tokens: 0 };
  note?: string;
  changes: readonly PluginEvent[] = [];
  sent?: ModelRequest;
  /** The request behind the reply or the failure, if a plugin records them. */
  recorded?: RecordedRequest;
  /** What the plugins want stored with the reply. */
  readonly emitted: PluginEvent[] = [];
  /** The tokens that models have reported, and that no event tells of yet. */
  readonly spent: Spent[] = [];
  readonly stream: ReplyStream;
  readonly #frame: Frame;
  readonly #preamble: Preamble;
  /** By the plugin's place, so that a second `fit` replaces a note and does not repeat it. */
  readonly #notes: (string | undefined)[] = [];

  constructor(frame: Frame, preamble: Preamble, step?: StepId) {
    const { stretch, setting, conversation } = frame;
    this.#frame = frame;
    this.#preamble = preamble;
    this.stream = new ReplyStream(frame, this, step);
    this.threadId = stretch.host.address.threadId;
    this.owner = stretch.host.address.owner;
    this.context = stretch.context;
    this.agent = frame.agent;
    this.scope = frame.scope;
    this.model = setting.spec.model;
    this.signal = setting.signal;
    this.history = conversation;
    this.stored = stretch.host.journal;
    this.run = stretch;
    this.preamble = preamble.text;
    this.tools = preamble.tools;
    this.output = preamble.output;
  }

  get said(): string[] {
    const { start, steers } = this.#frame.stretch.record;
    const { content = [] } = start as Recorded<"run_start">;
    return [...content.flatMap((part) => (part.type === "text" ? part.text : [])), ...steers];
  }

  get label(): string | undefined {
    return this.#frame.setting.label;
  }

  get scopeTools(): readonly ToolSpec[] {
    return toolSpecs(this.#frame);
  }

  get preface(): string | undefined {
    return this.history.preface ?? this.told.preface;
  }

  /** The notes, as the reply stores them. Before the first reply there is no prefix to keep, so they need no message. */
  get told(): Pick<Recorded, "note" | "preface"> {
    const note = this.#notes.filter(Boolean).join("\n\n") || undefined;
    return this.history.prefix ? { note } : { preface: note };
  }

  /** It gives a promise only if a plugin does. */
  fit(overflowed: boolean): void | Promise<void> {
    const [plugin] = this.#frame.stretch.host.setup.having.fitAttachments;
    return andThen(plugin?.fitAttachments?.(this, overflowed), (madeRoom) =>
      this.#fitFrom(0, overflowed && !madeRoom),
    );
  }

  #fitFrom(index: number, overflowed: boolean): void | Promise<void> {
    const plugin = this.#frame.stretch.host.setup.having.fit[index];
    if (!plugin) return;
    this.note = undefined;
    return andThen(plugin.fit?.(this, overflowed), (size) => {
      this.size = size ?? this.size;
      this.#notes[index] = this.note ?? this.#notes[index];
      return this.#fitFrom(index + 1, overflowed);
    });
  }

  /** The model's reply, after whatever the plugins can do about a failure or a refusal. */
  async reply(overflowed = false): Promise<Reply> {
    await this.fit(overflowed);
    let reply: Reply;
    try {
      reply = await this.#attempt([]);
    } catch (cause) {
      this.#frame.stretch.check();
      if (!overflowed && (cause as SeleError).code === "context_overflow") return this.reply(true);
      return (
        (await this.#recover(coded(cause, "model_error", "The model call failed"))) ?? Promise.reject(cause)
      );
    }
    if (reply.stop !== "refusal") return reply;
    this.stream.emit({ type: "reset" });
    return (await this.#recover(new SeleError("model_refused", "The model declined."))) ?? reply;
  }

  async #recover(error: SeleError): Promise<Reply | undefined> {
    const { recorded } = this;
    for (const plugin of this.#frame.stretch.host.setup.having.recover) {
      const reply = await this.#frame.race(plugin.recover?.(error, this));
      if (reply) return reply;
    }
    this.recorded = recorded;
    return undefined;
  }

  now(): number {
    return this.#frame.stretch.host.setup.now();
  }

  documentText(path: string, bytes: Uint8Array): Promise<string | undefined> {
    return this.#frame.documentText(path, bytes);
  }

  async store(...events: PluginEvent[]): Promise<void> {
    await this.#frame.append(events);
    this.markCounted(events);
  }

  /** These events have a `usage` of their own, which must not be stored a second time. */
  markCounted(events: readonly Entry[]): void {
    for (const event of events) {
      const { inputTokens, outputTokens } = ("usage" in event && event.usage) || {};
      const index = this.spent.findLastIndex(
        ({ usage }) => usage.inputTokens === inputTokens && usage.outputTokens === outputTokens,
      );
      if (index >= 0) this.spent.splice(index, 1);
    }
  }

  /** For a call that ends with no reply. */
  async storeSpent(): Promise<void> {
    if (this.spent.length && !this.#frame.stretch.unstored) await this.#frame.append(this.spent.splice(0));
  }

  emit(...events: PluginEvent[]): void {
    this.emitted.push(...events);
  }

  /** The emitted changes, for the scopes that this one's messages were copied from. Their later branches need them too. */
  changesAbove(): Entry[] {
    const { scope: own, stretch } = this.#frame;
    return [...stretch.record.conversations].flatMap(([scope, { messages }]) => {
      // A change would close a turn whose calls are still running.
      if (
        !own.startsWith(scope && `${scope}/`) ||
        scope === own ||
        callsOf(messages.at(-1)?.content ?? []).length
      )
        return [];
      return this.emitted.flatMap((event): Entry | [] => {
        const all = changesOf(event);
        const changes = all.filter(([index]) => messages[index] === this.history.messages[index]);
        // Messages are left out all together or not at all, or a call might lose its result.
        const isWhole = changes.length === all.length || all.every(([, message]) => message);
        return changes.length && isWhole ? { type: "revision", scope, changes } : [];
      });
    });
  }

  async request(changes: readonly PluginEvent[]): Promise<ModelRequest> {
    return this.#requestAfter(changes);
  }

  async attempt(changes: readonly PluginEvent[]): Promise<Reply> {
    return this.#attempt(changes);
  }

  async trial(changes: readonly PluginEvent[]): Promise<Reply> {
    const request = await this.#requestAfter(changes);
    return generate({ frame: this.#frame, model: this.model, request, spent: this.spent, isTrial: true });
  }

  #attempt(changes: readonly PluginEvent[]): Reply | Promise<Reply> {
    this.changes = changes;
    return andThen(this.#requestAfter(changes), (request) => {
      this.sent = request;
      this.recorded = this.#record(request);
      return generate({
        frame: this.#frame,
        model: this.model,
        request,
        spent: this.spent,
        stream: this.stream,
      });
    });
  }

  #record(request: ModelRequest): RecordedRequest | undefined {
    const { setup, journal } = this.#frame.stretch.host;
    return setup.having.record[0]?.record?.(request, this, (part) => journal.history.has("part", part));
  }

  #requestAfter(changes: readonly PluginEvent[]): ModelRequest | Promise<ModelRequest> {
    const { system, tools, output, prefix } = this.#preamble;
    const changed = changes.length ? this.history.copy() : this.history;
    for (const change of changes) changed.change(change);
    const usual = this.#request(
      this.preface ? [system, this.preface].filter(Boolean).join("\n\n") : system,
      withNote(changed.sendable(prefix), this.told.note),
    );
    usual.tools = tools;
    usual.output = output;
    if (this.preface) usual.preface = this.preface;
    return pass(this.#frame.stretch.host.setup, "request", usual, this);
  }

  async ask(
    model: Model,
    { system, messages }: Pick<ModelRequest, "system" | "messages">,
  ): ReturnType<ModelCall["ask"]> {
    const asked = this.#request(system, messages);
    const request = this.#record(asked);
    const reply = await generate({ frame: this.#frame, model, request: asked, spent: this.spent });
    const given = textOf(reply.content);
    const text = await this.#frame.screen("summary", given);
    if (text !== given) reply.content = [textPart(text)];
    return { ...reply, cost: costOf(reply.usage, reply.price ?? model.price), request };
  }

  async summarize(count: number): Promise<PluginEvent[] | undefined> {
    return this.#frame.stretch.host.setup.having.summarize[0]?.summarize?.(this, count);
  }

  #request(system: string, messages: readonly Message[]): ModelRequest {
    const { signal, threadId, owner, agent } = this;
    return { system, messages, tools: [], signal, threadId, owner, agent };
  }
}

/** What an event does to the history, message by message. */
function changesOf(event: PluginEvent): Recorded<"revision">["changes"] {
  if (event.type === "revision") return event.changes;
  if (event.type !== "compaction") return [];
  return Array.from({ length: event.dropped }, (_, index) => [index, index ? null : userMessage(event.text)]);
}
