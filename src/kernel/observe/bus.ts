// Passes events to listeners, none of which can disturb a run.

import { EventEmitter } from "eventemitter3";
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
  /** Made for the first listener, so that a bus without any costs nothing for each token. */
  #emitter?: EventEmitter<Record<string, [ThreadEvent]>>;

  on(type: string, listener: Listener): () => void {
    const guarded = (event: ThreadEvent) => notify(listener, event as never);
    this.#emitter ??= new EventEmitter();
    this.#emitter.on(type, guarded);
    return () => void this.#emitter?.off(type, guarded);
  }

  emit(event: ThreadEvent): void {
    this.#emitter?.emit(event.type, event);
    this.#emitter?.emit("*", event);
  }
}
