// The one error class, and its codes.

/** Why something failed. Later releases may add codes. */
export type ErrorCode =
  | "invalid_config"
  | "invalid_input"
  | "invalid_decision"
  | "invalid_output"
  | "thread_busy"
  | "thread_exists"
  | "nothing_to_resume"
  | "not_running"
  | "replay_mismatch"
  | "unsupported_format"
  | "strategy_failed"
  | "blocked"
  | "inbox_full"
  | "model_error"
  | "model_auth"
  | "model_unreachable"
  | "model_timeout"
  | "model_refused"
  | "model_repeating"
  | "output_truncated"
  | "rate_limited"
  | "context_overflow"
  | "compaction_failed"
  | "load_failed"
  | "time_limit"
  | "store_error"
  | "quota_exceeded"
  | "invalid_path"
  | "file_not_found"
  | "file_too_large"
  | "file_has_no_text"
  | "unreadable_file"
  | "file_conflict"
  | "read_only"
  | "unauthorized"
  | "forbidden"
  | "route_not_found"
  | "thread_not_found"
  | "request_too_large"
  | "server_error"
  | "server_unreachable";

export interface SeleErrorOptions {
  cause?: unknown;
  /** A model call that fails with a retryable error is tried again. */
  retryable?: boolean;
  /** How long the server asked us to wait, in milliseconds. */
  retryAfter?: number;
  /** The server turned down this request itself, so another request may get through. */
  rejected?: boolean;
  /** What the other side said, without a programmer's remedy. It is fit for an end user. */
  reason?: string;
}

/** Every failure that Sele reports. Branch on `code`; the message names the remedy. */
export class SeleError extends Error {
  override readonly name = "SeleError";
  readonly code: ErrorCode;
  readonly retryable: boolean;
  readonly retryAfter?: number;
  /** The server turned down this request itself, so another request may get through. */
  readonly rejected?: boolean;
  readonly reason?: string;

  constructor(code: ErrorCode, message: string, options: SeleErrorOptions = {}) {
    super(message, options);
    this.code = code;
    this.retryable = options.retryable ?? false;
    this.retryAfter = options.retryAfter;
    this.rejected = options.rejected;
    this.reason = options.reason;
  }
}

/** The stored form of an error: no stack, no cause. */
export interface Failure {
  code: ErrorCode;
  message: string;
  /** What the other side said, without a programmer's remedy. It is fit for an end user. */
  reason?: string;
}

export const failureOf = ({ code, message, reason }: Failure): Failure => ({
  code,
  message,
  ...(reason && { reason }),
});

/** The message of anything that may be thrown. */
export function messageOf(error: unknown): string {
  const message = (error as Error | undefined)?.message ?? error;
  try {
    return typeof message === "object" ? JSON.stringify(message) : String(message);
  } catch {
    return "An error that cannot be shown.";
  }
}

/** Gives a foreign error a code, and leaves ours alone. */
export const coded = (error: unknown, code: ErrorCode, what: string): SeleError =>
  error instanceof SeleError ? error : new SeleError(code, `${what}: ${messageOf(error)}`, { cause: error });

export const threadBusy = (): SeleError =>
  new SeleError("thread_busy", "This thread is in use. Wait for its run to end, or abort it.");

export const isBusy = (error: unknown): boolean => (error as SeleError).code === "thread_busy";
