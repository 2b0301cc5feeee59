// The observers' fold over a journal, which gives a thread's state. A local and a remote thread both use it.

import { jsonForm } from "../base/json.ts";
import { type DurableEvent, type EventOf, isMain } from "../contracts/events.ts";
import { userMessage } from "../contracts/parts.ts";
import { addUsage, noUsage, type Pending, pendingOf, type Wait, waitOf } from "../contracts/result.ts";
import type { InboxMessage, Job, RunningCall, ThreadState } from "../contracts/state.ts";
import { behind } from "./behind.ts";
import { takeBack } from "./kept.ts";
import { Table } from "./table.ts";

/** The part of the state that a rewind takes back, and that is small enough to copy on every change. */
type Summary = Pick<
  ThreadState,
  "status" | "todos" | "plan" | "trials" | "tree" | "contextSize" | "result" | "error"
>;

type Shown = ThreadState["messages"][number];

const NOT_SUMMED_UP = ["events", "messages", "drafts", "retry", "earlier", "connection"] as const;

/** The state without its past, and without what is streaming. */
export type StateSummary = Omit<ThreadState, (typeof NOT_SUMMED_UP)[number]> & {
  parked?: readonly RunningCall[];
};

export function summaryOf(state: ThreadState): StateSummary {
  // By name, since reading `events` or `messages` copies them.
  const names = Object.keys(state).filter((name) => !NOT_SUMMED_UP.includes(name as never));
  const fields = Object.fromEntries(names.map((name) => [name, state[name as keyof ThreadState]]));
  return { ...fields, parked: behind.get(state)?.parked } as StateSummary;
}

export class StateFold {
  summary: Summary = { status: "idle", todos: [], plan: [], trials: [], tree: [] };
  lasting: Pick<ThreadState, "usage" | "title" | "meta"> & { asleep?: boolean } = { usage: noUsage() };
  readonly calls = new Table<RunningCall>();
  readonly pending = new Table<Pending>();
  readonly waits = new Table<Wait>();
  readonly inbox = new Table<InboxMessage>();
  readonly jobs = new Table<Job>();
  /** The calls that were under way when their run or job paused. They go on when it does. */
  readonly parked = new Table<RunningCall>();
  /** The events that no rewind has taken back, and those of them that set the todos. */
  #kept: DurableEvent[] = [];
  #keptTodos: DurableEvent[] = [];
  #messages: Shown[] = [];
  #isLent = false;

  /** The array that it gives only grows. A rewind goes on with a copy. */
  lendMessages(): readonly Shown[] {
    this.#isLent = true;
    return this.#messages;
  }

  apply(event: DurableEvent): void {
    this.#kept.push(event);
    if (event.type === "todos" && isMain(event)) this.#keptTodos.push(event);
    this.#track(event);
    Object.assign(this.summary, foldRun(event) ?? (isMain(event) && foldStructure(this.summary, event)));
    const message = !event.scope && messageIn(event);
    if (message) this.#messages.push({ ...message, seq: event.seq });
  }

  /** Starts from a state, in place of the events that led to it. */
  restore({ usage, title, meta, asleep, parked = [], ...rest }: StateSummary): void {
    const { calls, pending, waits, inbox, jobs, ...summary } = rest;
    const isOpen = summary.status === "interrupted" || summary.status === "running_elsewhere";
    this.summary = { ...summary, status: isOpen ? "running" : summary.status };
    this.lasting = jsonForm({ usage, title, meta, asleep });
    this.parked.put(parked);
    this.calls.put(calls);
    this.pending.put(pending);
    this.waits.put(waits);
    this.inbox.put(inbox);
    this.jobs.put(jobs);
  }

  /** Adds the messages of earlier turns. All else that follows from them is known already. */
  prepend(events: readonly DurableEvent[]): void {
    const past = new StateFold();
    for (const event of events) past.apply(event);
    this.#kept = [...past.#kept, ...this.#kept];
    this.#keptTodos = [...past.#keptTodos, ...this.#keptTodos];
    this.#messages = [...past.#messages, ...this.#messages];
  }

