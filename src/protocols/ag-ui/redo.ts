// Edit and regenerate. AG-UI has no word for them: a client cuts its history short, and runs again. A client that
// has only missed something sends the same, and must lose nothing, so each rule here looks for what tells them apart.

import { textOf } from "../../kernel/contracts/parts.ts";
import { isObject } from "../../models/json.ts";
import { openRunIn } from "../../serving/http/protocol.ts";
import { attemptId } from "../client-turns.ts";
import { type Activity, type AgUiMessage, fromContent } from "./protocol.ts";
import type { Transcript } from "./transcript.ts";
import { isPrompt, type Turn } from "./turn.ts";

type Shown = AgUiMessage | Activity;

/** Whether a message's run can have gone on after its client left, or began with no request. */
function mayBeMissed(id: string, transcript: Transcript, keepRunning?: boolean): boolean {
  const start = transcript.starts.get(id);
  return Boolean(keepRunning || !start || start.messageId || start.runId === id);
}

/**
 * Gives a message the id of the one after it, as `metadata.next`, where that may be cut off later. A client that sends
 * it back with nothing after it has dropped the rest on purpose.
 */
export function withNext(list: Shown[], transcript: Transcript, keepRunning?: boolean): Shown[] {
  const spoken = list.filter((message): message is AgUiMessage => message.role !== "activity");
  const marked = new Map<Shown, Shown>();
  for (const [index, message] of spoken.entries()) {
    const next = spoken[index + 1];
    if (!next || transcript.queued.has(next.id)) continue;
    const isAsked = transcript.starts.has(message.id) && mayBeMissed(message.id, transcript, keepRunning);
    if (isAsked || transcript.starts.has(next.id))
      marked.set(message, { ...message, metadata: { ...message.metadata, next: next.id } });
  }
  return list.map((message) => marked.get(message) ?? message);
}

/** The stored user message that a request takes back, with all after it, if it does. */
export function replacedBy(turn: Turn, transcript: Transcript): { id: string; seq: number } | undefined {
  const { input, unsent } = turn;
  const messages = input.messages.filter((message) => !isPrompt(message) && message.role !== "activity");
  const last = messages.at(-1);
  // Whoever settles an interrupt means its run to go on.
  if (last?.role !== "user" || input.resume?.some(({ status }) => status === "resolved")) return undefined;
  const stored = (id: unknown) => {
    const start = transcript.messages.has(id as string) && transcript.starts.get(id as string);
    return start && start.runId !== attemptId(last.id, input.runId)
      ? { id: id as string, seq: start.seq }
      : undefined;
  };

  const named = isObject(input.forwardedProps) ? input.forwardedProps.replaces : undefined;
  if (named === last.id || (named && unsent.length)) return stored(named);
  if (unsent.length) return stored(messages.at(-unsent.length - 1)?.metadata?.next);
  return asksAgain(last, turn, transcript) ? stored(last.id) : undefined;
}

/** For a request that ends in a message which the thread has. */
function asksAgain(
  message: AgUiMessage,
  { thread, input, keepRunning }: Turn,
  transcript: Transcript,
): boolean {
  const start = transcript.starts.get(message.id);
  if (!start) return false;
  if (transcript.messages.has(message.metadata?.next as string)) return true;
  if (mayBeMissed(message.id, transcript, keepRunning)) return false;
  if (openRunIn(thread.state.events)?.seq !== start.seq) return true;
  // A run that is open is joined or continued, unless the client changed its message or called off its questions.
  return Boolean(input.resume?.length) || textOf(fromContent(message)) !== textOf(start.content);
}
