import type { Store } from "sele";

/**
 * One process's view of a store, where the process dies at write number `at` (from 1), before or after that write
 * commits. A dead process does nothing more, and its locks are gone.
 */
export function faultyStore(store: Store, { at, commit }: { at: number; commit: boolean }) {
  const faulty = {
    writes: 0,
    dead: false,
    // A lease would outlive it, and would count among its writes.
    singleProcess: true,
    get: async (key) => alive().get(key),
    list: async (prefix, options) => alive().list(prefix, options),
    async write(batch) {
      alive();
      if (++faulty.writes < at) return store.write(batch);
      faulty.dead = true;
      if (commit) await store.write(batch);
      return alive().write(batch);
    },
  };
  function alive() {
    if (faulty.dead) throw new Error("The process died.");
    return store;
  }
  return faulty;
}
