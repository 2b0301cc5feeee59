// The threads of every owner, for an operator. It takes the store, which no client has.

import { checkOptions, demandInput } from "../kernel/base/checks.ts";
import type { Store } from "../kernel/contracts/store.ts";
import type { ThreadInfo } from "../kernel/contracts/thread.ts";
import { throwStoreError } from "../kernel/journal/format.ts";
import { everyEntry, infoOf } from "../kernel/journal/listing.ts";
import { sharedByDefault } from "./sharing/by-default.ts";

const STATUSES = [
  "idle",
  "running",
  "interrupted",
  "paused",
  "failed",
  "stopped",
  "done",
  "waiting",
] as const;

export interface AllThreadsOptions {
  /** Gives only threads with one of these. `waiting` is any that is paused, or has an open job. */
  status?: (typeof STATUSES)[number] | readonly (typeof STATUSES)[number][];
}

/**
 * Lists the threads of all owners, by owner and id. It reads their listing, a page at a time, and none of their events.
 *
 * @example
 * for await (const { owner, id } of allThreads(store, { status: ["failed", "waiting"] })) console.log(owner, id);
 */
export async function* allThreads(
  store: Store,
  options: AllThreadsOptions = {},
): AsyncGenerator<ThreadInfo & { owner: string }> {
  checkOptions("allThreads", options, ["status"]);
  demandInput(typeof store?.list === "function", "allThreads takes the agent's store.");
  const wanted: unknown[] | undefined = options.status === undefined ? undefined : [options.status].flat();
  demandInput(
    wanted?.every((status) => STATUSES.includes(status as never)) ?? true,
    `status must be any of: ${STATUSES.join(", ")}.`,
  );
  const shared = sharedByDefault(store);
  try {
    for await (const { owner, entry } of everyEntry(store)) {
      const info = await infoOf(shared, owner, entry);
      const isWaiting = info.status === "paused" || info.jobs !== undefined;
      if (!wanted || wanted.includes(info.status) || (isWaiting && wanted.includes("waiting")))
        yield { owner, ...info };
    }
  } catch (error) {
    throwStoreError(error);
  }
}
