// One thread in this process, shared by its handles. It joins the journal to the view, the lock, the other tabs and
// whatever is running here.

import { ignore, limiter } from "../base/async.ts";
import { demandInput, misconfigured } from "../base/checks.ts";
import { threadBusy } from "../base/errors.ts";
import { type Address, type LiveEvent, opensRun } from "../contracts/events.ts";
import type { FileSession, FileUser } from "../contracts/files.ts";
import type { Result } from "../contracts/result.ts";
import type { Deadline, Thread, ThreadExport } from "../contracts/thread.ts";
import { Contexts } from "../fold/contexts.ts";
import { isTimed } from "../fold/history.ts";
import type { Recorded, StoredEvent } from "../fold/recorded.ts";
import { type StateSummary, summaryOf } from "../fold/state.ts";
import { Journal } from "../journal/journal.ts";
import { relist, statusAfter } from "../journal/listing.ts";
import type { Bus } from "../observe/bus.ts";
import { View } from "../observe/view.ts";
import { workspaceOf } from "../run/file-access.ts";
import type { Setup } from "../run/setup.ts";
import type { Stretch } from "../run/stretch.ts";
import { WaitGraph } from "../run/wait-graph.ts";
import type { Driver, Live, User } from "../time/driver.ts";
import { markDue } from "../time/due.ts";
import { keepListed } from "../time/launch.ts";
import { acquire, type Release, RunLock } from "./lock.ts";
import { OtherTabs } from "./other-tabs.ts";

/** What a handle needs from `past.ts`. */
interface Past {
  rewind(writer: Writer, user: User, seq: number): Promise<void>;
  fork(writer: Writer, user: User, id: string, at?: number | string): Promise<Thread>;
  exportWhole(writer: Writer): Promise<ThreadExport>;
  exportInParts(writer: Writer): AsyncGenerator<ThreadExport>;
}

/** What an agent gives each of its threads. */
export interface Registry {
  readonly setup: Setup;
  readonly bus: Bus;
  /** The threads that are running or watched, which must not be collected. */
  readonly pinned: Set<Writer>;
  /** By thread key, the contexts of open work, which outlast a thread that is collected. */
  readonly contexts: ReadonlyMap<string, Contexts>;
  /** Call it inside a command, so that the wait keeps commands in order. */
  readonly loadPast: () => Promise<Past>;
  open(id: string, user: User): Thread;
  writer(address: Address): Writer;
  /** Has the thread look for what is due. */
  stir(writer: Writer): void;
}

/** Anyone may append these, without the lock. Any other event is the work of whoever drives its run or job. */
const INPUTS = new Set([
  "steer",
  "abort",
  "inbox",
  "signal",
  "cancel",
  "decision",
  "claim",
  "wait_end",
  "wake",
  "update",
  "file",
]);

const refuse = () =>
  Promise.reject(misconfigured("This agent has no files. Add the files() plugin from sele/plugins."));
const NO_FILES: FileSession = {
  files: workspaceOf(refuse),
  changed: false,
  changes: async () => [],
  close: ignore,
};

/** Refuses a command that cannot go with the run that this process is driving. */
export function refuseIfRunning({ run }: Writer): void {
  if (run) throw threadBusy();
}

export class Writer implements Driver {
  readonly registry: Registry;
  readonly setup: Setup;
  readonly address: Address;
  readonly journal: Journal;
  readonly view: View;
  readonly tabs: OtherTabs;
  readonly lock: RunLock;
  /** By job id. The run has none. */
  readonly live = new Map<string | undefined, Live>();
  readonly faults = new Map<string | undefined, unknown>();
  readonly contexts: Contexts;
  readonly waitGraph = new WaitGraph();
  deadline?: Deadline;

  readonly #commands = limiter(1);
  #watched = false;

  constructor(registry: Registry, address: Address) {
    const { store } = registry.setup;
    this.registry = registry;
    this.setup = registry.setup;
    this.address = address;
    this.view = new View(address, (watched) => {
      this.#watched = watched;
      this.#attend();
      if (watched) this.lock.refresh().catch(ignore);
    });
    this.journal = new Journal(store, address, {
      beforeWrite: (events) => this.#index(events),
      summary: () => summaryOf(this.view.state),
      onEarlier: (events, summary) => this.view.prepend(events, summary as StateSummary),
      onEvents: (events, own) => this.#publish(events, own),
      onReset: () => {
        for (const { stretch } of this.live.values()) stretch.lose(threadBusy());
        this.view.reset();
      },
    });
    this.contexts = registry.contexts.get(this.journal.key) ?? new Contexts();
    this.lock = new RunLock(store, this.journal, {
      onRunner: (elsewhere, error) => {
        this.view.settle(this.run ? "here" : elsewhere ? "elsewhere" : "none", error);
        this.tabs.track();
      },
      onRelease: () => {
        this.tabs.announce();
        return this.tabs.sent;
      },
    });
    this.tabs = new OtherTabs(this, store.channel);
  }

