// Keeps requests inside the model's window: long results go to files, and old messages are summarised.

import {
  type ContextSize,
  checkOptions,
  demand,
  loaded,
  type Model,
  type ModelCall,
  type ModelHistory,
  type ModelRequest,
  type Plugin,
} from "../../kernel/index.ts";
import { attachmentFitter } from "../attachment-fitter.ts";
import { evict } from "./evict.ts";
import { CREDIBLE, ceilingOf, countRequest, Meter } from "./meter.ts";
import type { Settings } from "./shrink.ts";

/** Sizes are in tokens, and shrink to fit the model's `contextWindow`. `Infinity` switches one off. */
export interface CompactionOptions {
  /** A larger tool result goes to a file. Default 20,000. */
  evictOver?: number;
  /** At this request size the older history is summarised. Default 170,000. */
  summarizeAt?: number;
  /** The messages that a summary leaves as they are. Default 6. */
  keepMessages?: number;
  /** The summariser. By default, the agent's own model. */
  model?: Model;
  /** The summariser's system prompt. */
  prompt?: string;
}

/**
 * Keeps requests inside the model's window. With `files()`, the model can read back all that is taken out.
 *
 * @example
 * compaction({ summarizeAt: 60_000, model: cheapModel });
 */
export function compaction(options: CompactionOptions = {}): Plugin {
  checkOptions("compaction", options, ["evictOver", "summarizeAt", "keepMessages", "model", "prompt"]);
  const { evictOver, summarizeAt = 170_000, keepMessages = 6 } = options;
  for (const [name, count = 0] of Object.entries({ evictOver, summarizeAt, keepMessages }))
    demand(typeof count === "number" && count >= 0, `compaction.${name} must be a number, 0 or more.`);
  const meters = new WeakMap<ModelHistory, Meter>();
  /** One warning in a run about dropped messages is enough. */
  const warned = new WeakSet<object>();

  function meterOf(history: ModelHistory): Meter {
    if (!meters.has(history)) meters.set(history, new Meter());
    return meters.get(history) as Meter;
  }

  function sizeOf({ history, model, preamble }: ModelCall): ContextSize {
    const limit = summarizeAt === Infinity ? undefined : Math.floor(Math.min(summarizeAt, ceilingOf(model)));
    return { tokens: meterOf(history).measure(history, preamble), limit };
  }

  const settings: Settings = { ...options, summarizeAt, keepMessages, meterOf, sizeOf };
  const load = () => loaded(import("./shrink.ts"));

  return {
    name: "compaction",

    eviction: {
      evict,
      // All the results of a turn share a fifth of the window, so that the latest step always fits.
      budget: ({ contextWindow = Infinity }, calls) =>
        evictOver === Infinity
          ? Infinity
          : Math.min(evictOver ?? Math.min(20_000, contextWindow / 8), contextWindow / 5 / calls),
    },

    fitAttachments: attachmentFitter(),
    summarize: async (call, count) => (await load()).summary(settings, call, count),

    fit(call, overflowed) {
      const size = sizeOf(call);
      if (!overflowed && size.tokens < (size.limit ?? Infinity)) return size;
      return load().then(({ shrink }) => shrink(settings, call, size, overflowed));
    },

    reply({ usage }, call) {
      const isShort = (tokens: number) =>
        tokens >= 3000 && (usage?.inputTokens || Infinity) < tokens * CREDIBLE;
      if (!isShort(call.size.tokens) || warned.has(call.run)) return;
      // A plugin may have sent less than was measured.
      const tokens = countRequest(call.sent as ModelRequest);
      if (!isShort(tokens)) return;
      warned.add(call.run);
      const message = `The server counted ${usage?.inputTokens} of about ${tokens} input tokens, so it may be dropping messages. Raise its context size, or set contextWindow.`;
      call.emit({ type: "warning", code: "messages_dropped", message });
    },
  };
}
