// What has been said and done, as a plain log. A small model follows that better than a history of tool messages.

import { type Message, type ModelCall, type Part, type ToolCall, textOf } from "../../kernel/index.ts";
import type { Json } from "./question.ts";

/** A call that has its result. */
export interface Done {
  name: string;
  input: Json;
  result: string;
  failed: boolean;
}

export const callTo = (name: string, input: unknown): ToolCall => ({
  type: "tool-call",
  id: "",
  name,
  input,
});

function callsById(messages: readonly Message[]): Map<string, ToolCall> {
  const parts = messages.flatMap(({ content }) => content);
  return new Map(parts.flatMap((part) => (part.type === "tool-call" ? [[part.id, part]] : [])));
}

/** The calls made for the task at hand, oldest first. */
export function doneFor({ history: { messages, task } }: ModelCall): Done[] {
  // After a summary the task is no longer a message, and all that is left belongs to it.
  const recent = messages.slice(messages.indexOf(task as Message) + 1);
  const calls = callsById(recent);
  return recent
    .flatMap(({ content }) => content)
    .flatMap((part) => {
      const call = part.type === "tool-result" && calls.get(part.id);
      if (!call) return [];
      return {
        name: call.name,
        input: Object(call.input),
        result: textOf(part.content),
        failed: !!part.isError,
      };
    });
}

/** A model would copy the line numbers of `read_file` into its edits. */
export const withoutNumbers = (page: string): string => page.replace(/^\d+\t/gm, "");

/** A text of several lines is quoted, so that none of them can pass for an entry of the log. */
export const entry = (label: string, value: string): string =>
  `${label}: ${/[\n\r]/.test(value) ? JSON.stringify(value) : value}`;

/** The log, and the pictures and PDFs that go with it. */
export function logOf(messages: readonly Message[]): { lines: string[]; files: Part[] } {
  const calls = callsById(messages);
  const lines: string[] = [];
  const files: Part[] = [];
  for (const { role, content } of messages) {
    for (const part of content) {
      if (part.type === "text") lines.push(entry(role === "user" ? "User" : "You", part.text));
      if (part.type === "file") files.push(part);
      if (part.type !== "tool-result") continue;
      const { name, input } = calls.get(part.id) ?? {};
      const result = textOf(part.content);
      lines.push(
        `You called: ${name} ${JSON.stringify(input)}`,
        entry(part.isError ? "Error" : "Result", name === "read_file" ? withoutNumbers(result) : result),
      );
      files.push(...part.content.filter(({ type }) => type === "file"));
    }
  }
  return { lines, files };
}
