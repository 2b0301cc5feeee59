// Locks that are kept as entries of a store, and end when their holder stops renewing them.

import { ignore, limiter } from "../../kernel/base/async.ts";
import { randomId } from "../../kernel/base/ids.ts";
import type { Locks, Store } from "../../kernel/contracts/store.ts";
import { leaseKey } from "./keys.ts";

export interface Leases extends Locks {
  /** The names that this process holds, or is asking for. */
  readonly own: ReadonlySet<string>;
}

const RELEASE_RETRY = 500;

/** A lease is stored as "<holder> <until>". It lasts `duration`, and is renewed three times as often. */
export function leases(store: Store, duration: number): Leases {
  const own = new Set<string>();
  /** The holders of this process that have let go, though the store failed to take that in. */
  const lapsed = new Set<string>();

  function isLive(lease = ""): boolean {
    const [holder = "", until] = lease.split(" ");
    return Number(until) > Date.now() && !lapsed.has(holder);
  }

  async function acquire(name: string): ReturnType<Locks["acquire"]> {
    if (own.has(name)) return undefined;
    own.add(name);
    const key = leaseKey(name);
    const holder = randomId();
    const inTurn = limiter(1);
    let written: string | undefined;

    async function replace(old: string | undefined): Promise<boolean> {
      written = `${holder} ${Date.now() + duration}`;
      return store.write({ put: [[key, written]], expect: [key, old] });
    }
    const remove = (old: string | undefined) => store.write({ delete: [key], expect: [key, old] });

    /** A holder that stalled and lost its lease leaves the new one alone. The journal refuses its next write. */
    const ifStillOurs = (change: typeof remove) =>
      inTurn(async () => {
        if (await change(written)) return;
        // After a write that failed, the store may have an earlier value of ours.
        const found = await store.get(key);
        if (found?.startsWith(holder)) await change(found);
      });

    /** Goes on trying while the store is down, so that others need not wait for the lease to run out. */
    async function release(until = Date.now() + duration): Promise<void> {
      lapsed.add(holder);
      try {
        await ifStillOurs(remove);
      } catch {
        if (Date.now() < until) return void setTimeout(release, RELEASE_RETRY, until);
      }
      lapsed.delete(holder);
    }

    async function take(): Promise<boolean> {
      if (await replace(undefined)) return true;
      const found = await store.get(key);
      return !isLive(found) && replace(found);
    }

    let taken = false;
    try {
      taken = await take();
    } catch (error) {
      void release();
      throw error;
    } finally {
      if (!taken) own.delete(name);
    }
    if (!taken) return undefined;

    const renewal = setInterval(() => ifStillOurs(replace).catch(ignore), duration / 3);
    return () => {
      clearInterval(renewal);
      own.delete(name);
      return release();
    };
  }

  return { own, acquire, held: async (name) => isLive(await store.get(leaseKey(name))) };
}
