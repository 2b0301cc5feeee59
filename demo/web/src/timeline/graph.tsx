import type { ComponentChildren } from "preact";

export interface GraphNode {
  id: string;
  /** From 0. */
  level: number;
  parents: readonly string[];
  /** A class for the node and the edges that lead to it. */
  tone: string;
  content: ComponentChildren;
}

/**
 * Levels of cards, joined by curves. Every level is the same size and spaces its cards evenly, so their centres are
 * known fractions of the whole and nothing has to be measured.
 */
export function Graph({ nodes, sideways, label }: { nodes: GraphNode[]; sideways?: boolean; label: string }) {
  const depth = Math.max(0, ...nodes.map(({ level }) => level + 1));
  const levels = Array.from({ length: depth }, (_, level) => nodes.filter((node) => node.level === level));
  const centres = new Map(
    levels.flatMap((level, row) =>
      level.map(({ id }, index) => [id, [(row + 0.5) / depth, (index + 0.5) / level.length]]),
    ),
  );
  const point = (along: number, across: number) => (sideways ? `${along} ${across}` : `${across} ${along}`);

  function curve(from: string, to: string): string {
    const [a0 = 0, a1 = 0] = centres.get(from) ?? [];
    const [b0 = 0, b1 = 0] = centres.get(to) ?? [];
    // Straight while under a card, and bending in the gap.
    const [start, end] = [a0 + 0.36 / depth, b0 - 0.36 / depth];
    const middle = (start + end) / 2;
    return `M${point(a0, a1)}L${point(start, a1)}C${point(middle, a1)} ${point(middle, b1)} ${point(end, b1)}L${point(b0, b1)}`;
  }

  return (
    // biome-ignore lint/a11y/noNoninteractiveTabindex: a region that scrolls must take focus
    <figure class="graph-frame" aria-label={label} tabIndex={0}>
      <div class={sideways ? "graph sideways" : "graph"}>
        <svg viewBox="0 0 1 1" preserveAspectRatio="none" aria-hidden="true">
          {nodes.flatMap(({ id, parents, tone }) =>
            parents
              .filter((parent) => centres.has(parent))
              .map((parent) => <path key={`${parent} ${id}`} class={tone} d={curve(parent, id)} />),
          )}
        </svg>
        {levels.map((level, row) => (
          <ul key={row}>
            {level.map(({ id, tone, content }) => (
              <li key={id}>
                <div class={`node ${tone}`}>{content}</div>
              </li>
            ))}
          </ul>
        ))}
      </div>
    </figure>
  );
}
