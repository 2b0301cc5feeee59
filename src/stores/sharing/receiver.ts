// The half of the channel that listens. A process says in the store which topics it wants, and collects the notes that
// others then leave for it. So one query serves all its listeners, however many there are.

import { ignore, later, limiter } from "../../kernel/base/async.ts";
import { hash } from "../../kernel/base/ids.ts";
import type { Store } from "../../kernel/contracts/store.ts";
import { LISTENERS, type Listening, type Note, notesFor, stampOf } from "./keys.ts";

/** How often a process says again that it listens. Its listeners then catch up, in case a sender died before it told. */
const RENEW = 30_000;
const NOTES_AT_ONCE = 200;

interface Listener {
  hear(message: unknown): void;
  missed(): void;
}

export interface ReceiverOptions {
  self(): string;
  /** How long to wait before collecting again, given how long it has been quiet, and the latest stamp collected. */
  delay(quiet: number, stamp: number): number;
  /** Calls `wake` when there may be notes for this process, until the function that it returns is called. */
  watch?(process: string, wake: () => void): () => void;
}

export class Receiver {
  /** Resolves once the store has the topics that are listened to now, or has failed to take them. */
  registered: Promise<void> = Promise.resolve();

  readonly #store: Store;
  readonly #options: ReceiverOptions;
  readonly #topics = new Map<string, Set<Listener>>();
  /** The listeners whom a message may have passed by, and who have not been told so yet. */
  readonly #behind = new Set<Listener>();
  readonly #inTurn = limiter(1);
  #isRegistered = true;
  #renewAt = 0;
  #polling = false;
  #woken = false;
  #endWait = ignore;
  #waitEnds = 0;
  #newsAt = 0;
  #stamp = 0;

  constructor(store: Store, options: ReceiverOptions) {
    this.#store = store;
    this.#options = options;
  }

  listen(topic: string, hear: Listener["hear"], missed = ignore): () => void {
    const listener = { hear, missed };
    const group = this.#topics.get(topic) ?? new Set();
    this.#topics.set(topic, group.add(listener));
    this.#behind.add(listener);
    this.#register();
    this.hurry();
    if (!this.#polling) void this.#poll();
    return () => {
      this.#behind.delete(listener);
      if (!group.delete(listener) || group.size) return;
      this.#topics.delete(topic);
      // While others are left, a topic too many costs only a few notes, and goes with the next change.
      if (this.#topics.size) return;
      this.#register();
      this.#wake();
    };
  }

  deliver(topic: string, message: unknown): void {
    for (const { hear } of this.#topics.get(topic) ?? []) hear(message);
  }

  /** News is likely now, so a long wait for it is cut short. */
  hurry(): void {
    this.#newsAt = Date.now();
    if (this.#waitEnds > this.#newsAt + this.#options.delay(0, this.#stamp)) this.#wake();
  }

  #wake(): void {
    this.#woken = true;
    this.#endWait();
  }

  /** Changes that come during one write share the next. */
  #register(): void {
    this.#isRegistered = false;
    this.registered = this.#inTurn(async () => {
      if (this.#isRegistered) return;
      this.#isRegistered = true;
      this.#renewAt ||= Date.now() + RENEW;
      const key = LISTENERS + this.#options.self();
      const listening: Listening = [Date.now() + 3 * RENEW, [...this.#topics.keys()].map(hash)];
      const behind = [...this.#behind];
      await this.#store.write(
        this.#topics.size ? { put: [[key, JSON.stringify(listening)]] } : { delete: [key] },
      );
      for (const listener of behind) if (this.#behind.delete(listener)) listener.missed();
    }).catch(() => {
      this.#renewAt = Date.now();
    });
  }

  async #poll(): Promise<void> {
    const { self, delay, watch } = this.#options;
    this.#polling = true;
    const stopWatching = watch?.(self(), () => this.#wake());
    while (this.#topics.size) {
      if (!this.#woken) await this.#wait(Math.min(delay(Date.now() - this.#newsAt, this.#stamp), RENEW));
      this.#woken = false;
      this.#waitEnds = 0;
      if (!this.#topics.size) break;
      try {
        await this.#collect();
        if (this.#renewAt <= Date.now()) this.#renew();
      } catch {
        // Senders could not reach the store either, so listeners catch up as soon as it is back.
        this.#renewAt = Date.now();
      }
    }
    stopWatching?.();
    this.#polling = this.#woken = false;
    this.#renewAt = 0;
  }

  #wait(time: number): Promise<void> {
    this.#waitEnds = Date.now() + time;
    return new Promise((resolve) => {
      const cancel = later(time, resolve);
      this.#endWait = () => {
        cancel();
        resolve();
      };
    });
  }

  #renew(): void {
    this.#renewAt = Date.now() + RENEW;
    for (const group of this.#topics.values()) for (const listener of group) this.#behind.add(listener);
    this.#register();
  }

  /** Notes are deleted before they are heard, so that none is heard twice. */
  async #collect(): Promise<void> {
    const notes = await this.#store.list(notesFor(this.#options.self()), { limit: NOTES_AT_ONCE });
    if (!notes.length) return;
    await this.#store.write({ delete: notes.map(([key]) => key) });
    this.#newsAt = Date.now();
    this.#woken ||= notes.length === NOTES_AT_ONCE;
    for (const [key, note] of notes) {
      this.#stamp = stampOf(key);
      const [topic, messages]: Note = JSON.parse(note);
      for (const message of messages) this.deliver(topic, message);
    }
  }
}
