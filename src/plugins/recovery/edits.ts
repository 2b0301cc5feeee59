// The changes that a repair can make to a history. None takes away what the user has just said.

import { type Message, type ModelCall, type Part, type PluginEvent, textOf } from "../../kernel/index.ts";
import { partsOf } from "../uploads.ts";

const LEFT_OUT = "[Left out, because the server refused it.]";

/** Stands for all reasoning and provider data. Signatures cover each other, so they go together. */
export const REASONING: Part = { type: "provider" };

/** The parts of some messages, with those of a tool's result in its place. */
export const isReasoning = ({ type }: Part): boolean => type === "reasoning" || type === "provider";

/** What the user has said in this run, and what this scope was asked to do. */
export const newestWords = ({ said, history }: ModelCall): string[] => [
  ...new Set([...said, ...(history.task?.content ?? []).flatMap((part) => textOf([part]) || [])]),
];

/** The newest words that `old` holds, perhaps cut short by a summary, and that must be said again when it goes. */
export const wordsIn = (call: ModelCall, old: readonly Part[], kept = ""): string =>
  newestWords(call)
    .filter((words) => textOf(old).includes(words.slice(0, 40)) && !kept.includes(words))
    .map((words) => `\n\n${words}`)
    .join("");

/** Puts a note in place of each of these parts. Every message stays, and so does every call with its result. */
export function without(call: ModelCall, parts: readonly Part[], notes?: Map<Part, string>): PluginEvent {
  const { messages } = call.history;
  const gone = new Set(parts);
  const note = (text = LEFT_OUT): Part => ({ type: "text", text });

  function edit(part: Part): Part | [] {
    if (gone.has(REASONING) && isReasoning(part)) return [];
    if (part.type === "tool-result") return { ...part, content: part.content.flatMap(edit) };
    if (!gone.has(part)) return gone.has(REASONING) ? { ...part, provider: undefined } : part;
    if (part.type === "tool-call") {
      const name = call.tools.some((tool) => tool.name === part.name) ? part.name : "tool";
      return { type: "tool-call", id: part.id, name, input: {} };
    }
    if (part.type !== "text" || part !== messages[0]?.content[0]) return note(notes?.get(part));
    // A summary comes first, and may be the only place where the task still is.
    return note(
      LEFT_OUT + wordsIn(call, [part], textOf(partsOf(messages).filter((each) => !gone.has(each)))),
    );
  }

  const changes = messages.flatMap(({ role, content }, index): [number, Message][] => {
    const edited = content.flatMap(edit);
    if (JSON.stringify(edited) === JSON.stringify(content)) return [];
    return [[index, { role, content: edited.length ? edited : [note()] }]];
  });
  return { type: "revision", changes };
}

/** Leaves nothing but the newest words. */
export function startAfresh(call: ModelCall, notes = ""): PluginEvent {
  const { messages } = call.history;
  const text = `[Earlier messages were left out, because the server refused them.]${notes}${wordsIn(call, partsOf(messages))}`;
  const first: Message = { role: "user", content: [{ type: "text", text }] };
  return { type: "revision", changes: messages.map((_, index) => [index, index ? null : first]) };
}
