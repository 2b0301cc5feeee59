// The moments that have no duration, and so are events on a span: questions, decisions, waits, retries and warnings.

import type { Attributes, Span } from "@opentelemetry/api";
import type { ThreadEvent } from "../../kernel/contracts/events.ts";

export type Mark = Extract<
  ThreadEvent,
  { type: "pending" | "decision" | "wait" | "wait_end" | "retry" | "warning" }
>;

export function addMark(span: Span, event: Mark, content?: boolean): void {
  // Unlike a span, an event keeps an attribute that has no value.
  const given = Object.entries(attributesOf(event, content)).filter(([, value]) => value !== undefined);
  span.addEvent(`sele.${event.type}`, Object.fromEntries(given));
}

function attributesOf(event: Mark, content?: boolean): Attributes {
  switch (event.type) {
    case "pending":
      return {
        "gen_ai.tool.name": event.name,
        "gen_ai.tool.call.id": event.id,
        "sele.needs": event.needs,
        "sele.role": event.role,
        "sele.expires_at": event.expiresAt,
      };
    case "decision":
      return {
        "gen_ai.tool.call.id": event.decision.id,
        "sele.decision.action": event.decision.action,
        "sele.decision.actor": event.actor,
        "sele.decision.expired": event.expired,
        "sele.decision.time": event.time,
      };
    case "wait":
      return {
        "sele.wait.id": event.id,
        "sele.wait.for": event.signal === undefined ? "time" : "signal",
        // A signal's name is often made from a tool's arguments.
        "sele.wait.signal": content ? event.signal : undefined,
        "sele.wait.until": event.until,
      };
    case "wait_end":
      return { "sele.wait.id": event.id, "sele.wait.ended_by": event.signalId ? "signal" : "time" };
    case "retry":
      return {
        "error.type": event.error.code,
        "sele.retry.attempt": event.attempt,
        "sele.retry.silent": event.silent,
        "sele.retry.next_at": event.nextAt,
      };
    case "warning":
      return { "sele.warning.code": event.code };
  }
}
