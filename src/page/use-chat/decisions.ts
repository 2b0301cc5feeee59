// All that is taken from a chat's messages: the user's new one, and decisions on what the thread has pending.

import type { FilePart, TextPart } from "../../kernel/contracts/model.ts";
import { textPart } from "../../kernel/contracts/parts.ts";
import type { Decision, Pending } from "../../kernel/contracts/result.ts";
import { type HeldMessage, type HeldPart, partsIn } from "./protocol.ts";

const BASE64_URL = /^data:([^,;]*)[^,]*;base64,/;

/** Nothing is fetched for a message, so an address stays text. */
export const inputOf = (message: HeldMessage): (TextPart | FilePart)[] =>
  partsIn(message).flatMap(({ type, text = "", url = "", mediaType, filename }): (TextPart | FilePart)[] => {
    if (type !== "file") return type === "text" ? [textPart(text)] : [];
    const [prefix, own] = BASE64_URL.exec(url) ?? [];
    if (!prefix) return [textPart(`[${filename ?? "file"}: ${url}]`)];
    const data = url.slice(prefix.length);
    return [{ type, mediaType: mediaType || own || "application/octet-stream", data, name: filename }];
  });

const isOutput = ({ state, providerExecuted }: HeldPart): boolean =>
  !providerExecuted && (state === "output-available" || state === "output-error");

export function decisionsIn(messages: readonly HeldMessage[], pending: readonly Pending[]): Decision[] {
  const parts = pending.length ? messages.flatMap(partsIn) : [];
  return pending.flatMap(({ id, needs }): Decision | [] => {
    const part = parts.findLast(({ toolCallId }) => toolCallId === id);
    if (needs === "approval") {
      // An output never stands in for an approval.
      if (part?.state !== "approval-responded" || part.approval?.id !== id) return [];
      const { approved, reason } = part.approval;
      return approved === true ? { id, action: "approve" } : { id, action: "reject", reason };
    }
    if (part?.state === "output-available" && isOutput(part))
      return { id, action: "answer", value: part.output };
    return part && isOutput(part) ? { id, action: "fail", reason: part.errorText } : [];
  });
}

/**
 * Whether a chat has approvals or tool outputs that the thread has not had, and none left to give.
 *
 * @example
 * useChat({ id, transport, sendAutomaticallyWhen: hasDecisions });
 */
export function hasDecisions({ messages }: { messages: readonly HeldMessage[] }): boolean {
  const parts = partsIn(messages.at(-1));
  const isOpen = ({ state, providerExecuted }: HeldPart) =>
    state === "approval-requested" || (state === "input-available" && !providerExecuted);
  return parts.some((part) => part.state === "approval-responded" || isOutput(part)) && !parts.some(isOpen);
}
