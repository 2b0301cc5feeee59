// Keeps requests inside the model's window: long results go to files, and old messages are summarised.

import {
  type ContextSize,
  checkOptions,
  demand,
  fileChange,
  type Message,
  type Model,
  type ModelCall,
  type ModelHistory,
  messageOf,
  type Plugin,
  type PluginEvent,
  SeleError,
  textOf,
} from "../../kernel/index.ts";
import { attachmentFitter } from "../attachment-fitter.ts";
import { loaded } from "../on-demand.ts";
import { clip, countTokens } from "../tokens.ts";
import { UPLOADS, uploadAll } from "../uploads.ts";
import { evict } from "./evict.ts";
import { CREDIBLE, Meter } from "./meter.ts";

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

const PROMPT =
  "Summarise this conversation for its next assistant. List the facts briefly: exact names, numbers and file paths, the user's wishes, what was done and found, what remains.";
const OPENING = "Earlier messages were summarised.";
const HISTORY_DIR = "/conversation_history/";
/** The most, and the least, that the task, the summary and the todos may each take after a compaction. */
const MAX_SECTION = 8000;
const MIN_SECTION = 80;
/** The most that the skills which have been read may take together. */
const MAX_SKILLS = 25_000;

/** The largest request that leaves room for a reply, and for our estimate being low. */
const ceilingOf = ({ contextWindow = Infinity }: Model): number =>
  Math.min(contextWindow * 0.85, Math.max(contextWindow - 1024, contextWindow / 2));

/**
 * Keeps requests inside the model's window. With `files()`, the model can read back all that is taken out.
 *
 * @example
 * compaction({ summarizeAt: 60_000, model: cheapModel });
 */
