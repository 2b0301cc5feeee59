// What a tool gives, as the events that are stored for it.

import { demandInput } from "../base/checks.ts";
import { messageOf } from "../base/errors.ts";
import { jsonForm, toJson } from "../base/json.ts";
import { hasItsFields } from "../contracts/event-fields.ts";
import type { StrategyEvent } from "../contracts/events.ts";
import type { FilePart, TextPart } from "../contracts/model.ts";
import { type Outcome, ToolError } from "../contracts/outcome.ts";
import { inputParts, isWhole, textPart } from "../contracts/parts.ts";
import type { Tool } from "../contracts/tool.ts";
import type { CallRecord } from "../fold/call-record.ts";
import { NOT_RUN } from "../fold/conversation.ts";
import type { Entry } from "../fold/recorded.ts";

export type ResultEntry = Extract<Entry, { type: "tool_result" }>;

const MAX_ERROR_LENGTH = 2000;
const EMITTED = ["todos", "plan", "plan_step", "trial", "score", "reflection", "tree_node", "custom"];

export const CHECK_FIRST = "so its outcome is unknown. Check its effect before you repeat it.";
export const INTERRUPTED = `This call was interrupted while it ran, ${CHECK_FIRST}`;

/** The history keeps a call as it was made, so its result has to tell of an edit. */
export const editNote = ({ approval, input }: CallRecord): string =>
  approval?.action === "edit" ? `\n[The user edited the input to: ${JSON.stringify(input)}]` : "";

/** A `ToolError` brings its own outcome. */
export const errorResult = (id: string, error: unknown, outcome: Outcome = "failed"): ResultEntry => ({
  type: "tool_result",
  id,
  content: [textPart(messageOf(error).slice(0, MAX_ERROR_LENGTH))],
  isError: true,
  outcome: error instanceof ToolError ? error.outcome : outcome,
});

/** The result of a call that can have none of its own. */
export const closeCall = ({ id, agent, scope, started }: CallRecord): Entry => ({
  ...(started ? errorResult(id, INTERRUPTED, "unknown") : errorResult(id, NOT_RUN, "not_run")),
  agent,
  scope,
});

/** A tool that has returned has done its work. If its result cannot be shown, the model is told that it ran. */
export function toolOutput(
  id: string,
  { name, toModel }: Tool,
  value: unknown,
  report: (error: unknown) => void,
): ResultEntry {
  try {
    if (!toModel) return valueResult(id, value);
    return {
      ...valueResult(id, toModel(value as never)),
      value: jsonForm(JSON.parse(toJson(value) ?? "null")),
    };
  } catch (error) {
    report(error);
    return errorResult(
      id,
      `${name} ran and succeeded, so do not repeat it. Its result cannot be shown: ${messageOf(error)}`,
    );
  }
}

export function valueResult(id: string, value: unknown): ResultEntry {
  const list = (Array.isArray(value) ? value : [value]) as (TextPart | FilePart)[];
  if (list.length && list.every(isPart)) {
    return {
      type: "tool_result",
      id,
      content: list.some(({ type }) => type === "file") ? inputParts(list) : jsonForm(list),
    };
  }
  const json = typeof value === "string" ? undefined : toJson(value);
  const text = json ?? (typeof value === "string" ? value : "");
  return { type: "tool_result", id, content: [textPart(text)], json: json ? true : undefined };
}

/** Data that merely resembles a part has other keys too, which would be lost. */
const isPart = (part: TextPart | FilePart): boolean =>
  (part?.type === "file" || (part?.type === "text" && Object.keys(part).length === 2)) && isWhole(part);

/** A copy of an event that a strategy or a tool emits. Any other kind, once stored, would spoil the thread. */
export function checkEmitted(event: StrategyEvent): StrategyEvent {
  demandInput(
    EMITTED.includes(event?.type) && hasItsFields(event),
    `emit takes a whole event of one of these types: ${EMITTED.join(", ")}.`,
  );
  return jsonForm({ ...event, agent: undefined, scope: undefined, job: undefined, step: undefined });
}
