// The files of one tool call or step. They are opened when first used, and their changes are stored with its result.

import type { FileSession, Workspace } from "../contracts/files.ts";
import { callsAround } from "../fold/paths.ts";
import type { Entry, Recorded } from "../fold/recorded.ts";
import type { Frame } from "./frame.ts";

export class FileAccess {
  readonly files: Workspace = {
    read: (path) => this.#open().read(path),
    readBytes: (path) => this.#open().readBytes(path),
    write: (path, content) => this.#open().write(path, content),
    delete: (path) => this.#open().delete(path),
    list: (dir) => this.#open().list(dir),
    update: (path, change) => this.#open().update(path, change),
    children: (dir) => this.#open().children(dir),
    version: (path) => this.#open().version(path),
    readVersion: (version) => this.#open().readVersion(version),
  };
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
