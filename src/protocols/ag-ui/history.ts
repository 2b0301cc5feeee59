// Opens a request's thread with no more of its past than the client lacks. A client sends its whole history, so the
// turns that it has already are handed back to it as it sent them, and are not read from the store.

import type { ThreadState } from "../../kernel/contracts/state.ts";
import { loadUntil, type OpenThread, seqOf } from "../../serving/http/past.ts";
import { askedIn } from "./interrupts.ts";
import type { AgUiInput, AgUiMessage } from "./protocol.ts";
import { Transcript } from "./transcript.ts";
import { isPrompt } from "./turn.ts";

export async function loadTranscript(
  open: OpenThread,
  input: AgUiInput,
  frontend: ReadonlyMap<string, string>,
) {
  const transcriptOf = ({ events }: ThreadState) => new Transcript(events, input, frontend);
  const thread = await loadUntil(
    open,
    (state) => standsAlone(state, input) && olderMessages(transcriptOf(state), input).length > 0,
  );
  const { state } = thread;
  const transcript = transcriptOf(state);
  const older = state.earlier ? olderMessages(transcript, input) : undefined;
  return { thread, transcript, older, after: seqOf(state) };
}

/** The client's messages from before the transcript's first. There are none if it lacks that one too. */
function olderMessages(transcript: Transcript, { messages }: AgUiInput): AgUiMessage[] {
  const first = [...transcript.messages.values()].find(({ role }) => role === "user" || role === "assistant");
  const index = messages.findIndex(({ id }) => id === first?.id);
  return messages
    .slice(0, Math.max(0, index))
    .filter((message) => !isPrompt(message) && !transcript.hasHad(message.id));
}

/** Whether the events have the start of all that they, the inbox and the request refer to. */
function standsAlone({ events, inbox }: ThreadState, { resume = [] }: AgUiInput): boolean {
  const known = new Set(
    events.map((event) => (event.type === "job_start" || event.type === "inbox") && event.id),
  );
  return (
    [...events, ...inbox].every((each) => !("fromJob" in each) || known.has(each.fromJob as string)) &&
    inbox.every(({ id, at }) => at !== undefined || known.has(id)) &&
    resume.every(({ interruptId }) => askedIn(events, interruptId))
  );
}
