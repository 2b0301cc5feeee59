// Whose `context` a run or a job works with: that of whoever gave the work, and never that of someone who only decides
// on it. A context is not stored. The journal names the giver, and this process remembers what each has given.

import { randomId } from "../base/ids.ts";
import type { ThreadOptions } from "../contracts/thread.ts";
import type { History } from "./history.ts";
import type { RunRecord } from "./run-record.ts";

/** Handles with one actor are one person's. Without an actor, their roles are all that tells people apart. */
const personOf = ({ actor, roles }: ThreadOptions): string =>
  actor === undefined ? (roles ? `roles:${roles.toSorted()}` : "") : `actor:${actor}`;

/** A giver is stored as an id for this one message, a space, and the person. */
export const newGiver = (user: ThreadOptions): string => `${randomId()} ${personOf(user)}`;
const personIn = (giver?: string): string | undefined => giver?.slice(giver.indexOf(" ") + 1);

export class Contexts {
  ofThread: unknown;
  readonly #given = new Map<string | undefined, unknown>();
  /** The latest that each person has opened a handle with, for work that another process took in. */
  readonly #people = new Map<string | undefined, unknown>();

  get isEmpty(): boolean {
    return this.ofThread === undefined && !this.#people.size;
  }

  meet(user: ThreadOptions): void {
    this.ofThread = user.threadContext ?? this.ofThread;
    // Many people have the same role, so a handle with roles and no actor stands in for nobody.
    if (user.context === undefined || (user.roles?.length && user.actor === undefined)) return;
    this.#people.set(personOf(user), user.context);
    // Work that was stored without a giver is taken for that of someone with no role.
    if (!user.roles?.length) this.#people.set(undefined, user.context);
  }

  /** Gives the giver to store with new work, and forgets those of work that is over. */
  give(user: ThreadOptions, { run, jobs, inbox }: History): string {
    if (this.#given.size > 2 * (1 + jobs.size + inbox.size)) {
      const starts = [run?.start, ...inbox.values(), ...Array.from(jobs.values(), ({ start }) => start)];
      const open = new Set(starts.map((start) => start?.giver));
      for (const giver of this.#given.keys()) if (!open.has(giver)) this.#given.delete(giver);
    }
    const giver = newGiver(user);
    this.#given.set(giver, user.context);
    return giver;
  }

  /**
   * Lets the giver of a run or a job replace their context, as when a token has expired. Once the work has asked for
   * an approval, a handle with no actor may be the approver's, unless it is the app's own and no role was asked for.
   */
  renew({ start: { giver }, calls }: RunRecord, user: ThreadOptions): void {
    const mayBeOther =
      !user.actor &&
      [...calls.values()].some(
        ({ pending, approval }) =>
          pending?.role || (user.roles && (approval || pending?.needs === "approval")),
      );
    if (user.context !== undefined && personIn(giver) === personOf(user) && !mayBeOther)
      this.#given.set(giver, user.context);
  }

  of(giver?: string): unknown {
    return (
      (this.#given.has(giver) ? this.#given.get(giver) : this.#people.get(personIn(giver))) ?? this.ofThread
    );
  }
}
