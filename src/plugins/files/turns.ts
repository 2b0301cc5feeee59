// Whose turn it is to rewrite each of a thread's own files. A tool may report what it computed in an `update`, such as
// the next number of a counter, so it waits until the earlier updates of that file are stored.

import type { FileUser } from "../../kernel/index.ts";

/** For each path, the last session in its queue, and when all in the queue are done. */
export type Queues = Map<string, { last: Turns; done: Promise<unknown> }>;

/** The turns of one session. It keeps each until `end`. */
export class Turns {
  end = () => {};

  readonly #queues: Queues;
  readonly #user?: FileUser;
  readonly #ended = new Promise<void>((resolve) => (this.end = resolve));
  readonly #taken = new Set<string>();
  /** The session that is just ahead in each queue in which this one waits. */
  readonly #ahead = new Map<string, Turns>();

  constructor(queues: Queues, user?: FileUser) {
    this.#user = user;
    this.#queues = queues;
  }

  async take(path: string): Promise<void> {
    if (this.#taken.has(path)) return;
    const queue = this.#queues.get(path);
    // Two sessions must not wait for each other. This one goes ahead, and its change is made again if need be.
    if (queue && this.#isAwaitedBy(queue.last)) return;
    this.#taken.add(path);
    const done = Promise.all([queue?.done, this.#ended]).then(() => {
      if (this.#queues.get(path)?.last === this) this.#queues.delete(path);
    });
    this.#queues.set(path, { last: this, done });
    if (!queue) return;
    this.#ahead.set(path, queue.last);
    await queue.done;
    this.#ahead.delete(path);
  }

  /** A session waits for those ahead of it in a queue, and for the calls that its own steps make. */
  #isAwaitedBy(other: Turns): boolean {
    const within = this.#user?.within ?? [];
    const waiting = new Set(this.#taken.size || within.length ? [other] : []);
    for (const each of waiting) {
      if (each === this || within.includes(each.#user?.callId as string)) return true;
      for (const next of each.#ahead.values()) waiting.add(next);
    }
    return false;
  }
}
