// The snapshots that bring a client's messages and state into line with the thread's.

import { isObject } from "../../models/json.ts";
import { toInterrupt } from "./interrupts.ts";
import { ACTIVITY_TYPES, type AgUiEvent } from "./protocol.ts";
import { withNext } from "./redo.ts";
import type { Transcript } from "./transcript.ts";
import { isPrompt, pendingIn, type Turn } from "./turn.ts";

/** Has a client replace Sele's activities with those in the snapshot, and keep any of its own. */
const METADATA = { "@ag-ui/client": { authoritativeActivityTypes: ACTIVITY_TYPES } };
/** A snapshot without the thread's start lacks the activities of that time, so the client keeps all that it has. */
const PARTIAL_METADATA = { "@ag-ui/client": { authoritativeActivityTypes: [] } };

/** Keeps track of the messages that the client has. */
export class ClientMessages {
  readonly #turn: Turn;
  readonly #transcript: Transcript;
  /** Their ids, in the client's order. */
  #held: Set<string>;

  constructor(turn: Turn, transcript: Transcript) {
    this.#turn = turn;
    this.#transcript = transcript;
    this.#held = new Set(turn.input.messages.map(({ id }) => id));
  }

  /** Notes the message that an event adds. */
  sent({ messageId, parentMessageId }: AgUiEvent): void {
    const id = messageId ?? parentMessageId;
    if (typeof id === "string") this.#held.add(id);
  }

  /** Snapshots, if the client lacks a message, has one out of place, or has one that was taken back. */
  catchUp(): AgUiEvent[] {
    const ids = new Set(this.#wanted().map(({ id }) => id));
    const isBehind =
      this.#spoken().some(({ id }) => !this.#held.has(id)) ||
      [...this.#held].some((id) => !ids.has(id) && this.#transcript.hasHad(id)) ||
      this.#misplaced();
    return isBehind ? this.snapshots() : [];
  }

  snapshots(): AgUiEvent[] {
    const wanted = this.#wanted();
    // A snapshot moves nothing, and appends what is new. So a message out of place has to be removed first.
    const misplaced = this.#misplaced();
    const lists = misplaced ? [wanted.slice(0, wanted.indexOf(misplaced)), wanted] : [wanted];
    // A snapshot removes what it leaves out, so it repeats the client's own prompts.
    const prompts = this.#turn.input.messages.filter(isPrompt);
    this.#held = new Set(wanted.map(({ id }) => id));
    return lists.map((list) => ({
      type: "MESSAGES_SNAPSHOT",
      messages: [...prompts, ...withNext(list, this.#transcript, this.#turn.keepRunning)],
      metadata: this.#turn.older ? PARTIAL_METADATA : METADATA,
    }));
  }

  /** The conversation, then what waits in the inbox, then input that the thread has not taken. */
  #wanted() {
    const transcript = this.#transcript;
    const { unsent, older = [] } = this.#turn;
    const untaken = unsent.some(({ id }) => transcript.hasHad(id)) ? [] : unsent;
    return [...older, ...transcript.messages.values(), ...transcript.queued.values(), ...untaken];
  }

  /** A request does not show which activities its client has. */
  #spoken() {
    return this.#wanted().filter(({ role }) => role !== "activity");
  }

  /** The first user message that the client has in another place, as when it waited in the inbox. */
  #misplaced() {
    const spoken = this.#spoken();
    const ids = new Set(spoken.map(({ id }) => id));
    const order = [...this.#held].filter((id) => ids.has(id));
    return spoken.find(({ id, role }, index) => role === "user" && this.#held.has(id) && order[index] !== id);
  }
}

/** The client's own state, with the thread's beside it. `sele` is there only while something in it is open. */
export function stateSnapshot(turn: Turn): AgUiEvent {
  const { todos, plan, jobs, waits, inbox, events } = turn.thread.state;
  const open = {
    jobs,
    waits,
    pending: pendingIn(turn).aside.map((item) => toInterrupt(item, events)),
    inbox: inbox.map(({ id, at, fromJob }) => ({ id, at, fromJob })),
  };
  const sele = Object.values(open).some(({ length }) => length) ? open : undefined;
  const { state } = turn.input;
  return { type: "STATE_SNAPSHOT", snapshot: { ...(isObject(state) && state), todos, plan, sele } };
}
