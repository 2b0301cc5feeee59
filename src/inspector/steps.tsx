/** @jsxImportSource preact */
// Each model call and tool call in order, with what it took. A model call opens to its request.

import type { ComponentChildren } from "preact";
import { useLayoutEffect, useMemo, useRef, useState } from "preact/hooks";
import { Code } from "../elements/ui/blocks.tsx";
import { Fold, Tag } from "../elements/ui/controls.tsx";
import { asText, cost, count, duration, onOneLine, parseJson } from "../elements/ui/format.ts";
import { Icon } from "../elements/ui/icon.tsx";
import type { DurableEvent, EventOf } from "../kernel/contracts/events.ts";
import { callsOf, textOf } from "../kernel/contracts/parts.ts";
import { cacheHits, type Spending } from "./figures.tsx";
import { ModelCall, type ModelEvent, titleOf } from "./model-call.tsx";
import { Paged } from "./paged.tsx";
import { eventsOf, type Subject } from "./subject.ts";

interface Step {
  event: ModelEvent | EventOf<"run_start" | "steer" | "rewind" | "usage" | "tool_result">;
  /** For a tool's result. One that did not run has no duration. */
  call?: { input: unknown; startedAt?: number };
}

function stepsOf(events: readonly DurableEvent[]): Step[] {
  const steps: Step[] = [];
  const calls = new Map<string, Step["call"]>();
  for (const event of events) {
    const made =
      event.type === "reply" ? callsOf(event.content) : event.type === "tool_call" ? [event.call] : [];
    for (const { id, input } of made) calls.set(id, { input });
    if (event.type === "tool_start") calls.set(event.id, { input: event.input, startedAt: event.time });
    else if (event.type === "tool_result") steps.push({ event, call: calls.get(event.id) });
    else if (
      ["reply", "compaction", "run_error", "run_start", "steer", "rewind", "usage"].includes(event.type)
    )
      steps.push({ event } as Step);
  }
  return steps;
}

export function Steps(subject: Subject) {
  const [open, setOpen] = useState<ModelEvent>();
  const list = useRef<HTMLElement>(null);
  const opened = useRef<number | undefined>(undefined);
  // Back from a call, the reader is where they were.
  useLayoutEffect(() => {
    if (!open) list.current?.querySelector<HTMLElement>(`[data-seq="${opened.current}"]`)?.focus();
    opened.current = open?.seq;
  }, [open]);

  const rows = useMemo(() => {
    const steps = stepsOf(eventsOf(subject));
    if (!steps.length) return <p class="aside">Model calls and tool calls show here.</p>;
    return (
      <Paged class="steps" rows={steps}>
        {(step) => <li key={step.event.seq}>{draw(step, setOpen)}</li>}
      </Paged>
    );
  }, [subject.state.events]);

  return (
    <>
      <section ref={list} hidden={Boolean(open)}>
        {rows}
      </section>
      {open && <ModelCall key={open.seq} subject={subject} event={open} onBack={() => setOpen(undefined)} />}
    </>
  );
}

function draw({ event, call }: Step, onOpen: (event: ModelEvent) => void): ComponentChildren {
  const seq = <small class="seq">{event.seq}</small>;
  const agent = event.agent !== "main" && <Tag>{event.agent}</Tag>;
  switch (event.type) {
    case "run_start":
    case "steer": {
      const text = event.type === "steer" ? event.text : textOf(event.content);
      const summary = (
        <>
          {seq} <Icon name="chat" /> <b class="excerpt grow">{text.slice(0, 240)}</b>
        </>
      );
      return <Fold summary={summary}>{() => <Code text={text} />}</Fold>;
    }
    case "rewind":
      return (
        <div class="line aside">
          {seq} <Icon name="reload" /> Taken back from event {event.from}
        </div>
      );
    case "usage":
      return (
        <div class="line aside">
          {seq} <Icon name="thought" /> <span>Billed, but not kept: {spendingOf(event)}</span>
        </div>
      );
    case "tool_result": {
      const text = textOf(event.content);
      const summary = (
        <>
          {seq} <Icon name="tool" /> <code class="name">{event.name}</code> {agent}
          <span class="excerpt grow">{onOneLine(call?.input)}</span>
          {event.isError && <Tag tone="bad">{event.outcome ?? "failed"}</Tag>}
          {call?.startedAt !== undefined && (
            <small class="amount">{duration(event.time - call.startedAt)}</small>
          )}
        </>
      );
      return (
        <Fold summary={summary}>
          {() => (
            <>
              <Code text={asText(call?.input, 2)} />
              <Code text={asText(parseJson(text) ?? text, 2)} />
            </>
          )}
        </Fold>
      );
    }
    default:
      return (
        <button type="button" class="line model" data-seq={event.seq} onClick={() => onOpen(event)}>
          {seq} <Icon name={event.type === "run_error" ? "warning" : "thought"} />
          <span class="grow">
            <span class="title">
              <span class={event.type === "run_error" ? "excerpt bad" : "excerpt"}>{titleOf(event)}</span>{" "}
              {agent}
            </span>
            <small>{event.type === "run_error" ? event.error.code : spendingOf(event)}</small>
          </span>
          {"duration" in event && <small class="amount">{duration(event.duration)}</small>}
          <Icon name="chevron" />
        </button>
      );
  }
}

function spendingOf({ usage, cost: spent }: Spending): string {
  const facts = [
    usage ? `${count(usage.inputTokens)} in · ${count(usage.outputTokens)} out` : "No tokens reported",
    usage?.cacheReadTokens && `${cacheHits(usage)} cached`,
    spent !== undefined && `cost\u00a0${cost(spent)}`,
  ];
  return facts.filter(Boolean).join(" · ");
}
