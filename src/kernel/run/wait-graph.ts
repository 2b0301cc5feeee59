// Who waits for whom among a thread's calls: for their turn at a file, or in the lane of the sequential tools.
// Where that goes in a circle, the waits for files give way, since an update can be made again on a newer version.

/** All that one wait holds up: a call and those whose steps led to it, or a lane. Each wait has a list of its own. */
type Waiters = unknown[];

export class WaitGraph {
  readonly #awaited = new Map<Waiters, unknown>();
  /** What ends each wait for a file early. */
  readonly #giveWay = new Map<Waiters, () => void>();

  /** Gives the function to call when the wait is over. */
  add(waiters: Waiters, awaited: unknown, giveWay?: () => void): () => void {
    this.#awaited.set(waiters, awaited);
    if (giveWay) this.#giveWay.set(waiters, giveWay);
    if (this.#giveWay.size && this.#isInCircle(waiters)) {
      for (const [each, end] of this.#giveWay) {
        if (!this.#isInCircle(each)) continue;
        this.#giveWay.delete(each);
        end();
      }
    }
    return () => {
      this.#awaited.delete(waiters);
      this.#giveWay.delete(waiters);
    };
  }

  #isInCircle(waiters: Waiters): boolean {
    const heldUp = new Set(waiters);
    for (const each of heldUp)
      for (const [others, awaited] of this.#awaited)
        if (awaited === each) for (const other of others) heldUp.add(other);
    return heldUp.has(this.#awaited.get(waiters));
  }
}
