// A thread as its observers see it: the bus, and the state folded from it. A local and a remote thread both feed one.

import type { Failure } from "../base/errors.ts";
import type { Address, DurableEvent, LiveEvent } from "../contracts/events.ts";
import type { Result } from "../contracts/result.ts";
import type { ThreadState, ThreadStatus } from "../contracts/state.ts";
import type { Thread } from "../contracts/thread.ts";
import { behind } from "../fold/behind.ts";
import { StateFold, type StateSummary } from "../fold/state.ts";
import { Bus, type Listener, notify } from "./bus.ts";
import { Drafts } from "./drafts.ts";

/** Who is running the thread. */
export type Runner = "here" | "elsewhere" | "none";

type Hold = Parameters<Thread["holdResults"]>[0];

const OPEN_RUN: Record<Runner, ThreadStatus> = {
  here: "running",
  elsewhere: "running_elsewhere",
  none: "interrupted",
};

export class View {
  events: DurableEvent[] = [];
  /** Counts the times that the thread was deleted, after which its numbers start again. */
  resets = 0;
  writer: Runner = "none";
  /** Until this is set, events are history: they reach the state but not the listeners. */
  loaded = false;

  readonly #address: Address;
  readonly #onWatched: (watched: boolean) => void;
  readonly #bus = new Bus();
  readonly #subscribers = new Set<() => void>();
  readonly #holds = new Set<Hold>();
  protected readonly drafts = new Drafts();
  #watchers = 0;
  #fold = new StateFold();
  #folded = 0;
  #loadError?: Failure;
  #state?: ThreadState;
  readonly #eventsNow = snapshots<DurableEvent>();
  readonly #messagesNow = snapshots<ThreadState["messages"][number]>();
  #scheduled = false;

  /** `onWatched` hears when the first observer comes and when the last one goes. */
  constructor(address: Address, onWatched: (watched: boolean) => void) {
    this.#address = address;
    this.#onWatched = onWatched;
  }

  /** The `seq` of the latest event. */
  get seq(): number {
    return this.events.at(-1)?.seq ?? 0;
  }

  /** The events that it has after a `seq`. */
  after(seq: number): DurableEvent[] {
    return this.events.slice(Math.max(0, this.events.length - (this.seq - seq)));
  }

  /** Adds whole turns before the first. A view that does not start at the start gets, with its first, the state after them. */
  prepend(events: readonly DurableEvent[], state?: StateSummary): void {
    if (state) this.#fold.restore(state);
    this.#caughtUp().prepend(events);
    this.events = [...events, ...this.events];
    this.#folded = this.events.length;
    this.#changed();
  }

  record(event: DurableEvent): void {
    this.events.push(event);
    this.drafts.record(event);
    this.#changed();
    if (this.loaded) this.#bus.emit(event);
  }

  emit(event: LiveEvent): void {
    if (event.type === "progress") this.#caughtUp().calls.patch(event.id, { progress: event.data });
    else this.drafts.hear(event);
    this.#changed();
    this.#bus.emit(event);
  }

  /** Says who is writing, which also ends loading. `error` is why the thread could not be read. */
  settle(writer: Runner, error?: Failure): void {
    if (this.loaded && writer === this.writer && error === this.#loadError) return;
    this.loaded ||= !error;
    this.#loadError = error;
    this.setWriter(writer);
  }

  setWriter(writer: Runner): void {
    this.writer = writer;
    if (writer === "none") this.drafts.end();
    this.#changed();
  }

  /** The thread was deleted. */
  reset(): void {
    this.events = [];
    this.resets++;
    this.#fold = new StateFold();
    this.#folded = 0;
    this.drafts.clear();
    this.#changed();
  }

  textSoFar(scope: string): string {
    return this.drafts.textIn(scope);
  }

  /** For whoever attaches in mid-reply: a reset, then the reply so far. */
  catchUp(): LiveEvent[] {
    return this.drafts.retell(this.#address);
  }

  on(type: string, listener: Listener): () => void {
    for (const event of this.catchUp())
      if (type === "*" || type === event.type) notify(listener, event as never);
    return this.#watch(this.#bus.on(type, listener));
  }

  holdResults(hold: Hold): () => void {
    this.#holds.add(hold);
    return () => void this.#holds.delete(hold);
  }

  /** A run's result, once none of this process's holds has more to do for it. */
  async held(run: Promise<Result>, signal?: AbortSignal): Promise<Result> {
    const result = await run;
    for (const hold of this.#holds) {
      const next = await hold(result, signal);
      if (next !== result) return this.held(Promise.resolve(next), signal);
    }
    return result;
  }

  /** Calls back after changes, at most once a microtask, without folding the state. */
  onChange(callback: () => void): () => void {
    this.#subscribers.add(callback);
    return this.#watch(() => this.#subscribers.delete(callback));
  }

  subscribe(listener: (state: ThreadState) => unknown): () => void {
    const callback = () => notify(() => listener(this.state), undefined);
    const unsubscribe = this.onChange(callback);
    callback();
    return unsubscribe;
  }

  get state(): ThreadState {
    if (this.#state) return this.#state;
    const fold = this.#caughtUp();
    const { summary, pending } = fold;
    let status = summary.status === "running" ? OPEN_RUN[this.writer] : summary.status;
    if (!this.loaded) status = "loading";
    if (this.#loadError) status = "failed";
    const events = this.#eventsNow(this.events);
    const messages = this.#messagesNow(fold.lendMessages());
    const earlier = this.seq - this.events.length;
    this.#state = {
      get events() {
        return events();
      },
      get messages() {
        return messages();
      },
      ...(earlier && { earlier }),
      ...summary,
      ...fold.lasting,
      ...this.drafts.shown(),
      status,
      error: this.#loadError ?? summary.error,
      // The run's decisions are taken once its other branches have settled. A job's can be taken at any time.
      pending: status.startsWith("running") ? pending.ofJobs : pending.all,
      calls: fold.calls.all,
      waits: fold.waits.all,
      inbox: fold.inbox.all,
      jobs: fold.jobs.all,
    };
    behind.set(this.#state, { events: this.events, length: this.events.length, parked: fold.parked.ofJobs });
    return this.#state;
  }

  /** Events are folded on demand, so a run that nobody watches pays nothing for it. */
  #caughtUp(): StateFold {
    while (this.#folded < this.events.length) this.#fold.apply(this.events[this.#folded++] as DurableEvent);
    return this.#fold;
  }

  #watch(remove: () => void): () => void {
    let watching = true;
    if (this.#watchers++ === 0) this.#onWatched(true);
    return () => {
      remove();
      if (watching && --this.#watchers === 0) this.#onWatched(false);
      watching = false;
    };
  }

  #changed(): void {
    this.#state = undefined;
    if (this.#scheduled || !this.#subscribers.size) return;
    this.#scheduled = true;
    Promise.resolve().then(() => {
      this.#scheduled = false;
      for (const callback of this.#subscribers) callback();
    });
  }
}

/**
 * Snapshots of a list that only grows. Each remembers a length, and copies only when it is read, which is what
 * keeps a change as cheap at step 10,000 as at step 10.
 */
function snapshots<T>(): (list: readonly T[]) => () => readonly T[] {
  let last: { list: readonly T[]; length: number; read(): readonly T[] } | undefined;
  return (list) => {
    const { length } = list;
    let copy: readonly T[] | undefined;
    if (last?.list !== list || last.length !== length)
      last = { list, length, read: () => (copy ??= list.slice(0, length)) };
    return last.read;
  };
}
