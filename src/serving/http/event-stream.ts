// What one reader is told of a thread, as the frames of an event stream.

import { ignore } from "../../kernel/base/async.ts";
import { type DurableEvent, opensRun, type ThreadEvent } from "../../kernel/contracts/events.ts";
import type { ThreadState, ThreadStatus } from "../../kernel/contracts/state.ts";
import type { Thread } from "../../kernel/contracts/thread.ts";
import { summaryOf } from "../../kernel/fold/state.ts";
import { publicView } from "./errors.ts";
import { oneOf, optional } from "./fields.ts";
import { between, type OpenThread, seqOf } from "./past.ts";
import type { Permit } from "./permit.ts";
import { loadFor, mayLack, type Place, placeIn, positionOf } from "./place.ts";
import { eventId, isRunning, type Status } from "./protocol.ts";
import { sseResponse } from "./sse.ts";

/** A reader this many characters of live events behind is let go. It comes back, and reads the journal. */
const MAX_BACKLOG = 1024 * 1024;
const CHUNK = 64 * 1024;

const CLEAR = "event: clear\nid: 0\ndata: {}\n\n";

/** A stored event is in memory anyway, so it waits as it is, and costs nothing until it is read. */
type Item = string | DurableEvent | { earlier: DurableEvent };

/** The events that a reader lacks, the reply in progress, the status, and from then on whatever happens. */
export class EventStream {
  /** Where the reader stands once it has all that `next` has given. */
  readonly place: Place;
  readonly permit?: Permit;

  readonly #thread: Thread;
  #queue: Item[] = [];
  #taken = 0;
  #backlog = 0;
  #seq: number;
  #status?: ThreadStatus;
  #ended = false;
  #wake = ignore;
  readonly #cleanups: (() => void)[] = [];

  /** The thread must have come from `loadFor`. Unless it is `endless`, the stream ends when nothing is running. */
  constructor(thread: Thread, place: Place, permit?: Permit, endless = true) {
    this.permit = permit;
    this.#thread = thread;
    this.#seq = seqOf(thread.state);
    this.place = { ...place };
    this.#addMissed();
    this.onEnd(thread.on("*", (event) => this.#addEvent(event)));
    this.onEnd(
      thread.subscribe((state) => {
        this.#addStatus(state);
        if (!endless && !isRunning(state.status)) this.end();
      }),
    );
  }

  /** Waits for more frames, and gives the empty text once the stream has ended and all is read. */
  async next(): Promise<string> {
    while (!this.#queue.length && !this.#ended) await new Promise<void>((resolve) => (this.#wake = resolve));
    // A reader that is cut off comes back with its latest token, and is refused if that is no better.
    if (this.#queue.length && this.permit && !(await this.permit.holds())) {
      this.end();
      return "";
    }
    let text = "";
    while (this.#taken < this.#queue.length && text.length < CHUNK) {
      const item = this.#queue[this.#taken++] as Item;
      if (item === CLEAR) this.place.lastId = "0";
      else if (typeof item !== "string" && "seq" in item) this.place.lastId = eventId(item);
      this.#backlog -= weightOf(item);
      if (typeof item === "string") text += item;
      else text += "seq" in item ? frameOf(item) : namedFrame("earlier", publicView(item.earlier));
    }
    if (this.#taken * 2 >= this.#queue.length)
      [this.#queue, this.#taken] = [this.#queue.slice(this.#taken), 0];
    return text;
  }

  /** Adds a frame that is about the stream, not the thread. */
  tell(kind: string, data: object): void {
    this.#add(namedFrame(kind, data));
  }

  onEnd(cleanup: () => void): void {
    if (this.#ended) cleanup();
    else this.#cleanups.push(cleanup);
  }

  end(): void {
    this.#ended = true;
    for (const cleanup of this.#cleanups.splice(0)) cleanup();
    this.#wake();
  }

  toResponse(): Response {
    const end = () => this.end();
    return sseResponse({ next: () => this.next(), cancel: end, stalled: end });
  }

  #addMissed(): void {
    const { place } = this;
    const { state } = this.#thread;
    let position = positionOf(place, state);
    if (position === undefined) this.#clear();
    if (!position) {
      position = place.earlier = mayLack(state, place.turns);
      // Sent first as well, so that the messages which were in the inbox by then keep their places.
      if (position) this.#addSummary();
    }
    this.#addWithPast(between(state.events, position));
  }

  /** A reader that lacks the start first gets as much more of it as it now needs, and last what follows from it. */
  #addWithPast(events: readonly DurableEvent[]): void {
    const { place } = this;
    const { state } = this.#thread;
    const { earlier = 0 } = place;
    place.earlier = mayLack(state, place.turns, earlier);
    for (const event of between(state.events, place.earlier, earlier)) this.#add({ earlier: event });
    for (const event of events) this.#add(event);
    if (earlier) this.#addSummary();
  }

  /** What the run has open began in the turns that the reader has, so it is left out. A job may be older. */
  #addSummary(): void {
    const summary = publicView(summaryOf(this.#thread.state));
    const ofJobs = (rows: readonly { job?: string }[]) => rows.filter(({ job }) => job);
    const { calls, pending, waits } = summary;
    this.tell("summary", {
      ...summary,
      calls: ofJobs(calls),
      pending: ofJobs(pending),
      waits: ofJobs(waits),
    });
  }

  #clear(): void {
    this.place.earlier = 0;
    this.#add(CLEAR);
  }

  #addEvent(event: ThreadEvent): void {
    if (event.seq !== undefined && event.seq <= this.#seq) this.#clear();
    this.#seq = event.seq ?? this.#seq;
    // The client takes a run that opens to be running, until it hears otherwise.
    if (opensRun(event)) this.#status = undefined;
    if (event.type === "rewind") this.#addWithPast([event]);
    else this.#add(event.seq === undefined ? frameOf(event) : event);
  }

  #addStatus(state: ThreadState): void {
    const { status } = state;
    if (status === "idle" && this.#seq > 0 && !state.events.length) {
      this.#seq = 0;
      this.#clear();
    }
    if (status === this.#status) return;
    this.#status = status;
    this.tell("status", { status, seq: this.#seq } satisfies Status);
  }

  #add(item: Item): void {
    if (this.#backlog > MAX_BACKLOG) this.end();
    if (this.#ended || !item) return;
    this.#queue.push(item);
    this.#backlog += weightOf(item);
    this.#wake();
  }
}

/** The stream that a request to the events route asks for. */
export async function openEventStream(
  open: OpenThread,
  request: Request,
  permit?: Permit,
): Promise<EventStream> {
  const query = new URL(request.url).searchParams;
  const follow = optional("follow", query.get("follow"), oneOf("true", "false"));
  const place = placeIn(query, request.headers.get("last-event-id"));
  return new EventStream(await loadFor(open, place), place, permit, follow !== "false");
}

/** How far behind an item puts a reader. One large event says nothing about how well the reader keeps up. */
const weightOf = (item: Item): number =>
  typeof item === "string" && item !== CLEAR ? Math.min(item.length, CHUNK) : 0;

function frameOf(event: ThreadEvent): string {
  const id = event.seq === undefined ? "" : `id: ${eventId(event)}\n`;
  try {
    return `${id}data: ${JSON.stringify(publicView(event))}\n\n`;
  } catch {
    // A tool's progress may be anything, and need not be JSON.
    return "";
  }
}

const namedFrame = (kind: string, data: object): string =>
  `event: ${kind}\ndata: ${JSON.stringify(data)}\n\n`;
