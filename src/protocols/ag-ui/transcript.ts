// A thread as AG-UI messages, and its events as AG-UI events. Ids follow from the journal alone, so a message has
// the same one while it streams and in every later snapshot.

import type { DurableEvent, EventOf, Source, ThreadEvent } from "../../kernel/contracts/events.ts";
import type { Part } from "../../kernel/contracts/model.ts";
import { callsOf, textOf } from "../../kernel/contracts/parts.ts";
import { takeBack } from "../../kernel/fold/kept.ts";
import { enclosingCall, invocationOf } from "../../kernel/fold/paths.ts";
import { messageIdOf } from "../client-turns.ts";
import { type Activity, type AgUiEvent, type AgUiInput, type AgUiMessage, toContent } from "./protocol.ts";
import { type Outlet, Reply } from "./reply.ts";
import { Subagents } from "./subagents.ts";

export class Transcript {
  readonly messages = new Map<string, AgUiMessage | Activity>();
  /** The user's messages that are in the inbox, waiting for the run to end. */
  readonly queued = new Map<string, AgUiMessage>();
  /** The start of each user message's latest run. */
  readonly starts = new Map<string, EventOf<"run_start">>();
  /** The last event changed the messages in a way that only a snapshot can tell. */
  needsSnapshot = false;

  readonly #outlet: Outlet;
  readonly #subagents = new Subagents((event) => this.#outlet.send(event));
  /** The `seq` that each message was stored at. It stays when the message is taken back. */
  readonly #storedAt = new Map<string, number>();
  /** By call: the id of the client's own tool message, and that of the result which is shown. */
  readonly #answers = new Map<string | undefined, string>();
  readonly #results = new Map<string, string>();
  /** By scope: how many replies this run has stored, and the one that is streaming. */
  readonly #counts = new Map<string, number>();
  readonly #drafts = new Map<string, Reply>();
  readonly #jobs = new Map<string | undefined, { name?: string; outcome?: string }>();
  /** The messages that came with the request. */
  readonly #sent: readonly AgUiMessage[];
  #run = 0;
  #outbox: AgUiEvent[] = [];

