// Putting a summary in place of the older messages. It is loaded when a conversation first needs that.

import {
  type ContextSize,
  fileChange,
  type Message,
  type Model,
  type ModelCall,
  type ModelHistory,
  messageOf,
  type PluginEvent,
  SeleError,
  textOf,
} from "../../kernel/index.ts";
import { clip, countTokens } from "../tokens.ts";
import { UPLOADS, uploadAll } from "../uploads.ts";
import { ceilingOf, type Meter } from "./meter.ts";
import { skillsIn } from "./skills.ts";
import { summarize, transcript } from "./summarize.ts";

/** The plugin's options, and how it measures a conversation. */
export interface Settings {
  summarizeAt: number;
  keepMessages: number;
  model?: Model;
  prompt?: string;
  meterOf(history: ModelHistory): Meter;
  sizeOf(call: ModelCall): ContextSize;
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

/** The app's note comes back after a summary, so it needs room too. */
const noteTokens = ({ history }: ModelCall): number => countTokens(history.appNote ?? "");

/** Summarises as much as it takes. It is `forced` when the provider has refused the request as too large. */
export async function shrink(
  settings: Settings,
  call: ModelCall,
  before: ContextSize,
  forced: boolean,
): Promise<ContextSize> {
  const { summarizeAt, keepMessages, meterOf, sizeOf } = settings;
  const { history: conversation, model } = call;
  const meter = meterOf(conversation);
  const ceiling = ceilingOf(model);
  let size = before;
  const room = ceiling - meter.preamble - noteTokens(call);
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
      await call.store(...(await summary(settings, call, dropped)));
    } catch (error) {
      const { code, rejected } = Object((error as SeleError).cause);
      if (code !== "model_refused" && (!rejected || settings.model)) throw error;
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

/** The events that put a summary in place of the first so many messages. */
export async function summary(settings: Settings, call: ModelCall, dropped: number): Promise<PluginEvent[]> {
  const { summarizeAt, meterOf, prompt = PROMPT } = settings;
  const { messages, task, pastNote, todos, seq } = call.history;
  const meter = meterOf(call.history);
  const room = ceilingOf(call.model) - meter.preamble - noteTokens(call);
  const model = settings.model ?? call.model;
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
    done: messages.slice(dropped).some(({ content }) => textOf(content) === pastNote) ? "" : pastNote,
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
