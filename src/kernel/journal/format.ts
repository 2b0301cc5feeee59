// How a thread lies in a store. Its keys, after the prefix from `threadKey`:
//   head               {"format":2,"epoch":"…","seq":…}, with the seq of the latest event
//   <epoch>/e/<seq>    a record: a JSON array of events, the first of which has that seq
//   <epoch>/b/<seq>    what the `file` event with that seq wrote
//   <epoch>/a/<id>     an attachment that records refer to
//   <epoch>/snapshot   the history at the start of a recent run, which is only a cache
// The head is written with or after what it points to, and deleted first, so a thread appears and vanishes whole.
// Format 1 has no seq in its head, no attachments, and fewer kinds of event. The first append makes such a thread format 2.

import { coded, SeleError } from "../base/errors.ts";
import type { DurableEvent, EventBody, Source } from "../contracts/events.ts";
import type { Store } from "../contracts/store.ts";
import type { ResumeOptions } from "../contracts/thread.ts";

export const FORMAT = 2;

/** What the signatures in a conversation are bound to. */
export interface Prefix {
  model: string;
  hash: string;
}

/** The fields that the kernel stores in events for its own use. They are no part of the API. */
export interface Bookkeeping {
  /** Whether the next event belongs to the same commit. */
  joined?: boolean;
  /** On `run_start` and `job_start`: starts the idempotency keys of its calls. */
  key?: string;
  /** On those and on `inbox`: how many times in a row the agent has woken itself. */
  wakes?: number;
  /** On `run_start` and `run_resume`: the thread did this by itself. */
  unattended?: boolean;
  /** On `steer`: the id that its sender gave it. */
  steerId?: string;
  /** On `job_start`: how many subagents deep the call was made. */
  depth?: number;
  /** On `run_resume`: the run's own limits. */
  limits?: ResumeOptions["limits"];
  /** On `run_error`: the paths of the steps that a resume tries again. */
  retry?: string[];
  /** On `reply`: the prefix, when it has changed. */
  prefix?: Prefix;
  /** On `reply`: what the model was told just before the message that it answered. */
  note?: string;
  /** On a conversation's first `reply`: what ends the system prompt from then on. */
  preface?: string;
  /** On `tool_call` and `record`: it followed one step while another was under way, so its number depends on timing. */
  raced?: boolean;
  /** On `pending`, `decision` and `tool_start`: it came in a client's import, and so may be made up. */
  imported?: boolean;
  /** On `tool_start`: the arguments, if they had to be mended. */
  mended?: unknown;
  /** On `tool_result`: the text is a JSON value. */
  json?: boolean;
  /** On `tool_result`: the call has no result of its own, because its run ended. */
  unfinished?: boolean;
  /** On `record` and `step_failed`: the scope's step counter when the step ended. */
  next?: number;
  /** On `step_failed`: the kind of step. */
  kind?: string;
}

export type StoredEvent = EventBody & Source & Bookkeeping & { time: number };

/** An event of the journal, as the kernel sees it. */
export type Recorded<Type = DurableEvent["type"]> = Extract<DurableEvent, { type: Type }> & Bookkeeping;

/** An event to append. A `blob` is stored beside the journal, in the same write. */
export type Entry = EventBody & Partial<Source> & Bookkeeping & { blob?: string };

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
