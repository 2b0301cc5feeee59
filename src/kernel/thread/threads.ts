// An agent's threads. One that is neither running, watched nor referred to holds no memory, but for a timer and the
// contexts of its open work.

import { loaded } from "../base/on-demand.ts";
import { weakCache } from "../base/weak-cache.ts";
import type { Address } from "../contracts/events.ts";
import type { Parts } from "../contracts/export-parts.ts";
import type { Thread, ThreadOptions } from "../contracts/thread.ts";
import type { Contexts } from "../fold/contexts.ts";
import { deleteAll } from "../journal/deletion.ts";
import { namesIn, ownerKey, threadKey } from "../journal/keys.ts";
import { Bus } from "../observe/bus.ts";
import type { Setup } from "../run/setup.ts";
import type { User } from "../time/driver.ts";
import { Scheduler } from "../time/scheduler.ts";
import { handleOf } from "./handle.ts";
import { type Registry, Writer } from "./writer.ts";

/** Past this many threads with open work, the contexts of the one that was used longest ago are let go. */
const MAX_REMEMBERED = 10_000;

export class Threads implements Registry {
  readonly setup: Setup;
  readonly bus = new Bus();
  readonly pinned = new Set<Writer>();
  readonly contexts = new Map<string, Contexts>();
  readonly scheduler: Scheduler;
  readonly loadPast = () => loaded(import("./past.ts"));
  readonly #writers = weakCache<Writer>();

  constructor(setup: Setup) {
    this.setup = setup;
    this.scheduler = new Scheduler(setup, (address) => this.writer(address));
  }

  open(id: string, user: User = {}): Thread {
    return handleOf(this.writer({ threadId: id, owner: user.owner }), user);
  }

  async import(id: string, parts: Parts, options: ThreadOptions): Promise<Thread> {
    const thread = this.open(id, options);
    const writer = this.writer({ threadId: id, owner: options.owner });
    await writer.command(async () => (await this.loadPast()).importParts(writer, parts));
    return thread;
  }

  stir(writer: Writer): void {
    const { key, history } = writer.journal;
    this.contexts.delete(key);
    if (!writer.contexts.isEmpty && (history.open.length || history.inbox.size))
      this.contexts.set(key, writer.contexts);
    if (this.contexts.size > MAX_REMEMBERED)
      this.contexts.delete(this.contexts.keys().next().value as string);
    this.scheduler.stir(writer);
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

  writer({ threadId, owner = "" }: Address): Writer {
    const address = owner ? { threadId, owner } : { threadId };
    return this.#writers(threadKey(owner, threadId), () => new Writer(this, address));
  }
}
