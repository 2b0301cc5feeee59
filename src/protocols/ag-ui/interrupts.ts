// Pending items go out as interrupts, and resume entries come back as decisions.

import { SeleError } from "../../kernel/base/errors.ts";
import type { DurableEvent } from "../../kernel/contracts/events.ts";
import type { Decision, Pending } from "../../kernel/contracts/result.ts";
import { invocationOf } from "../../kernel/fold/paths.ts";
import { isObject } from "../../models/json.ts";
import { between } from "../../serving/http/past.ts";
import { messageIdOf } from "../client-turns.ts";
import { type AgUiInput, fromContent } from "./protocol.ts";
import { hasExpired, type Turn } from "./turn.ts";

type ResumeEntry = NonNullable<AgUiInput["resume"]>[number];

const APPROVAL = {
  type: "object",
  properties: {
    approved: { type: "boolean" },
    editedArgs: { type: "object", description: "Replaces the whole input." },
    reason: { type: "string", description: "Why the call was not approved." },
  },
  required: ["approved"],
};

/** The latest time that a `Date` can hold. */
const END_OF_TIME = 8.64e15;

/** A call may be approved and then answered. Under one id, an approval that is sent again would pass for the answer. */
const AFTER_APPROVAL = ":answer";

const callIdOf = (interruptId: string) => interruptId.replace(AFTER_APPROVAL, "");

export function askedIn(events: readonly DurableEvent[], interruptId: string) {
  const id = callIdOf(interruptId);
  return events
    .filter((event) => event.type === "pending")
    .find((event) => event.id === id && (id === interruptId || event.needs === "answer"));
}

export function toInterrupt(pending: Pending, events: readonly DurableEvent[]) {
  const { id, needs, name, input, role, job, expiresAt } = pending;
  const asked = askedIn(events, id);
  const common = {
    id: asked && asked.needs !== needs ? id + AFTER_APPROVAL : id,
    // The client is not told of the subagents in a job.
    subagentRunId: job ? undefined : invocationOf(asked?.scope ?? "")?.callId,
    expiresAt: expiresAt && new Date(Math.min(expiresAt, END_OF_TIME)).toISOString(),
    metadata: { name, input, role, job },
  };
  if (needs === "answer") {
    const message =
      isObject(input) && typeof input.question === "string" ? input.question : `Answer ${name}.`;
    const subject = asked?.schema ? { responseSchema: asked.schema } : { toolCallId: id };
    return { ...common, ...subject, reason: "input_required", message };
  }
  // Only a strategy's checkpoint has a schema of its own, and it has no call.
  const subject = asked?.schema ? { reason: "confirmation" } : { reason: "tool_call", toolCallId: id };
  return { ...common, ...subject, message: `Approve ${name}?`, responseSchema: APPROVAL };
}

/** The decisions in a request: its resume entries, and the results of its tool messages. */
export function decisionsIn(turn: Turn): Decision[] {
  const { resume = [], messages } = turn.input;
  const { pending, events } = turn.thread.state;
  const decisions = resume.filter((entry) => !isMoot(turn, entry)).map((entry) => toDecision(entry, events));
  for (const { id, needs } of pending) {
    const reply = messages.findLast(({ role, toolCallId }) => role === "tool" && toolCallId === id);
    // A message can answer a question, but never stands in for an approval.
    if (!reply || needs !== "answer" || decisions.some((decision) => decision.id === id)) continue;
    decisions.push(
      reply.error
        ? { id, action: "fail", reason: reply.error }
        : { id, action: "answer", value: fromContent(reply) },
    );
  }
  return decisions;
}

/** Whether an entry is about something that is over, and is passed over rather than refused. */
function isMoot({ thread, input }: Turn, { interruptId, status }: ResumeEntry): boolean {
  const { pending, events } = thread.state;
  const asked = askedIn(events, interruptId);
  if (!asked) return false;
  // Cancelling is a client's only way to be rid of an interrupt that expired, or that someone else decided.
  if (status === "cancelled") return hasExpired(asked) || !pending.some((item) => item.id === asked.id);
  if (asked.job) return false;
  // When a request is repeated, its own message or one from the inbox may have started the next run.
  const latest = input.messages.findLast(({ role }) => role === "user");
  return between(events, asked.seq).some(
    (event) => event.type === "run_start" && (event.messageId || messageIdOf(event.runId) === latest?.id),
  );
}

function toDecision(
  { interruptId, status, payload }: ResumeEntry,
  events: readonly DurableEvent[],
): Decision {
  const id = callIdOf(interruptId);
  if (status === "cancelled") return { id, action: "reject" };
  if (askedIn(events, interruptId)?.needs !== "approval") return { id, action: "answer", value: payload };
  if (!isObject(payload) || typeof payload.approved !== "boolean") {
    throw new SeleError("invalid_decision", `The payload for ${id} must be { approved: true or false }.`);
  }
  const { approved, editedArgs, reason } = payload;
  if (!approved) return { id, action: "reject", reason: typeof reason === "string" ? reason : undefined };
  return editedArgs === undefined ? { id, action: "approve" } : { id, action: "edit", input: editedArgs };
}
