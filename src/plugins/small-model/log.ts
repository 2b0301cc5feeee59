// What has been said and done, as a plain log. A small model follows that better than a history of tool messages.

import { type Message, type ModelCall, type Part, type ToolCall, textOf } from "../../kernel/index.ts";
import type { Json, Task } from "./task.ts";

const CALLS = "Calls made so far:";

export type Line = string | false | undefined;

export const text = (...lines: Line[]): Part => ({ type: "text", text: lines.filter(Boolean).join("\n") });

export type Made = Pick<ToolCall, "name" | "input">;

/** A call that has its result. */
export interface Done extends Made {
  id: string;
  input: Json;
  result: string;
  failed: boolean;
  /** It failed by itself, as against being rejected or cut off, so another way may be tried. */
  isSlip: boolean;
}

export const callTo = (name: string, input: unknown): ToolCall => ({
  type: "tool-call",
  id: "",
  name,
  input,
});

export const askedIn = ({ history }: ModelCall): string => textOf(history.task?.content ?? []);

/** Such as `pay({"sum":5})`. It leaves out the bounds that the plugin may have put on a script. */
export const shown = ({ name, input }: Made, replacer?: (key: string, value: unknown) => unknown): string =>
  `${name}(${JSON.stringify({ ...Object(input), read_only: undefined, new_files_only: undefined }, replacer)})`;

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
        id: part.id,
        name: call.name,
        input: Object(call.input),
        result: textOf(part.content),
        failed: !!part.isError,
        isSlip: part.outcome === "failed" || part.outcome === "not_run",
      };
    });
}

/** The slips since the last call that worked. */
export const latestSlips = (done: readonly Done[]): Done[] =>
  done.slice(done.findLastIndex(({ failed }) => !failed) + 1).filter(({ isSlip }) => isSlip);

/** The slips before it, which the model would copy. */
export const distracting = (done: readonly Done[]): Done[] =>
  done.slice(0, done.findLastIndex(({ failed }) => !failed) + 1).filter(({ isSlip }) => isSlip);

/** A model would copy the line numbers of `read_file` into its edits. */
export const withoutNumbers = (page: string): string => page.replace(/^\d+\t/gm, "");

/** A text of several lines is quoted, so that none of them can pass for an entry of the log. */
export const entry = (label: string, value: string): string =>
  `${label}: ${/[\n\r]/.test(value) ? JSON.stringify(value) : value}`;

/** A script that opens with a comment goes by that, since its code is much to read. */
const titleOf = ({ name, input }: Made): string | undefined =>
  name === "run_code" ? /^\/\/ (.+)/.exec(Object(input).code)?.[1] : undefined;

export interface LogOptions {
  /** What opens the log. The default is the notes that end the system prompt. */
  notes?: string;
  /** Calls that are left out. */
  omitted?: readonly Done[];
  /** A file's text, to come before the request. */
  file?: string;
}

/** The log, then the request, which the model would otherwise lose sight of, and then `last`. Pictures and PDFs go with it. */
export function logOf(
  { request: { messages }, call }: Task,
  { omitted = [], file, notes = call.preface }: LogOptions,
  last: Line[],
): Part[] {
  const calls = callsById(messages);
  for (const { id } of omitted) calls.delete(id);
  const asked = askedIn(call);
  const start = messages.findLastIndex(({ role, content }) => role === "user" && textOf(content) === asked);
  const lines: string[] = [];
  const guidance: string[] = [];
  const files: Part[] = [];
  for (const [at, { role, content }] of messages.entries()) {
    for (const part of content) {
      if (part.type === "text" && at !== start) {
        if (role === "assistant") lines.push(entry("You", part.text));
        else (start >= 0 && at > start ? guidance : lines).push(entry("User", part.text));
      }
      if (part.type === "file") files.push(part);
      const made = part.type === "tool-result" && calls.get(part.id);
      if (!made) continue;
      if (at > start && !lines.includes(CALLS)) lines.push(CALLS);
      const result = made.name === "read_file" ? withoutNumbers(textOf(part.content)) : textOf(part.content);
      lines.push(
        entry(part.isError ? `${shown(made)} failed` : (titleOf(made) ?? `${shown(made)} gave`), result),
      );
      files.push(...part.content.filter(({ type }) => type === "file"));
    }
  }
  if (file) lines.push(file);
  const request = lines.length ? entry("Request", asked) : asked;
  return [text(notes, ...lines, request, ...guidance, ...last), ...files];
}

/** The agent's own instructions. The notes that end them differ by thread, so a server could not reuse what follows. */
export const instructionsOf = ({ request: { system }, call: { preface = "" } }: Task): string =>
  system.slice(0, system.endsWith(preface) ? system.length - preface.length : undefined).trim();
