// Events and requests as sentences. Two that read the same count as the same, and a difference shows both.

import type { Message, Part, ToolCall, ToolSpec } from "../../kernel/contracts/model.ts";
import { callsOf, textOf } from "../../kernel/contracts/parts.ts";
import type { Recorded } from "../../kernel/fold/recorded.ts";

/** Something that today's code does otherwise than the recorded thread. */
export interface Difference {
  /** The recorded event at which it shows. */
  seq: number;
  /**
   * A tool's `call`, `approval` or `result`; a `reply` in words; a strategy's `step`, or a `prompt` that it wrote; how
   * a run or a job `end`s. With `recorder()`, also a request's `system`, `tools` or `messages`.
   */
  kind:
    | "call"
    | "approval"
    | "result"
    | "reply"
    | "step"
    | "prompt"
    | "end"
    | "system"
    | "tools"
    | "messages";
  expected: string;
  got: string;
}

/** The order of an object's keys is no difference. */
const json = (value: unknown): string =>
  JSON.stringify(value, (_, item) =>
    item?.constructor === Object
      ? Object.fromEntries(Object.entries(item).sort(([a], [b]) => (a < b ? -1 : 1)))
      : item,
  );

export const callText = ({ name, input }: Pick<ToolCall, "name" | "input">): string =>
  `${name}(${json(input)})`;

function partText(part: Part): string {
  if (part.type === "file") return `[${part.name ?? part.mediaType}, ${part.data.length} characters]`;
  if (part.type === "tool-call") return callText(part);
  if (part.type !== "tool-result") return textOf([part]);
  // Whether a call had started when its run was stopped is a matter of timing.
  return part.outcome === "unknown" || part.outcome === "not_run" ? "[no result]" : partsText(part.content);
}

const partsText = (parts: readonly Part[]): string => parts.map(partText).filter(Boolean).join("\n");

export function messageText({ role, content }: Message): string {
  const text = partsText(content);
  return text && `${role}: ${text}`;
}

export const toolText = ({ name, description, input }: ToolSpec): string =>
  `${name}: ${description} ${json(input)}`;

export function describe(event: Recorded): string {
  switch (event.type) {
    case "run_start":
      return `a run of the strategy ${event.strategy}`;
    case "reply": {
      const calls = callsOf(event.content).map(callText).join(", ");
      return calls ? `the model calls ${calls}` : `the model says: ${textOf(event.content)}`;
    }
    case "message":
      return `the model is told: ${partsText(event.message.content)}`;
    case "scope_start":
      if (event.content) return `${event.agent} is asked: ${partsText(event.content)}`;
      return event.callId
        ? "the tool takes steps"
        : `the branch ${event.step}`.replace(/ \d+$/, "es of a map");
    case "tool_call":
      return `a step calls ${callText(event.call)}`;
    case "pending":
      return `${callText(event)} waits for an ${event.needs}${event.role ? ` by ${event.role}` : ""}`;
    case "tool_start":
      return `${callText(event)} runs`;
    case "job_start":
      return `${callText(event)} starts a job`;
    case "tool_result":
      return `${event.name} ${event.isError ? "fails" : "gives"}: ${partsText(event.content)}`;
    case "inbox":
      return `the job gives: ${partsText(event.content.slice(1))}`;
    case "record":
      return `the step ${event.name}`;
    case "wait": {
      const time = event.until === undefined ? "" : ` of ${Math.round((event.until - event.time) / 1000)} s`;
      return event.signal === undefined ? `a sleep${time}` : `a wait${time} for ${event.signal}`;
    }
    case "run_end":
      if (event.reason) return `the run stops with ${event.reason}`;
      return `the run is done: ${event.output === undefined ? event.result.text : json(event.output)}`;
    case "run_error":
      return `the run fails with ${event.error.code}: ${event.error.message}`;
    case "job_end":
      return `the job is ${event.outcome}`;
    default: {
      const { type, seq, time, agent, scope, step, job, joined, threadId, owner, ...fields } = event;
      return `a ${type} event ${json(fields)}`;
    }
  }
}

/** Events of one shape can stand for each other, though they may read otherwise. */
export function shapeOf(event: Recorded): string {
  if (event.type === "tool_call") return `tool_call ${event.call.name}`;
  if (event.type === "record") return `record ${event.name}`;
  if (event.type === "pending") return `pending ${event.name} ${event.needs}`;
  if (event.type === "wait") return `wait ${event.signal}`;
  if (event.type === "step_failed") return `step_failed ${event.kind}`;
  if (event.type === "message") return `message ${event.source} ${event.step === undefined}`;
  if (event.type === "scope_end") return `scope_end ${Boolean(event.error)}`;
  if (event.type === "tool_result") return `tool_result ${event.unfinished}`;
  const isBranch = event.type === "scope_start" && !event.callId && typeof event.step === "string";
  return isBranch ? `branch ${event.step}` : event.type;
}

/** Whether two events of one shape differ only in what a replay cannot be held to. */
export function isAlike(a: Recorded, b: Recorded): boolean {
  // A handler conceals the message of an error, and a guard may reword it.
  if (a.type === "run_error" && b.type === "run_error") return a.error.code === b.error.code;
  if (a.type !== "wait" || b.type !== "wait") return false;
  // The end of a wait and the time of its event are two readings of the clock.
  return Math.abs(Number(a.until) - a.time - (Number(b.until) - b.time)) < 500;
}

export function kindOf(...events: (Recorded | undefined)[]): Difference["kind"] {
  const has = (...types: string[]) => events.some((event) => types.includes(event?.type as string));
  if (has("pending")) return "approval";
  if (has("tool_call", "tool_start", "job_start")) return "call";
  if (has("tool_result", "inbox")) return "result";
  if (events.some((event) => event?.type === "reply" && callsOf(event.content).length)) return "call";
  if (events[0]?.type !== events[1]?.type)
    return has("run_error") || events.some((event) => event?.type === "run_end" && event.reason)
      ? "end"
      : "step";
  if (has("message", "scope_start")) return "prompt";
  return has("reply") ? "reply" : has("run_end", "run_error", "job_end") ? "end" : "step";
}

const SHOWN = 300;
const BEFORE = 80;

/** Long texts are cut to where they begin to differ. */
export function excerpts(expected: string, got: string): Pick<Difference, "expected" | "got"> {
  let same = 0;
  while (same < expected.length && expected[same] === got[same]) same++;
  const from = same > SHOWN - BEFORE ? same - BEFORE : 0;
  const cut = (text: string) =>
    `${from ? "…" : ""}${text.slice(from, from + SHOWN)}${text.length > from + SHOWN ? "…" : ""}`.toWellFormed();
  return { expected: cut(expected), got: cut(got) };
}
