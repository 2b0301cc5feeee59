/** @jsxImportSource preact */
// One model call: exactly what was sent, how that differs from the call before, and what came back.

import { useLayoutEffect, useRef, useState } from "preact/hooks";
import { Code, Diff } from "../elements/ui/blocks.tsx";
import { CopyButton, Fold, IconButton, Notice, Tag, type Tone } from "../elements/ui/controls.tsx";
import { asText, count, fileSize } from "../elements/ui/format.ts";
import { useLoaded } from "../elements/ui/hooks.ts";
import { messageOf } from "../kernel/base/errors.ts";
import type { EventOf } from "../kernel/contracts/events.ts";
import type { Message, Part } from "../kernel/contracts/model.ts";
import { callsOf, textOf } from "../kernel/contracts/parts.ts";
import type { SentRequest } from "../testing/request-at.ts";
import { changedLines } from "./changed-lines.ts";
import { changesBetween } from "./changes.ts";
import { Figures } from "./figures.tsx";
import { Paged } from "./paged.tsx";
import { eventsOf, type Subject } from "./subject.ts";

export type ModelEvent = EventOf<"reply" | "compaction" | "run_error">;

export function titleOf(event: ModelEvent): string {
  if (event.type !== "reply") return event.type === "compaction" ? "Summary" : "The run failed";
  const names = callsOf(event.content).map(({ name }) => name);
  return names.length
    ? `Calls ${[...new Set(names)].join(", ")}`
    : textOf(event.content).slice(0, 240) || "No text";
}

/** The call before in the same conversation, or else by the same agent. */
function replyBefore(subject: Subject, { seq, scope, agent }: ModelEvent): number | undefined {
  const replies = eventsOf(subject).filter((event) => event.type === "reply" && event.seq < seq);
  return (
    replies.findLast((each) => each.scope === scope) ?? replies.findLast((each) => each.agent === agent)
  )?.seq;
}

/** The state has no requests, so a live thread is exported for them, once for all the calls that it has so far. */
const exports = new WeakMap<object, Awaited<ReturnType<Subject["thread"]["export"]>>>();

async function requestsOf(subject: Subject, event: ModelEvent) {
  const { requestAt } = await import("../testing/request-at.ts");
  const { events } = subject.state;
  const exported = subject.exported ?? exports.get(events) ?? (await subject.thread.export());
  exports.set(events, exported);
  const request = await requestAt(exported, event.seq);
  const seq = event.type === "compaction" ? undefined : replyBefore(subject, event);
  // The recorder may have been added since.
  const earlier = seq && (await requestAt(exported, seq).catch(() => undefined));
  return { request, before: earlier ? { seq, request: earlier } : undefined };
}

export function ModelCall({
  subject,
  event,
  onBack,
}: {
  subject: Subject;
  event: ModelEvent;
  onBack(): void;
}) {
  const { value, error } = useLoaded(() => requestsOf(subject, event), []);
  const [whole, setWhole] = useState(false);
  const head = useRef<HTMLDivElement>(null);
  useLayoutEffect(() => head.current?.querySelector("button")?.focus(), []);
  const { request, before } = value ?? {};

  return (
    <>
      <section>
        <div ref={head} class="view-head">
          <IconButton icon="back" label="All steps" onClick={onBack} />
          <h2>
            Event {event.seq}{" "}
            <small>
              {[event.type !== "run_error" && event.model, event.agent].filter(Boolean).join(" · ")}
            </small>
          </h2>
        </div>
        {event.type === "run_error" ? (
          <Notice title={event.error.code} icon="warning">
            <p>{event.error.message}</p>
          </Notice>
        ) : (
          <Figures usage={event.usage} cost={event.cost} duration={event.duration} />
        )}
      </section>
      <section>
        <div class="view-head">
          <h2>Request</h2>
          {before && (
            <div class="switch">
              <button type="button" aria-pressed={!whole} onClick={() => setWhole(false)}>
                Changes
              </button>
              <button type="button" aria-pressed={whole} onClick={() => setWhole(true)}>
                Whole
              </button>
            </div>
          )}
          {request && <CopyButton text={asText(request, 2)} label="Copy the request as JSON" />}
        </div>
        {error !== undefined && <p class="aside">{messageOf(error)}</p>}
        {request &&
          (before && !whole ? <Changes before={before} after={request} /> : <Request request={request} />)}
      </section>
      {event.type !== "run_error" && (
        <section>
          <h2>
            Reply <small>{event.type === "reply" && `stop: ${event.stop}`}</small>
          </h2>
          <Code text={event.type === "reply" ? spelled(event.content) : event.text} />
        </section>
      )}
    </>
  );
}

