// Removing a thread from its store.

import type { Address } from "../contracts/events.ts";
import type { Store } from "../contracts/store.ts";
import { headKey, readHead } from "./format.ts";
import { dueKey, listingKey, threadKey } from "./keys.ts";

// Listing loads values, which may be whole files.
const DELETE_PAGE = 32;

/** With each page, it deletes `also`. */
export async function deleteAll(store: Store, prefix: string, ...also: string[]): Promise<void> {
  for (;;) {
    const entries = await store.list(prefix, { limit: DELETE_PAGE });
    if (!entries.length) return;
    await store.write({ delete: [...also, ...entries.map(([key]) => key)] });
  }
}

/** It reads no event, so a damaged thread can be deleted. */
export async function deleteThread(store: Store, { owner = "", threadId }: Address): Promise<void> {
  const key = threadKey(owner, threadId);
  await readHead(store, key).catch((error) => {
    // A later format may have keys that this release does not know.
    if (error?.code === "unsupported_format") throw error;
  });
  // A message needs no lock, so it may start the thread anew meanwhile. That goes too, and whole, by its head.
  do {
    await deleteAll(store, key, headKey(key));
    await store.write({ delete: [dueKey(owner, threadId)] });
    // Last, so that a deletion that was cut short can be found and repeated.
    await store.write({ delete: [listingKey(owner, threadId)] });
  } while (await store.get(headKey(key)));
}
