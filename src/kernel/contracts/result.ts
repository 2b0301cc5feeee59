// How a run comes out, and what a person may decide when it pauses.

import { jsonForm } from "../base/json.ts";
import type { Price, Usage } from "./model.ts";
import type { Outcome } from "./outcome.ts";

/** A call that waits for a person. */
export interface Pending {
  id: string;
  /** An approval takes `approve`, `edit` or `reject`; an answer takes `answer`, `fail` or `reject`. */
  needs: "approval" | "answer";
  name: string;
  input: unknown;
  agent: string;
  /** The role that whoever decides must have. */
  role?: string;
  /** When the model will be told that nobody answered, in milliseconds since 1970. */
  expiresAt?: number;
  /** A page is running the call, under this claim. */
  claimedBy?: string;
  /** The background job that asks, if the run does not. */
  job?: string;
}

/** A `sleep` or a `waitFor` that has not ended. */
export interface Wait {
  id: string;
  /** The name of the signal that ends it. A sleep has none. */
  signal?: string;
  /** When it ends without a signal, in milliseconds since 1970. */
  until?: number;
  /** The background job that waits, if the run does not. */
  job?: string;
}

/** These give copies that have only the fields of their types. */
export const pendingOf = ({
  id,
  needs,
  name,
  input,
  agent,
  role,
  expiresAt,
  claimedBy,
  job,
}: Pending): Pending => jsonForm({ id, needs, name, input, agent, role, expiresAt, claimedBy, job });
export const waitOf = ({ id, signal, until, job }: Wait): Wait => jsonForm({ id, signal, until, job });

export type Decision =
  | { id: string; action: "approve" }
  | { id: string; action: "edit"; input: unknown }
  | { id: string; action: "reject"; reason?: string }
  | { id: string; action: "answer"; value: unknown }
  | { id: string; action: "fail"; reason?: string; outcome?: Outcome };

/** What a page needs to run a call that it has claimed. */
export interface Claim {
  /** As the tool's schema gave it. */
  input: unknown;
  idempotencyKey: string;
  timeout?: number;
  idempotent?: boolean;
  /** The claim runs out after this many milliseconds, unless it is made again. */
  lease: number;
}

export const approves = ({ action }: Decision): boolean => action === "approve" || action === "edit";

/** Why a run stopped short. Later releases may add reasons. */
export type StopReason =
  | "aborted"
  | "superseded"
  | "max_steps"
  | "max_tokens"
  | "max_cost"
  | "repetition"
  | "length"
  | "refusal"
  | "not_passed"
  | "incomplete";

export interface UsageCount extends Required<Usage> {
  modelCalls: number;
  /** Of the calls whose model has a `price`, in its currency. */
  cost?: number;
}

export interface UsageTotals extends UsageCount {
  /** By `main` and by subagent name. */
  byAgent: Record<string, UsageCount>;
}

export interface Result<Output = unknown> {
  threadId: string;
  runId: string;
  status: "done" | "paused" | "stopped";
  /** The answer; for a run that is not done, the last thing that the model said. */
  text: string;
  /** The validated answer, in its JSON form, when a schema was given. */
  output?: Output;
  reason?: StopReason;
  pending: Pending[];
  /** The sleeps and signals that a paused run waits for, if any. It goes on by itself when they end. */
  waits?: Wait[];
  /** Of this run, across resumes, subagents and summaries included. */
  usage: UsageTotals;
}

/** One model call, or some tokens beside those of the calls, as its event tells of it. */
interface Spending {
  type?: string;
  agent: string;
  usage?: Partial<Usage>;
  cost?: number;
}

function add(total: Partial<UsageCount> = {}, { usage, cost }: Partial<Spending>, calls = 1): UsageCount {
  const sum: UsageCount = {
    inputTokens: (total.inputTokens ?? 0) + (usage?.inputTokens ?? 0),
    outputTokens: (total.outputTokens ?? 0) + (usage?.outputTokens ?? 0),
    cacheReadTokens: (total.cacheReadTokens ?? 0) + (usage?.cacheReadTokens ?? 0),
    cacheWriteTokens: (total.cacheWriteTokens ?? 0) + (usage?.cacheWriteTokens ?? 0),
    modelCalls: (total.modelCalls ?? 0) + calls,
  };
  if ((cost ?? total.cost) !== undefined) sum.cost = (total.cost ?? 0) + (cost ?? 0);
  return sum;
}

export const noUsage = (): UsageTotals => ({ ...add({}, {}, 0), byAgent: {} });

export function addUsage(totals: UsageTotals, call: Spending): UsageTotals {
  const calls = call.type === "usage" ? 0 : 1;
  const sum = add(totals, call, calls) as UsageTotals;
  sum.byAgent = { ...totals.byAgent, [call.agent]: add(totals.byAgent[call.agent], call, calls) };
  return sum;
}

export function costOf(usage: Usage | undefined, price: Price | undefined): number | undefined {
  if (!usage || !price) return undefined;
  const { inputTokens, outputTokens, cacheReadTokens: read = 0, cacheWriteTokens: written = 0 } = usage;
  const { input, output, cacheRead = input, cacheWrite = input } = price;
  return (
    ((inputTokens - read - written) * input +
      read * cacheRead +
      written * cacheWrite +
      outputTokens * output) /
    1e6
  );
}
