// The model calls that are under way: each one's reply so far, or why it is slow. A scope has at most one.

import type { Address, DurableEvent, LiveBody, LiveEvent } from "../contracts/events.ts";
import type { Draft, ThreadState } from "../contracts/state.ts";
import { NONE } from "../fold/table.ts";

export class Drafts {
  readonly #drafts = new Map<string, Draft>();
  readonly #retries = new Map<string, LiveEvent & { type: "retry" }>();

  hear(event: LiveEvent): void {
    const { agent, scope, step, job } = event;
    if (event.type === "retry") return void this.#retries.set(scope, event);
    if (event.type === "reset") return void this.#drafts.delete(scope);
    this.#retries.delete(scope);
    if (!("text" in event)) return;

    let draft = this.#drafts.get(scope);
    if (!draft) {
      draft = { agent, scope, step, text: "", reasoning: "", ...(job && { job }) };
      this.#drafts.set(scope, draft);
    }
    if (event.type !== "tool_input") draft[event.type] += event.text;
    else {
      const { id, name, text } = event;
      const calls = draft.calls ?? [];
      const known = calls.some((call) => call.id === id) ? calls : [...calls, { id, name, text: "" }];
      draft.calls = known.map((call) => (call.id === id ? { id, name, text: call.text + text } : call));
    }
  }

  record({ type, scope, job }: DurableEvent): void {
    if (!this.#drafts.size && !this.#retries.size) return;
    if (type === "reply" || type === "scope_end") this.#drop((each) => each.scope === scope);
    else if (type.startsWith("run_") || type === "job_pause" || type === "job_end") this.end(job);
  }

  /** A job, or else the run, is no longer going. */
  end(job?: string): void {
    this.#drop((each) => each.job === job);
  }

  clear(): void {
    this.#drop(() => true);
  }

  textIn(scope: string): string {
    return this.#drafts.get(scope)?.text ?? "";
  }

  shown(): Pick<ThreadState, "drafts" | "retry"> {
    const drafts = this.#drafts.size ? Array.from(this.#drafts.values(), (draft) => ({ ...draft })) : NONE;
    const [retry] = this.#retries.values();
    return retry ? { drafts, retry } : { drafts };
  }

  /** The events that bring a newcomer up to date: for each reply, a reset and then all of it so far. */
  retell(address: Address): LiveEvent[] {
    const replies = [...this.#drafts.values()].flatMap(({ text, reasoning, calls = [], ...source }) => {
      const bodies: LiveBody[] = [{ type: "reset" }];
      if (reasoning) bodies.push({ type: "reasoning", text: reasoning });
      if (text) bodies.push({ type: "text", text });
      for (const call of calls) bodies.push({ type: "tool_input", ...call });
      return bodies.map((body) => ({ ...address, ...source, ...body }));
    });
    return [...replies, ...this.#retries.values()];
  }

  #drop(test: (source: Pick<Draft, "scope" | "job">) => boolean): void {
    for (const map of [this.#drafts, this.#retries])
      for (const [scope, each] of map) if (test(each)) map.delete(scope);
  }
}
