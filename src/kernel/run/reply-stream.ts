// A reply on its way from the model to the listeners, through the plugins.

import type { LiveBody } from "../contracts/events.ts";
import type { Delta, Model, Reply } from "../contracts/model.ts";
import type { ModelCall } from "../contracts/plugin.ts";
import type { StepId } from "../fold/paths.ts";
import { newCallId } from "./act.ts";
import type { Frame } from "./frame.ts";
import { pass } from "./hooks.ts";

export class ReplyStream {
  /** When the model was first asked. */
  startedAt = 0;
  readonly #frame: Frame;
  readonly #call: ModelCall;
  readonly #step?: StepId;
  /** The ids that calls were given while they streamed, by their place in the reply and the provider's id. */
  readonly #ids = new Map<string, string>();

  constructor(frame: Frame, call: ModelCall, step?: StepId) {
    this.#frame = frame;
    this.#call = call;
    this.#step = step;
  }

  start({ id }: Model): void {
    this.startedAt ||= Date.now();
    this.emit({ type: "model_start", model: id });
  }

  emit(body: LiveBody): void {
    this.#frame.emit(body, this.#step);
  }

  /** Where one attempt's deltas go. They are dropped once it is not `current`, as it may still be talking. */
  open(attempt: { current: boolean }): (delta: Delta) => void {
    let place = -1;
    let last: string | undefined;
    const show = (delta: Delta) => {
      if (!attempt.current) return;
      if (delta.type === "reset") [place, last] = [-1, undefined];
      if (delta.type !== "tool-input")
        return this.emit(delta.type === "reset" ? { type: "reset" } : { type: delta.type, text: delta.text });
      const { name, text, id = "" } = delta;
      place = delta.index ?? place + Number(last !== (id || name));
      last = id || name;
      const given = this.idOf(place, id);
      this.#ids.set(`${place} ${id}`, given);
      this.emit({ type: "tool_input", id: given, name, text });
    };
    const { having } = this.#frame.stretch.host.setup;
    return having.stream.reduceRight((next, plugin) => plugin.stream?.(next, this.#call) ?? next, show);
  }

  close(reply: Reply): Reply | Promise<Reply> {
    return pass(this.#frame.stretch.host.setup, "reply", reply, this.#call);
  }

  /** The id of the call at a place in the reply. The provider's is kept if it is legal and new to the thread. */
  idOf(place: number, wanted = ""): string {
    const streamed = this.#ids.size && (this.#ids.get(`${place} ${wanted}`) ?? this.#ids.get(`${place} `));
    return streamed || newCallId(this.#frame, wanted);
  }
}
