// The files as one tool call, step or command sees them. Its changes to the thread's own files are staged, where only
// it sees them. Just before they are stored, they are checked against what others have stored meanwhile.

import {
  type FileChange,
  type FileContent,
  type FileSession,
  fileChange,
  readVersion,
  SeleError,
  type StoredFiles,
} from "../../kernel/index.ts";
import { isMounted, type Mounts } from "./mounts.ts";
import { OwnFiles } from "./own-files.ts";
import { checkPath } from "./paths.ts";
import { toText } from "./text.ts";
import { checkRoom, openWorkspace } from "./workspace.ts";

type Change = (text: string | undefined) => string;

/** For each thread, the end of the queue of sessions that rewrite its files. */
const rewriters = new WeakMap<StoredFiles, Promise<unknown>>();

export function openSession(stored: StoredFiles, mounts: Mounts, owner: string): FileSession {
  const own = new OwnFiles(stored);
  const workspace = openWorkspace(own, mounts, owner);
  /** For a file that only `update` has changed, the changes, which can be made again on a newer version. */
  const updates = new Map<string, Change[]>();

  let close = () => {};
  const closed = new Promise<void>((resolve) => (close = resolve));
  let turn: Promise<unknown> | undefined;
  /** A tool may report what it computed in an `update`, so it waits until earlier ones are stored. */
  function takeTurn(): Promise<unknown> {
    if (!turn) {
      turn = rewriters.get(stored) ?? Promise.resolve();
      rewriters.set(
        stored,
        turn.then(() => closed),
      );
    }
    return turn;
  }

  async function update(given: string, change: Change): Promise<void> {
    const path = checkPath(given);
    if (isMounted(mounts, path)) return workspace.update(path, change);
    await takeTurn();
    const earlier = own.staged.has(path) ? updates.get(path) : [];
    await workspace.update(path, change);
    if (earlier) updates.set(path, [...earlier, change]);
  }

  const replacing =
    <Args extends unknown[]>(work: (path: string, ...args: Args) => Promise<void>) =>
    async (path: string, ...args: Args) => {
      await work(path, ...args);
      updates.delete(checkPath(path));
    };

  /** What to store for a file that someone else has changed since this session read it. */
  async function redo(path: string): Promise<FileContent> {
    const changes = updates.get(path);
    if (!changes) throw new SeleError("file_conflict", `${path} was changed meanwhile. Read it again.`);
    const version = stored.index.get(path)?.seq;
    const text = version ? toText(path, await readVersion(stored, version)) : undefined;
    return changes.reduce<string | undefined>((each, change) => change(each), text) as string;
  }

  return {
    files: {
      ...workspace,
      update,
      write: replacing(workspace.write),
      delete: replacing(workspace.delete),
      async version(given) {
        const path = checkPath(given);
        return isMounted(mounts, path) || own.staged.has(path) ? undefined : stored.index.get(path)?.seq;
      },
      readVersion: (version) => readVersion(stored, version),
    },
    get changed() {
      return own.staged.size > 0;
    },
    async changes() {
      const changes: FileChange[] = [];
      for (const [path, staged] of own.staged) {
        const content = own.isStale(path) ? await redo(path) : staged;
        if (content === undefined) changes.push({ type: "file", path, size: 0, deleted: true });
        else {
          await checkRoom(own, {}, path);
          changes.push(await fileChange(stored, path, content));
        }
      }
      return changes;
    },
    close: () => close(),
  };
}
