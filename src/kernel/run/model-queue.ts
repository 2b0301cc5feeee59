// Taking turns at a model that has answered 429. Until it does, every call goes at once.

import { ignore, pause } from "../base/async.ts";

/** A call that is not heard of for this long is forgotten, since a host may end a request without a word. */
const FORGET_AFTER = 300_000;

/** One call's place in a queue. */
export class Place {
  wake = ignore;
  seenAt = 0;
}

export class ModelQueue {
  /** The calls in a row that were refused with no other under way, which no waiting of ours would have cured. */
  refusals = 0;
  /** How many calls may be under way. It falls to what the server has shown that it takes, and slowly grows again. */
  #room = Infinity;
  #opensAt = 0;
  readonly #sent = new Set<Place>();
  #waiting: Place[] = [];

  get isOpen(): boolean {
    return this.#room === Infinity;
  }

  /** Resolves when the call may be sent. Each call waits on its own timer, which on Cloudflare ends with its request. */
  async wait(place: Place, signal: AbortSignal): Promise<void> {
    if (!this.#waiting.includes(place)) this.#waiting.push(place);
    for (let waitedFor = 0; ; ) {
      const now = Date.now();
      place.seenAt = now;
      for (const other of [...this.#sent, ...this.#waiting.slice(0, 1)])
        if (other.seenAt < now - FORGET_AFTER) this.leave(other);
      if (this.#waiting[0] !== place || this.#sent.size + 1 > this.#room) await pause(60_000, signal, place);
      else if (waitedFor === this.#opensAt || this.#opensAt <= now) return this.send(place);
      else {
        waitedFor = this.#opensAt;
        await pause(waitedFor - now, signal);
      }
    }
  }

  send(place: Place): void {
    place.seenAt = Date.now();
    this.#sent.add(place);
    if (this.#waiting[0] === place) this.#waiting.shift();
    this.#waiting[0]?.wake();
  }

  succeed(place: Place): void {
    this.refusals = 0;
    this.#room += 1 / 8;
    this.leave(place);
  }

  /** Whether the server may have been busy with our own calls. */
  hasOthers(): boolean {
    return this.#sent.size > 1;
  }

  /** Puts a refused call first in line, and holds back all of them for `wait`. */
  putBack(place: Place, wait: number): void {
    this.#sent.delete(place);
    this.#waiting.unshift(place);
    this.#room = Math.max(1, this.#sent.size);
    this.#opensAt = Math.max(this.#opensAt, Date.now() + wait);
  }

  leave(place: Place): void {
    if (!this.#sent.delete(place)) this.#waiting = this.#waiting.filter((other) => other !== place);
    this.#waiting[0]?.wake();
    if (this.#sent.size || this.#waiting.length) return;
    this.#room = Infinity;
    this.#opensAt = this.refusals = 0;
  }
}
