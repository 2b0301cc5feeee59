// A thread's events as turns, each with what one assistant message shows. This is far less than the timeline holds,
// and a page that has useChat should not have to load that too.

import type { DurableEvent, EventOf } from "../../kernel/contracts/events.ts";
import type { Part } from "../../kernel/contracts/model.ts";
import type { Result } from "../../kernel/contracts/result.ts";
import { standingEvents } from "../../kernel/fold/kept.ts";
import { enclosingCall } from "../../kernel/fold/paths.ts";
import { messageIdOf } from "../../protocols/client-turns.ts";

export interface Call {
  type: "call";
  id: string;
  name: string;
  input: unknown;
  /** A subagent, a script or a job made it. Such a call is shown only once it needs a person or the page. */
  isInner?: boolean;
  isCheckpoint?: boolean;
  isStarted?: boolean;
  decision?: EventOf<"decision">["decision"];
  result?: EventOf<"tool_result">;
}

export type Row = Call | { type: "reply"; content: readonly Part[] } | { type: "steer"; text: string };

/** One run. */
export interface Turn {
  start: EventOf<"run_start">;
  /** Absent if the run answers a job. */
  userId?: string;
  replyId: string;
  rows: Row[];
  /** Once it has ended. */
  result?: Result;
}

export function turnsOf(events: readonly DurableEvent[]): Turn[] {
  const turns: Turn[] = [];
  const jobs = new Map<string, Turn>();
  const calls = new Map<string, Call>();
  const unshown = new Set<Call>();

  for (const event of standingEvents(events)) {
    if (event.type === "run_start") {
      const userId = event.fromJob ? undefined : messageIdOf(event.messageId ?? event.runId);
      turns.push({ start: event, userId, replyId: `sele-${event.seq}`, rows: [] });
    }
    const turn = event.job ? jobs.get(event.job) : turns.at(-1);
    if (!turn) continue;
    const open = ({ id, name, input }: Pick<Call, "id" | "name" | "input">, isCheckpoint?: boolean): Call => {
      const isInner = Boolean(event.job || enclosingCall(event.scope));
      const call: Call = { type: "call", id, name, input, isInner, isCheckpoint };
      calls.set(id, call);
      if (isInner) unshown.add(call);
      else turn.rows.push(call);
      return call;
    };

    switch (event.type) {
      case "steer":
        turn.rows.push({ type: "steer", text: event.text });
        break;
      case "message":
        if (event.source === "answer" && !event.scope) turn.rows.push({ ...event.message, type: "reply" });
        break;
      case "reply":
        // The text in a strategy's branches is working, not conversation.
        if (!event.scope) turn.rows.push(event);
        for (const part of event.content) if (part.type === "tool-call") open(part);
        break;
      case "tool_call":
        open(event.call);
        break;
      case "pending": {
        const call = calls.get(event.id) ?? open(event, true);
        call.input = event.input;
        if (unshown.delete(call)) turn.rows.push(call);
        break;
      }
      case "decision": {
        const { decision } = event;
        const call = calls.get(decision.id) ?? {};
        if (decision.action === "edit") Object.assign(call, { decision, input: decision.input });
        else if (decision.action !== "answer" || (call as Call).isCheckpoint)
          Object.assign(call, { decision });
        break;
      }
      case "tool_start":
        Object.assign(calls.get(event.id) ?? {}, { isStarted: true });
        break;
      case "tool_result":
        Object.assign(calls.get(event.id) ?? {}, { result: event });
        break;
      case "job_start":
        jobs.set(event.id, turn);
        break;
      case "run_resume":
      case "run_end":
        turn.result = event.type === "run_end" ? event.result : undefined;
        break;
    }
  }
  return turns;
}
