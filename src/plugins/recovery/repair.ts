// Repairing a history that the server refuses, with the smallest change that gets through.

import {
  type FilePart,
  loaded,
  type ModelCall,
  type Part,
  type PluginEvent,
  type Reply,
  SeleError,
  textOf,
} from "../../kernel/index.ts";
import { isFile, partsOf, UPLOADS, uploadAll } from "../uploads.ts";
import { isReasoning, newestWords, REASONING, startAfresh, without, wordsIn } from "./edits.ts";
import { isRefusal } from "./refusal.ts";
import { culprits, Trials } from "./search.ts";

export async function repair(error: SeleError, call: ModelCall): Promise<Reply | undefined> {
  const { messages } = call.history;
  const isDeclined = error.code === "model_refused" && !error.rejected;
  const parts = partsOf(isDeclined ? messages.slice(0, declinedUpTo(call)) : messages);
  const files = parts.filter(isFile);

  const words = newestWords(call);
  const rest = parts.filter(
    (part) => part.type === "tool-call" || (part.type === "text" && !words.includes(part.text)),
  );
  const reasoning = parts.some((part) => isReasoning(part) || part.provider) ? [REASONING] : [];
  const groups = [reasoning, files, rest].filter(({ length }) => length);
  if (!groups.length) return;
  const trials = new Trials(call, error, [startAfresh(call)]);
  if (!(await trials.blamesHistory())) return call.attempt([]);

  async function tryWith(what: string, changes: PluginEvent[] | undefined): Promise<Reply | undefined> {
    if (!changes) return;
    const reply = await call
      .attempt(changes)
      .catch((cause) => (isRefusal(cause) ? undefined : Promise.reject(cause)));
    if (!reply || reply.stop === "refusal") {
      // A failure that passes is no reason to go on to a larger change.
      if (await trials.isTaken(changes)) throw error;
      return;
    }
    const message = `The request was refused, and got through ${what}. The refusal: ${error.message}`;
    call.emit(...changes, { type: "warning", code: "history_repaired", message });
    return reply;
  }
  const withSummary = async (dropped: number) =>
    isDeclined ? undefined : tryWith("with a summary", await summary(call, dropped));

  const found = await culprits((gone: Part[]) => trials.passes([without(call, gone)]), groups);
  if (found) {
    // When this much has to go, the history is too long, and a summary loses less.
    const isTooLong = found.filter((part) => rest.includes(part)).length >= Math.max(2, rest.length / 2);
    const upTo = messages.findLastIndex((each) => partsOf([each]).some((part) => found.includes(part))) + 1;
    const kinds = new Set(found.map((part) => (part === REASONING ? "reasoning" : part.type)));
    const reply =
      (isTooLong && (await withSummary(upTo))) ||
      (await tryWith(
        `without ${found.length} of its parts (${[...kinds].join(", ")})`,
        await leaveOut(call, found),
      ));
    if (reply) return reply;
  }
  if (isDeclined) return;
  const kept = await uploadAll(call.stored, files);
  const afresh = startAfresh(call, kept.length ? ` Their files are in ${UPLOADS}` : "");
  return (await withSummary(messages.length)) ?? tryWith("without the earlier messages", [...kept, afresh]);
}

/**
 * A model may decline what it is asked now, and that stands. But if the turn before got no answer, it may be declining
 * that one still. Then this gives the number of messages before the run's own.
 */
function declinedUpTo({ history: { messages, task, appNote }, said }: ModelCall): number {
  let start = messages.findLastIndex((message) =>
    said.length
      ? message.role === "user" && message.content.some((part) => textOf([part]) === said[0])
      : message === task,
  );
  if (appNote && textOf(messages[start - 1]?.content ?? []).endsWith(appNote)) start--;
  return messages[start - 1]?.role === "user" ? start : 0;
}

async function leaveOut(call: ModelCall, parts: Part[]): Promise<PluginEvent[]> {
  const { roomFor, standIn } = await loaded(import("../attachments.ts"));
  const files = parts.filter(isFile);
  // A text file that was refused would be refused as text too.
  const room = (file: FilePart) => (file.mediaType === "application/pdf" ? roomFor(call) / files.length : 0);
  const standIns = await Promise.all(files.map((file) => standIn(call, file, room(file))));
  const texts = new Map<Part, string>(standIns.map(({ text }, index) => [files[index] as Part, text]));
  return [...standIns.map(({ change }) => change), without(call, parts, texts)];
}

async function summary(call: ModelCall, dropped: number): Promise<PluginEvent[] | undefined> {
  const { messages } = call.history;
  const cut = messages[dropped]?.content[0]?.type === "tool-result" ? dropped + 1 : dropped;
  const events = await call.summarize(cut).catch((error: SeleError) => {
    // Without a summary the repair drops messages, which only the summariser's own refusal is a reason for.
    const cause = error.cause as SeleError;
    const isLasting = !(cause instanceof SeleError) || (isRefusal(cause) && !cause.retryable);
    if (error.code !== "compaction_failed" || !isLasting) throw error;
    return undefined;
  });
  const last = events?.at(-1);
  if (last?.type === "compaction")
    last.text += wordsIn(
      call,
      partsOf(messages.slice(0, cut)),
      last.text + textOf(partsOf(messages.slice(cut))),
    );
  return events;
}
