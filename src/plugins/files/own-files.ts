// The thread's own files as a backend. They are events, so they fork and rewind with the conversation.

import {
  type FileBackend,
  type FileContent,
  type FileInfo,
  readVersion,
  type StoredFiles,
} from "../../kernel/index.ts";
import { toBytes } from "./text.ts";
import type { Turns } from "./turns.ts";

export type Change = (text: string | undefined) => string;

const STAGED = "staged";

export class OwnFiles implements FileBackend {
  /** The changes that are not stored yet. `undefined` is a deletion. */
  readonly staged = new Map<string, FileContent | undefined>();
  /** For a file that only `update` has changed, the changes, which can be made again on a newer version. */
  readonly updates = new Map<string, Change[]>();
  readonly #stored: StoredFiles;
  readonly #turns: Turns;
  /** The stored version that was last read of each file. */
  readonly #seen = new Map<string, number | undefined>();

  constructor(stored: StoredFiles, turns: Turns) {
    this.#stored = stored;
    this.#turns = turns;
  }

  /** Waits for the file's turn, and has `rewrite` stage the change. */
  async update(path: string, change: Change, rewrite: () => Promise<void>): Promise<void> {
    await this.#turns.take(path);
    const earlier = this.staged.has(path) ? this.updates.get(path) : [];
    await rewrite();
    if (earlier) this.updates.set(path, [...earlier, change]);
  }

  /** Whether a file that was read has been changed by someone else since. */
  isStale(path: string): boolean {
    return this.#seen.has(path) && this.#seen.get(path) !== this.#stored.index.get(path)?.seq;
  }

  async read(path: string): ReturnType<FileBackend["read"]> {
    if (this.staged.has(path)) {
      const content = this.staged.get(path);
      return content === undefined ? undefined : { content: content.slice(), version: STAGED };
    }
    const seq = this.#stored.index.get(path)?.seq;
    this.#seen.set(path, seq);
    return seq ? { content: await readVersion(this.#stored, seq), version: String(seq) } : undefined;
  }

  async write(path: string, content: FileContent, expect?: string | null): Promise<boolean> {
    if (expect !== undefined && expect !== this.#versionOf(path)) return false;
    this.updates.delete(path);
    // Bytes are copied, since the caller may reuse them before they are stored.
    this.staged.set(path, typeof content === "string" ? content.toWellFormed() : new Uint8Array(content));
    return true;
  }

  async delete(path: string): Promise<boolean> {
    if (this.#versionOf(path) === null) return false;
    this.updates.delete(path);
    this.staged.set(path, undefined);
    return true;
  }

  async list(dir: string): Promise<FileInfo[]> {
    const { index, folders } = this.#stored;
    const files: FileInfo[] = [];
    for (const { path, size, modified } of folders.has(dir) ? index.values() : []) {
      if (path.startsWith(dir) && !this.staged.has(path)) files.push({ path, size, modified });
    }
    for (const [path, content] of this.staged) {
      if (path.startsWith(dir) && content !== undefined)
        files.push({ path, size: toBytes(content).length, modified: Date.now() });
    }
    return files;
  }

  #versionOf(path: string): string | null {
    if (this.staged.has(path)) return this.staged.get(path) === undefined ? null : STAGED;
    return this.#stored.index.get(path)?.seq.toString() ?? null;
  }
}