  get run(): Live<Result> | undefined {
    return this.live.get(undefined) as Live<Result> | undefined;
  }

  emit(event: LiveEvent): void {
    this.view.emit(event);
    this.registry.bus.emit(event);
    this.tabs.share(event);
  }

  textSoFar(scope: string): string {
    return this.view.textSoFar(scope);
  }

  openFiles(user?: FileUser): FileSession {
    return this.setup.files?.(this.journal, this.address.owner ?? "", user) ?? NO_FILES;
  }

  handle(by: Stretch): Thread {
    const { threadId, owner } = this.address;
    return this.registry.open(threadId, { owner, context: by.context, turns: 0, by });
  }

  /** A job has a lock of its own, so that it holds up nothing else, in any process. */
  hold(job?: string): Promise<Release> {
    const { journal } = this;
    return job ? acquire(this.setup.store, journal.key + job, () => journal.sync()) : this.lock.hold();
  }

  /** A handle with no deadline, such as a tracer's, lifts only one that is over. */
  visit({ deadline, by }: User): void {
    demandInput(
      !deadline || deadline.lastStart <= deadline.cutOff,
      "Make a deadline with deadlineIn from sele/http.",
    );
    if (deadline || !(by || Date.now() < (this.deadline?.cutOff ?? 0))) this.deadline = deadline;
  }

  stir(): void {
    this.registry.stir(this);
  }

  setLive(job: string | undefined, live?: Live): void {
    if (live) this.live.set(job, live);
    else this.live.delete(job);
    if (!job) this.view.setWriter(live ? "here" : "none");
    this.#attend();
  }

  /**
   * Does what users ask of a thread one thing at a time, in the order asked, so that each sees what the last stored.
   * Starting a run is such a thing, but the run itself is not. A run that is about to end is waited for.
   */
  command<T>(work: () => Promise<T>): Promise<T> {
    return this.#commands(async () => {
      const { stretch, result } = this.run ?? {};
      if (stretch?.ending || stretch?.signal.aborted) await result?.catch(ignore);
      const value = await work();
      // The process may be frozen as soon as it has its answer.
      if (this.tabs.sent) await this.tabs.sent;
      return value;
    });
  }

  /** A command that works from the latest events. */
  read<T>(work: () => T | Promise<T>): Promise<T> {
    return this.command(() => this.lock.refresh().then(work));
  }

  /** The listing and the due time go before the events, so that a run which is stored as over has nothing left to fail at. */
  #index(events: readonly StoredEvent[]): Promise<unknown> | undefined {
    const { setup, address, journal } = this;
    const status = statusAfter(events);
    const listed = status && relist(setup.store, address, journal.history, status);
    // A rewind may open a wait or a question again.
    const reopens = journal.history.timed && events.some(({ type }) => type === "rewind");
    const isDue =
      reopens || events.some(isTimed) || (events.some(opensRun) && setup.store.recovers?.(address));
    return isDue ? Promise.resolve(listed).then(() => markDue(setup.store, address)) : listed;
  }

  #publish(events: Recorded[], own: boolean): void {
    const { view, live, registry } = this;
    // What a snapshot held may have fallen due.
    let stirs = !view.loaded;
    for (const event of events) {
      const driven = live.get(event.job)?.stretch;
      if (!own && !INPUTS.has(event.type) && !event.claimed) {
        driven?.lose(threadBusy());
        // Someone else is running the thread, until the lock says otherwise.
        if (!driven && !event.job) view.setWriter("elsewhere");
        if (view.loaded && event.type === "reply") this.tabs.completeText(event);
      }
      view.record(event);
      if (own) registry.bus.emit(event);
      stirs ||= isTimed(event) || (!own && /^(run|job)_/.test(event.type));
    }
    // A deletion may have unlisted the thread just before its first event, unless a run held the lock.
    if (own && events[0]?.seq === 1 && !this.run) keepListed(this).catch(ignore);
    if (stirs) {
      for (const { stretch } of live.values()) if (stretch.record?.cancelled) stretch.abort();
      this.stir();
    }
    // The end of a run is announced after the lock is released, so that whoever hears of it can act on it.
    if (own && !this.run?.stretch.ending)
      this.tabs.announce(Boolean(this.run?.stretch.record) && !stirs && !events.some(({ job }) => job));
  }

  #attend(): void {
    const active = this.#watched || this.live.size > 0;
    this.tabs.listen(active);
    if (active) this.registry.pinned.add(this);
    else this.registry.pinned.delete(this);
  }
}
