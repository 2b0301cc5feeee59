// Many open models write their reasoning into the answer, between <think> and </think>. This takes it out again.
import type { OnDelta, Part, Reply } from "../kernel/contracts/model.ts";

const OPEN = "<think>";
const CLOSE = "</think>";

/** Runs `generate`, and turns tagged text into reasoning, both as it streams and in the reply. */
export async function withThinkTags(
  onDelta: OnDelta,
  generate: (onDelta: OnDelta) => Promise<Reply>,
): Promise<Reply> {
  const stream = splitter((type, text) => onDelta({ type, text }));
  const reply = await generate((delta) => (delta.type === "text" ? stream(delta.text) : onDelta(delta)));
  const first = reply.content.find((part) => part.type === "text");
  if (!first) return reply;
  stream("", true);

  // Some chat templates write the opening tag into the prompt. Only the closing tag shows it, too late for the stream.
  const wasOpen = reply.content[0]?.type !== "reasoning" && closesUnopenedTag(first.text);
  if (wasOpen) onDelta({ type: "reset" });
  const written = { reasoning: "", text: "" };
  const split = splitter((type, text) => {
    written[type] += text;
    if (wasOpen) onDelta({ type, text });
  });
  split((wasOpen ? OPEN : "") + first.text, true);

  const parts: Part[] = [];
  if (written.reasoning.trim()) parts.push({ type: "reasoning", text: written.reasoning });
  if (written.text) parts.push({ ...first, text: written.text });
  return { ...reply, content: reply.content.flatMap((part) => (part === first ? parts : part)) };
}

/** An answer may also speak of the tag: in code, inside quotes, or as a word in a sentence. */
function closesUnopenedTag(text: string): boolean {
  const at = text.indexOf(CLOSE);
  if (at < 0) return false;
  const before = text.slice(0, at);
  const endsLine = /^[\r\n]/.test(text.slice(at + CLOSE.length));
  const line = before.slice(before.lastIndexOf("\n") + 1);
  const isInside = (mark: string, passage: string) => passage.split(mark).length % 2 === 0;
  const isQuoted = isInside("`", line) || isInside('"', line) || /[ '(]$/.test(line);
  return !before.includes(OPEN) && !isInside("```", before) && (endsLine || !isQuoted);
}

/** Takes text in pieces. Only tags that come before the answer count, and a piece that may start one is held back. */
function splitter(emit: (type: "reasoning" | "text", text: string) => void) {
  let state: "start" | "thinking" | "after" | "answer" = "start";
  let held = "";
  let space = "";

  return (piece: string, isLast = false): void => {
    held += piece;
    while (state !== "answer") {
      if (state === "thinking") {
        const at = held.indexOf(CLOSE);
        const maybe = isLast ? -1 : held.indexOf("<", held.length - CLOSE.length);
        const sure = at >= 0 ? at : maybe >= 0 ? maybe : held.length;
        if (sure > 0) emit("reasoning", held.slice(0, sure));
        held = held.slice(at >= 0 ? at + CLOSE.length : sure);
        if (at < 0) return;
        state = "after";
      }
      const rest = held.trimStart();
      if (state === "start") space += held.slice(0, held.length - rest.length);
      held = rest;
      if (held.startsWith(OPEN)) {
        state = "thinking";
        held = held.slice(OPEN.length);
        space = "";
      } else if (OPEN.startsWith(held) && !isLast) return;
      else state = "answer";
    }
    if (space + held) emit("text", space + held);
    space = held = "";
  };
}
