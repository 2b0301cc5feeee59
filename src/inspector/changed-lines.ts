import { diffArrays } from "diff";

/** Two texts that differ in more lines than this are shown whole. */
const MAX_CHANGES = 400;
/** How many unchanged lines are shown on each side of a change. */
const CONTEXT = 2;

const linesOf = (text: string) => (text ? text.replace(/\n$/, "").split("\n") : []);

/** The lines that differ and those around them, each after a `+`, a `-` or a space. */
export function changedLines(before: string, after: string): string[] {
  const changes = diffArrays(linesOf(before), linesOf(after), { maxEditLength: MAX_CHANGES });
  if (!changes) return [`-${before}`, `+${after}`];
  return changes.flatMap(({ added, removed, value }, index) => {
    const lines = value.map((line) => (added ? "+" : removed ? "-" : " ") + line);
    if (added || removed || lines.length <= 2 * CONTEXT + 1) return lines;
    const [isFirst, isLast] = [index === 0, index === changes.length - 1];
    return [...(isFirst ? [] : lines.slice(0, CONTEXT)), " ⋯", ...(isLast ? [] : lines.slice(-CONTEXT))];
  });
}
