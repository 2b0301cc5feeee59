// What has been asked, and what has really been done about it. All is read from the history, so a resume knows it too.

import {
  type Message,
  type ModelCall,
  readVersion,
  type ToolCall,
  type ToolSpec,
  textOf,
} from "../../kernel/index.ts";

/** Starts each text that this plugin adds to the history. */
export const MARK = "[Not done yet] ";

/** What `planExecute` puts before the words of a step. */
const BEFORE_STEP = /^.*\n\nYour step: /s;

/** A call that has its result. */
export interface Deed {
  name: string;
  input: Record<string, unknown>;
  /** The file that it names, if it is a call to a file tool. */
  path: string;
  result: string;
  failed: boolean;
}

export interface Work {
  /** The words of the task. */
  asked: string;
  /** For a step of a plan, the same with the results of the steps before it. */
  briefing: string;
  /** The calls made for this task, oldest first. */
  deeds: Deed[];
  /** The calls made for this task and for those before it. */
  allDeeds: Deed[];
  /** What the model has been sent back with during this task. */
  objections: string[];
  /** The paths of the thread's own files. */
  paths: string[];
  /** The tools that the model has, and their names. */
  offered: readonly ToolSpec[];
  tools: string[];
  messages: readonly Message[];
  /** The text of one of the thread's own files, or nothing if it is over `bytes`. It is never shown to the model. */
  peek(path: string, bytes: number): Promise<string>;
}

export function workOf({ history: { messages, task }, tools, stored }: ModelCall): Work {
  // After a summary the task is no longer a message, and all that is left belongs to it.
  const recent = messages.slice(Math.max(0, messages.indexOf(task as Message)));
  const briefing = userTexts(task)
    .filter((text) => !text.startsWith(MARK))
    .join("\n");
  return {
    asked: briefing.replace(BEFORE_STEP, ""),
    briefing,
    deeds: deedsIn(recent),
    allDeeds: deedsIn(messages),
    objections: recent.flatMap(objectionsIn),
    paths: [...stored.index.keys()],
    offered: tools,
    tools: tools.map(({ name }) => name),
    messages,
    async peek(path, bytes) {
      const file = stored.index.get(path);
      const content = file && file.size <= bytes ? await readVersion(stored, file.seq) : "";
      return typeof content === "string" ? content : new TextDecoder().decode(content);
    },
  };
}

export const said = (role: Message["role"], text: string): Message => ({
  role,
  content: [{ type: "text", text }],
});

const userTexts = (message?: Message): string[] =>
  message?.role === "user" ? message.content.flatMap((part) => (part.type === "text" ? part.text : [])) : [];

export const objectionsIn = (message?: Message): string[] =>
  userTexts(message).flatMap((text) => (text.startsWith(MARK) ? text.slice(MARK.length) : []));

function deedsIn(messages: readonly Message[]): Deed[] {
  const parts = messages.flatMap(({ content }) => content);
  const calls = new Map(parts.flatMap((part) => (part.type === "tool-call" ? [[part.id, part]] : [])));
  return parts.flatMap((part) => {
    const call = part.type === "tool-result" && calls.get(part.id);
    if (!call) return [];
    const result = textOf(part.content);
    return { name: call.name, input: inputOf(call), path: pathOf(call), result, failed: !!part.isError };
  });
}

export const inputOf = ({ input }: ToolCall): Record<string, unknown> => Object(input);

/** The file that a call to a file tool names, from the root. */
export const pathOf = (call: ToolCall): string =>
  String(inputOf(call).file_path ?? "").replace(/^(\.?\/)?/, "/");

export const onlyLooks = (tool: string): boolean =>
  ["ls", "read_file", "glob", "grep", "find_tools"].includes(tool);

/** Whether a call may have changed something. Of an app's own tool there is no telling, so it counts. */
export function isChange({ name, input, failed }: Deed): boolean {
  if (failed) return false;
  if (name === "edit_file") return input.old_string !== input.new_string;
  return name === "run_code" ? /\b(?:files\.write|tools)\b/.test(String(input.code)) : !onlyLooks(name);
}

/** The lines in a result of `read_file`, without their numbers. */
export const linesIn = (result: string): string[] =>
  Array.from(result.matchAll(/^\d+\t(.*)$/gm), ([, line]) => line as string);

/** What the model last read of a file, unless something may have changed it since. */
export function lastRead({ allDeeds }: Work, path: string): string {
  const last = allDeeds.findLast((deed) => isChange(deed) || (deed.path === path && !deed.failed));
  return last?.name === "read_file" ? last.result : "";
}

export const linesSeen = (work: Work, path: string): string[] => linesIn(lastRead(work, path));
