// One response: a turn's assistant message as it changes, for as long as some work lasts.

import { ignore } from "../../kernel/base/async.ts";
import { messageOf } from "../../kernel/base/errors.ts";
import { randomId } from "../../kernel/base/ids.ts";
import type { Result, StopReason } from "../../kernel/contracts/result.ts";
import type { ThreadState } from "../../kernel/contracts/state.ts";
import type { Thread } from "../../kernel/contracts/thread.ts";
import { ChunkWriter } from "./chunks.ts";
import { partsOf, type Shown } from "./messages.ts";
import { type Chunk, type HeldMessage, partsIn } from "./protocol.ts";
import { type Turn, turnsOf } from "./turns.ts";

/** `id` is that of the turn's run, or of its message in the inbox. `continued` is its message, if the chat has some of it. */
export function respond(
  thread: Thread,
  id: string,
  work: Promise<void>,
  continued?: HeldMessage,
): ReadableStream<Chunk> {
  let isOpen = true;
  let unsubscribe = ignore;
  let send: (chunk: Chunk) => void = ignore;
  const writer = new ChunkWriter((chunk) => send(chunk));
  let turn: Turn | undefined;
  let shown: Shown[] = [];

  function show(state: ThreadState, isLast = false): void {
    const isFirst = !turn;
    const { events } = state;
    const start = events.findLastIndex(
      (event) => event.type === "run_start" && [event.runId, event.messageId].includes(id),
    );
    const [now] = start < 0 ? [] : turnsOf(events.slice(start));
    // It has not begun, or another tab has taken it back.
    if (!now || now.start !== events[start]) return;
    turn = now;
    shown = partsOf(turn, state);
    if (isFirst) send({ type: "start", messageId: continued?.id ?? turn.replyId });
    if (isFirst && continued) writer.continueFrom(partsIn(continued), shown);
    // Until the chat's decisions are stored, the thread still asks for them.
    if (isLast || !continued || state.status !== "paused") writer.write(shown);
  }

  /** The claim keeps a second tab, or this one after a reload, from running a call again. */
  async function handOver(): Promise<void> {
    for (const { part } of shown) {
      if (!("toolCallId" in part) || part.providerExecuted || !isOpen) continue;
      const { toolCallId: id } = part;
      // A question that a tool asks is no effect, so any tab may answer it.
      const isQuestion = turn?.rows.some((row) => row.type === "call" && row.id === id && row.isCheckpoint);
      const claim = isQuestion ? part : await thread.claim(id, { by: randomId() }).catch(ignore);
      if (claim) writer.handOver({ ...part, input: claim.input });
    }
  }

  async function ending(): Promise<Chunk> {
    try {
      await work.finally(() => {
        unsubscribe();
        show(thread.state, true);
      });
      await handOver();
      return endingOf(turn?.result);
    } catch (error) {
      return { type: "error", errorText: messageOf(error) };
    }
  }

  return new ReadableStream({
    start(controller) {
      send = (chunk) => isOpen && controller.enqueue(chunk);
      unsubscribe = thread.subscribe((state) => show(state));
      ending().then((chunk) => {
        if (shown.length) send({ type: "finish-step" });
        send(chunk);
        if (isOpen) controller.close();
      });
    },
    cancel() {
      isOpen = false;
      unsubscribe();
    },
  });
}

const FINISH_REASONS: Partial<Record<StopReason, "length" | "content-filter">> = {
  length: "length",
  refusal: "content-filter",
};

/** A turn with no result is paused, or waits in the inbox. */
function endingOf(result?: Result): Chunk {
  if (!result?.reason) return { type: "finish", finishReason: result ? "stop" : "tool-calls" };
  if (result.reason === "aborted") return { type: "abort" };
  return { type: "finish", finishReason: FINISH_REASONS[result.reason] ?? "other" };
}
