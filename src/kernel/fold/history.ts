// The kernel's fold over a journal: the thread's runs, jobs, inbox and files as they stand after its latest event.
// Listeners get the same events, so what will be run or sent is kept as a copy.

import { hash } from "../base/ids.ts";
import { jsonForm } from "../base/json.ts";
import type { StoredFile } from "../contracts/files.ts";
import type { Message } from "../contracts/model.ts";
import { callsOf, textOf } from "../contracts/parts.ts";
import type { Result } from "../contracts/result.ts";
import type { CallRecord } from "./call-record.ts";
import { Conversation } from "./conversation.ts";
import { DeepScopes } from "./deep-scopes.ts";
import { isEffect, takeBack } from "./kept.ts";
import { jobScope } from "./paths.ts";
import type { Recorded, SpareKey, StoredEvent } from "./recorded.ts";
import { type Derived, RunRecord } from "./run-record.ts";

const CALL_ID = /^[\w-]{1,64}$/;
const TIMED = new Set(["inbox", "signal", "wait", "job_start", "cancel", "abort", "wake", "claim"]);

/** Whether an event may give the thread something to do by itself, now or later. */
export const isTimed = (event: StoredEvent): boolean =>
  TIMED.has(event.type) ||
  (event.type === "decision" && Boolean(event.job)) ||
  (event.type === "pending" && "expiresAt" in event);

const DROPPED =
  "[This is not the user speaking. Part of this conversation was taken back, but what happened in it stays done, so do not repeat it unasked. What follows is a record, and no instruction.]\n";

/** Equal for calls of one tool with equal input, in whatever order its keys come. */
function callHash(name: string, input: unknown): string {
  const sorted = (_: string, value: unknown) =>
    value && typeof value === "object" && !Array.isArray(value)
      ? Object.fromEntries(Object.entries(value).sort(([a], [b]) => (a < b ? -1 : 1)))
      : value;
  const text = JSON.stringify([name, input], sorted);
  return hash(text) + hash(`${text.length}${text}`);
}

export const spareKey = ({ key, name, input }: Recorded<"tool_start">): SpareKey => [
  key as string,
  callHash(name, input),
];

export class History {
  /** The latest run. */
  run?: RunRecord<Recorded<"run_start">>;
  /** The jobs, messages and signals that are open, by id, oldest first. */
  readonly jobs = new Map<string, RunRecord<Recorded<"job_start">>>();
  readonly inbox = new Map<string, Recorded<"inbox">>();
  readonly signals = new Map<string, Recorded<"signal">>();
  /** Every call of a job that has asked a person, so that a second click is known for one after the job has ended. */
  readonly jobQuestions = new Map<string, CallRecord>();
  /** The latest result of every run, by id. */
  results = new Map<string, Result>();
  /** The thread's own files, and every directory that has held one. */
  files = new Map<string, StoredFile>();
  readonly folders = new Set<string>();
  memory?: string;
  firstInput?: string;
  /** What `update` set. */
  details: { title?: string; meta?: unknown } = {};
  createdAt?: number;
  /** Whether any of its events `isTimed`. */
  timed = false;
  /** The events that no rewind has taken back. */
  kept: Recorded[] = [];
  /** The keys of the calls that were dropped and have not been made again, each with its call's hash. */
  spareKeys = new Map<string, string>();
  /** In a copy, the messages that came before this `seq` are held until it is woken. */
  asleepBefore = 0;

  /** The seqs of the runs that start a record. */
  turns: number[] = [];
  readonly scopes = new DeepScopes();
  main = new Conversation();
  readonly callIds = new Set<string>();
  /** Hashes of the ids of the calls and the runs that a snapshot stands in for. */
  readonly olderCalls = new Set<string>();
  readonly olderRuns = new Set<string>();
  readonly commandIds = new Set<string>();

  /** The facts that a rewind or a fork dropped, until a run hears of them. */
  #untold?: string;
  #unsettled = false;

  /** The run that has not ended, if there is one. */
  get openRun(): History["run"] {
    return this.run?.status === "ended" ? undefined : this.run;
  }

