// Passes events to listeners, none of which can disturb a run.

import type { ThreadEvent } from "../contracts/events.ts";

export type Listener = (event: never) => unknown;

/** Calls a listener so that neither a throw nor a rejection can reach the run. */
export function notify<T>(listener: (value: T) => unknown, value: T): void {
  try {
    const returned = listener(value);
    if (returned instanceof Promise) returned.catch(console.error);
  } catch (error) {
    console.error(error);
  }
}

export class Bus {
  /** A list is replaced and never changed, so that a listener may add or remove others while it is being called. */
  readonly #listeners = new Map<string, { listener: Listener }[]>();

  on(type: string, listener: Listener): () => void {
    const entry = { listener };
    const others = () => this.#listeners.get(type)?.filter((each) => each !== entry) ?? [];
    this.#listeners.set(type, [...others(), entry]);
    return () => void this.#listeners.set(type, others());
  }

  emit(event: ThreadEvent): void {
    if (!this.#listeners.size) return;
    for (const type of [event.type, "*"])
      for (const { listener } of this.#listeners.get(type) ?? []) notify(listener, event as never);
  }
}
