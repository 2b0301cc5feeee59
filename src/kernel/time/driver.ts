// What waking and launching need from a thread in this process.

import { MAIN } from "../contracts/events.ts";
import type { FilePart, TextPart } from "../contracts/model.ts";
import { textOf, textPart } from "../contracts/parts.ts";
import type { DataKind } from "../contracts/plugin.ts";
import type { Deadline, ThreadOptions } from "../contracts/thread.ts";
import { screenData, screenInput } from "../run/hooks.ts";
import type { Host, Stretch } from "../run/stretch.ts";

/** A run or a job that this process is driving. */
export interface Live<Outcome = unknown> {
  stretch: Stretch;
  result: Promise<Outcome>;
}

/** Whoever holds a handle. It is `by` a run or a job if it is a tool's `context.thread`. */
export type User = ThreadOptions & { by?: Stretch };

export interface Driver extends Host {
  /** By job id. The run has none. */
  readonly live: ReadonlyMap<string | undefined, Live>;
  /** For the same keys, why the latest stretch could not store its outcome. */
  readonly faults: Map<string | undefined, unknown>;
  /** That of the request on whose time work starts. */
  readonly deadline?: Deadline;
  /** Notes who is using the thread, before it starts any work for them. */
  visit(user: User): void;
  setLive(job: string | undefined, live?: Live): void;
  /** Takes the lock of the run, or of a job, and catches up with the store. Gives the function that lets go. */
  hold(job?: string): Promise<() => Promise<void>>;
  /** Does `work` in its turn among the thread's commands. `read` first catches up with the store. */
  command<T>(work: () => Promise<T>): Promise<T>;
  read<T>(work: () => T | Promise<T>): Promise<T>;
  /** Has the thread look for what is due. */
  stir(): void;
}

/** Lets the plugins see what a person sends. */
export const screen = (
  { setup, address }: Host,
  parts: readonly (TextPart | FilePart)[],
  { context }: User,
) => screenInput(setup, parts, { ...address, context, agent: MAIN });

/** The same for an app's note. A blank one is none. */
export const screenAppNote = async (thread: Host, note: string | undefined, user: User) =>
  note?.trim() ? textOf(await screen(thread, [textPart(note.toWellFormed())], user)) : undefined;

/** The same for what is no message. */
export const screenSent = <T>({ setup, address }: Host, kind: DataKind, value: T, { context }: User) =>
  screenData(setup, kind, value, { ...address, context, agent: MAIN });
