// Skills that the model has read are instructions, so a summary carries them over word for word.

import { type Message, type ModelCall, textOf } from "../../kernel/index.ts";
import { normalizePath } from "../files/paths.ts";
import { countTokens } from "../tokens.ts";

const CARRIED = /\n<skill path=(".*") page=(\S+)>\n([\s\S]*?)\n<\/skill>/g;
const TOO_LONG = "[You read this skill earlier. Read it again before you go on with it.]";

/**
 * The skills that were read in the `older` messages, or carried over by the `summary` among them, as the end of the next
 * summary. If they take more than `tokens`, the latest are kept, and the others only named.
 */
export function skillsIn(
  call: ModelCall,
  older: readonly Message[],
  summary: string,
  tokens: number,
): string {
  /** By the tag that opens each, the latest last. */
  const pages = new Map<string, string>();
  function add(path: string, page: unknown, text: string): void {
    // Any other file of that name is only data.
    if (!/\/skill\.md"$/i.test(path) || !call.preamble.includes(`"path":${path}`)) return;
    const tag = `<skill path=${path} page=${page}>`;
    pages.delete(tag);
    pages.set(tag, text.replaceAll("\n</skill>", "\n </skill>"));
  }

  for (const [, path = "", page, text = ""] of summary.matchAll(CARRIED)) add(path, page, text);
  const reads = new Map<string, { file_path?: unknown; offset?: unknown }>();
  for (const part of older.flatMap(({ content }) => content)) {
    if (part.type === "tool-call" && part.name === "read_file") reads.set(part.id, Object(part.input));
    if (part.type !== "tool-result" || part.isError || !reads.has(part.id)) continue;
    const { file_path, offset } = reads.get(part.id) ?? {};
    add(JSON.stringify(normalizePath(String(file_path))), Number(offset) || 0, textOf(part.content));
  }

  let room = tokens;
  return [...pages].reduceRight((later, [tag, text]) => {
    const size = countTokens(text);
    if (size <= room) room -= size;
    else text = TOO_LONG;
    return `\n${tag}\n${text}\n</skill>${later}`;
  }, "");
}
