// A remote thread's view, whose state also says how the line to the server is.

import type { SeleError } from "../../kernel/base/errors.ts";
import type { LiveEvent } from "../../kernel/contracts/events.ts";
import type { ThreadConnection, ThreadState, UnsentCall } from "../../kernel/contracts/state.ts";
import { behind } from "../../kernel/fold/behind.ts";
import type { StateSummary } from "../../kernel/fold/state.ts";
import { View } from "../../kernel/observe/view.ts";

export class RemoteView extends View {
  #connection: ThreadConnection = { reachable: true, unsent: [] };
  #shown?: { plain: ThreadState; state: ThreadState };

  get connection(): ThreadConnection {
    return this.#connection;
  }

  override get state(): ThreadState {
    const plain = super.state;
    const connection = this.#connection;
    if (connection.reachable && !connection.unsent.length) return plain;
    if (this.#shown?.plain !== plain) {
      // Spreading would call the getters, which copy the whole journal.
      const state = Object.defineProperties({ connection }, Object.getOwnPropertyDescriptors(plain));
      this.#shown = { plain, state: state as ThreadState };
      behind.set(this.#shown.state, behind.get(plain) as never);
    }
    return this.#shown.state;
  }

  /** Ends a retry that the server no longer has. No event says so, since the model's next attempt went unheard. */
  endRetry(retry: LiveEvent): void {
    this.drafts.hear({ ...retry, type: "model_start", model: "" });
    this.#show(this.#connection);
  }

  /** Takes the server's word for what follows from the turns that this view lacks. */
  summarise(summary: StateSummary): void {
    // Reading the state folds the events so far, which the summary has counted already.
    void super.state;
    this.prepend([], summary);
  }

  reached(): void {
    if (!this.#connection.reachable) this.#show({ reachable: true, unsent: this.#connection.unsent });
  }

  lost({ code, message }: SeleError): void {
    if (this.#connection.error?.message === message) return;
    this.#show({ ...this.#connection, reachable: false, error: { code, message } });
  }

  /** Lists a call as unsent until `work`, which sends it, has settled. */
  async sending<T>(call: UnsentCall, work: () => Promise<T>): Promise<T> {
    this.#show({ ...this.#connection, unsent: [...this.#connection.unsent, call] });
    try {
      return await work();
    } finally {
      this.#show({ ...this.#connection, unsent: this.#connection.unsent.filter((each) => each !== call) });
    }
  }

  #show(connection: ThreadConnection): void {
    this.#connection = connection;
    // This has the view make a new state, and tell its subscribers.
    this.setWriter(this.writer);
  }
}
