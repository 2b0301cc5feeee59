// One scope's history as the model sees it. Whatever is added, it stays sendable.

import { jsonForm } from "../base/json.ts";
import type { EventBody, Todo } from "../contracts/events.ts";
import type { Message, Part, ToolCall, ToolResult } from "../contracts/model.ts";
import { callsOf, hasContent, textOf, textPart, userMessage } from "../contracts/parts.ts";
import type { Prefix, Recorded } from "./recorded.ts";

export const NOT_RUN = "This call did not run: it was interrupted before it started.";

const APP_NOTE =
  "[From the app, not the user: its state as the user wrote the next message. It holds until another such note.]\n";

export class Conversation {
  messages: Message[] = [];
  /** The input being worked on, which compaction keeps in view, as it does the todos. */
  task?: Message;
  /** What the app said with the task, which stays in view too. */
  appNote?: string;
  /** What this run was told of the calls that a rewind or a fork dropped, which compaction keeps too. */
  pastNote?: string;
  todos: Todo[] = [];
  /** What the last reply was given under. There is none before the first. */
  prefix?: Prefix;
  preface?: string;
  /** The provider's count for the first so many messages. */
  reported?: { messages: number; tokens: number };
  /** How many of the run's steering messages have been added. */
  steered = 0;
  /** How many turns in a row have repeated one of the two before them. */
  repeats = 0;
  warned = false;
  /** The provider paused the last reply, and wants it back as it is. */
  unfinished = false;
  ended = false;
  /** The last event that bore on this scope. */
  seq = 0;

  #calls: ToolCall[] = [];
  #callIds = new Set<string>();
  #results = new Map<string, ToolResult>();
  #held: Message[] = [];
  /** The calls and results of the last two turns, in pieces, since joining them would copy every image. */
  #recentTurns: string[][] = [];

  /** A child's starting point. A turn whose calls are still open is left out. */
  copy(): Conversation {
    const { task, appNote, pastNote, prefix, preface, reported, steered } = this;
    const shared = { task, appNote, pastNote, prefix, preface, reported, steered };
    const messages = this.#calls.length
      ? [...this.messages.slice(0, -1), ...this.#held]
      : this.messages.slice();
    return Object.assign(new Conversation(), shared, { messages });
  }

  begin(content: readonly Part[], appNote?: string): void {
    this.closeTurn();
    this.pastNote = undefined;
    this.appNote = appNote;
    this.#showAppNote();
    this.add({ role: "user", content });
    this.task = this.messages.at(-1);
    this.repeats = 0;
    this.#recentTurns = [];
  }

  /** Starts from another scope's task, since a conversation cannot be empty. */
  adopt(task?: Message, appNote?: string): void {
    this.task = task;
    this.appNote = appNote;
    this.#showAppNote();
    if (task) this.messages.push(task);
  }

  /** A note that repeats the last one in view is left out. */
  #showAppNote(at = this.messages.length): void {
    if (!this.appNote) return;
    const textIn = (message?: Message) => (message?.role === "user" ? textOf(message.content) : "");
    const last = this.messages.findLast((message) => textIn(message).startsWith(APP_NOTE));
    const text = APP_NOTE + this.appNote;
    if (textIn(last) !== text) this.messages.splice(at, 0, userMessage(text));
  }