  /** Keeps the lists of what is open, and what outlasts a rewind. */
  #track(event: DurableEvent): unknown {
    const { calls, pending, waits, inbox, jobs, lasting } = this;
    const { agent, scope, job } = event;
    switch (event.type) {
      case "run_start":
        if (!jobs.all.length && !inbox.all.length) delete lasting.asleep;
        return inbox.remove(event.messageId);
      case "run_resume":
      case "job_resume":
        for (const { id, name, input } of jobs.all)
          if (id === job) jobs.put([{ id, name, input, status: "running" }]);
        return calls.put(this.parked.take(job));
      case "run_pause":
      case "run_error":
      case "job_pause":
        jobs.patch(job, { status: "waiting", ...("error" in event && { error: event.error }) });
        if (event.type === "run_pause") {
          // A limit may have ended the run in between, and emptied these.
          pending.put(event.result.pending);
          waits.put(event.result.waits ?? []);
        }
        return this.parked.put(calls.take(job));
      case "run_end":
      case "job_end":
        return this.#close(job);
      case "pending":
        return pending.put([pendingOf(event)]);
      case "claim":
        return pending.patch(event.id, { claimedBy: event.by, expiresAt: event.until });
      case "decision":
        return pending.remove(event.decision.id);
      case "tool_start": {
        const { id, name, input } = event;
        return calls.put([{ id, name, input, agent, scope, ...(job && { job }) }]);
      }
      case "tool_result":
        for (const table of [calls, this.parked, pending]) table.remove(event.id);
        return undefined;
      case "wait":
        return waits.put([waitOf(event)]);
      case "wait_end":
        return waits.remove(event.id);
      case "inbox": {
        const { id, content, at, fromJob } = event;
        return inbox.put([{ id, content, ...(at !== undefined && { at }), ...(fromJob && { fromJob }) }]);
      }
      case "cancel":
        return "ofSignal" in event || inbox.remove(event.id);
      case "job_start":
        return jobs.put([{ id: event.id, name: event.name, input: event.input, status: "running" }]);
      case "copy":
        return event.by ? this.#fallAsleep() : [inbox.take(), ...jobs.all.map(({ id }) => this.#close(id))];
      case "wake":
        return delete lasting.asleep;
      case "reply":
      case "compaction":
      case "usage":
        return Object.assign(lasting, { usage: addUsage(lasting.usage, event) });
      case "update":
        return Object.assign(
          lasting,
          "title" in event && { title: event.title },
          "meta" in event && { meta: event.meta },
        );
      case "rewind":
        return this.#rewind(event);
    }
    return undefined;
  }

  /** Forgets all that a job, or else the run, had open. */
  #close(job?: string): void {
    this.jobs.remove(job);
    for (const table of [this.calls, this.parked, this.pending, this.waits]) table.take(job);
  }

  #fallAsleep(): void {
    const { jobs, inbox, summary } = this;
    for (const { id } of jobs.all) {
      jobs.patch(id, { status: "waiting" });
      this.parked.put(this.calls.take(id));
    }
    if (jobs.all.length || inbox.all.length || summary.status === "running" || this.waits.all.length)
      this.lasting.asleep = true;
  }

  /** It looks only at the end of the thread, since opening one goes through all of its rewinds. */
  #rewind(rewind: EventOf<"rewind">): void {
    if (this.#isLent) this.#messages = this.#messages.slice();
    this.#isLent = false;
    const kept = this.#kept;
    for (const list of [kept, this.#keptTodos, this.#messages]) takeBack<{ seq: number }>(list, rewind);

    // Only the todos and the size of the context come from before the latest run.
    const last = (type: string) => kept.findLastIndex((each) => each.type === type && isMain(each));
    const start = Math.max(0, last("run_start"));
    const earlier = [this.#keptTodos.at(-1) ?? [], kept[last("reply")] ?? []].flat();
    const past = new StateFold();
    for (const event of [...earlier, ...kept.slice(start)]) if (!event.job) past.apply(event);
    this.#close();
    this.pending.put(past.pending.all);
    this.waits.put(past.waits.all);
    this.parked.put([...past.calls.all, ...past.parked.all]);
    this.summary = past.summary;
  }
}

function foldRun(event: DurableEvent): Partial<Summary> | undefined {
  const running = { status: "running", result: undefined, error: undefined } as const;
  switch (event.type) {
    case "run_start":
      return { ...running, plan: [], trials: [], tree: [] };
    case "run_resume":
      return running;
    case "run_pause":
    case "run_end":
      return { status: event.result.status, result: event.result };
    case "run_error":
      return { status: "failed", error: event.error };
    default:
      return undefined;
  }
}

const patch = <T>(items: readonly T[], matches: (item: T) => boolean, change: Partial<T>): T[] =>
  items.map((item) => (matches(item) ? { ...item, ...change } : item));

function foldStructure({ plan, trials, tree }: Summary, event: DurableEvent): Partial<Summary> | undefined {
  switch (event.type) {
    case "reply":
      return { contextSize: event.contextSize };
    case "todos":
      return { todos: event.todos };
    case "plan":
      return { plan: event.steps };
    case "plan_step":
      return {
        plan: patch(plan, ({ id }) => id === event.id, { status: event.status, result: event.result }),
      };
    case "trial":
      return {
        trials: [...trials.filter(({ trial }) => trial < event.trial), { trial: event.trial }],
        tree: [],
      };
    case "score": {
      const { score, passed, feedback } = event;
      return { trials: patch(trials, ({ trial }) => trial === event.trial, { score, passed, feedback }) };
    }
    case "reflection":
      return { trials: patch(trials, ({ trial }) => trial === event.trial, { reflection: event.text }) };
    case "tree_node":
      return { tree: [...tree, event.node] };
    default:
      return undefined;
  }
}

/** The message that an event of the main scope adds to the conversation, as a person would follow it. */
function messageIn(event: DurableEvent): Omit<Shown, "seq"> | undefined {
  switch (event.type) {
    case "run_start":
      return { role: "user", content: event.content, ...(event.fromJob && { fromJob: event.fromJob }) };
    case "steer":
      return userMessage(event.text);
    case "reply":
      return { role: "assistant", content: event.content, ...(event.cutShort && { cutShort: true }) };
    case "message":
      return event.source === "answer" ? event.message : undefined;
    case "tool_result": {
      const { id, content, isError, outcome } = event;
      return { role: "user", content: [{ type: "tool-result", id, content, isError, outcome }] };
    }
    default:
      return undefined;
  }
}
