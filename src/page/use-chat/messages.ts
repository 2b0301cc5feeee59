// Turns as the AI SDK's messages: for each, the user's message and one assistant message.

import type { EventOf } from "../../kernel/contracts/events.ts";
import type { FilePart, Part } from "../../kernel/contracts/model.ts";
import { textOf } from "../../kernel/contracts/parts.ts";
import type { ThreadState } from "../../kernel/contracts/state.ts";
import { messageIdOf } from "../../protocols/client-turns.ts";
import { isRunning } from "../../serving/http/protocol.ts";
import type { ToolPart, UiMessage, UiPart } from "./protocol.ts";
import { type Call, type Turn, turnsOf } from "./turns.ts";

/** A part of an assistant message, with what a stream needs to follow it. */
export interface Shown {
  /** The same while it streams and once it is stored. */
  key: string;
  part: UiPart;
  startsStep: boolean;
}

export const isStreaming = (part: object): boolean =>
  "state" in part && /streaming$/.test(String(part.state));

export function partsOf({ rows, result }: Turn, state: ThreadState): Shown[] {
  const shown: Shown[] = [];
  let replies = 0;
  /** A step is one reply of the model's, which is what a retry takes back. */
  let startsStep = true;
  let hasUnstarted = false;
  function add(key: string, part: UiPart): void {
    shown.push({ key, part, startsStep });
    startsStep = false;
  }
  function addReply(reasoning: string, text: string, state: "streaming" | "done"): void {
    startsStep = true;
    replies++;
    if (reasoning) add(`${replies} reasoning`, { type: "reasoning", text: reasoning, state });
    if (text.trim()) add(`${replies} text`, { type: "text", text, state });
  }

  for (const [index, row] of rows.entries()) {
    if (row.type === "steer") add(`steer ${index}`, { type: "data-steer", data: { text: row.text } });
    else if (row.type === "call") {
      // The AI SDK sends decisions once every call of the last step is settled, which the call around an inner one is
      // not. But a call that may yet go to `onToolCall` must stay in the last step.
      startsStep ||= Boolean(row.isInner) && !hasUnstarted;
      hasUnstarted ||= !row.isStarted && !row.result && !row.isCheckpoint;
      add(row.id, toolPart(row, state));
    } else {
      const reasoning = row.content.map((part) => (part.type === "reasoning" ? part.text : "")).join("");
      addReply(reasoning, textOf(row.content), "done");
      for (const part of row.content) if (part.type === "file") add(`file ${shown.length}`, filePart(part));
    }
  }

  const draft = result ? undefined : state.drafts.find(({ scope }) => !scope);
  if (draft) addReply(draft.reasoning, draft.text, "streaming");
  for (const { id, name, text } of draft?.calls ?? [])
    add(id, { ...callPart({ id, name, input: undefined }), state: "input-streaming", rawInput: text });
  return shown;
}

const callPart = ({ id, name, input }: Pick<Call, "id" | "name" | "input">) =>
  ({ type: `tool-${name}`, toolCallId: id, input, providerExecuted: true }) as const;

function toolPart(row: Call, state: ThreadState): ToolPart {
  const { id, input, decision, result, isCheckpoint } = row;
  const call = callPart(row);
  const needs = state.pending.find((item) => item.id === id)?.needs;
  if (needs === "approval") return { ...call, state: "approval-requested", approval: { id } };
  if (needs) return { ...call, state: "input-available", providerExecuted: false };
  if (decision?.action === "reject" && (isCheckpoint || result?.outcome === "rejected"))
    return { ...call, state: "output-denied", approval: { id, approved: false, reason: decision.reason } };
  if (result?.isError) return { ...call, state: "output-error", errorText: textOf(result.content) };
  if (result)
    return { ...call, state: "output-available", output: outputOf(result, decision?.action === "edit") };
  if (isCheckpoint && decision)
    return { ...call, state: "output-available", output: "value" in decision ? decision.value : input };
  const output = state.calls.find((running) => running.id === id)?.progress;
  if (output !== undefined) return { ...call, state: "output-available", output, preliminary: true };
  return { ...call, state: "input-available" };
}

/** What the tool returned. */
function outputOf(result: EventOf<"tool_result"> & { json?: boolean }, isEdited: boolean): unknown {
  if ("value" in result) return result.value;
  // The kernel tells the model of an edit in a last part of its own.
  const parts = isEdited && result.content.length > 1 ? result.content.slice(0, -1) : result.content;
  if (parts.some(({ type }) => type === "file")) return parts;
  return result.json && !result.evicted ? JSON.parse(textOf(parts)) : textOf(parts);
}

const filePart = ({ mediaType, data, name }: FilePart): UiPart => ({
  type: "file",
  mediaType,
  url: `data:${mediaType};base64,${data}`,
  ...(name && { filename: name }),
});

const userMessage = (id: string, content: readonly Part[]): UiMessage => ({
  id,
  role: "user",
  parts: content.map((part) =>
    part.type === "file" ? filePart(part) : { type: "text", text: textOf([part]) },
  ),
});

/** The messages that `uiMessages` gave with a later one after them. A chat that ends in one has dropped the rest. */
export const followed = new WeakSet<object>();
/** The starts of the runs that it showed while they were going. One may end before its chat has reconnected. */
export const partlyShown = new WeakSet<object>();

/**
 * A thread's conversation, as the messages with which a chat starts.
 *
 * @example
 * const messages = uiMessages<UIMessage>(await agent.thread(id).load());
 */
export function uiMessages<Message = UiMessage>(state: ThreadState): Message[] {
  const messages: UiMessage[] = [];
  for (const turn of turnsOf(state.events)) {
    const parts = partsOf(turn, state).flatMap(({ part, startsStep }): UiPart[] =>
      startsStep ? [{ type: "step-start" }, part] : [part],
    );
    if (!turn.result && isRunning(state.status)) partlyShown.add(turn.start);
    if (turn.userId !== undefined) messages.push(userMessage(turn.userId, turn.start.content));
    if (parts.length) messages.push({ id: turn.replyId, role: "assistant", parts });
  }
  for (const message of messages.slice(0, -1)) followed.add(message);
  for (const { id, content, at, fromJob } of state.inbox)
    if (at === undefined && !fromJob) messages.push(userMessage(messageIdOf(id), content));
  return messages as Message[];
}
