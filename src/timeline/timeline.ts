// From a thread's state to the items that a UI draws, doing only the work for what is new.

import type { DurableEvent } from "../kernel/contracts/events.ts";
import type { ThreadState } from "../kernel/contracts/state.ts";
import type { Tool } from "../kernel/contracts/tool.ts";
import { behind } from "../kernel/fold/behind.ts";
import { takeBack } from "../kernel/fold/kept.ts";
import { NONE } from "../kernel/fold/table.ts";
import { Fold } from "./fold.ts";
import type { TimelineItem } from "./items.ts";
import { draftItems, showOpen } from "./live.ts";
import type { Node } from "./node.ts";

/** Each thread's reader, by its first event. */
const readers = new WeakMap<DurableEvent, Reader>();
const known = new WeakMap<ThreadState, readonly TimelineItem[]>();

/**
 * A thread as a list of items, with nested work inside the call or the branch that does it. An item that has not
 * changed since the last call is the same object, so a memoised component skips it.
 *
 * @example
 * thread.subscribe((state) => {
 *   for (const item of timeline(state)) if (item.type === "call") console.log(item.name, item.status);
 * });
 */
export function timeline<Tools extends Tool = Tool>(
  state: ThreadState<Tools>,
): readonly TimelineItem<Tools>[] {
  const items = known.get(state) ?? itemsOf(state);
  known.set(state, items);
  return items as readonly TimelineItem<Tools>[];
}

function itemsOf(state: ThreadState): readonly TimelineItem[] {
  const { events, length } = behind.get(state) ?? { events: state.events, length: state.events.length };
  if (!length) return NONE;
  const first = events[0] as DurableEvent;
  const reader = readers.get(first) ?? new Reader();
  readers.set(first, reader);
  // A state that is older than the latest one seen is read from the start.
  return (reader.count > length ? new Reader() : reader).read(events, length, state);
}

class Reader {
  /** How many events have been read. */
  count = 0;
  #fold = new Fold();
  /** The events that no rewind has taken back. */
  readonly #kept: DurableEvent[] = [];
  #drafting: Node[] = [];
  #items: readonly TimelineItem[] = NONE;

  read(events: readonly DurableEvent[], length: number, state: ThreadState): readonly TimelineItem[] {
    const news = events.slice(this.count, length);
    this.count = length;
    const rewound = news.some(({ type }) => type === "rewind");
    for (const event of news) {
      if (event.type === "rewind") takeBack(this.#kept, event);
      else this.#kept.push(event);
    }
    if (rewound) this.#fold = new Fold();
    const fold = this.#fold;
    for (const event of rewound ? this.#kept : news) fold.apply(event);

    showOpen(fold, state);
    const drafts = new Map(state.drafts.map((draft) => [fold.nodeOf(draft), draft]));
    for (const node of this.#drafting) if (!drafts.has(node)) node.draft = NONE;
    for (const [node, draft] of drafts) node.draft = draftItems(draft, node);
    this.#drafting = [...drafts.keys()];

    if (rewound) this.#reuseItems();
    this.#items = fold.root.items;
    return this.#items;
  }

  /** After a rewind the tree is new, but most of it shows what the old one did. */
  #reuseItems(): void {
    for (const [index, node] of this.#fold.root.children.entries()) {
      const before = this.#items[index];
      if (before && isSame(before, node.item)) node.reuse(before);
    }
  }
}

function isSame(a: unknown, b: unknown): boolean {
  if (a === b || !a || !b || typeof a !== "object" || typeof b !== "object") return a === b;
  return Object.keys({ ...a, ...b }).every((key) => isSame(a[key as never], b[key as never]));
}
