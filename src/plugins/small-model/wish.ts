// What the user's request wants of the files. The model is asked before the work, and before it has read any of them.

import { type Message, textOf } from "../../kernel/index.ts";
import { normalizePath, parentOf } from "../files/paths.ts";
import { objectOf, oneOf, STRING } from "./json.ts";
import { askedIn, entry } from "./log.ts";
import { ask, type Task, type Wish, type Work } from "./task.ts";

// A small model's choice turns on the wording, so run the evaluation after any change to it.
const WISHES: Record<Wish, string> = {
  neither: "the user asks a question, or wants a text or an action, and no file is to be written.",
  edit: "the user wants something in one of the files to be set, corrected, added or removed.",
  create: "the user tells you to save something in a new file.",
  delete: "the user tells you to delete a whole file.",
};
const FIRST = `You sort requests by what the user wants done. Reply in JSON: {"in_english": "...", "wants": "neither" or "edit" or "create" or "delete"}
in_english: the request, in a few English words.`;

/** The same question in other terms, in which a model goes wrong on other requests. */
const DEEDS = new Map<unknown, Wish>([
  ["answer a question", "neither"],
  ["summarize", "neither"],
  ["draft a text", "neither"],
  ["show something", "neither"],
  ["do something else", "neither"],
  ["change a value in a file", "edit"],
  ["add a line to a file", "edit"],
  ["remove a line from a file", "edit"],
  ["correct a file", "edit"],
  ["save something in a new file", "create"],
  ["delete a whole file", "delete"],
]);
const SECOND =
  'You sort requests, in any language, by what the user wants done. Reply in JSON: {"wants": "..."}, with one of:';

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

/** Sets the task's wish, and gives the files that it is about: those `named`, or else one that the model picks. */
export function* askForWish(task: Task, named: string[], picksFile: boolean): Work<string[]> {
  const { call } = task;
  const { messages, task: message } = call.history;
  // "Yes, do that" means what came before it.
  const earlier = messages
    .slice(0, Math.max(0, messages.indexOf(message as Message)))
    .findLast(({ role, content }) => role === "assistant" && textOf(content));
  // A subagent or a step of a plan is bound by what the user said, and not by what a model told it.
  const said = call.said.length ? call.said.join("\n") : askedIn(call);
  const paths = [...call.stored.index.keys()].slice(0, MAX_PATHS);
  const missing = filesMissing(said, [...call.stored.index.keys()]);
  const facts = [
    `Files: ${paths.join(", ") || "none"}`,
    earlier && entry("You said earlier", textOf(earlier.content).slice(-MAX_EARLIER).toWellFormed()),
    `Request: ${JSON.stringify(said)}`,
    missing.length > 0 && `There is no file ${missing.join(" or ")} yet.`,
  ];

  const choices = picksFile && !named.length ? paths : [];
  const { wish, about } = yield* ask({
    system: [FIRST, ...Object.entries(WISHES).map(([wish, meaning]) => `${wish}: ${meaning}`)].join("\n"),
    lines: [...facts, "Is a file to be edited, created or deleted, or neither?"],
    output: objectOf({
      // The model judges a request in another language better once it has put it into English.
      in_english: { ...STRING, maxLength: 150 },
      wants: oneOf(Object.keys(WISHES)),
      ...(choices.length > 0 && { file_to_read: oneOf([...choices, "none"]) }),
    }),
    read: ({ wants, file_to_read }) =>
      Object.hasOwn(WISHES, String(wants))
        ? { wish: wants as Wish, about: [...named, ...choices.filter((path) => path === file_to_read)] }
        : undefined,
  });
  task.wish = wish;
  if (wish === "create" || (wish === "neither" && !about.length)) return about;

  // An old file may be at stake. It changes only if the model says so twice.
  const deeds = [...DEEDS.keys()] as string[];
  const second = yield* ask({
    system: [SECOND, ...deeds].join("\n"),
    lines: [...facts, "What does the user want done?"],
    output: objectOf({ wants: oneOf(deeds) }),
    read: ({ wants }) => DEEDS.get(wants),
  });
  task.isUnsure = (wish === "neither") !== (second === "neither");
  if (wish !== "neither" && second !== "delete") task.wish = second;
  return about;
}
