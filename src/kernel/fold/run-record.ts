// What has happened in one run, or in one background job: all that is needed to replay it and go on.

import type { Failure } from "../base/errors.ts";
import { jsonForm } from "../base/json.ts";
import type { ToolCall } from "../contracts/model.ts";
import { callsOf, textOf, userMessage } from "../contracts/parts.ts";
import { addUsage, approves, noUsage, pendingOf, type Result, waitOf } from "../contracts/result.ts";
import { type CallRecord, outcomeOf } from "./call-record.ts";
import { Conversation } from "./conversation.ts";
import { stepPath } from "./paths.ts";
import type { Bookkeeping, Recorded } from "./recorded.ts";

const MAX_RETRY_DELAY = 3_600_000;

/** The fields of an event that follow from those before it, and so are not stored. */
export type Derived = { result: Result } | { name: string; input?: unknown; key?: string } | undefined;

export class RunRecord<
  Start extends Recorded<"run_start" | "job_start"> = Recorded<"run_start" | "job_start">,
> {
  readonly start: Start;
  /** The path of its outermost scope. */
  readonly root: string;
  status: "running" | "paused" | "failed" | "ended" = "running";
  /** The event that each step stored, by its path. */
  readonly steps = new Map<string, Recorded>();
  /** The steps whose failure the strategy went on from. */
  readonly failures = new Map<string, Recorded<"step_failed">>();
  /** Whether any step got its number by timing. */
  hasRaced = false;
  readonly calls = new Map<string, CallRecord>();
  readonly conversations = new Map<string, Conversation>();
  readonly steers: string[] = [];
  /** The questions and the waits that are open, by id. */
  readonly asking = new Map<string, Recorded<"pending"> & { claimedBy?: string }>();
  readonly waiting = new Map<string, Recorded<"wait">>();
  /** What each wait that has ended was given. */
  readonly woken = new Map<string, unknown>();
  /** The scopes that have used up a signal, or the approval of a checkpoint. */
  readonly spentIn: string[] = [];
  /** A job's events, from which a snapshot restores it. */
  readonly events: Recorded[] = [];
  usage = noUsage();
  limits: Bookkeeping["limits"];
  /** The last thing that the model said in the outermost scope. */
  text = "";
  /** Something that it waited for has come since it last went on. */
  ready = false;
  cancelled = false;
  /** It was started or resumed by the thread itself. */
  unattended: boolean | undefined;
  /** It was copied or rewound, and has not gone on since. `isHeld` says whether it may do so by itself. */
  dormant: false | "copied" | "rewound" = false;
  /** How many times in a row it has been resumed without storing anything. */
  stalls = 0;
  lastFault?: Failure;
  /** When a job that could not go on is tried again, and how many times in a row that has happened. */
  retryAt?: number;
  #setbacks = 0;
  /** The results that stand in for those of calls left open. They wait, since a higher limit may let the run go on. */
  #unfinished: Recorded<"tool_result">[] = [];

  constructor(start: Start, root: string, conversation: Conversation) {
    this.start = start;
    this.root = root;
    this.unattended = start.unattended;
    this.conversations.set(root, conversation);
  }

  /** A copy waits until someone asks, and so does a run that a rewind left in mid-turn. */
  get isHeld(): boolean {
    return this.dormant === "rewound" ? this.status === "running" : Boolean(this.dormant);
  }

  apply(event: Recorded): Derived {
    const { scope, step } = event;
    if (event.type === "step_failed") this.failures.set(stepPath(scope, step as string), event);
    else if (step !== undefined)
      this.steps.set(event.type === "scope_start" ? scope : stepPath(scope, step), event);
    if (event.raced) this.hasRaced = true;
    if (event.type === "scope_start") this.#openScope(event);
    const conversation = this.conversations.get(scope) as Conversation;
    conversation.seq = event.seq;
    this.stalls = event.type === "run_resume" || event.type === "job_resume" ? this.stalls + 1 : 0;
    this.lastFault = event.after;

    switch (event.type) {
      case "run_resume":
      case "job_resume":
        this.status = "running";
        this.ready = this.dormant = false;
        this.unattended = event.unattended;
        this.limits = { ...this.limits, ...event.limits };
        this.#unfinished = [];
        this.retryAt = undefined;
        break;
      case "run_error":
        this.status = "failed";
        this.ready = false;
        for (const path of event.retry as string[]) this.#forgetFailure(path);
        break;
      case "job_pause":
        this.status = "paused";
        this.#setbacks = event.error ? this.#setbacks + 1 : 0;
        if (event.error) this.retryAt = event.time + Math.min(500 * 2 ** this.#setbacks, MAX_RETRY_DELAY);
        break;
      case "run_pause":
      case "run_end":
        this.status = event.type === "run_end" ? "ended" : "paused";
        return { result: this.#result(event) };
      case "abort":
        this.cancelled = this.ready = true;
        break;
      case "scope_end":
        conversation.ended = !event.error;
        break;
      case "message":
        conversation.add(event.message);
        if (event.source === "steer") conversation.steered++;
        if (event.source === "repetition") conversation.warned = true;
        if (event.source === "answer") this.text = textOf(event.message.content);
        break;
      case "reply":
        conversation.addReply(event);
        for (const call of callsOf(event.content)) this.#openCall(event, call);
        this.usage = addUsage(this.usage, event);
        if (scope === this.root) this.text = textOf(event.content);
        break;
      case "compaction":
        conversation.change(event);
        this.usage = addUsage(this.usage, event);
        break;
      case "usage":
        this.usage = addUsage(this.usage, event);
        break;
      case "revision":
        conversation.change(event);
        break;
      case "todos":
        conversation.todos = event.todos;
        break;
      case "steer":
        this.steers.push(event.text);
        break;
      case "wait":
        this.waiting.set(event.id, event);
        break;
      case "claim": {
        const pending = this.asking.get(event.id);
        if (pending) this.asking.set(event.id, { ...pending, claimedBy: event.by, expiresAt: event.until });
        break;
      }
      case "tool_call":
        this.#openCall(event, event.call);
        break;
      case "pending":
      case "decision":
      case "tool_start":
      case "tool_result":
        return this.#advanceCall(event, conversation);
    }
    return undefined;
  }

  /** The idempotency key of a call that repeats no dropped one. */
  defaultKey(callId: string): string {
    return `${this.start.key}-${callId}`;
  }

  endWait({ id, data, scope, signalId }: Recorded<"wait_end">): void {
    this.waiting.delete(id);
    this.woken.set(id, jsonForm(data));
    if (signalId !== undefined) this.spentIn.push(scope);
    this.ready ||= this.status !== "running";
  }

  /** Leaves the main conversation as the next run should find it. */
  close(): void {
    const main = this.conversations.get(this.root) as Conversation;
    for (const result of this.#unfinished) main.addResult(result);
    // Guidance that came too late for this run is still there for the next.
    for (const text of this.steers.slice(main.steered)) main.add(userMessage(text));
  }

  #openScope({ scope, parent, history, content, callId }: Recorded<"scope_start">): void {
    const above = this.conversations.get(parent) as Conversation;
    const child = history ? above.copy() : new Conversation();
    // A strategy's branches work for the user. A subagent or a tool is told only what its caller tells it.
    const note = callId ? undefined : above.appNote;
    if (content) child.begin(content, note);
    else if (!history) child.adopt(above.task, note);
    this.conversations.set(scope, child);
  }

  #openCall({ agent, scope }: Recorded, { id, name, input, error }: Omit<ToolCall, "type">): CallRecord {
    const call: CallRecord = { id, name, input: jsonForm(input), error, agent, scope };
    this.calls.set(id, call);
    return call;
  }

  #advanceCall(
    event: Recorded<"pending" | "decision" | "tool_start" | "tool_result">,
    conversation: Conversation,
  ): Derived {
    const id = event.type === "decision" ? event.decision.id : event.id;
    // A checkpoint has no call before it.
    const call = (this.calls.get(id) ??
      (event.type === "pending" && this.#openCall(event, event))) as CallRecord;
    call.imported ||= event.imported;
    switch (event.type) {
      case "pending":
        call.pending = event;
        call.decision = call.expired = undefined;
        call.input = jsonForm(event.input);
        this.asking.set(id, event);
        return undefined;
      case "decision":
        call.decision = jsonForm(event.decision);
        call.expired = event.expired;
        if (event.expired) call.lapses = (call.lapses ?? 0) + 1;
        if (call.decision.action === "edit") call.input = call.decision.input;
        if (approves(call.decision)) call.approval = call.decision;
        if (call.approval && call.pending?.schema) this.spentIn.push(call.scope);
        this.asking.delete(id);
        this.ready = true;
        return undefined;
      case "tool_start":
        call.started = true;
        call.key = event.key ?? this.defaultKey(id);
        return { name: call.name, input: jsonForm(event.mended ?? call.input), key: call.key };
      case "tool_result":
        if (event.isError) event.outcome ??= outcomeOf(call, event);
        if (event.unfinished) this.#unfinished.push(event);
        else {
          call.result = event;
          this.asking.delete(id);
          this.ready ||= this.status === "paused";
          conversation.addResult(event);
        }
        return { name: call.name };
    }
  }

  /** Lets a resume try a failed step again. What its scope did next, as in a `finally`, no longer follows from it. */
  #forgetFailure(path: string): void {
    const failure = this.failures.get(path);
    if (!failure) return;
    this.failures.delete(path);
    const scope = stepPath(failure.scope, "");
    for (const recorded of [this.steps, this.failures]) {
      for (const each of recorded.keys()) {
        if (
          each.startsWith(scope) &&
          Number.parseInt(each.slice(scope.length), 10) >= (failure.next as number)
        )
          recorded.delete(each);
      }
    }
  }

  #result(event: Recorded<"run_pause" | "run_end">): Result {
    const { threadId, runId } = this.start as Recorded<"run_start">;
    const outcome =
      event.type === "run_end"
        ? { status: event.reason ? "stopped" : "done", reason: event.reason, output: event.output }
        : {
            status: "paused",
            pending: Array.from(this.asking.values(), pendingOf),
            waits: this.waiting.size ? Array.from(this.waiting.values(), waitOf) : undefined,
          };
    return jsonForm({
      threadId,
      runId,
      text: this.text,
      pending: [],
      usage: this.usage,
      ...outcome,
    }) as Result;
  }
}
