// Looks for attachments before each model call. What is then done with them loads at the first one.

import { loaded, type Message, type ModelCall, type Plugin } from "../kernel/index.ts";
import { isFile, NOT_SENT } from "./uploads.ts";

const load = () => loaded(import("./attachments.ts"));

const hasUnsent = ({ history }: ModelCall) =>
  history.task?.content.some((part) => part.type === "text" && part.text.startsWith(NOT_SENT));

/** The `reply` of `files()`. */
export const checkAnswer: Plugin["reply"] = (reply, call) =>
  hasUnsent(call) ? load().then(({ refuseToGuess }) => refuseToGuess(call, reply)) : undefined;

/** The `fitAttachments` of `files()` and of `compaction()`. */
export function attachmentFitter(): NonNullable<Plugin["fitAttachments"]> {
  /** How many messages of a history have been looked at. It is a new array after any change but growth. */
  const checked = new WeakMap<readonly Message[], number>();

  async function fit(call: ModelCall, from: number, overflowed: boolean): Promise<boolean> {
    const { moveAttachments, refuseToGuess } = await load();
    const hasMoved = await moveAttachments(call, from, overflowed);
    checked.set(call.history.messages, call.history.messages.length);
    refuseToGuess(call);
    return hasMoved;
  }

  return (call, overflowed) => {
    const { messages } = call.history;
    const from = overflowed ? 0 : (checked.get(messages) ?? 0);
    const hasFiles = messages.slice(from).some(({ content }) => content.some(isFile));
    if (overflowed || hasFiles || hasUnsent(call)) return fit(call, from, overflowed);
    checked.set(messages, messages.length);
    return false;
  };
}
