// Noticing that a model has gone quiet. One timer serves all the model calls of a stretch, one after another or at once.

/** After this long without a word, listeners are told that the server is silent. */
const SILENT_SECONDS = 10;

export interface Watch {
  /** Set it at each delta. Reading the clock instead would cost more. */
  heard: boolean;
  seconds: number;
  onSilence(since: number): void;
}

export class SilenceTimer {
  readonly #watches = new Set<Watch>();
  #timer?: ReturnType<typeof setInterval>;

  /** Calls back for about every ten seconds in which nothing is `heard`. */
  watch(onSilence: Watch["onSilence"]): Watch {
    const watch = { heard: false, seconds: 0, onSilence };
    this.#watches.add(watch);
    this.#timer ??= setInterval(() => this.#tick(), 1000);
    return watch;
  }

  unwatch(watch: Watch): void {
    this.#watches.delete(watch);
  }

  stop(): void {
    clearInterval(this.#timer);
    this.#timer = undefined;
  }

  #tick(): void {
    if (!this.#watches.size) this.stop();
    for (const watch of this.#watches) {
      watch.seconds = watch.heard ? 1 : watch.seconds + 1;
      watch.heard = false;
      if (watch.seconds % SILENT_SECONDS === 0) watch.onSilence(Date.now() - watch.seconds * 1000);
    }
  }
}
