// Counts the tokens of a reply as it passes, in whichever API's words they come.

import type { Usage } from "../../kernel/contracts/model.ts";
import { isObject, parseJson } from "../../models/json.ts";

const BYTES_PER_TOKEN = 4;

interface Counts {
  input_tokens?: number;
  output_tokens?: number;
  prompt_tokens?: number;
  completion_tokens?: number;
  cache_read_input_tokens?: number;
  cache_creation_input_tokens?: number;
  input_tokens_details?: Details;
  prompt_tokens_details?: Details;
}
type Details = { cached_tokens?: number; cache_write_tokens?: number };

interface ReplyEvent {
  usage?: Counts;
  message?: { usage?: Counts };
  response?: { usage?: Counts };
  delta?: unknown;
  choices?: { delta?: unknown }[];
}

export class Meter {
  readonly #requestSize: number;
  #counts: Counts = {};
  /** Claude's first event has counts too, but not those of the reply. */
  #isFinal = false;
  #streamed = 0;

  constructor(requestSize: number) {
    this.#requestSize = requestSize;
  }

  /** Takes the JSON of an event, or of a whole reply. */
  read(json: string): void {
    const { usage, message, response, delta, choices } = (parseJson(json) ?? {}) as ReplyEvent;
    const final = usage ?? response?.usage;
    const counts = Object.entries(final ?? message?.usage ?? {}).filter(([, count]) => count !== null);
    this.#counts = { ...this.#counts, ...Object.fromEntries(counts) };
    this.#isFinal ||= Boolean(final);
    this.#streamed += textLength(delta ?? choices?.[0]?.delta);
  }

  /** A client must not get its tokens free by leaving before they are counted, so those are estimated. */
  get reading(): { usage: Required<Usage>; estimated: boolean } {
    const counts = this.#counts;
    const details = counts.input_tokens_details ?? counts.prompt_tokens_details;
    // Claude counts cached tokens beside the input, and the others as a part of it.
    const { cache_read_input_tokens: read = 0, cache_creation_input_tokens: written = 0 } = counts;
    const input = counts.input_tokens ?? counts.prompt_tokens ?? tokensIn(this.#requestSize);
    const output = this.#isFinal ? (counts.output_tokens ?? counts.completion_tokens) : undefined;
    return {
      usage: {
        inputTokens: input + read + written,
        outputTokens: output ?? tokensIn(this.#streamed),
        cacheReadTokens: details?.cached_tokens ?? read,
        cacheWriteTokens: details?.cache_write_tokens ?? written,
      },
      estimated: output === undefined,
    };
  }
}

const tokensIn = (size: number): number => Math.ceil(size / BYTES_PER_TOKEN);

function textLength(value: unknown): number {
  if (typeof value === "string") return value.length;
  if (!isObject(value) && !Array.isArray(value)) return 0;
  return Object.entries(value).reduce((sum, [key, each]) => sum + (key === "type" ? 0 : textLength(each)), 0);
}
