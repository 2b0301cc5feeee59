// The tree behind a timeline. Nodes change in place; the items made from them never do, and are made again only for
// a node that has changed and for those around it.

import { NONE } from "../kernel/fold/table.ts";
import type { TimelineItem } from "./items.ts";

export type ItemOf<Type> = Extract<TimelineItem, { type: Type }>;
/** An item without the items inside it. */
export type Fields<Type> = Omit<ItemOf<Type>, "items">;

const NESTING = ["call", "branch", "trial"];

export class Node<Type extends TimelineItem["type"] = TimelineItem["type"]> {
  fields: Fields<Type>;
  readonly parent?: Node;
  readonly children: Node[] = [];
  /** How many replies are stored here, which gives the next one its key before it has a `seq`. */
  replies = 0;

  readonly #index: number;
  /** The children that have changed since `#items` was made. */
  readonly #stale = new Set<Node>();
  /** The items of the reply that is streaming here. */
  #draft: readonly TimelineItem[] = NONE;
  #items: readonly TimelineItem[] = NONE;
  #itemsAreStale = false;
  #item?: TimelineItem;

  constructor(fields: Fields<Type>, parent?: Node) {
    this.fields = fields;
    this.parent = parent;
    this.#index = parent ? parent.children.push(this as Node) - 1 : 0;
    this.#changed();
  }

  add<Child extends TimelineItem["type"]>(fields: Fields<Child> & { type: Child }): Node<Child> {
    return new Node<Child>(fields, this as Node);
  }

  removeLast(): void {
    this.#stale.delete(this.children.pop() as Node);
    this.#changedInside();
  }

  set(changes: Partial<Fields<Type>>): void {
    if (Object.entries(changes).every(([name, value]) => this.fields[name as never] === value)) return;
    this.fields = { ...this.fields, ...changes };
    this.#changed();
  }

  is<Wanted extends TimelineItem["type"]>(type: Wanted): this is Node<Wanted> {
    return (this.fields as { type?: string }).type === type;
  }

  get draft(): readonly TimelineItem[] {
    return this.#draft;
  }

  set draft(items: readonly TimelineItem[]) {
    if (items.length === this.#draft.length && items.every((item, at) => item === this.#draft[at])) return;
    this.#draft = items;
    this.#changedInside();
  }

  get item(): TimelineItem {
    const fields = this.fields as unknown as TimelineItem;
    this.#item ??= NESTING.includes(fields.type)
      ? ({ ...fields, items: this.items } as TimelineItem)
      : fields;
    return this.#item;
  }

  get items(): readonly TimelineItem[] {
    if (!this.#itemsAreStale) return this.#items;
    const items = this.#items.slice();
    items.length = this.children.length + this.#draft.length;
    for (const child of this.#stale) items[child.#index] = child.item;
    for (const [at, item] of this.#draft.entries()) items[this.children.length + at] = item;
    this.#stale.clear();
    this.#itemsAreStale = false;
    this.#items = items;
    return items;
  }

  /** Takes over the items of an earlier node that shows the same. */
  reuse(item: TimelineItem): void {
    this.#item = item;
  }

  #changedInside(): void {
    this.#itemsAreStale = true;
    this.#changed();
  }

  #changed(): void {
    this.#item = undefined;
    if (!this.parent) return;
    this.parent.#stale.add(this as Node);
    this.parent.#changedInside();
  }
}
