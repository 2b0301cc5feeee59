// Measuring requests.

import type { Message, Model, ModelHistory, ModelRequest } from "../../kernel/index.ts";
import { countTokens } from "../tokens.ts";
import { countMessage } from "../uploads.ts";

/** A provider that reports less than this share of our estimate has not seen the whole request. */
export const CREDIBLE = 0.35;

/** A greater excess comes from something else than the tokenizer, such as a PDF, and says nothing of later text. */
const MAX_SCALE = 3;

/** Sizes one conversation's requests. Each message is counted once, and the provider's count corrects ours. */
export class Meter {
  /** Real tokens per estimated token, when the provider counts more than we do. */
  scale = 1;

  #preamble = "";
  #preambleTokens = 0;
  #messages: readonly Message[] = [];
  /** The estimate for the first n messages, at index n. */
  #sums = [0];

  measure({ messages, reported }: ModelHistory, preamble: string): number {
    if (preamble !== this.#preamble) {
      this.#preamble = preamble;
      this.#preambleTokens = countTokens(preamble);
    }
    if (messages !== this.#messages) {
      this.#messages = messages;
      this.#sums = [0];
    }
    const sums = this.#sums;
    for (let index = sums.length - 1; index < messages.length; index++) {
      sums.push((sums[index] as number) + countMessage(messages[index] as Message));
    }

    const ratio = reported
      ? reported.tokens / (this.#preambleTokens + (sums[reported.messages] as number))
      : 0;
    if (!reported || ratio < CREDIBLE) return Math.ceil(this.preamble + this.from(0));
    this.scale = Math.min(Math.max(1, ratio), MAX_SCALE);
    return Math.ceil(reported.tokens + this.from(reported.messages));
  }

  get preamble(): number {
    return this.#preambleTokens * this.scale;
  }

  /** The size of the messages from `index` on, as last measured. */
  from(index: number): number {
    return ((this.#sums.at(-1) as number) - (this.#sums[index] as number)) * this.scale;
  }
}

export const countRequest = ({ system, tools, messages }: ModelRequest): number =>
  messages.reduce((sum, message) => sum + countMessage(message), countTokens(system + JSON.stringify(tools)));

/** The largest request that leaves room for a reply, and for our estimate being low. */
export const ceilingOf = ({ contextWindow = Infinity }: Model): number =>
  Math.min(contextWindow * 0.85, Math.max(contextWindow - 1024, contextWindow / 2));