  add({ role, content }: Message): void {
    const message = { role, content: jsonForm(content.filter(hasContent)) };
    // Results must directly follow their calls, so a user message waits for them.
    if (role === "user" && this.#calls.length) return void this.#held.push(message);
    this.closeTurn();
    if (message.content.length) this.messages.push(message);
    this.#calls = callsOf(message.content);
    for (const { id } of this.#calls) this.#callIds.add(id);
    this.unfinished = false;
  }

  /** Adds a note where the next request has it without changing what the model is to answer. */
  tell(note: string): void {
    this.pastNote = note;
    if (this.messages.at(-1)?.role === "user") this.messages = withNote(this.messages, note);
    else this.add(userMessage(note));
  }

  addReply(reply: Recorded<"reply">): void {
    const { content, prefix, usage, stop } = reply;
    this.closeTurn();
    this.messages = withNote(this.messages, reply.note);
    this.preface ??= reply.preface;
    if (prefix) {
      this.messages = this.sendable(prefix);
      this.prefix = prefix;
    }
    // A provider that ran tools of its own reports the sum of several requests, which is not the size of ours.
    const isOurs = usage && !content.some((part) => part.type === "provider");
    this.reported = isOurs ? { messages: this.messages.length, tokens: usage.inputTokens } : undefined;
    this.add({ role: "assistant", content });
    this.unfinished = stop === "continue";
  }

  awaits(id: string): boolean {
    return this.#callIds.has(id);
  }

  addResult(result: Recorded<"tool_result">): void {
    if (!this.awaits(result.id)) return;
    this.#results.set(result.id, toolResult(result));
    if (this.#results.size === this.#calls.length) this.closeTurn();
  }

  /** Answers the last reply's calls in one message, in call order, whether or not they all ran. */
  closeTurn(): void {
    if (!this.#calls.length) return;
    const turn: string[] = [];
    const content = this.#calls.map(({ id, name, input }) => {
      const result =
        this.#results.get(id) ?? toolResult({ id, content: [textPart(NOT_RUN)], outcome: "not_run" });
      turn.push(name, JSON.stringify(input));
      for (const part of result.content) turn.push(part.type === "file" ? part.data : textOf([part]));
      return result;
    });
    this.messages.push({ role: "user", content });
    if (this.#held.length) this.messages.push(...this.#held.splice(0));
    this.#calls = [];
    this.#callIds.clear();
    this.#results.clear();

    const isSame = (other: string[]) =>
      other.length === turn.length && other.every((piece, index) => piece === turn[index]);
    this.repeats = this.#recentTurns.some(isSame) ? this.repeats + 1 : 0;
    this.warned &&= this.repeats > 0;
    this.#recentTurns = [turn, this.#recentTurns[0] ?? []];
  }

  /** Rewrites the past, by a summary or message by message. Other events change nothing. */
  change(event: EventBody): void {
    if (event.type !== "compaction" && event.type !== "revision") return;
    this.closeTurn();
    const { messages } = this;
    if (event.type === "compaction") {
      this.messages = [userMessage(event.text), ...messages.slice(event.dropped)];
      this.#showAppNote(1);
    } else {
      const changes = new Map(jsonForm(event.changes));
      this.task = changes.get(messages.indexOf(this.task as Message)) ?? this.task;
      this.messages = messages.flatMap((message, index) =>
        changes.has(index) ? (changes.get(index) ?? []) : message,
      );
      // No signature covers what came after the model's last reply.
      const lastReply = messages.findLastIndex(({ role }) => role === "assistant");
      if (changes.size && event.changes.every(([index]) => index > lastReply)) return;
    }
    this.prefix &&= { ...this.prefix, hash: "" };
    this.reported = undefined;
  }

  continues({ model, hash }: Prefix): boolean {
    return this.prefix?.hash === hash && this.prefix.model === model;
  }

  /** The messages for a request. Under a new prefix old signatures would be refused, so what they sign is left out. */
  sendable(prefix: Prefix): Message[] {
    if (this.continues(prefix)) return this.messages.slice();
    const sameModel = this.prefix?.model === prefix.model;
    return this.messages.flatMap((message) => {
      if (message.role === "user") return message;
      const content = message.content.flatMap((part): Part | [] => {
        const { provider, ...portable } = part;
        if (part.type === "reasoning" && provider !== undefined && !(sameModel && part.unbound)) return [];
        if (sameModel) return part;
        return part.type === "provider" ? [] : portable;
      });
      return content.length ? { ...message, content } : [];
    });
  }
}

/** A note goes before the last message, unless that holds results, which must directly follow their calls. */
export function withNote(messages: Message[], note?: string): Message[] {
  if (!note) return messages;
  const isResults = messages.at(-1)?.content[0]?.type === "tool-result";
  return messages.toSpliced(isResults ? messages.length : -1, 0, userMessage(note));
}

export function toolResult({ id, content: parts, outcome }: Omit<ToolResult, "type">): ToolResult {
  const content = jsonForm(parts.filter(hasContent));
  if (!content.length) content.push(textPart("(no output)"));
  return { type: "tool-result", id, content, ...(outcome && { isError: true, outcome }) };
}
