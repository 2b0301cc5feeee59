// Thinking: one step that adds the model's next reply to a scope's conversation.

import { SeleError } from "../base/errors.ts";
import type { Part, Reply } from "../contracts/model.ts";
import { callsOf, textOf, textPart, userMessage } from "../contracts/parts.ts";
import { costOf } from "../contracts/result.ts";
import type { StepId } from "../fold/paths.ts";
import type { Entry, Recorded } from "../fold/recorded.ts";
import type { Frame } from "./frame.ts";
import { Call } from "./model-call.ts";
import type { Preamble } from "./preamble.ts";
import { takeStep } from "./replay.ts";

const CUT_OFF =
  "The reply hit the output limit, so this call was cut off and did not run. Try a smaller one.";
const REPEATING =
  "You keep making the same call and getting the same result. Try something else, or answer now.";

export async function think(frame: Frame, preamble: Preamble): Promise<Recorded<"reply">> {
  const reply = await takeStep(frame, "reply", (step) => nextReply(frame, preamble, step));
  if (reply.stop === "refusal")
    throw new SeleError("model_refused", reply.refusal ?? "The model declined to answer.");
  return reply;
}

async function nextReply(frame: Frame, preamble: Preamble, step: StepId): Promise<Recorded> {
  const { stretch, conversation, scope } = frame;
  const { prefix } = preamble;
  conversation.closeTurn();
  const notes = notesFor(frame);
  if (notes.length) await frame.append(notes);

  const call = new Call(frame, preamble, step);
  const { model } = call;
  const entryOf = (reply: Reply): Entry & { type: "reply" } => ({
    type: "reply",
    content: usableContent(call, reply),
    stop: reply.stop,
    refusal: reply.refusal,
    usage: reply.usage,
    cost: costOf(reply.usage, reply.price ?? model.price),
    model: reply.model ?? model.id,
    duration: Date.now() - call.stream.startedAt,
    contextSize: call.size,
    request: call.recorded,
    note: call.told.note,
    preface: call.told.preface,
    prefix: conversation.continues(prefix) && !call.emitted.length ? undefined : prefix,
  });

  let reply: Reply;
  try {
    reply = await call.reply();
  } catch (error) {
    // Whoever pressed Stop has read this much, so it stays.
    const text = stretch.reason === "aborted" && stretch.host.textSoFar(scope);
    if (text)
      await frame.append([{ ...entryOf({ content: [textPart(text)], stop: "end" }), cutShort: true }]);
    else if (call.recorded && !stretch.halted)
      await frame.append([{ type: "no_reply", request: call.recorded }]);
    await call.storeSpent();
    throw error;
  }

  const entry = entryOf(reply);
  // A plugin may have taken the text for a call.
  if (!textOf(entry.content) && stretch.host.textSoFar(scope).trim()) call.stream.emit({ type: "reset" });
  if (entry.cost === undefined && stretch.limits.maxCost < Infinity && !stretch.record.usage.modelCalls)
    call.emit({
      type: "warning",
      code: "no_price",
      message: `maxCost cannot hold: ${model.id} has no price, or reports no usage.`,
    });
  call.markCounted([...call.emitted, entry]);
  const isLast = !callsOf(entry.content).length;
  function commit(): Entry[] {
    // A reply that would be the last goes on instead if the provider asks, or if guidance arrived meanwhile.
    const goesOn = isLast && (reply.stop === "continue" || unseenGuidance(frame).length > 0);
    entry.step = goesOn ? undefined : step;
    return [...call.spent, ...(call.emitted.length ? call.changesAbove() : []), ...call.emitted, entry];
  }
  // Guidance may come from another process, and other branches may change the same messages, right up to the write.
  const event = await frame.append(isLast || call.emitted.length ? commit : commit());
  return event.step === undefined ? nextReply(frame, preamble, step) : event;
}

/** Guidance is for the main agent, in whichever scopes it is at work. */
const unseenGuidance = ({ setting, stretch, conversation }: Frame): string[] =>
  setting.depth ? [] : stretch.record.steers.slice(conversation.steered);

/** What the model should hear before it replies. */
function notesFor(frame: Frame): Entry[] {
  const { stretch, conversation } = frame;
  const notes = unseenGuidance(frame).map(
    (text): Entry => ({ type: "message", message: userMessage(text), source: "steer" }),
  );
  const turnsLeft = stretch.host.setup.limits.maxRepeats - 1 - conversation.repeats;
  if (conversation.repeats && turnsLeft <= 0) {
    throw new SeleError(
      "model_repeating",
      "The model kept making the same call and getting the same result.",
    );
  }
  if (conversation.repeats && turnsLeft <= 2 && !conversation.warned) {
    notes.push({ type: "message", message: userMessage(REPEATING), source: "repetition" });
  }
  // Current models refuse a history that ends with their own words.
  if (!notes.length && !conversation.unfinished && conversation.messages.at(-1)?.role !== "user") {
    notes.push({ type: "message", message: userMessage("Go on."), source: "strategy" });
  }
  return notes;
}

function usableContent({ stream }: Call, { content, stop }: Reply): Part[] {
  if (stop === "refusal") return [];
  let place = 0;
  return content.map((part) => {
    if (part.type !== "tool-call") return part;
    const call = { ...part, id: stream.idOf(place++, part.id), input: part.input ?? {} };
    if (stop === "length") call.error = CUT_OFF;
    return call;
  });
}
