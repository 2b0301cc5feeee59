// An agent's threads. One that is neither running, watched nor referred to holds no memory, but for a timer.

import { ignore, later } from "../base/async.ts";
import { weakCache } from "../base/weak-cache.ts";
import type { Address } from "../contracts/events.ts";
import type { Parts } from "../contracts/export-parts.ts";
import type { Thread, ThreadOptions, WakeOptions } from "../contracts/thread.ts";
import { storeCopy } from "../journal/copies.ts";
import { deleteAll } from "../journal/deletion.ts";
import { throwStoreError } from "../journal/format.ts";
import { namesIn, ownerKey, threadKey } from "../journal/keys.ts";
import { Bus } from "../observe/bus.ts";
import type { Setup } from "../run/setup.ts";
import { listDue } from "../time/due.ts";
import { wake } from "../time/scheduler.ts";
import { handleOf } from "./handle.ts";
import { POLL_INTERVAL } from "./other-tabs.ts";
import { type Registry, Writer } from "./writer.ts";

/** A thread that cannot be woken, as when its store is down, is tried this often, ever more slowly. */
const WAKE_ATTEMPTS = 8;

export class Threads implements Registry {
  readonly setup: Setup;
  readonly bus = new Bus();
  readonly pinned = new Set<Writer>();
  readonly #writers = weakCache<Writer>();
  /** What cancels each thread's timer, by its key. */
  readonly #timers = new Map<string, () => void>();
  readonly #stirred = new Set<Writer>();

  constructor(setup: Setup) {
    this.setup = setup;
  }

  open(id: string, options: ThreadOptions = {}): Thread {
    const writer = this.#writer({ threadId: id, owner: options.owner });
    return handleOf(writer, options, (id, parts) => this.#store(id, parts, options));
  }

  import(id: string, parts: Parts, options: ThreadOptions): Promise<Thread> {
    return this.#writer({ threadId: id, owner: options.owner }).command(() =>
      this.#store(id, parts, options),
    );
  }

  async #store(id: string, parts: Parts, options: ThreadOptions): Promise<Thread> {
    const thread = this.open(id, options);
    const { lock, address } = this.#writer({ threadId: id, owner: options.owner });
    await lock.holding(() =>
      storeCopy(this.setup.store, address, parts).then(() => lock.sync(), throwStoreError),
    );
    return thread;
  }

  stir(writer: Writer, failures = 0): void {
    const { key, history } = writer.journal;
    if ((!history.timed && !this.#timers.has(key)) || this.#stirred.has(writer)) return;
    this.#stirred.add(writer);
    // Whatever else stirs the thread before its turn comes is seen by the same look.
    writer
      .command(async () => this.#stirred.delete(writer))
      .then(() => wake(writer))
      .then(
        (time) => this.#setTimer(writer, time),
        () =>
          this.#setTimer(
            writer,
            failures < WAKE_ATTEMPTS ? this.setup.now() + POLL_INTERVAL * 2 ** failures : Infinity,
            failures + 1,
          ),
      );
  }

  async wake({ context, onError = console.error }: WakeOptions = {}): Promise<number | undefined> {
    const { store } = this.setup;
    const due = (await listDue(store)).filter(({ time }) => time <= this.setup.now());
    const work = due.map(async ({ address }) => {
      const writer = this.#writer(address);
      writer.context = (await context?.(address)) ?? writer.context;
      // What ends may leave something else due.
      for (let insistent = true; ; insistent = false) {
        const { seq } = writer.journal;
        this.#setTimer(writer, await wake(writer, insistent));
        const live = [...writer.live.values()];
        await Promise.all(live.map(({ result }) => result.catch(ignore)));
        if (!live.length && seq === writer.journal.seq) return;
      }
    });
    // One thread's trouble does not keep the others asleep.
    await Promise.all(work.map((each) => each.catch(onError)));
    const now = this.setup.now();
    const next = (await listDue(store)).reduce(
      (next, { time }) => Math.min(next, time || now + POLL_INTERVAL),
      Infinity,
    );
    return next < Infinity ? next : undefined;
  }

  /** The listing goes last, thread by thread, so an erasure that was cut short can be repeated. */
  async erase(owner: string): Promise<void> {
    const { store } = this.setup;
    for (const [key] of await store.list(ownerKey("i", owner))) {
      const thread = this.open(namesIn(key).threadId, { owner, turns: 0 });
      // A run in another process has the lock, and must let go of it first.
      await thread.delete().catch(() => thread.abort().then(thread.delete));
    }
    for (const space of ["t", "w", "f"] as const) await deleteAll(store, ownerKey(space, owner));
    await store.erase?.(owner);
  }

  /** The timer holds the thread's address, and not the thread. */
  #setTimer({ address, context, journal: { key } }: Writer, time: number, failures = 0): void {
    this.#timers.get(key)?.();
    this.#timers.delete(key);
    if (time === Infinity || this.setup.store.alarm) return;
    const ring = () => {
      const writer = this.#writer(address);
      writer.context ??= context;
      this.stir(writer, failures);
    };
    this.#timers.set(key, later(time - this.setup.now(), ring));
  }

  #writer({ threadId, owner = "" }: Address): Writer {
    const address = owner ? { threadId, owner } : { threadId };
    return this.#writers(threadKey(owner, threadId), () => new Writer(this, address));
  }
}
