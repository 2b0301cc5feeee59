// How far each of a run's or a job's calls has come.

import type { Outcome } from "../contracts/outcome.ts";
import type { Decision } from "../contracts/result.ts";
import type { Recorded } from "./recorded.ts";

/** A tool call, or a checkpoint. */
export interface CallRecord {
  id: string;
  name: string;
  /** As a person approved or edited it, once they have. */
  input: unknown;
  error?: string;
  agent: string;
  scope: string;
  /** The latest question, and its decision. A tool without `run` may be approved, and then wait for its answer. */
  pending?: Recorded<"pending">;
  decision?: Decision;
  /** The decision that let it go on. */
  approval?: Decision;
  /** The decision is that nobody answered. */
  expired?: boolean;
  started?: boolean;
  /** Its idempotency key, once it has started. */
  key?: string;
  /** How many times its questions have gone unanswered. */
  lapses?: number;
  /** It is only a client's word what was asked, decided or started. */
  imported?: boolean;
  result?: Recorded<"tool_result">;
}

/** For an error that was stored without its outcome. */
export function outcomeOf({ expired, decision, started }: CallRecord, { unfinished }: Recorded): Outcome {
  if (decision?.action === "reject") return expired ? "expired" : "rejected";
  if (!started) return "not_run";
  return unfinished ? "unknown" : "failed";
}
