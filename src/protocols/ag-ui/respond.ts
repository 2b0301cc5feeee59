// One checked request: sets its thread to work, and streams what happens.

import type { Agent } from "../../kernel/contracts/agent.ts";
import type { Deadline } from "../../kernel/contracts/thread.ts";
import type { Tool } from "../../kernel/contracts/tool.ts";
import type { Caller } from "../../serving/http/authorize.ts";
import { refuseJobNotice } from "../../serving/http/claims.ts";
import type { LaunchOptions } from "../../serving/http/commands.ts";
import { report } from "../../serving/http/errors.ts";
import type { Permit } from "../../serving/http/permit.ts";
import { workUntilDeadline } from "../../serving/http/time-limit.ts";
import { takeBack } from "../client-turns.ts";
import { aliasOf, foreignSchema } from "../foreign-tools.ts";
import { carryOut } from "./carry-out.ts";
import { loadTranscript } from "./history.ts";
import { type AgUiInput, fromContent } from "./protocol.ts";
import { replacedBy } from "./redo.ts";
import { eventsUntil, runEvents, toResponse } from "./response.ts";
import { messageIn, type Turn, unsentMessages } from "./turn.ts";

export interface TurnOptions {
  /** Lets a run outlive its connection. By default it is aborted, since that is how AG-UI clients say stop. */
  keepRunning?: boolean;
  /** Gives the note for a request's message, as from its `context` or `state`. */
  note?(input: AgUiInput): string | undefined;
}

export const TURN_OPTIONS = ["keepRunning", "note"] as const;

/** Under this prefix, no client's tool can take the place of a built-in or of one that needs approval. */
const byAlias = (declared: AgUiInput["tools"] = []) =>
  new Map(declared.map((tool) => [aliasOf("client", tool.name), tool]));

/** A client's schema is shown to the model but never applied: one of its patterns could stall the server. */
export const frontendTools = (declared: AgUiInput["tools"]): Tool[] =>
  Array.from(byAlias(declared), ([name, { description, parameters }]) => ({
    name,
    description: description ?? "",
    input: foreignSchema(parameters ?? {}),
  }));

export async function respond(
  agent: Agent,
  input: AgUiInput,
  caller: Caller,
  permit: Permit,
  options: TurnOptions & LaunchOptions & { deadline?: Deadline },
): Promise<Response> {
  const { keepRunning, deadline, onError } = options;
  const open = (turns: number) => agent.thread(input.threadId, { ...caller, deadline, turns });
  const frontend = new Map(Array.from(byAlias(input.tools), ([alias, { name }]) => [alias, name]));

  /** `again` is the id of a message that the request sends anew. */
  async function read(again?: string) {
    const { thread, transcript, older, after } = await loadTranscript(open, input, frontend);
    if (again !== undefined) transcript.forget(again);
    const olderIds = new Set(older?.map(({ id }) => id));
    const unsent = unsentMessages(input.messages, (id) => olderIds.has(id) || transcript.hasHad(id));
    const note = unsent.length ? options.note?.(input) : undefined;
    const isRedo = again !== undefined;
    const turn: Turn = {
      thread,
      input,
      unsent,
      frontend,
      roles: caller.roles ?? [],
      older,
      isRedo,
      note,
      keepRunning,
    };
    for (const words of [unsent.flatMap(fromContent), note]) refuseJobNotice(words);
    return { turn, transcript, after };
  }

  let reading = await read();
  const replaced = replacedBy(reading.turn, reading.transcript);
  if (replaced) {
    const { id } = input.messages.findLast(({ role }) => role === "user") ?? replaced;
    const { turn } = await read(id);
    await takeBack(turn.thread, replaced.seq, messageIn(turn));
    reading = await read(id);
  }
  const { turn, transcript, after } = reading;

  const left = new AbortController();
  const settled = new AbortController();
  const work = carryOut(turn, keepRunning ? undefined : left.signal);
  const ended = work.catch((error) => report(error, onError)).finally(() => settled.abort());
  const address = { owner: caller.owner, threadId: input.threadId };
  const quiet = deadline ? ended.then(() => workUntilDeadline({ agent, address, deadline, onError })) : ended;
  options.waitUntil?.(quiet);
  const events = eventsUntil(turn.thread, after, AbortSignal.any([left.signal, settled.signal]));
  return toResponse(runEvents(turn, transcript, events, work), permit, () => left.abort());
}
