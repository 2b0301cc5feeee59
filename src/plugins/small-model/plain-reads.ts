// How the model is shown a file: without line numbers, which it would copy into its edits.

import { type Message, type Part, type ToolCall, textOf } from "../../kernel/index.ts";
import { isTable, tableHint } from "./tables.ts";
import { inputOf, linesIn, pathOf } from "./work.ts";

/** If the model `canRunCode`, the start of a table is followed by a hint on how to calculate with it. */
export function withPlainReads(messages: readonly Message[], canRunCode: boolean): Message[] {
  const reads = new Map<string, ToolCall>();
  function plain(part: Part): Part {
    if (part.type === "tool-call" && part.name === "read_file") reads.set(part.id, part);
    const read = part.type === "tool-result" && !part.isError && reads.get(part.id);
    if (!read) return part;
    const numbered = textOf(part.content);
    const [header] = linesIn(numbered);
    if (header === undefined) return part;
    let text = numbered.replace(/^\d+\t/gm, "");
    if (canRunCode && isTable(pathOf(read)) && !inputOf(read).offset) text += `\n${tableHint(header)}`;
    return { ...part, content: [{ type: "text", text }] };
  }
  return messages.map((message) => ({ ...message, content: message.content.map(plain) }));
}
