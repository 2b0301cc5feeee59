// Tells at once that a call's page has died, if that page was in this browser. After a reload, the thread would
// otherwise wait for the claim to run out. The browser frees a dead page's Web Lock, and keeps its mark in storage.

import type { Thread } from "../kernel/contracts/thread.ts";

const keyOf = (claim: string) => `sele-claim-${claim}`;

/** Nothing, outside a secure page or where storage is blocked or full. The claim's lease is then all there is. */
function marks<T>(use: (storage: Storage) => T): T | undefined {
  try {
    return globalThis.document && navigator.locks ? use(localStorage) : undefined;
  } catch {
    return undefined;
  }
}

export async function whileAlive(claim: string, work: () => Promise<void>): Promise<void> {
  const key = keyOf(claim);
  if (!marks(() => true)) return work();
  await navigator.locks.request(key, async () => {
    marks((storage) => storage.setItem(key, "running"));
    await work().finally(() => marks((storage) => storage.removeItem(key)));
  });
}

/** Ends a claim when its page goes away without an answer. */
export async function endIfDead(thread: Thread, id: string, claim: string): Promise<void> {
  const key = keyOf(claim);
  const isMarked = () => marks((storage) => storage.getItem(key));
  if (!isMarked()) return;
  await navigator.locks.request(key, async () => {
    if (!isMarked()) return;
    await thread.claim(id, { by: claim, lease: 0 });
    marks((storage) => storage.removeItem(key));
  });
}
