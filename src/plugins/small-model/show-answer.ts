// A step's answer streams from inside its JSON.

import type { Delta } from "../../kernel/index.ts";

/** How far into a reply its answer may start. */
const MAX_OPENING = 1000;

/** Shows listeners the answer as it is written, without the JSON round it. */
export function showAnswer(show: (delta: Delta) => void): (delta: Delta) => void {
  let rest = "";
  let isOpen = false;
  return (delta) => {
    if (delta.type === "reset") [rest, isOpen] = ["", false];
    if (delta.type !== "text") return show(delta);
    if (!isOpen && rest.length > MAX_OPENING) return;
    rest += delta.text;
    if (!isOpen) {
      const opening = /"final_answer"\s*,\s*"arguments"\s*:\s*\{\s*"answer"\s*:\s*"/.exec(rest);
      if (!opening) return;
      [rest, isOpen] = [rest.slice(opening.index + opening[0].length), true];
    }
    // This stops at the closing quote, and before an escape that is not yet whole.
    const [piece = ""] = /^(?:[^"\\\p{Cc}]|\\["\\/bfnrt]|\\u[\da-fA-F]{4})*/u.exec(rest) ?? [];
    rest = rest.slice(piece.length);
    if (piece) show({ type: "text", text: JSON.parse(`"${piece}"`) });
  };
}
