// An event as the kernel sees it: its public fields, and those that the kernel keeps for itself.

import type { Failure } from "../base/errors.ts";
import type { DurableEvent, EventBody, Source } from "../contracts/events.ts";
import type { Claim } from "../contracts/result.ts";
import type { ResumeOptions } from "../contracts/thread.ts";

/** What the signatures in a conversation are bound to. */
export interface Prefix {
  model: string;
  hash: string;
}

/** The idempotency key of a call that was dropped, and a hash of its tool and input. */
export type SpareKey = [key: string, call: string];

/** The fields that the kernel stores in events for its own use. They are no part of the API. */
export interface Bookkeeping {
  /** Whether the next event belongs to the same commit. */
  joined?: boolean;
  /** On `run_start` and `job_start`: starts the idempotency keys of its calls. On `tool_start`: the call's own. */
  key?: string;
  /** On a fork's `copy`: the keys of the calls that it dropped. */
  keys?: SpareKey[];
  /** On `run_start`, `job_start` and `inbox`: whose context the work runs with. */
  giver?: string;
  /** On those too: how many times in a row the agent has woken itself. */
  wakes?: number;
  /** On `run_start` and `run_resume`: the thread did this by itself. */
  unattended?: boolean;
  /** On `cancel`: the id is a signal's. */
  ofSignal?: boolean;
  /** On `steer`: the id that its sender gave it. */
  steerId?: string;
  /** On `job_start`: how many subagents deep the call was made. */
  depth?: number;
  /** On `job_start`: the caller's tools, if it was confined to some. */
  tools?: string[];
  /** On `job_start`: the job is a subagent. */
  delegates?: boolean;
  /** On `run_resume`: the run's own limits. */
  limits?: ResumeOptions["limits"];
  /** On `run_error`: the paths of the steps that a resume tries again. */
  retry?: string[];
  /** On `reply`: the prefix, when it has changed. */
  prefix?: Prefix;
  /** On `run_resume` and `job_resume`: why the stretch before it stored no outcome, if that is known. */
  after?: Failure;
  /** On `reply`: what the model was told just before it. On `rewind` and `copy`: the facts that were dropped. */
  note?: string;
  /** On a conversation's first `reply`: what ends the system prompt from then on. */
  preface?: string;
  /** On `tool_call` and `record`: it followed one step while another was under way, so its number depends on timing. */
  raced?: boolean;
  /** On `pending`, `decision` and `tool_start`: it came in a client's import, and so may be made up. */
  imported?: boolean;
  /** On `file`: see `FileChange`. */
  hash?: string;
  /** On `tool_start`: the arguments, if they had to be mended. */
  mended?: unknown;
  /** On `tool_start`: the call leaves nothing behind outside the thread. */
  harmless?: boolean;
  /** On `tool_start` and `pending`: no model may see the call. */
  hidden?: boolean;
  /** On `tool_start`: the call is safe to start again, so its start need not be flushed to disk. */
  repeatable?: boolean;
  /** On `tool_start`: a page has the call, so this is not the work of whoever drives the run. */
  claimed?: boolean;
  /** On a `pending` that needs an answer: what a page that claims it is given. */
  handout?: Omit<Claim, "lease" | "idempotencyKey"> & { harmless?: boolean };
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
