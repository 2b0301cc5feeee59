// The files of one tool call or step. They are opened when first used, and their changes are stored with its result.

import type { FileSession, Workspace } from "../contracts/files.ts";
import type { CallContext } from "../contracts/tool.ts";
import type { Entry, Recorded } from "../journal/format.ts";
import type { Frame } from "./frame.ts";

const ACCESS = Symbol();
/** A context's own property, so that a copy has it too. One getter serves all, since making one for each call is slow. */
const FILES = {
  enumerable: true,
  get(this: { [ACCESS]: FileAccess }) {
    return this[ACCESS].files;
  },
};

export class FileAccess {
  readonly #frame: Frame;
  #session?: FileSession;

  constructor(frame: Frame) {
    this.#frame = frame;
  }

  get files(): Workspace {
    this.#session ??= this.#frame.stretch.host.openFiles();
    return this.#session.files;
  }

  /** What a tool or a step is given: whose thread it is, the files, and `more`. */
  context<More extends object>(more: More): CallContext & { files: Workspace } & More {
    const { threadId, owner, context, agent } = this.#frame.callContext;
    const given = { threadId, owner, context, agent, [ACCESS]: this, ...more };
    return Object.defineProperty(given, "files", FILES) as never;
  }

  /** Stores the changes and then `entries`. If the changes no longer apply, it throws and stores nothing. */
  commit(entries: readonly Entry[]): Promise<Recorded> {
    const session = this.#session;
    return this.#frame.append(session ? async () => [...(await session.changes()), ...entries] : entries);
  }

  close(): void {
    this.#session?.close();
  }
}
