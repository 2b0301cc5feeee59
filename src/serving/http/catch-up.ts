// A stream opens by telling each reply from its start. This turns that into just the deltas which the client has
// not had, so that a listener who joins the text sees no trace of a broken connection.

import type { EventOf, LiveEvent, ThreadEvent } from "../../kernel/contracts/events.ts";
import { restOf } from "../../kernel/observe/reconcile.ts";

type Delta = EventOf<"reasoning" | "text" | "tool_input">;
type Retry = EventOf<"retry">;

/** A model call so far: one delta for its reasoning, one for its text and one for each call, and why it is slow. */
interface Written {
  source: Pick<LiveEvent, "threadId" | "owner" | "agent" | "scope" | "step" | "job">;
  deltas: Map<string, Delta>;
  retry?: Retry;
}

export class CatchUp {
  /** Both by scope. */
  readonly #had = new Map<string, Written>();
  readonly #written = new Map<string, Written>();

  /** `had` is what the client knows of the replies in progress, as a view retells it. */
  constructor(had: readonly LiveEvent[]) {
    for (const event of had) add(this.#had, event);
  }

  /** What to pass on in place of an event that comes before the stream's first status. */
  take(event: ThreadEvent): ThreadEvent[] {
    if (event.seq === undefined) {
      add(this.#written, event);
      return [];
    }
    if (event.type === "reply")
      return [...this.#missing(wholeReply(event, this.#had.get(event.scope))), event];
    // As in the view, a reply that its run or job left unfinished is gone.
    if (!/^(run_|job_pause|job_end)/.test(event.type)) return [event];
    const ended = [...this.#had.values()].filter(({ source }) => source.job === event.job);
    return [...ended.flatMap(({ source }) => this.#missing(blank(source))), event];
  }

  /** The client's retries that the server no longer has. */
  endedRetries(): Retry[] {
    return [...this.#had].flatMap(([scope, { retry }]) =>
      retry && !this.#written.get(scope)?.retry ? retry : [],
    );
  }

  /** The deltas of the replies in progress, and a reset for each that the server no longer has. */
  finish(): LiveEvent[] {
    const abandoned = [...this.#had].flatMap(([scope, { source }]) =>
      this.#written.has(scope) ? [] : blank(source),
    );
    return [...abandoned, ...this.#written.values()].flatMap((written) => this.#missing(written));
  }

  #missing({ source, deltas, retry }: Written): LiveEvent[] {
    const had = this.#had.get(source.scope) ?? blank(source);
    this.#had.delete(source.scope);
    const restFor = (key: string) => restOf(deltas.get(key)?.text ?? "", had.deltas.get(key)?.text);
    const continues = [...had.deltas.keys()].every((key) => restFor(key) !== undefined);

    const events: LiveEvent[] = continues ? [] : [{ ...source, type: "reset" }];
    for (const [key, delta] of deltas) {
      const text = continues ? (restFor(key) as string) : delta.text;
      // A call's first delta names it, and may have no text.
      const isNewCall = delta.type === "tool_input" && !(continues && had.deltas.has(key));
      if (text || isNewCall) events.push({ ...delta, text });
    }
    if (retry && (events.length || JSON.stringify(retry) !== JSON.stringify(had.retry))) events.push(retry);
    return events;
  }
}

function blank({ threadId, owner, agent, scope, step, job }: Written["source"]): Written {
  return { source: { threadId, owner, agent, scope, step, ...(job && { job }) }, deltas: new Map() };
}

function add(all: Map<string, Written>, event: LiveEvent): void {
  const written = all.get(event.scope) ?? blank(event);
  all.set(event.scope, written);
  if (event.type === "retry") written.retry = event;
  if (!("text" in event)) return;
  const key = event.type === "tool_input" ? `call ${event.id}` : event.type;
  const text = (written.deltas.get(key)?.text ?? "") + event.text;
  written.deltas.set(key, { ...event, ...written.source, text });
}

/** A stored call no longer has the text that the model wrote, so those deltas stay as far as they had come. */
function wholeReply(event: EventOf<"reply">, had?: Written): Written {
  const written = blank(event);
  const all = new Map([[event.scope, written]]);
  for (const part of event.content) {
    if (part.type === "text" || part.type === "reasoning")
      add(all, { ...written.source, type: part.type, text: part.text });
    const delta = part.type === "tool-call" && had?.deltas.get(`call ${part.id}`);
    if (delta) add(all, delta);
  }
  return written;
}
