// The files of one tool call or step. They are opened when first used, and their changes are stored with its result.

import type { FileSession, Workspace } from "../contracts/files.ts";
import { callsAround } from "../fold/paths.ts";
import type { Entry, Recorded } from "../fold/recorded.ts";
import type { Frame } from "./frame.ts";

type Method = (...args: unknown[]) => Promise<unknown>;

const METHODS = [
  "read",
  "readBytes",
  "write",
  "delete",
  "list",
  "update",
  "children",
  "version",
  "readVersion",
] as const;

/** A workspace whose methods all go through `call`. */
export function workspaceOf(call: (method: keyof Workspace, args: unknown[]) => Promise<unknown>): Workspace {
  return Object.fromEntries(
    METHODS.map((method) => [method, (...args: unknown[]) => call(method, args)]),
  ) as never;
}

export class FileAccess {
  readonly files = workspaceOf((method, args) => (this.#open()[method] as Method)(...args));
  readonly #frame: Frame;
  /** A call's id. A step has none, so this object stands for it. */
  readonly #id: unknown;
  #session?: FileSession;
  #closed = false;

  constructor(frame: Frame, callId?: string) {
    this.#id = callId ?? this;
    this.#frame = frame;
  }

  /** Stores the changes and then `entries`. If the changes no longer apply, it throws and stores nothing. */
  commit(entries: readonly Entry[]): Promise<Recorded> {
    const session = this.#session;
    return this.#frame.append(session ? async () => [...(await session.changes()), ...entries] : entries);
  }

  close(): void {
    this.#closed = true;
    this.#session?.close();
  }

  #open(): Workspace {
    const { stretch, scope } = this.#frame;
    this.#session ??= stretch.host.openFiles({
      id: this.#id,
      waitBehind: ({ id }, turn) =>
        new Promise((goOn) => {
          turn.then(stretch.host.waitGraph.add([...callsAround(scope), this.#id], id, goOn)).then(goOn);
        }),
      storeOutside: (change) => stretch.host.journal.storeOutside(stretch.epoch, change),
    });
    // A tool may work on past its timeout, and later calls must not wait for its changes.
    if (this.#closed) this.#session.close();
    return this.#session.files;
  }
}
