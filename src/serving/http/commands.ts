// The requests that drive a run. Each is safe to send twice: a run or a steer by its `id`, an abort by its `runId`,
// and any but a run by `since`, which is the latest `seq` that the client knew of when it first sent the request.

import { ignore } from "../../kernel/base/async.ts";
import { SeleError } from "../../kernel/base/errors.ts";
import { randomId } from "../../kernel/base/ids.ts";
import { type DurableEvent, opensRun } from "../../kernel/contracts/events.ts";
import type { Input } from "../../kernel/contracts/parts.ts";
import type { Decision, Result } from "../../kernel/contracts/result.ts";
import type { ThreadState } from "../../kernel/contracts/state.ts";
import type { ResumeOptions, Thread } from "../../kernel/contracts/thread.ts";
import { json, type OnError, report } from "./errors.ts";
import { type Fields, FLAG, ID, OBJECT, OBJECTS, optional, required, SEQ, TEXT } from "./fields.ts";
import { between, loadAfter, type OpenThread, seqOf } from "./past.ts";
import { type Accepted, isRunning, openRunIn } from "./protocol.ts";
import { untilQuiet } from "./quiet.ts";

export interface LaunchOptions {
  /** Is given the work that each request starts, for a platform that stops it once the request is answered. */
  waitUntil?(run: Promise<unknown>): void;
  onError?: OnError;
}

/** Finds the event that opened the run which a request asked for, once there is one. */
type Opening = (state: ThreadState) => DurableEvent | undefined;

export async function run(thread: Thread, body: Fields, options: LaunchOptions): Promise<Response> {
  const id = optional("id", body.id, ID) ?? randomId();
  const wait = optional("wait", body.wait, FLAG);
  limitsIn(body, false);
  const opening: Opening = ({ status, events }) =>
    isRunning(status) && events.findLast((event) => event.type === "run_start")?.runId === id
      ? events.findLast(opensRun)
      : undefined;
  return answer(
    thread,
    thread.run(body.input as Input, { id, note: optional("note", body.note, TEXT) }),
    wait,
    opening,
    options,
  );
}

export async function resume(
  open: OpenThread,
  body: Fields,
  options: LaunchOptions & { trusted?: boolean },
): Promise<Response> {
  const limits = limitsIn(body, options.trusted);
  const decisions = decisionsIn(body);
  const wait = optional("wait", body.wait, FLAG);
  const given = optional("since", body.since, SEQ);
  const thread = await loadAfter(open, given ?? Infinity);
  const { state } = thread;
  const since = given ?? seqOf(state);
  const asked = new Set(state.events.map((event) => event.type === "pending" && event.job && event.id));
  const isForJobs = decisions.length > 0 && decisions.every(({ id }) => asked.has(id));

  const opening: Opening = ({ status, events }) => {
    const storedAt = lastStored(decisions, events);
    if (storedAt === undefined) return undefined;
    // A job's decision opens no run. As on a local thread, its result is that of the run which is going, if one is.
    if (isForJobs) return isRunning(status) ? events.findLast(opensRun) : undefined;
    return between(events, Math.max(since, storedAt)).find(
      (event) => event.type === "run_resume" && !("unattended" in event),
    );
  };
  const earlier = !isForJobs && opening(state);
  if (earlier) return accepted(earlier);
  return answer(thread, thread.resume(decisions, { limits }), wait, opening, options);
}

/** The `seq` by which all of these decisions were stored, if they all are. */
function lastStored(decisions: Decision[], events: readonly DurableEvent[]): number | undefined {
  const stored = new Map<string, number>();
  for (const event of events) if (event.type === "decision") stored.set(gist(event.decision), event.seq);
  const seq = decisions.reduce((last, each) => Math.max(last, stored.get(gist(each)) ?? Infinity), 0);
  return seq < Infinity ? seq : undefined;
}

/** Without its reason, which a guard may have changed. */
const gist = ({ id, action, input, value }: Fields): string => JSON.stringify([id, action, input, value]);

export async function steer(open: OpenThread, body: Fields): Promise<void> {
  const text = required("text", body.text, TEXT);
  const id = optional("id", body.id, ID);
  const since = optional("since", body.since, SEQ);
  if (id !== undefined) return open(0).steer(text, { id });
  const recent = since === undefined ? [] : await eventsAfter(open, since);
  if (recent.some((event) => event.type === "steer" && event.text === text)) return;
  await open(0).steer(text);
}

export async function abort(thread: Thread, body: Fields): Promise<void> {
  const runId = optional("runId", body.runId, ID);
  const since = optional("since", body.since, SEQ);
  // A client that has not loaded the thread sends a `since` of 0, which says nothing about the run that it means.
  if (runId !== undefined || !since) return thread.abort({ runId });
  const open = openRunIn((await thread.load()).events);
  if (open && open.seq <= since) await thread.abort({ runId: open.runId });
}

export async function rewind(open: OpenThread, body: Fields): Promise<void> {
  const seq = required("seq", body.seq, SEQ);
  const since = optional("since", body.since, SEQ);
  // The rewind that got through has taken the message away, so a second would be refused.
  const later = since === undefined ? [] : await eventsAfter(open, Math.max(since, seq));
  if (!later.some((event) => event.type === "rewind" && event.from <= seq)) await open(0).rewind(seq);
}

const eventsAfter = async (open: OpenThread, seq: number) =>
  between((await loadAfter(open, seq)).state.events, seq);

function limitsIn(body: Fields, mayRaise?: boolean): ResumeOptions["limits"] {
  const limits = optional("limits", body.limits, OBJECT);
  if (!limits || mayRaise) return limits;
  throw new SeleError(
    "forbidden",
    "Limits are the server's. Only its own code can resume a run with others.",
  );
}

function decisionsIn(body: Fields): Decision[] {
  const decisions = optional("decisions", body.decisions, OBJECTS, "invalid_decision") ?? [];
  for (const { id, action, reason } of decisions) {
    required("A decision's id", id, ID, "invalid_decision");
    required("A decision's action", action, ID, "invalid_decision");
    optional("A decision's reason", reason, TEXT, "invalid_decision");
  }
  return decisions as Decision[];
}

const accepted = ({ seq }: DurableEvent) => json({ after: seq } satisfies Accepted, 202);

/** Answers with the result or, if the client will not wait for it, as soon as the run is stored. */
async function answer(
  thread: Thread,
  result: Promise<Result>,
  wait: boolean | undefined,
  opening: Opening,
  { waitUntil, onError }: LaunchOptions,
): Promise<Response> {
  waitUntil?.(result.catch(ignore).then(() => untilQuiet(thread)));
  if (wait !== false) return json(await result);

  let unsubscribe = ignore;
  const opened = new Promise<DurableEvent>((resolve) => {
    unsubscribe = thread.subscribe((state) => {
      const event = opening(state);
      if (event) resolve(event);
    });
  });
  const first = await Promise.race([result, opened]).finally(unsubscribe);
  if (!("seq" in first)) return json(first);
  result.catch((error) => report(error, onError));
  return accepted(first);
}
