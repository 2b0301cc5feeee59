// A scope's path grows with its depth, so storing it in every event would make deep nesting cost its square.
// A long path is stored as the `seq` of the event that started its scope.

import { stepPath } from "./paths.ts";
import type { StoredEvent } from "./recorded.ts";

const LONG_PATH = 80;

type Shortened = { scope?: string | number; parent?: string | number };

export class DeepScopes {
  readonly #seqs = new Map<string, number>();
  readonly #paths = new Map<unknown, string>();

  /** The event as it is stored. */
  shorten(event: StoredEvent): object {
    if (event.scope.length < LONG_PATH) return event;
    if (event.type !== "scope_start") return { ...event, scope: this.#seqs.get(event.scope) ?? event.scope };
    return { ...event, scope: undefined, parent: this.#seqs.get(event.parent) ?? event.parent };
  }

  /** Gives a stored event its paths back. It must see every event, in order. */
  restore(event: StoredEvent, seq: number): void {
    const { scope, parent } = event as Shortened;
    if (typeof scope === "number") event.scope = this.#paths.get(scope) as string;
    if (event.type === "run_start") this.#seqs.clear();
    if (event.type !== "scope_start") return;
    event.parent = this.#paths.get(parent) ?? event.parent;
    event.scope ??= stepPath(event.parent, event.step as string);
    if (event.scope.length < LONG_PATH) return;
    this.#seqs.set(event.scope, seq);
    this.#paths.set(seq, event.scope);
  }
}
