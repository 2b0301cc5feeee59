// A response that goes on for long must not outlast its token, so `authorize` is asked again as it is sent.

import { SeleError } from "../../kernel/base/errors.ts";
import type { Caller, Verdict } from "./authorize.ts";
import { type OnError, report } from "./errors.ts";

/** How long a yes holds. It is short of 30 seconds, so that a steady stream asks at least that often. */
const GOOD_FOR = 25_000;

/** A caller's permission to go on reading one response. It sets no timer, so an idle reader costs nothing. */
export class Permit {
  /** When `authorize` last said yes. */
  grantedAt = Date.now();

  readonly #owner: string;
  readonly #authorize: () => Verdict | Promise<Verdict>;
  readonly #onError?: OnError;

  constructor(owner: string, authorize: () => Verdict | Promise<Verdict>, onError?: OnError) {
    this.#onError = onError;
    this.#owner = owner;
    this.#authorize = authorize;
  }

  /** Whether the caller may still read this owner's threads. Ask before sending anything. */
  async holds(): Promise<boolean> {
    const now = Date.now();
    if (now - this.grantedAt < GOOD_FOR) return true;
    try {
      const verdict = await this.#authorize();
      if (((verdict as Caller | undefined)?.owner ?? verdict) !== this.#owner) return false;
    } catch (error) {
      report(error, this.#onError);
      return false;
    }
    this.grantedAt = now;
    return true;
  }
}

export const permitEnded = (): SeleError =>
  new SeleError("unauthorized", "The server no longer accepts this request's credentials.");
