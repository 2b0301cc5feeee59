// What the user's request wants of the files. The model is asked before the work, and its answer bounds the work.

import { type Message, type ModelCall, type ToolCall, type ToolSpec, textOf } from "../../kernel/index.ts";
import { normalizePath, parentOf } from "../files/paths.ts";
import { type Done, entry } from "./log.ts";
import { type Line, objectOf, type Question, text } from "./question.ts";

/** A small model's choice turns on the wording, so run the evaluation after any change to it. */
const WISHES = {
  neither: "the user asks a question, or wants a text or an action, and no file is to be written.",
  edit: "the user wants something in one of the files to be set, corrected, added or removed.",
  create: "the user tells you to save something in a new file.",
  delete: "the user tells you to delete a whole file.",
};
const ORDER = `You sort requests by what the user wants done. Reply in JSON: {"wants": "neither" or "edit" or "create" or "delete"}`;
const ASK = "Is a file to be edited, created or deleted, or neither?";

export type Wish = keyof typeof WISHES;

export const CHANGES_FILES = ["write_file", "edit_file", "delete_file"];

/** Only ASCII, since some languages put no space round a name. */
const FILE_NAME = /(?<![\w./@:-]|[\p{sc=Latin}])[\w./-]{1,200}\.[a-z]\w{1,4}(?![\w@])/giu;
const MAX_PATHS = 30;
const MAX_EARLIER = 500;

/** The names in a text that would be new files. One in a directory that the thread lacks may be on a mount. */
function filesMissing(said: string, paths: readonly string[]): string[] {
  const known = paths.map((path) => path.toLowerCase());
  return (said.match(FILE_NAME) ?? []).filter((name) => {
    const path = normalizePath(name).toLowerCase();
    const dir = parentOf(path);
    return (
      !known.some((each) => each.endsWith(path)) &&
      (dir === "/" || known.some((each) => each.startsWith(dir)))
    );
  });
}

/** With `picksFile`, the model also says which file to read, if any. */
export function wishQuestion(
  call: ModelCall,
  picksFile: boolean,
  then: (wish: Wish, picked: string[]) => ToolCall[],
): Question {
  const { messages, task } = call.history;
  // "Yes, do that" means what came before it.
  const earlier = messages
    .slice(0, Math.max(0, messages.indexOf(task as Message)))
    .findLast(({ role, content }) => role === "assistant" && textOf(content));
  // A subagent or a step of a plan is bound by what the user said, and not by what a model told it.
  const said = call.said.length ? call.said.join("\n") : textOf(task?.content ?? []);
  const paths = [...call.stored.index.keys()].slice(0, MAX_PATHS);
  const missing = filesMissing(said, [...call.stored.index.keys()]);
  return {
    system: [ORDER, ...Object.entries(WISHES).map(([wish, meaning]) => `${wish}: ${meaning}`)].join("\n"),
    content: [
      text(
        `Files: ${paths.join(", ") || "none"}`,
        earlier && entry("You said earlier", textOf(earlier.content).slice(-MAX_EARLIER).toWellFormed()),
        `Request: ${JSON.stringify(said)}`,
        missing.length > 0 && `There is no file ${missing.join(" or ")} yet.`,
        ASK,
      ),
    ],
    output: objectOf({
      wants: { type: "string", enum: Object.keys(WISHES) },
      ...(picksFile && paths.length > 0 && { file_to_read: { type: "string", enum: [...paths, "none"] } }),
    }),
    read: ({ wants, file_to_read }) =>
      Object.hasOwn(WISHES, String(wants))
        ? then(
            wants as Wish,
            paths.filter((path) => picksFile && path === file_to_read),
          )
        : undefined,
  };
}

/** Whether a request with this wish may use a tool. Without a wish, nothing is known against any. */
export const allows = (wish: Wish | undefined, tool: string): boolean =>
  !wish ||
  wish === "edit" ||
  wish === "delete" ||
  !CHANGES_FILES.includes(tool) ||
  (wish === "create" && tool === "write_file");

export const pathIn = (input: unknown): string => normalizePath(String(Object(input).file_path));

/** Whether the file was there before this task. One on a mount is known once it has been read. */
export function isOldFile(path: string, done: readonly Done[], call: ModelCall): boolean {
  const first = done.find(({ input, failed }) => !failed && pathIn(input) === path);
  return first ? first.name !== "write_file" : call.stored.index.has(path);
}

/** A script changes files by `files.write` or by a file tool. */
const mayHaveWritten = ({ name, input, failed }: Done): boolean =>
  !failed &&
  (CHANGES_FILES.includes(name) ||
    ["files.write", ...CHANGES_FILES].some((way) => `${input.code}`.includes(way)));

/** The fact that a wish has not been met, if it has not. */
export const unmet = (wish: Wish | undefined, done: readonly Done[]): Line =>
  wish && wish !== "neither" && !done.some(mayHaveWritten) && "No file has changed so far.";

/** The call as it was made, unless it could change a file against the wish. */
export function bound(
  made: ToolCall,
  wish: Wish | undefined,
  done: readonly Done[],
  call: ModelCall,
): ToolCall {
  if (!wish || wish === "edit" || wish === "delete") return made;
  if (CHANGES_FILES.includes(made.name)) {
    if (wish === "create" && !isOldFile(pathIn(made.input), done, call)) return made;
    return { ...made, error: "The request asks for no change to this file, so the call did not run." };
  }
  const isScript = ({ name, input }: ToolSpec) =>
    name === made.name && name === "run_code" && "read_only" in Object(input.properties);
  if (wish === "create" || !call.scopeTools.some(isScript)) return made;
  return { ...made, input: { ...Object(made.input), read_only: true } };
}
