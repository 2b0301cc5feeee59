// The files as one tool call, step or command sees them. Its changes to the thread's own files are staged, where only
// it sees them. Just before they are stored, they are checked against what others have stored meanwhile.

import {
  type FileChange,
  type FileContent,
  type FileSession,
  type FileUser,
  fileChange,
  readVersion,
  SeleError,
  type StoredFiles,
} from "../../kernel/index.ts";
import { isMounted, type Mounts } from "./mounts.ts";
import { OwnFiles } from "./own-files.ts";
import { checkPath } from "./paths.ts";
import { toText } from "./text.ts";
import { type Queues, Turns } from "./turns.ts";
import { checkRoom, openWorkspace } from "./workspace.ts";

export function openSession(
  stored: StoredFiles,
  mounts: Mounts,
  owner: string,
  queues: Queues,
  user?: FileUser,
): FileSession {
  const turns = new Turns(queues, user);
  const own = new OwnFiles(stored, turns);

  /** What to store for a file that someone else has changed since this session read it. */
  async function redo(path: string): Promise<FileContent> {
    const changes = own.updates.get(path);
    if (!changes) throw new SeleError("file_conflict", `${path} was changed meanwhile. Read it again.`);
    const version = stored.index.get(path)?.seq;
    const text = version ? toText(path, await readVersion(stored, version)) : undefined;
    return changes.reduce<string | undefined>((each, change) => change(each), text) as string;
  }

  return {
    files: {
      ...openWorkspace(own, mounts, owner, user),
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
    close: turns.end,
  };
}