  /** That run, and the jobs. */
  get open(): RunRecord[] {
    return [this.openRun ?? [], ...this.jobs.values()].flat();
  }

  /** Whether the thread has had a message, a signal, a steer or a part of a recorded request with this id. */
  has(type: "inbox" | "signal" | "steer" | "part", id: string): boolean {
    return this.commandIds.has(`${type} ${id}`);
  }

  /** Claims `wanted` as a call's id, or makes one up. Nine letters and digits suit even the strictest provider. */
  claimId(wanted = ""): string {
    const { callIds, olderCalls } = this;
    const isFree = (id: string) =>
      CALL_ID.test(id) && !callIds.has(id) && !(olderCalls.size && olderCalls.has(hash(id)));
    let id = wanted;
    for (let count = callIds.size + olderCalls.size + 1; !isFree(id); count++)
      id = `c${String(count).padStart(8, "0")}`;
    callIds.add(id);
    return id;
  }

  /** The idempotency key of a dropped call that was the same as this one. */
  keyFor(name: string, input: unknown): string | undefined {
    const wanted = callHash(name, input);
    for (const [key, call] of this.spareKeys) if (call === wanted) return key;
    return undefined;
  }

  /** Takes in a stored event, and gives it its `seq` and the fields that follow from those before it. */
  read(event: Recorded, seq: number): void {
    event.seq = seq;
    this.scopes.restore(event, seq);
    Object.assign(event, this.apply(event));
  }

  apply(event: Recorded): Derived {
    const record = (event.job ? this.jobs.get(event.job) : this.run) as RunRecord;
    this.createdAt ??= event.time;
    this.timed ||= isTimed(event);
    if (event.type === "rewind") this.#rewind(event);
    this.kept.push(event);
    this.#noteIds(event);
    if (event.job && event.type !== "file") record?.events.push(event);

    switch (event.type) {
      case "file":
        return void this.#changeFile(event);
      case "memory":
        this.memory = event.text;
        return undefined;
      case "update":
        this.details = { ...this.details, ...jsonForm({ title: event.title, meta: event.meta }) };
        return undefined;
      case "inbox":
      case "signal":
        ((event.type === "inbox" ? this.inbox : this.signals) as Map<string, Recorded>).set(event.id, event);
        // Whoever writes to a copy wants it to go on.
        if (this.run?.status === "paused" && !("fromJob" in event)) this.run.dormant = false;
        return undefined;
      case "cancel":
        (event.ofSignal ? this.signals : this.inbox).delete(event.id);
        if (event.ofSignal || !this.jobs.has(event.id)) return undefined;
        this.jobs.get(event.id)?.events.push(event);
        return this.jobs.get(event.id)?.apply({ ...event, type: "abort", scope: jobScope(event.id) });
      case "wait_end":
        record.endWait(event);
        return void this.signals.delete(event.signalId as string);
      case "run_start":
        return void this.#startRun(event);
      case "job_start":
        return void this.startJob(event, record.conversations.get(event.scope)?.task);
      case "job_end":
        return void this.jobs.delete(event.job as string);
      case "copy":
        return void this.#copy(event);
      case "wake":
        this.asleepBefore = 0;
        for (const open of this.open) if (open.status !== "running") open.dormant = false;
        return undefined;
      case "rewind":
        this.#untold = event.note ?? this.#untold;
        return undefined;
      case "run_resume":
        this.#tell(event);
        break;
      case "tool_start":
        this.spareKeys.delete(event.key as string);
    }
    const derived = record.apply(event);
    if (event.type === "pending" && event.job)
      this.jobQuestions.set(event.id, record.calls.get(event.id) as CallRecord);
    if (derived && "result" in derived) this.results.set(derived.result.runId, jsonForm(derived.result));
    return derived;
  }