function spelled(parts: readonly Part[]): string {
  const spell = (part: Part): string => {
    switch (part.type) {
      case "text":
        return part.text;
      case "reasoning":
        return `[reasoning]\n${part.text}`;
      case "file":
        return `[file ${part.name ?? ""} ${part.mediaType}, ${fileSize(part.data.length * 0.75)}]`;
      case "tool-call":
        return `[call ${part.id}] ${part.name} ${asText(part.input, 2)}`;
      case "tool-result":
        return `[${part.isError ? "error" : "result"} ${part.id}]\n${spelled(part.content)}`;
      default:
        return asText(part, 2);
    }
  };
  return parts.map(spell).join("\n\n");
}

/** A named piece of a request, which opens to its text. */
function Piece({
  name,
  text,
  tag,
  tone,
  open,
}: {
  name: string;
  text: string;
  tag?: string;
  tone?: Tone;
  open?: boolean;
}) {
  const summary = (
    <>
      <b class="name">{name}</b> <span class="excerpt grow">{text.slice(0, 240)}</span>
      {tag && <Tag tone={tone}>{tag}</Tag>}
    </>
  );
  return (
    <Fold summary={summary} open={open}>
      {() => <Code text={text} />}
    </Fold>
  );
}

function Messages({
  messages,
  ...marks
}: {
  messages: readonly Message[];
  tag?: string;
  tone?: Tone;
  open?: boolean;
}) {
  return (
    <Paged class="pieces" rows={[...messages.entries()]}>
      {([index, { role, content }]) => (
        <li key={index}>
          <Piece name={role} text={spelled(content)} {...marks} />
        </li>
      )}
    </Paged>
  );
}

const Request = ({ request: { system, tools, messages, output } }: { request: SentRequest }) => (
  <div class="pieces">
    <Piece name="system" text={system} open={Boolean(system)} />
    <Fold summary={<b class="name grow">tools ({tools.length})</b>}>
      {tools.length > 0 &&
        (() =>
          tools.map(({ name, description, input }) => (
            <Piece key={name} name={name} text={`${description}\n\n${asText(input, 2)}`} />
          )))}
    </Fold>
    {output && <Piece name="output" text={asText(output, 2)} />}
    <Messages messages={messages} />
  </div>
);

const Changed = ({ name, before, after }: { name: string; before: unknown; after: unknown }) => (
  <Fold
    open
    summary={
      <>
        <b class="name grow">{name}</b>{" "}
        <Tag tone="active">
          {before === undefined ? "added" : after === undefined ? "removed" : "changed"}
        </Tag>
      </>
    }
  >
    {() => <Diff lines={changedLines(asText(before, 2), asText(after, 2))} />}
  </Fold>
);

function Changes({
  before: { seq, request: before },
  after,
}: {
  before: { seq?: number; request: SentRequest };
  after: SentRequest;
}) {
  const { system, output, tools, kept, removed, added, onlyGrew } = changesBetween(before, after);
  return (
    <>
      <p class="aside">
        {onlyGrew
          ? `It starts with all of the request of event ${seq}, so a prompt cache can serve that part.`
          : `It does not start with the request of event ${seq}, so a prompt cache serves only what comes before the first change.`}{" "}
        Unchanged messages: {count(kept)}.
      </p>
      <div class="pieces">
        {tools.map((tool) => (
          <Changed key={tool.name} {...tool} before={tool.before} after={tool.after} />
        ))}
        {system && <Changed name="system" before={before.system} after={after.system} />}
        {output && <Changed name="output" before={before.output} after={after.output} />}
        <Messages messages={removed} tag="removed" tone="bad" />
        <Messages messages={added} tag="added" tone="good" open={added.length < 5} />
      </div>
    </>
  );
}
