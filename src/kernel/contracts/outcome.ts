// How a call can fall short.

/** With `unknown`, the call may have had its effect. With the three before it, it has had none. */
export type Outcome = "failed" | "rejected" | "expired" | "not_run" | "unknown";

/**
 * Throw it from a tool to give the call an outcome other than `failed`.
 *
 * @example
 * throw new ToolError("unknown", "The bank did not answer. The payment may have gone through.");
 */
export class ToolError extends Error {
  override readonly name = "ToolError";
  readonly outcome: Outcome;

  constructor(outcome: Outcome, message: string) {
    super(message);
    this.outcome = outcome;
  }
}
