// The outermost span of a stretch: why the run or the job went on, and how it came out.

import type { Attributes, Span, SpanContext } from "@opentelemetry/api";
import { type DurableEvent, type EventOf, MAIN } from "../../kernel/contracts/events.ts";
import { textPart } from "../../kernel/contracts/parts.ts";
import type { Recorded } from "../../kernel/fold/recorded.ts";
import { outputMessages } from "./attributes.ts";
import { addMark } from "./marks.ts";
import type { Fault, Spans } from "./spans.ts";

/** A job that is cancelled while it waits has a stretch that is only its end. */
export type Opening = EventOf<"run_start" | "run_resume" | "job_resume" | "job_end">;

/** A stretch is `lost` when it is over and no event says so. */
export type Ending =
  | EventOf<"run_pause" | "run_end" | "run_error" | "job_pause" | "job_end">
  | { type: "lost"; job?: string; error: Fault };

/** The events at which one stretch ends or another begins. */
const BOUNDARY = /^(run_|job_(resume|pause))/;

export function openRoot(
  spans: Spans,
  opening: Opening,
  events: readonly DurableEvent[],
  link?: SpanContext,
): Span {
  const { job } = opening;
  const earlier = events.slice(0, opening.seq - 1).filter((event) => event.job === job);
  const boundary = earlier.findLastIndex(({ type }) => BOUNDARY.test(type));
  const links = link && [{ context: link }];
  const span = job
    ? openJob(spans, job, events, boundary >= 0, links)
    : openRun(spans, opening, earlier, links);
  // What the stretch waited for was stored before it began, and perhaps by another process.
  if (opening.type !== "run_start")
    for (const event of earlier.slice(boundary + 1))
      if (event.type === "decision" || event.type === "wait_end") addMark(span, event);
  return span;
}

type Links = { context: SpanContext }[] | undefined;

function openJob(
  spans: Spans,
  id: string,
  events: readonly DurableEvent[],
  resumed: boolean,
  links: Links,
): Span {
  const name = events.filter((event) => event.type === "job_start").find((job) => job.id === id)?.name ?? "";
  const attributes = { "gen_ai.tool.name": name, "sele.job.id": id, "sele.job.resumed": resumed };
  return spans.start("run_job", name, { root: true, links, attributes });
}

function openRun(spans: Spans, opening: Opening, earlier: readonly DurableEvent[], links: Links): Span {
  const { name = MAIN } = spans.options;
  const start = [...earlier, opening].findLast((event) => event.type === "run_start");
  const trigger = triggerOf(opening);
  const attributes = {
    "gen_ai.agent.name": name,
    "sele.run.id": start?.runId,
    "sele.run.resumed": opening !== start,
    "sele.run.trigger": trigger,
    "sele.run.from_job": start?.fromJob,
  };
  // Whatever span is active when the thread wakes by itself has nothing to do with this run.
  return spans.start("invoke_agent", name, { root: trigger !== "call", links, attributes });
}

function triggerOf(opening: Opening): "call" | "message" | "job" | "wake" {
  if (!(opening as Recorded).unattended) return "call";
  if (opening.type !== "run_start") return "wake";
  return opening.fromJob ? "job" : "message";
}

/** The fault of the stretch itself, and that of the spans which it leaves open. A stop is no failure of its own. */
export function faultsOf(ending?: Ending): { own?: Fault; inner?: Fault } {
  if (ending?.type === "run_error" || ending?.type === "lost")
    return { own: ending.error, inner: ending.error };
  if (ending?.type === "run_end") return { inner: ending.reason && { code: ending.reason } };
  if (ending?.type !== "job_end" || ending.outcome === "done") return {};
  const fault = { code: `job_${ending.outcome}` };
  return { own: ending.outcome === "failed" ? fault : undefined, inner: fault };
}

export function closeRoot(spans: Spans, span: Span, ending?: Ending, fault?: Fault): void {
  if (ending) span.setAttributes(outcomeOf(ending));
  if (ending?.type === "run_end" && ending.result.status === "done")
    spans.record(span, () => outputMessages([textPart(ending.result.text)], "stop"));
  spans.end(span, fault);
}

function outcomeOf(ending: Ending): Attributes {
  switch (ending.type) {
    case "run_pause":
    case "run_end":
      return { "sele.run.status": ending.result.status, "sele.run.reason": ending.result.reason };
    case "job_pause":
      return { "sele.job.status": "paused" };
    case "job_end":
      return { "sele.job.status": ending.outcome };
    default:
      return { [ending.job ? "sele.job.status" : "sele.run.status"]: "failed" };
  }
}
