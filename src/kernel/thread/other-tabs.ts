// Keeps one thread in step with the other tabs or processes that have it open. Only news travels this way: a
// command for a run that is going on elsewhere is an event in the journal, so it cannot be lost or doubled.

import { ignore, later } from "../base/async.ts";
import type { EventOf, LiveEvent } from "../contracts/events.ts";
import { textOf } from "../contracts/parts.ts";
import type { Channel } from "../contracts/store.ts";
import { restOf } from "../observe/reconcile.ts";
import type { View } from "../observe/view.ts";
import { POLL_INTERVAL } from "../time/scheduler.ts";

/** `seq` is that of the latest event that the poster knows. */
type Note = { seq: number } & (
  | { type: "changed"; unfollowed?: boolean }
  | { type: "hello" }
  | { type: "live"; event: LiveEvent }
);

/** What keeping in step needs from a thread. */
interface Followed {
  readonly view: View;
  readonly journal: { readonly key: string; readonly seq: number };
  readonly lock: { refresh(): Promise<void> };
  /** The run and the jobs that this process is driving, by job id. */
  readonly live: ReadonlyMap<string | undefined, unknown>;
}

export class OtherTabs {
  /** If the channel tells, this resolves once the latest note has left the process. */
  sent: unknown;

  readonly #thread: Followed;
  readonly #channel?: Channel;
  #stopListening?: () => void;
  #stopPolling?: () => void;
  #heard: Promise<unknown> = Promise.resolve();
  /** Deltas, and news of each step, are sent only once someone has asked for them. */
  #followed = false;

  constructor(thread: Followed, channel?: Channel) {
    this.#thread = thread;
    this.#channel = channel;
  }

  listen(on: boolean): void {
    if (on === Boolean(this.#stopListening)) return;
    this.#stopListening?.();
    this.#stopListening = on
      ? (this.#channel?.listen(
          this.#thread.journal.key,
          (note) => this.#hear(note as Note),
          () => this.#thread.lock.refresh().catch(ignore),
        ) ?? ignore)
      : undefined;
    this.#followed = false;
    this.#stopPolling?.();
    this.#stopPolling = undefined;
  }

  /** Called after each refresh: follows a run that is going on elsewhere. */
  track(): void {
    const { view, lock } = this.#thread;
    const following = this.#stopPolling;
    following?.();
    this.#stopPolling = undefined;
    if (!this.#stopListening || view.writer !== "elsewhere") return;
    if (!following) this.#post("hello");
    this.#stopPolling = later(POLL_INTERVAL, () => lock.refresh().catch(ignore));
  }

  /** What a run stores as it goes is `routine`. A tab that cares has heard the run begin, and asked to follow it. */
  announce(routine?: boolean): void {
    if (!routine || this.#followed) this.#post("changed");
  }

  share(event: LiveEvent): void {
    if (!this.#followed) return;
    // Progress may hold anything, and a channel takes only JSON.
    try {
      this.#post("live", event);
    } catch {}
  }

  /** A follower may read a reply from the journal before its last text has come over the channel. */
  completeText({ threadId, owner, agent, scope, step, job, content }: EventOf<"reply">): void {
    const { view } = this.#thread;
    const source = { threadId, owner, agent, scope, step, job };
    const whole = textOf(content);
    const rest = restOf(whole, view.textSoFar(scope));
    if (rest === undefined) view.emit({ ...source, type: "reset" });
    const text = rest ?? whole;
    if (text) view.emit({ ...source, type: "text", text });
  }

  /** Follows the thread until no other process is running it, until `done`, or for at most `timeout` milliseconds. */
  untilFree(done?: () => boolean, timeout = Infinity): Promise<void> {
    const { view } = this.#thread;
    return new Promise((resolve) => {
      const check = () => (view.writer !== "elsewhere" || done?.()) && finish();
      const stops = [later(timeout, finish), view.onChange(check)];
      function finish() {
        for (const stop of stops) stop();
        resolve();
      }
      check();
    });
  }

  #post(type: Note["type"], event?: LiveEvent): void {
    const { key, seq } = this.#thread.journal;
    const unfollowed = this.#thread.view.writer === "here" && !this.#followed;
    const sent = this.#channel?.post(key, { type, seq, event, unfollowed }, type === "live");
    if (!event) this.sent = sent;
  }

  #hear(note: Note): void {
    const { view, journal } = this.#thread;
    if (view.writer !== "here" || (note.type === "changed" && note.seq > journal.seq)) {
      // In turn, so that a delta never overtakes the events before it.
      this.#heard = this.#heard.then(() => this.#follow(note)).catch(ignore);
    } else if (note.type === "hello") {
      this.#followed = true;
      this.announce();
      for (const event of view.catchUp()) this.share(event);
    }
  }

  async #follow(note: Note): Promise<void> {
    const { view, lock, live } = this.#thread;
    if (note.type === "changed") {
      // The run may have passed to another process, which has not been asked yet.
      if (note.unfollowed && this.#stopPolling) this.#post("hello");
      await lock.refresh();
    }
    if (note.type !== "live" || view.writer !== "elsewhere" || live.has(note.event.job)) return;
    // Reading the journal may have run ahead of the deltas.
    const stale = view
      .after(note.seq)
      .some(({ type, scope }) => type === "reply" && scope === note.event.scope);
    if (!stale) view.emit(note.event);
  }
}
