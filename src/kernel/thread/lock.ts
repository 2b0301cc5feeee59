// The right to run a thread, and knowing who has it. A lock ends with its process, which tells a slow run from a dead one.

import { ignore, limiter } from "../base/async.ts";
import { type Failure, failureOf, threadBusy } from "../base/errors.ts";
import type { Store } from "../contracts/store.ts";
import { storeError, throwStoreError } from "../journal/format.ts";
import type { Journal } from "../journal/journal.ts";

export type Release = () => Promise<void>;

/** Takes a lock, if the store has locks, and then does `first` with it. */
export async function acquire({ locks }: Store, name: string, first: () => Promise<void>): Promise<Release> {
  const unlock = await locks?.acquire(name).catch(throwStoreError);
  if (locks && !unlock) throw threadBusy();
  // A lock that cannot be released ends by itself.
  const release = () => Promise.resolve().then(unlock).catch(ignore);
  await first().catch((error) => release().then(() => throwStoreError(error)));
  return release;
}

export interface LockListener {
  /** After each look at the store: whether another process is running the thread, or why that is not known. */
  onRunner(elsewhere: boolean, error?: Failure): void;
  onRelease(): unknown;
}

export class RunLock {
  readonly #store: Store;
  readonly #journal: Journal;
  readonly #listener: LockListener;
  readonly #inTurn = limiter(1);
  #holders = 0;
  #release?: Release;

  constructor(store: Store, journal: Journal, listener: LockListener) {
    this.#store = store;
    this.#journal = journal;
    this.#listener = listener;
  }

  /** Catches up with the store, and learns whether another process is running the thread. */
  refresh(): Promise<void> {
    const journal = this.#journal;
    const { locks } = this.#store;
    return this.#inTurn(async () => {
      if (this.#holders) return journal.sync();
      try {
        let elsewhere = false;
        // A run that has no lock is dead, unless the journal moved while we looked.
        for (let seen = -1; !elsewhere; seen = journal.seq) {
          await journal.sync();
          if (!locks || journal.history.run?.status !== "running" || seen === journal.seq) break;
          elsewhere = await locks.held(journal.key);
        }
        this.#listener.onRunner(elsewhere);
      } catch (cause) {
        const error = storeError(cause);
        this.#listener.onRunner(false, failureOf(error));
        throw error;
      }
    });
  }

  /**
   * Keeps other processes from running the thread, until the function returned is called. Holds in this process share
   * the lock. The first one catches up with the store, unless it is `blind`.
   */
  async hold(blind?: boolean): Promise<Release> {
    await this.#inTurn(async () => {
      if (!this.#holders)
        this.#release = await acquire(this.#store, this.#journal.key, async () =>
          blind ? undefined : this.sync(),
        );
      this.#holders++;
    });
    return () =>
      this.#inTurn(async () => {
        if (--this.#holders) return;
        await this.#release?.();
        await this.#listener.onRelease();
      });
  }

  async holding(work: () => Promise<unknown>, blind?: boolean): Promise<void> {
    const release = await this.hold(blind);
    await work().finally(release);
  }

  /** Catches up with the store while holding the lock. */
  async sync(): Promise<void> {
    await this.#journal.sync();
    this.#listener.onRunner(false);
  }
}
