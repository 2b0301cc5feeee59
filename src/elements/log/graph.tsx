/** @jsxImportSource preact */
// Draws a plan or a search tree as cards joined by curves.

import { useLayoutEffect, useRef, useState } from "preact/hooks";
import { useChat } from "../context.ts";
import { IconButton } from "../ui/controls.tsx";

/** In pixels. A narrower card cannot be read. */
const MIN_CARD_WIDTH = 92;

interface GraphNode {
  id: string;
  /** From 0. */
  level: number;
  parents: readonly string[];
  /** A class for the node and the edges that lead to it. */
  tone: string;
  /** The words at the two ends of its top line. */
  head: string[];
  /** The card shows its start, and opening the card shows all of it. */
  text: string;
  /** Says in words what the edges show. */
  relation?: string;
}

interface Props {
  nodes: GraphNode[];
  sideways?: boolean;
  label: string;
}

/**
 * Every level is the same size and spaces its cards evenly, so their centres are known fractions of the whole. Where
 * the cards do not fit side by side, they wrap, and words take the place of the curves.
 */
export function Graph({ nodes, sideways, label }: Props) {
  const { t } = useChat();
  const frame = useRef<HTMLElement>(null);
  const [width, setWidth] = useState(Infinity);
  const [openId, setOpenId] = useState<string>();
  useLayoutEffect(() => {
    const observer = new ResizeObserver(([entry]) => setWidth(entry?.contentRect.width || Infinity));
    observer.observe(frame.current as HTMLElement);
    return () => observer.disconnect();
  }, []);

  const depth = Math.max(0, ...nodes.map(({ level }) => level + 1));
  const levels = Array.from({ length: depth }, (_, level) => nodes.filter((node) => node.level === level));
  const abreast = sideways ? depth : Math.max(...levels.map(({ length }) => length));
  const wrapped = abreast * MIN_CARD_WIDTH > width;
  const open = nodes.find(({ id }) => id === openId);

  return (
    <figure ref={frame} class="graph-frame" aria-label={label}>
      <div class={`graph ${wrapped ? "wrapped" : sideways ? "sideways" : ""}`}>
        {!wrapped && <Edges levels={levels} sideways={sideways} />}
        {levels.map((level, row) => (
          <ul key={row}>
            {level.map(({ id, tone, head, text, relation }) => (
              <li key={id}>
                <button
                  type="button"
                  class={`node ${tone}`}
                  aria-expanded={id === openId}
                  onClick={() => setOpenId(id === openId ? undefined : id)}
                >
                  <span class="node-head">
                    <b>{head[0]}</b> {head[1]}
                  </span>
                  <span class="node-text">{text}</span>
                  {relation && <small class={wrapped ? "excerpt" : "unseen"}>{relation}</small>}
                </button>
              </li>
            ))}
          </ul>
        ))}
      </div>
      {open && (
        <figcaption>
          <p class="plain">{open.text}</p>
          <IconButton icon="close" label={t("dismiss")} onClick={() => setOpenId(undefined)} />
        </figcaption>
      )}
    </figure>
  );
}

function Edges({ levels, sideways }: { levels: GraphNode[][]; sideways?: boolean }) {
  const depth = levels.length;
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
    <svg viewBox="0 0 1 1" preserveAspectRatio="none" aria-hidden="true">
      {levels
        .flat()
        .flatMap(({ id, parents, tone }) =>
          parents
            .filter((parent) => centres.has(parent))
            .map((parent) => <path key={`${parent} ${id}`} class={tone} d={curve(parent, id)} />),
        )}
    </svg>
  );
}
