// Reading back what a plugin has told the model with `call.note`.

import type { ModelCall } from "../kernel/index.ts";

/**
 * The latest note that starts with `heading` and is still in the model's view, with the index of its message. That is
 * -1 for one in the system prompt. The note may have no blank line, since that parts it from other plugins' notes.
 */
export function lastNote(call: ModelCall, heading: string): { text?: string; index: number } {
  const noteIn = (text = "") =>
    text.includes(heading) ? text.split("\n\n").findLast((note) => note.startsWith(heading)) : undefined;
  const { messages } = call.history;
  for (let index = messages.length - 1; index >= 0; index--) {
    const { role, content } = messages[index] ?? {};
    const text = role === "user" && content?.[0]?.type === "text" && noteIn(content[0].text);
    if (text) return { text, index };
  }
  return { text: noteIn(call.history.preface), index: -1 };
}