export function compaction(options: CompactionOptions = {}): Plugin {
  checkOptions("compaction", options, ["evictOver", "summarizeAt", "keepMessages", "model", "prompt"]);
  const { evictOver, summarizeAt = 170_000, keepMessages = 6, prompt = PROMPT } = options;
  for (const [name, count = 0] of Object.entries({ evictOver, summarizeAt, keepMessages }))
    demand(typeof count === "number" && count >= 0, `compaction.${name} must be a number, 0 or more.`);
  const meters = new WeakMap<ModelHistory, Meter>();
  /** One warning in a run about dropped messages is enough. */
  const warned = new WeakSet<object>();

  function meterOf(history: ModelHistory): Meter {
    if (!meters.has(history)) meters.set(history, new Meter());
    return meters.get(history) as Meter;
  }

  /** The events that put a summary in place of the first so many messages. */
  async function summary(call: ModelCall, dropped: number): Promise<PluginEvent[]> {
    const { skillsIn, summarize, transcript } = await loaded(import("./summarize.ts"));
    const { messages, task, todos, seq } = call.history;
    const meter = meterOf(call.history);
    const room = ceilingOf(call.model) - meter.preamble;
    const model = options.model ?? call.model;
    const older = messages.slice(0, dropped);
    const started = Date.now();
    const reply = await summarize(call, model, prompt, older, (ceilingOf(model) * 0.8) / meter.scale);

    const path = `${HISTORY_DIR}${String(seq).padStart(6, "0")}.md`;
    const free = (room - meter.from(dropped)) / meter.scale;
    const first = textOf(older[0]?.content ?? []);
    const skillTokens = Math.min(MAX_SKILLS, free / 2, summarizeAt / 2);
    const skills = skillsIn(call, older, first.startsWith(OPENING) ? first : "", skillTokens);
    const share = Math.max(MIN_SECTION, Math.min(MAX_SECTION, (free - countTokens(skills)) / 4));
    const attached = await uploadAll(
      call.stored,
      older.flatMap(({ content }) => content),
    );
    const paths = new Set([...call.stored.index.keys(), ...attached.map((file) => file.path)]);
    const sections = {
      task: task && !messages.includes(task, dropped) ? textOf(task.content) : "",
      summary: textOf(reply.content),
      attachments: [...paths].filter((each) => each.startsWith(UPLOADS)).join("\n"),
      todos: todos.map(({ task, status }) => `[${status}] ${task}`).join("\n"),
    };
    let text = `${OPENING} They are whole in ${path} and the files beside it.`;
    for (const [name, body] of Object.entries(sections)) {
      if (body) text += `\n<${name}>\n${clip(body, share)}\n</${name}>`;
    }
    return [
      ...attached,
      await fileChange(call.stored, path, transcript(older)),
      {
        type: "compaction",
        text: text + skills,
        dropped,
        path,
        model: reply.model ?? model.id,
        duration: Date.now() - started,
        usage: reply.usage,
        cost: reply.cost,
        request: reply.request,
      },
    ];
  }

  function sizeOf({ history, model, preamble }: ModelCall): ContextSize {
    const limit = summarizeAt === Infinity ? undefined : Math.floor(Math.min(summarizeAt, ceilingOf(model)));
    return { tokens: meterOf(history).measure(history, preamble), limit };
  }

  /** Summarises as much as it takes. It is `forced` when the provider has refused the request as too large. */
  async function shrink(call: ModelCall, before: ContextSize, forced: boolean): Promise<ContextSize> {
    const { history: conversation, model } = call;
    const meter = meterOf(conversation);
    const ceiling = ceilingOf(model);
    let size = before;
    const room = ceiling - meter.preamble;
    const fits = forced ? Math.min(room, meter.from(0)) : room;
    // Leave space to go on, and get under the threshold if the preamble alone is not over it.
    const comfortable = Math.min(
      fits / 2,
      summarizeAt > meter.preamble ? summarizeAt - meter.preamble : Infinity,
    );
    const dropped = chooseCut(conversation.messages, meter, keepMessages, comfortable, fits * 0.85);
    // One message is the task or the last summary, and gains nothing by being summarised unless it is too big.
    if (room > 0 && (dropped > 1 || (dropped === 1 && (forced || size.tokens >= ceiling)))) {
      try {
        await call.store(...(await summary(call, dropped)));
      } catch (error) {
        const { code, rejected } = Object((error as SeleError).cause);
        if (code !== "model_refused" && (!rejected || options.model)) throw error;
        // The model will refuse this history as its summariser did, and that refusal can be repaired.
        call.emit({
          type: "warning",
          code: "summary_refused",
          message: messageOf((error as SeleError).cause),
        });
        return size;
      }
      size = sizeOf(call);
    }
    if (size.tokens > (model.contextWindow ?? Infinity)) {
      throw new SeleError(
        "context_overflow",
        `A request of ${size.tokens} tokens does not fit ${model.id}. Shorten the system prompt, or leave out tools.`,
      );
    }
    return size;
  }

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
    summarize: summary,

    fit(call, overflowed) {
      const size = sizeOf(call);
      return overflowed || size.tokens >= (size.limit ?? Infinity) ? shrink(call, size, overflowed) : size;
    },

    reply({ usage }, call) {
      const { tokens } = call.size;
      if (
        !usage?.inputTokens ||
        tokens < 3000 ||
        usage.inputTokens >= tokens * CREDIBLE ||
        call.changes.length ||
        warned.has(call.run)
      )
        return;
      warned.add(call.run);
      const message = `The server counted ${usage.inputTokens} of about ${tokens} input tokens, so it may be dropping messages. Raise its context size, or set contextWindow.`;
      call.emit({ type: "warning", code: "messages_dropped", message });
    },
  };
}

/**
 * How many messages to summarise. The rest start on a whole step, and take at most `comfortable` tokens, except
 * that the latest step stays unless it is over `possible`.
 */
function chooseCut(
  messages: readonly Message[],
  meter: Meter,
  keep: number,
  comfortable: number,
  possible: number,
) {
  const splitsStep = (index: number) => messages[index]?.content[0]?.type === "tool-result";
  let cut = Math.max(0, messages.length - keep);
  if (splitsStep(cut)) cut--;
  while (cut < messages.length) {
    const next = splitsStep(cut + 1) ? cut + 2 : cut + 1;
    if (meter.from(cut) <= (next < messages.length ? comfortable : possible)) break;
    cut = next;
  }
  return cut;
}