  constructor(
    history: readonly ThreadEvent[],
    { messages }: AgUiInput,
    frontend: ReadonlyMap<string, string>,
  ) {
    this.#sent = messages;
    this.#outlet = {
      messages: this.messages,
      send: (event) => this.#outbox.push(event),
      nameOf: (tool) => frontend.get(tool) ?? tool,
    };
    for (const { role, id, toolCallId } of messages) if (role === "tool") this.#answers.set(toolCallId, id);
    for (const event of history) this.read(event);
    this.#subagents.beginResponse();
  }

  /** Whether the thread has ever had this message, even if it was taken back since. */
  hasHad(id: string): boolean {
    return this.#storedAt.has(id);
  }

  /** Lets a message that was taken back be sent again. */
  forget(id: string): void {
    this.#storedAt.delete(id);
  }

  read(event: ThreadEvent): AgUiEvent[] {
    this.#outbox = [];
    this.needsSnapshot = false;
    if (event.type === "job_start") this.#jobs.set(event.id, { name: event.name });
    if (event.type === "job_end")
      this.#jobs.set(event.job, { ...this.#jobs.get(event.job), outcome: event.outcome });
    // A job's work belongs to no run. Only its outcome enters the conversation.
    if (!event.job) this.#readRun(event);
    return this.#outbox;
  }

  /** Ends what is still open, as the protocol demands before a run finishes. */
  finish(paused: boolean): AgUiEvent[] {
    this.#outbox = [];
    this.#dropDrafts();
    this.#subagents.endAll(paused);
    return this.#outbox;
  }

  #readRun(event: ThreadEvent): unknown {
    switch (event.type) {
      case "run_start":
        return this.#start(event);
      case "steer":
        return this.#add(event, { id: `sele-${event.seq}`, role: "user", content: event.text });
      case "text":
      case "reasoning":
        return isShown(event) && this.#draft(event).write(event.type, event.text);
      case "tool_input":
        return this.#draft(event).writeCall(event.id, event.name, event.text);
      case "reset":
        return this.#reset(event.scope);
      case "reply":
        return this.#reply(event, isShown(event) ? event.content : callsOf(event.content));
      case "tool_call":
        return this.#reply(event, [event.call]);
      case "message":
        return event.source === "answer" && this.#reply(event, event.message.content);
      case "tool_result":
        return this.#result(event);
      case "scope_start":
        return isSubagent(event) && this.#subagents.start(event);
      case "scope_end":
        this.#dropDrafts([event.scope]);
        return isSubagent(event) && this.#subagents.end(event);
      case "run_pause":
      case "run_resume":
      case "run_error":
      case "run_end":
        // Subagents stay open, since even a run that failed or was stopped may go on.
        return this.#dropDrafts();
      case "inbox":
        return this.#queue(event);
      case "cancel":
        return this.queued.delete(messageIdOf(event.id));
      case "copy":
        return event.by ?? this.queued.clear();
      case "rewind":
        return this.#rewind(event);
    }
    return undefined;
  }

  #start(event: EventOf<"run_start">): void {
    const { runId, messageId, fromJob, content } = event;
    const id = messageIdOf(messageId ?? runId);
    if (!fromJob) this.starts.set(id, event);
    this.#dropDrafts();
    this.#subagents.endAll(false);
    this.#run = event.seq;
    this.#counts.clear();
    this.queued.delete(id);
    if (fromJob) {
      // The first part is a notice for the model.
      const outcome = { job: fromJob, ...this.#jobs.get(fromJob), text: textOf(content.slice(1)) };
      this.#addActivity(event, { id, role: "activity", activityType: "sele.job", content: outcome });
    } else this.#add(event, { id, role: "user", content: toContent(content) });
  }

  #queue({ id: inboxId, seq, content, at, fromJob }: EventOf<"inbox">): void {
    if (at !== undefined || fromJob) return;
    const id = messageIdOf(inboxId);
    this.#storedAt.set(id, seq);
    this.queued.set(id, { id, role: "user", content: toContent(content), metadata: { queued: true } });
  }

  /** The counts of replies do not go back, so no id is used twice. */
  #rewind(rewind: EventOf<"rewind">): void {
    const stored = Array.from(this.#storedAt, ([id, seq]) => ({ id, seq })).sort((a, b) => a.seq - b.seq);
    for (const { id } of takeBack(stored, rewind)) this.messages.delete(id);
    this.needsSnapshot = true;
  }

  /** A response that begins in mid-reply opens with a reset, though its client may have none of that reply. */
  #reset(scope: string): void {
    const id = this.#replyId(scope);
    this.needsSnapshot = this.#drafts.has(scope) || this.#sent.some((each) => each.id.startsWith(`${id}-`));
    this.#drafts.get(scope)?.reset();
  }

  #replyId(scope: string): string {
    return `sele-${this.#run}${scope}-${this.#counts.get(scope) ?? 0}`;
  }

  #draft({ scope }: Source): Reply {
    let reply = this.#drafts.get(scope);
    if (!reply) {
      const call = enclosingCall(scope);
      reply = new Reply(this.#outlet, {
        id: this.#replyId(scope),
        subagentRunId: this.#subagents.enter(scope),
        parentToolCallId: call?.isSubagent ? undefined : call?.callId,
      });
      this.#drafts.set(scope, reply);
    }
    return reply;
  }

  #reply(event: DurableEvent, content: readonly Part[]): void {
    const { scope, seq } = event;
    const reply = this.#draft(event);
    this.needsSnapshot = !reply.complete(content);
    for (const message of Object.values(reply.messages)) {
      this.#storedAt.set(message.id, seq);
      if (event.type === "reply" && event.cutShort) message.metadata = { cutShort: true };
    }
    this.#drafts.delete(scope);
    this.#counts.set(scope, (this.#counts.get(scope) ?? 0) + 1);
  }

  /** Takes back replies that will never be stored. */
  #dropDrafts(scopes: Iterable<string> = this.#drafts.keys()): void {
    for (const scope of scopes) {
      if (this.#drafts.get(scope)?.complete([]) === false) this.needsSnapshot = true;
      this.#drafts.delete(scope);
    }
  }

  /** Files are left out, since the client would send them back with every request. */
  #result(event: EventOf<"tool_result">): void {
    const { id: toolCallId, seq, isError, value } = event;
    const content = textOf(event.content);
    const subagentRunId = this.#subagents.enter(event.scope);
    // When a run that a limit stopped goes on, a call's real result replaces the note that it was not run.
    this.needsSnapshot = this.messages.delete(this.#results.get(toolCallId) as string);
    const answer = this.#answers.get(toolCallId);
    const id = answer ?? `sele-${seq}`;
    this.#results.set(toolCallId, id);
    const error = isError ? content : undefined;
    this.#add(event, { id, role: "tool", toolCallId, content, error, subagentRunId });
    if (!answer)
      this.#outlet.send({ type: "TOOL_CALL_RESULT", messageId: id, toolCallId, content, subagentRunId });
    if (value === undefined) return;
    this.#addActivity(event, {
      id: `sele-${seq}-value`,
      role: "activity",
      activityType: "sele.value",
      content: { toolCallId, value },
      subagentRunId,
    });
  }

  #addActivity(event: DurableEvent, activity: Activity): void {
    const { id: messageId, activityType, content, subagentRunId } = activity;
    this.#add(event, activity);
    this.#outlet.send({ type: "ACTIVITY_SNAPSHOT", messageId, activityType, content, subagentRunId });
  }

  #add({ seq }: DurableEvent, message: AgUiMessage | Activity): void {
    this.messages.set(message.id, message);
    this.#storedAt.set(message.id, seq);
  }
}

const isSubagent = ({ scope }: Source): boolean => invocationOf(scope)?.scope === scope;

/** The branches of a strategy and the steps of a tool show their calls, but their text is working, not conversation. */
const isShown = (source: Source): boolean => !source.scope || isSubagent(source);