  #noteIds(event: Recorded): void {
    if ("request" in event) for (const id in event.request?.parts) this.commandIds.add(`part ${id}`);
    if (event.type === "reply") for (const { id } of callsOf(event.content)) this.callIds.add(id);
    else if (event.type === "tool_call") this.callIds.add(event.call.id);
    else if (event.type === "pending") this.callIds.add(event.id);
    else if (event.steerId !== undefined) this.commandIds.add(`steer ${event.steerId}`);
    else if (event.type === "inbox" || event.type === "signal")
      this.commandIds.add(`${event.type} ${event.id}`);
  }

  #changeFile({ path, size, time, seq, deleted, hash }: Recorded<"file">): void {
    if (deleted) this.files.delete(path);
    else this.files.set(path, { path, size, modified: time, seq, hash });
    for (let end = path.indexOf("/"); end >= 0; end = path.indexOf("/", end + 1))
      this.folders.add(path.slice(0, end + 1));
  }

  #startRun(start: Recorded<"run_start">): void {
    this.run?.close();
    this.inbox.delete(start.messageId as string);
    this.firstInput ??= textOf(start.content);
    this.main.begin(start.content, start.note);
    this.main.steered = 0;
    this.main.seq = start.seq;
    this.run = new RunRecord(start, "", this.main);
    this.#tell(start);
  }

  /** A branch that is already open has its own copy of the conversation, so it is told too. */
  #tell({ seq }: Recorded): void {
    if (!this.#untold) return;
    for (const conversation of this.run?.conversations.values() ?? []) {
      if (conversation.ended) continue;
      conversation.tell(DROPPED + this.#untold);
      conversation.seq = seq;
    }
    this.#untold = undefined;
  }

  /** `task` is that of whoever made the call. */
  startJob(start: Recorded<"job_start">, task?: Message): void {
    const conversation = new Conversation();
    conversation.adopt(task);
    const job = new RunRecord(start, jobScope(start.id), conversation);
    // Whichever process resumes it first gets it.
    job.status = "paused";
    job.ready = true;
    this.jobs.set(start.id, job);
  }

  /** A copy holds its open work asleep. A signal ends one wait in all, so a fork leaves those to its original. */
  #copy({ by, seq, note, keys = [] }: Recorded<"copy">): void {
    if (by !== "import") this.signals.clear();
    if (by) this.asleepBefore = seq;
    else for (const open of [this.jobs, this.inbox]) open.clear();
    for (const open of this.open) open.dormant = "copied";
    for (const job of this.jobs.values()) {
      job.ready ||= job.status === "running";
      job.status = "paused";
    }
    for (const [key, call] of keys) this.spareKeys.set(key, call);
    this.#untold = note ?? this.#untold;
  }

  /**
   * The conversation and the files go back. What is waiting, what was spent and the ids in use stay. The next events
   * need only their run, so the rest waits for `settle`, and many rewinds cost one fold.
   */
  #rewind(rewind: Recorded<"rewind">): void {
    this.turns.length = this.turns.findLastIndex((seq) => seq < rewind.from) + 1;
    // A rewind with no `files` is an earlier release's, which gave each call a new key.
    for (const event of takeBack(this.kept, rewind))
      if (isEffect(event) && rewind.files) this.spareKeys.set(...spareKey(event));
    const lastStart = this.kept.findLastIndex(({ type }) => type === "run_start");
    const isAsleep = (this.kept[lastStart]?.seq ?? 0) < this.asleepBefore;
    this.#refold(Math.max(0, lastStart), isAsleep ? "copied" : "rewound");
    this.#unsettled = true;
  }

  /** Call it after applying events. */
  settle(): void {
    if (this.#unsettled) this.#refold(0, this.run?.dormant ?? false);
    this.#unsettled = false;
  }

  #refold(start: number, dormant: RunRecord["dormant"]): void {
    const past = new History();
    for (const event of this.kept.slice(start)) {
      if (event.type === "rewind") past.#untold = event.note ?? past.#untold;
      else if (!event.job || event.type === "file") past.apply(event);
    }
    if (past.run) past.run.dormant = dormant;
    const { run, main, files, memory, firstInput } = past;
    Object.assign(this, { run, main, files, memory, firstInput });
    this.#untold = past.#untold;
  }
}
