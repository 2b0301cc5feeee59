// One request, and what in it is new to the thread.

import { textPart } from "../../kernel/contracts/parts.ts";
import type { Pending } from "../../kernel/contracts/result.ts";
import type { Thread } from "../../kernel/contracts/thread.ts";
import { attemptId, type ClientMessage } from "../client-turns.ts";
import { type AgUiInput, type AgUiMessage, fromContent } from "./protocol.ts";

/** A client sends its whole history, but only what is new is taken: the journal is the history. */
export interface Turn {
  thread: Thread;
  input: AgUiInput;
  /** The user's messages that the thread does not have yet. */
  unsent: AgUiMessage[];
  /** The names of the client's tools, by the names that the model knows them under. */
  frontend: ReadonlyMap<string, string>;
  /** The caller's, as `authorize` gave them. */
  roles: readonly string[];
  /** If the thread was opened without its start: the client's own messages from that time. */
  older?: AgUiMessage[];
  /** The request edits a message or asks it again. */
  isRedo: boolean;
  note?: string;
  keepRunning?: boolean;
}

/** Leaves room for what `attemptId` adds. */
const MAX_PLAIN_ID = 1000;

/** The unsent messages as one. Its run is named after the request too, so a request that is sent twice runs once. */
export function messageIn({ unsent, input, isRedo, note }: Turn): ClientMessage {
  const latest = unsent.at(-1) as AgUiMessage;
  const parts = unsent.flatMap((message) =>
    fromContent(message).map((part) =>
      part.type === "text" && message !== latest ? textPart(`${part.text}\n\n`) : part,
    ),
  );
  const runId = isRedo || latest.id.length <= MAX_PLAIN_ID ? attemptId(latest.id, input.runId) : latest.id;
  return { input: parts, runId, inboxId: isRedo ? runId : latest.id, note };
}

export const isPrompt = ({ role }: AgUiMessage): boolean => role === "system" || role === "developer";

/** The latest user message and those just before it, unless the thread has them. */
export function unsentMessages(messages: AgUiMessage[], isStored: (id: string) => boolean): AgUiMessage[] {
  const upToLatest = messages.slice(0, messages.findLastIndex(({ role }) => role === "user") + 1);
  return upToLatest.slice(upToLatest.findLastIndex(({ id, role }) => role !== "user" || isStored(id)) + 1);
}

export const hasExpired = ({ expiresAt = Infinity }: Pending): boolean => expiresAt <= Date.now();

/**
 * What is pending, by how the client hears of it. A client cannot chat until it has settled every interrupt, so what
 * a job asks, what a page is running, and what this caller may not decide, is set aside.
 */
export function pendingIn({ thread, frontend, roles }: Turn) {
  const groups: Record<"interrupts" | "frontendCalls" | "aside", Pending[]> = {
    interrupts: [],
    frontendCalls: [],
    aside: [],
  };
  for (const item of thread.state.pending) {
    const { job, role, needs, name, claimedBy } = item;
    if (job || claimedBy || (role && !roles.includes(role)) || hasExpired(item)) groups.aside.push(item);
    else if (needs === "answer" && frontend.has(name)) groups.frontendCalls.push(item);
    else groups.interrupts.push(item);
  }
  return groups;
}
