// Tracing an agent: each stretch of a run or a job gets spans of its own, and hears only its own events.

import type { SpanContext } from "@opentelemetry/api";
import { checkOptions, misconfigured } from "../../kernel/base/checks.ts";
import type { Agent } from "../../kernel/contracts/agent.ts";
import type { Address } from "../../kernel/contracts/events.ts";
import type { Thread } from "../../kernel/contracts/thread.ts";
import { addMark } from "./marks.ts";
import type { Ending, Opening } from "./root.ts";
import { Spans, type TraceOptions } from "./spans.ts";
import { StretchTrace } from "./stretch-trace.ts";

/** A job may end in another process, which this one never hears of. So only the latest jobs' spans are remembered. */
const MAX_LINKS = 10_000;

const keyOf = ({ owner, threadId }: Address, job?: string): string => JSON.stringify([owner, threadId, job]);

/**
 * Makes spans for an agent's runs, jobs, model calls, tools and subagents. Returns the function that stops this.
 *
 * @example
 * traceAgent(agent, { tracer: trace.getTracer("my-app"), provider: "anthropic" });
 */
export function traceAgent(agent: Pick<Agent, "on" | "thread">, options: TraceOptions): () => void {
  if (typeof options?.tracer?.startSpan !== "function") {
    throw misconfigured('traceAgent needs a tracer, such as trace.getTracer("my-app").');
  }
  checkOptions("traceAgent", options, ["tracer", "content", "name", "provider"]);
  const open = new Map<string, { trace: StretchTrace; unwatch: () => void }>();
  /** By job: the span of the call that started it, and once it has ended, its own last span. */
  const links = new Map<string, SpanContext>();

  function remember(key: string, context: SpanContext): void {
    links.set(key, context);
    if (links.size > MAX_LINKS) links.delete(links.keys().next().value as string);
  }

  function begin(opening: Opening): StretchTrace {
    const { threadId, owner, job } = opening;
    const key = keyOf(opening, job);
    const lose = (code: string) => close(key, { type: "lost", job, error: { code } });
    lose("store_error");

    const fromJob = opening.type === "run_start" ? opening.fromJob : undefined;
    const link = links.get(keyOf(opening, job ?? fromJob));
    if (fromJob) links.delete(keyOf(opening, fromJob));
    const thread = agent.thread(threadId, { owner });
    const trace = new StretchTrace(new Spans(options, threadId), opening, thread.state, link);
    open.set(key, { trace, unwatch: watch(thread, job, trace, lose) });
    return trace;
  }

  function close(key: string, ending?: Ending): void {
    const stretch = open.get(key);
    open.delete(key);
    stretch?.unwatch();
    stretch?.trace.close(ending);
  }

  const unlisten = agent.on("*", (event) => {
    const key = keyOf(event, event.job);
    const trace = open.get(key)?.trace;
    switch (event.type) {
      case "run_start":
      case "run_resume":
      case "job_resume":
        return begin(event);
      case "job_start":
        if (trace) remember(keyOf(event, event.id), trace.tool(event).spanContext());
        return trace?.hear(event);
      case "job_end":
        remember(key, (trace ?? begin(event)).root.spanContext());
        return close(key, event);
      case "run_pause":
      case "run_end":
      case "run_error":
      case "job_pause":
        return close(key, event);
      default:
        return trace?.hear(event);
    }
  });
  return () => {
    unlisten();
    for (const key of open.keys()) close(key);
  };
}

/** Follows what only the thread can tell: what other processes store, and that a stretch is over with no event. */
function watch(thread: Thread, job: string | undefined, trace: StretchTrace, lose: (code: string) => void) {
  const stops = [
    thread.on("*", (event) => {
      if (event.job !== job) return;
      if (event.type === "decision" || event.type === "wait_end") addMark(trace.root, event);
      // A job that could not store its outcome is taken up again, here or elsewhere.
      else if (event.type === "job_resume") lose("store_error");
    }),
    thread.subscribe(({ status, jobs, error }) => {
      if (job ? error?.code === "store_error" : status !== "running") lose("store_error");
      else if (job && !jobs.some(({ id }) => id === job)) lose("job_cancelled");
    }),
  ];
  return () => {
    for (const stop of stops) stop();
  };
}
