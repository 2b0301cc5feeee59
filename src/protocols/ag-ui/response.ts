// The response to one request: a stream of AG-UI events that is well formed however the work comes out.

import { ignore } from "../../kernel/base/async.ts";
import type { EventOf, ThreadEvent } from "../../kernel/contracts/events.ts";
import type { Pending, Result } from "../../kernel/contracts/result.ts";
import type { Thread } from "../../kernel/contracts/thread.ts";
import { conceal, publicFailure } from "../../serving/http/errors.ts";
import { between } from "../../serving/http/past.ts";
import { type Permit, permitEnded } from "../../serving/http/permit.ts";
import { sseResponse } from "../../serving/http/sse.ts";
import { toInterrupt } from "./interrupts.ts";
import type { AgUiEvent } from "./protocol.ts";
import { ClientMessages, stateSnapshot } from "./snapshots.ts";
import type { Transcript } from "./transcript.ts";
import { pendingIn, type Turn } from "./turn.ts";

/** The events after a number until `signal` fires, and then the stored ones that were still unread. */
export async function* eventsUntil(
  thread: Thread,
  after: number,
  signal: AbortSignal,
): AsyncGenerator<ThreadEvent> {
  let seen = after;
  for await (const event of thread.events({ after, follow: true, signal })) {
    seen = event.seq ?? seen;
    yield event;
  }
  yield* between(thread.state.events, seen);
}

/** One AG-UI run: the thread's `events` for as long as they last, and then how `work` came out. */
export async function* runEvents(
  turn: Turn,
  transcript: Transcript,
  events: AsyncIterable<ThreadEvent>,
  work: Promise<Result | undefined>,
): AsyncGenerator<AgUiEvent, void> {
  const { threadId, runId } = turn.input;
  const client = new ClientMessages(turn, transcript);
  yield { type: "RUN_STARTED", threadId, runId, protocolVersion: "1.0" };
  yield* client.catchUp();

  const usage = new Map<string, TokenUsage>();
  let ending: AgUiEvent;
  let paused = false;
  try {
    for await (const event of events) {
      for (const each of transcript.read(event)) {
        client.sent(each);
        yield each;
      }
      if (transcript.needsSnapshot) yield* client.snapshots();
      else if (event.type === "run_start") yield* client.catchUp();
      if (changesState(event)) yield stateSnapshot(turn);
      if (!event.job) yield* customEvents(event);
      if (!event.job && "usage" in event) count(usage, event);
    }
    const result = await work;
    paused = result?.status === "paused";
    ending = { type: "RUN_FINISHED", threadId, runId, ...(result && outcomeOf(turn, result)) };
  } catch (error) {
    ending = { type: "RUN_ERROR", ...publicFailure(error) };
  }
  yield* transcript.finish(paused);
  if (turn.thread.state.events.length) yield* [...client.snapshots(), stateSnapshot(turn)];
  yield usage.size ? { ...ending, usage: [...usage.values()] } : ending;
}

type TokenUsage = { model: string } & Partial<
  Record<
    "inputTokens" | "outputTokens" | "totalTokens" | "cachedInputTokens" | "cacheWriteInputTokens",
    number
  >
>;

/** AG-UI counts by model, and only the calls made during this response. */
function count(
  totals: Map<string, TokenUsage>,
  { model, usage }: EventOf<"reply" | "compaction" | "usage">,
): void {
  if (!usage) return;
  const total = totals.get(model) ?? { model };
  totals.set(model, total);
  for (const [name, tokens] of [
    ["inputTokens", usage.inputTokens],
    ["outputTokens", usage.outputTokens],
    ["totalTokens", usage.inputTokens + usage.outputTokens],
    ["cachedInputTokens", usage.cacheReadTokens],
    ["cacheWriteInputTokens", usage.cacheWriteTokens],
  ] as const)
    if (tokens !== undefined) total[name] = (total[name] ?? 0) + tokens;
}

const changesState = ({ type, job }: ThreadEvent): boolean =>
  type.startsWith("job_") || (job ? ["pending", "decision"] : ["todos", "plan", "plan_step"]).includes(type);

function customEvents(event: ThreadEvent): AgUiEvent[] {
  if (event.type === "custom") return [{ type: "CUSTOM", name: event.name, value: event.data ?? null }];
  if (event.type !== "retry") return [];
  const { attempt, error, silent, nextAt } = event;
  return [{ type: "CUSTOM", name: "sele.retry", value: { attempt, error: conceal(error), silent, nextAt } }];
}

function outcomeOf(turn: Turn, { status, reason, output }: Result): object {
  if (status === "done") return { outcome: { type: "success" }, result: output ?? undefined };
  if (status === "stopped") return { outcome: { type: "cancelled" }, metadata: { reason } };

  const { state } = turn.thread;
  const { interrupts, frontendCalls, aside } = pendingIn(turn);
  const show = (items: Pending[]) => items.map((item) => toInterrupt(item, state.events));
  const outcome = interrupts.length
    ? { type: "interrupt", interrupts: show(interrupts) }
    : { type: "success", pendingToolCallIds: frontendCalls.map(({ id }) => id) };
  // AG-UI has no outcome for a run that waits for something other than its client.
  const waits = state.waits.filter(({ job }) => !job);
  const pending = show(aside.filter(({ job }) => !job));
  return { outcome, metadata: waits.length || pending.length ? { waiting: { waits, pending } } : undefined };
}

/** Once the permit no longer holds, the stream ends with an error. That is no request to stop, so the run goes on. */
export function toResponse(
  events: AsyncGenerator<AgUiEvent, void>,
  permit: Permit,
  onCancel: () => void,
): Response {
  const frameOf = (event: AgUiEvent) => `data: ${JSON.stringify(event)}\n\n`;
  let isCutOff = false;
  return sseResponse({
    async next() {
      const { value } = await events.next();
      if (!value) return "";
      if (await permit.holds()) return frameOf(value);
      isCutOff = true;
      await events.return();
      return frameOf({ type: "RUN_ERROR", ...publicFailure(permitEnded()) });
    },
    cancel() {
      if (!isCutOff) onCancel();
      events.return().catch(ignore);
    },
  });
}
