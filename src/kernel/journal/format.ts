// How a thread lies in a store. Its keys, after the prefix from `threadKey`:
//   head               {"format":2,"epoch":"…","seq":…}, with the seq of the latest event
//   <epoch>/e/<seq>    a record: a JSON array of events, the first of which has that seq
//   <epoch>/b/<seq>    what the `file` event with that seq wrote
//   <epoch>/a/<id>     an attachment that records refer to
//   <epoch>/snapshot   the history at the start of a recent run, which is only a cache
// The head is written with or after what it points to, and deleted first, so a thread appears and vanishes whole.
// Format 1 has no seq in its head, no attachments, and fewer kinds of event. The first append makes such a thread format 2.

import { coded, SeleError } from "../base/errors.ts";
import type { Store } from "../contracts/store.ts";

export const FORMAT = 2;

export interface Head {
  epoch: string;
  seq?: number;
  /** As this process wrote it. */
  text?: string;
}

export const padded = (seq: number): string => String(seq).padStart(10, "0");

export const headKey = (thread: string): string => `${thread}head`;
export const headValue = (epoch: string, seq: number): string =>
  `{"format":${FORMAT},"epoch":"${epoch}","seq":${seq}}`;

export function checkFormat(format: unknown): void {
  if (format === 1 || format === FORMAT) return;
  throw new SeleError(
    "unsupported_format",
    `This thread is in format ${format}, not ${FORMAT}. Upgrade Sele.`,
  );
}

/** `undefined` if there is no such thread. */
export async function readHead(store: Store, thread: string): Promise<Head | undefined> {
  const text = await store.get(headKey(thread));
  if (text === undefined) return undefined;
  const head = JSON.parse(text);
  checkFormat(head.format);
  return head;
}

export const storeError = (error: unknown): SeleError => coded(error, "store_error", "The store failed");

/** For `promise.catch`. */
export function throwStoreError(error: unknown): never {
  throw storeError(error);
}
