// A small model guesses what a file holds, or says that it cannot open it. So the file is read for it.
// Each read is an ordinary call to `read_file`, which approval rules and guards see like any other.

import type { ToolCall } from "../../kernel/index.ts";
import { isTable } from "./tables.ts";
import { ASKS_FOR_SUM, fileNamesIn, isNameOf, keywordsIn, wordsIn } from "./wording.ts";
import { inputOf, onlyLooks, pathOf, type Work } from "./work.ts";

const MAX_READS = 3;
const MAX_LINES = 60;
/** Enough for code to know the columns, and too few to add up by eye. */
const TABLE_LINES = 4;
/** The bounds on a search of the files' text. */
const SEARCHED = { files: 50, bytes: 20_000 };
const NOT_TEXT = /\.(?:png|jpe?g|gif|webp|pdf|xlsx?|docx?|zip)$/i;

/** The files that the task names. If it names none with an ending, "the settings" stands for `settings.json`. */
export function filesOfTask(work: Work): string[] {
  if (fileNamesIn(work.asked).length) return namedIn(work, work.asked);
  const words = wordsIn(work.asked);
  return work.paths.filter((path) => words.has(path.replace(/^.*\/|\.\w+$/g, "").toLowerCase()));
}

/** What to read before the model is first asked. */
export const readsBefore = (work: Work): ToolCall[] => reads(work, filesOfTask(work));

/** What to read in place of a call that changes a file which the model has not seen, or of code that uses one. */
export function readsForCall(work: Work, call: ToolCall): ToolCall[] {
  if (call.name === "run_code") return reads(work, namedIn(work, String(inputOf(call).code)));
  const changes = call.name === "edit_file" || call.name === "write_file";
  return reads(work, changes && work.paths.includes(pathOf(call)) ? [pathOf(call)] : []);
}

/** What to read in place of an answer that rests on files or on nothing: the file that is most like the task. */
export async function readsForAnswer(work: Work): Promise<ToolCall[]> {
  const { asked, deeds, tools } = work;
  const hasOtherGrounds = deeds.some(({ name, failed }) => !failed && !onlyLooks(name));
  if (hasOtherGrounds || namedIn(work, asked).length || !tools.includes("read_file")) return [];
  const path = await mostLike(work);
  const isFound = deeds.some(({ name, result }) => name === "grep" && result.includes(`${path}:`));
  return reads(work, path && !isFound ? [path] : []);
}

async function mostLike({ asked, paths, peek }: Work): Promise<string | undefined> {
  const keywords = keywordsIn(asked);
  let best: string | undefined;
  let most = 0;
  for (const path of paths.filter((path) => !NOT_TEXT.test(path)).slice(0, SEARCHED.files)) {
    const words = wordsIn(`${path} ${await peek(path, SEARCHED.bytes)}`);
    const shared = keywords.filter((word) => words.has(word)).length;
    if (shared > most) [best, most] = [path, shared];
  }
  return best;
}

const namedIn = ({ paths }: Work, text: string): string[] =>
  fileNamesIn(text).flatMap((name) => paths.filter((path) => isNameOf(name, path)));

function reads({ asked, allDeeds, tools }: Work, paths: readonly string[]): ToolCall[] {
  if (!tools.includes("read_file")) return [];
  // A read that failed or was rejected counts too, so that none is made twice.
  const seen = allDeeds.filter(({ name }) => /^(read|write)_file$/.test(name)).map(({ path }) => path);
  const isForCode = tools.includes("run_code") && ASKS_FOR_SUM.test(asked);
  return [...new Set(paths)]
    .filter((path) => !seen.includes(path) && !NOT_TEXT.test(path))
    .slice(0, MAX_READS)
    .map((file_path) => {
      const limit = isForCode && isTable(file_path) ? TABLE_LINES : MAX_LINES;
      return { type: "tool-call", id: "", name: "read_file", input: { file_path, limit } };
    });
}
