// The half of the channel that posts: it leaves notes in the store for the processes that listen to their topic.

import { ignore, later, limiter } from "../../kernel/base/async.ts";
import { hash } from "../../kernel/base/ids.ts";
import type { Store } from "../../kernel/contracts/store.ts";
import { LISTENERS, type Listening, NOTES, type Note, noteKey, stampOf } from "./keys.ts";

/** Lossy messages gather for this long and share one write, so that a reply's tokens cost ten writes a second. */
const GATHER = 100;
const MAX_MESSAGE = 300_000;
/** A note that lies this long is for a process that has died, or has stopped listening. */
const UNCOLLECTED = 120_000;
const KEYS_AT_ONCE = 200;

export interface SenderOptions {
  self(): string;
  /** Resolves once others can see what this process listens to, so that no answer to a message is lost. */
  registered(): Promise<void>;
  ring?(process: string, stamp: number): Promise<unknown>;
}

export class Sender {
  readonly #store: Store;
  readonly #options: SenderOptions;
  readonly #inTurn = limiter(1);
  /** The messages that wait, as JSON, by topic. */
  #waiting = new Map<string, string[]>();
  #nextSend?: Promise<void>;
  #stopGathering?: () => void;
  #stamp = 0;
  #nextSweep = 0;

  constructor(store: Store, options: SenderOptions) {
    this.#store = store;
    this.#options = options;
  }

  post(topic: string, message: unknown, lossy?: boolean): Promise<void> | undefined {
    const text = JSON.stringify(message);
    if (lossy && text.length > MAX_MESSAGE) return undefined;
    const texts = this.#waiting.get(topic) ?? [];
    this.#waiting.set(topic, texts);
    texts.push(text);
    if (!lossy) return this.#flush();
    this.#stopGathering ??= later(GATHER, () => this.#flush());
    return undefined;
  }

  /** Removes the notes on topics that begin with `start`. Those who are alive first get `grace` to collect theirs. */
  async erase(start: string, grace: number): Promise<void> {
    await this.#flush();
    const notes = await this.#store.list(NOTES);
    const keys = notes.filter(([, note]) => (JSON.parse(note) as Note)[0].startsWith(start));
    if (keys.length) await new Promise((resolve) => setTimeout(resolve, grace));
    await this.#delete(keys.map(([key]) => key));
  }

  /** What is posted during one send shares the next. A send that fails is dropped, since listeners catch up anyway. */
  #flush(): Promise<void> {
    this.#nextSend ??= this.#inTurn(async () => {
      await this.#options.registered();
      const waiting = this.#waiting;
      this.#waiting = new Map();
      this.#stopGathering?.();
      this.#nextSend = this.#stopGathering = undefined;
      if (waiting.size) await this.#send(waiting).catch(ignore);
    });
    return this.#nextSend;
  }

  async #send(waiting: Map<string, string[]>): Promise<void> {
    const { self, ring } = this.#options;
    const dead: string[] = [];
    const put: [string, string][] = [];
    const latest = new Map<string, number>();
    for (const [key, value] of await this.#store.list(LISTENERS)) {
      const process = key.slice(LISTENERS.length);
      const [until, topics]: Listening = JSON.parse(value);
      if (until < Date.now()) dead.push(key);
      if (until < Date.now() || process === self()) continue;
      for (const [topic, texts] of waiting) {
        if (!topics.includes(hash(topic))) continue;
        this.#stamp = Math.max(Date.now() * 1000, this.#stamp + 1);
        put.push([noteKey(process, this.#stamp, self()), `[${JSON.stringify(topic)},[${texts}]]`]);
        latest.set(process, this.#stamp);
      }
    }
    while (put.length) await this.#store.write({ put: put.splice(0, KEYS_AT_ONCE) });
    for (const [process, stamp] of latest) await ring?.(process, stamp);
    if (dead.length || (latest.size && this.#nextSweep < Date.now())) await this.#sweep(dead);
  }

  /** Clears away what others have left behind. */
  async #sweep(deadListeners: string[]): Promise<void> {
    this.#nextSweep = Date.now() + UNCOLLECTED;
    const cutoff = (Date.now() - UNCOLLECTED) * 1000;
    const notes = (await this.#store.list(NOTES)).map(([key]) => key);
    await this.#delete([...notes.filter((key) => stampOf(key) < cutoff), ...deadListeners]);
  }

  async #delete(keys: string[]): Promise<void> {
    while (keys.length) await this.#store.write({ delete: keys.splice(0, KEYS_AT_ONCE) });
  }
}
