// Whose turn it is to rewrite each of a thread's own files. A tool may report what it computed in an `update`, such as
// the next number of a counter, so it waits until the earlier updates of that file are stored.

import type { FileUser } from "../../kernel/index.ts";

/** For each path, the last in its queue, and when all in the queue are done. */
export type Queues = Map<string, { last?: FileUser; done: Promise<unknown> }>;

/** The turns of one session. It keeps each until `end`. */
export class Turns {
  end = () => {};

  readonly #queues: Queues;
  readonly #user?: FileUser;
  readonly #ended = new Promise<void>((resolve) => (this.end = resolve));
  readonly #taken = new Set<string>();

  constructor(queues: Queues, user?: FileUser) {
    this.#user = user;
    this.#queues = queues;
  }

  async take(path: string): Promise<void> {
    if (this.#taken.has(path)) return;
    this.#taken.add(path);
    const queue = this.#queues.get(path);
    const done: Promise<void> = Promise.all([queue?.done, this.#ended]).then(() => {
      if (this.#queues.get(path)?.done === done) this.#queues.delete(path);
    });
    this.#queues.set(path, { last: this.#user, done });
    // Where waiting would be a deadlock, this one goes ahead, and whichever change is stored later is made again.
    if (queue?.last) await this.#user?.waitBehind(queue.last, queue.done);
  }
}
