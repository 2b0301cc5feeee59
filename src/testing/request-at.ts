// Reading back the requests that `recorder()` kept.

import { SeleError } from "../kernel/base/errors.ts";
import { jsonForm } from "../kernel/base/json.ts";
import type { RecordedRequest } from "../kernel/contracts/events.ts";
import type { Message, ModelRequest } from "../kernel/contracts/model.ts";
import type { ThreadExport } from "../kernel/contracts/thread.ts";
import type { Recorded } from "../kernel/fold/recorded.ts";
import { damaged, type ExportSource, foldExport, openExport } from "./read-export.ts";

/** What a model was sent. `output` is there if the answer had to fit a schema. */
export type SentRequest = Pick<ModelRequest, "system" | "tools" | "messages" | "output">;

const recordOf = (event?: object) => (event as { request?: RecordedRequest } | undefined)?.request;

/** An export's events, checked, and the requests in them. */
export class LoadedExport {
  readonly events: Recorded[];
  readonly #parts = new Map<string, unknown>();
  /** The conversation behind each request, by its event's `seq`. Such a list only grows, so it need not be copied. */
  readonly #conversations = new Map<number, readonly Message[]>();

  constructor(exported: ThreadExport) {
    const madeAt = new Map<unknown, number[]>();
    exported.events.forEach((event, index) => {
      const record = recordOf(event);
      if (record) madeAt.set(record.at, [...(madeAt.get(record.at) ?? []), index + 1]);
      for (const [id, part] of Object.entries(record?.parts ?? {})) this.#parts.set(id, part);
    });
    this.events = foldExport(exported, (at, history) => {
      for (const seq of madeAt.get(at) ?? []) {
        const { job, scope } = exported.events[seq - 1] as Recorded;
        history.settle();
        const conversation = (job ? history.jobs.get(job) : history.run)?.conversations.get(scope);
        conversation?.closeTurn();
        this.#conversations.set(seq, conversation?.messages ?? []);
      }
    });
  }

  /** What it gives shares its objects with other requests. */
  requestOf(event: Recorded): SentRequest | undefined {
    const record = recordOf(event);
    if (!record) return undefined;
    const conversation = this.#conversations.get(event.seq) ?? [];
    const lacking = () => damaged(`a part of the request of event ${event.seq} is missing`);
    const part = <T>(id: string): T => {
      if (!this.#parts.has(id)) throw lacking();
      return this.#parts.get(id) as T;
    };

    // From the end, since only the first piece of a list can be another list.
    const backwards: (readonly Message[])[] = [];
    const lists = new Set<unknown>();
    if (!Array.isArray(record.messages)) throw lacking();
    for (const pieces = [...record.messages]; pieces.length; ) {
      const piece = pieces.pop() as RecordedRequest["messages"][number];
      if (Array.isArray(piece)) {
        if (!(piece[1] <= conversation.length)) throw lacking();
        backwards.push(conversation.slice(piece[0], piece[1]));
        continue;
      }
      const value = part<Message | RecordedRequest["messages"]>(piece);
      if (lists.has(value)) throw lacking();
      if (Array.isArray(value)) {
        lists.add(value);
        pieces.push(...value);
      } else backwards.push([value]);
    }
    return {
      system: part(record.system),
      tools: part(record.tools),
      messages: backwards.reverse().flat(),
      ...(record.output && { output: part<SentRequest["output"]>(record.output) }),
    };
  }
}

/** An inspector asks for many requests of one export. */
const loaded = new WeakMap<object, LoadedExport>();

/**
 * The request that gave the reply or the summary with this `seq`, exactly as its adapter got it. For a `run_error`,
 * it is the request that failed. The thread must have run with `recorder()`.
 *
 * @example
 * const { system, tools, messages } = await requestAt(await thread.export(), reply.seq);
 */
export async function requestAt(source: ExportSource, seq: number): Promise<SentRequest> {
  const exported = await openExport(source);
  let thread = loaded.get(exported);
  if (thread?.events.length !== exported.events.length) thread = new LoadedExport(exported);
  loaded.set(exported, thread);

  const { events } = thread;
  const named = Number.isInteger(seq) ? events[seq - 1] : undefined;
  const event = named?.type === "run_error" ? failedRequestBefore(events, seq) : named;
  const request = event && thread.requestOf(event);
  if (request) return jsonForm(request);
  throw new SeleError("invalid_input", whyNone(events, named, seq));
}

function failedRequestBefore(events: readonly Recorded[], seq: number): Recorded | undefined {
  const last = events
    .slice(0, seq - 1)
    .findLast(
      ({ type, job }) => !job && (type === "no_reply" || type === "run_start" || type === "run_resume"),
    );
  return last?.type === "no_reply" ? last : undefined;
}

function whyNone(events: readonly Recorded[], event: Recorded | undefined, seq: number): string {
  if (!event) return `This thread has no event ${seq}. Its events go from 1 to ${events.length}.`;
  if (!["reply", "compaction", "run_error"].includes(event.type))
    return `Event ${seq} is a ${event.type}. Give the seq of a reply, a compaction or a run_error.`;
  return events.some(recordOf)
    ? `Event ${seq} has no recorded request: no model was asked for it, or recorder() was not in use then.`
    : "This export has no recorded requests. Add recorder() to the agent's plugins. A server gives them only to its own code, or with allowInspection.";
}
