// The subagents of one response. Each is announced before its first event, and ended once, as the protocol demands.

import type { EventOf } from "../../kernel/contracts/events.ts";
import { invocationOf } from "../../kernel/fold/paths.ts";
import { conceal } from "../../serving/http/errors.ts";
import type { AgUiEvent } from "./protocol.ts";

export class Subagents {
  readonly #send: (event: AgUiEvent) => void;
  /** By scope. */
  readonly #names = new Map<string, string>();
  /** By the id of the call, which is also the `subagentRunId`. */
  readonly #announced = new Set<string>();
  readonly #open = new Set<string>();

  constructor(send: (event: AgUiEvent) => void) {
    this.#send = send;
  }

  start({ scope, agent }: EventOf<"scope_start">): void {
    this.#names.set(scope, agent);
    this.enter(scope);
  }

  /** The id of the subagent that a scope belongs to, which is announced if this response has not done so. */
  enter(scope: string): string | undefined {
    const invocation = invocationOf(scope);
    if (invocation && !this.#announced.has(invocation.callId)) {
      const parentSubagentRunId = this.enter(invocation.caller);
      this.#announced.add(invocation.callId);
      this.#open.add(invocation.callId);
      this.#send({
        type: "SUBAGENT_STARTED",
        subagentRunId: invocation.callId,
        name: this.#names.get(invocation.scope),
        parentToolCallId: invocation.callId,
        parentSubagentRunId,
      });
    }
    return invocation?.callId;
  }

  end({ scope, error }: EventOf<"scope_end">): void {
    const subagentRunId = this.enter(scope) as string;
    if (!this.#open.delete(subagentRunId)) return;
    this.#send(
      error
        ? { type: "SUBAGENT_ERROR", subagentRunId, ...conceal(error) }
        : { type: "SUBAGENT_FINISHED", subagentRunId },
    );
  }

  /** Ends those that are open, innermost first. */
  endAll(suspended: boolean): void {
    for (const subagentRunId of [...this.#open].reverse()) {
      this.#send(
        suspended
          ? { type: "SUBAGENT_FINISHED", subagentRunId, outcome: { type: "suspended" } }
          : { type: "SUBAGENT_ERROR", subagentRunId, message: "The run ended first." },
      );
    }
    this.#open.clear();
  }

  /** What was read so far was history, of which the response has announced nothing. */
  beginResponse(): void {
    this.#announced.clear();
    this.#open.clear();
  }
}
