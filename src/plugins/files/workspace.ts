// The thread's own files and its mounts, behind the checks that hold for every backend.

import {
  type FileBackend,
  type FileContent,
  type FileUser,
  SeleError,
  type Workspace,
} from "../../kernel/index.ts";
import { inTurn } from "./in-turn.ts";
import { isFixed, joinMounts, type Mounts, mountOf } from "./mounts.ts";
import type { Change, OwnFiles } from "./own-files.ts";
import { asDirectory, checkPath, parentOf } from "./paths.ts";
import { checkContent, checkSize, MAX_FILE_SIZE, toBytes, toText } from "./text.ts";

// Every lost attempt means that another writer got through, so only a crowd uses these up.
const UPDATE_ATTEMPTS = 100;

export const notFound = (path: string): SeleError =>
  new SeleError("file_not_found", `There is no file at ${path}. Call grep or ls on / to find it.`);

/** Flat backends would accept both `/a` and `/a/b`, which no disk could hold. */
export async function checkRoom(backend: FileBackend, mounts: Mounts, path: string): Promise<void> {
  const dir = asDirectory(path);
  if (isFixed(mounts, dir) || (await backend.list(dir, true)).length) {
    throw new SeleError("invalid_path", `${path} is a directory. Name a file inside it.`);
  }
  for (let parent = parentOf(path); !isFixed(mounts, parent); ) {
    const name = parent.slice(0, -1);
    if (await backend.read(name)) throw new SeleError("invalid_path", `${name} is a file, not a directory.`);
    parent = parentOf(name);
  }
}

export function openWorkspace(
  own: OwnFiles,
  mounts: Mounts,
  owner: string,
  user?: FileUser,
): Omit<Workspace, "version" | "readVersion"> {
  const backend = joinMounts(own, mounts, owner);

  /** Work on one path happens in call order, however slow its backend. */
  async function at<T>(given: string, work: (path: string) => Promise<T>): Promise<T> {
    const path = checkPath(given);
    return inTurn(mounts[mountOf(mounts, path)] ?? own, `${owner}\n${path}`, () => work(path));
  }

  const changing = (given: string, work: (path: string) => Promise<void>) =>
    at(given, (path) => (user && mountOf(mounts, path) ? user.storeOutside(() => work(path)) : work(path)));

  async function read(path: string): Promise<FileContent> {
    const file = await backend.read(path);
    if (!file) throw notFound(path);
    return file.content;
  }

  async function write(path: string, content: FileContent, expect?: string | null): Promise<boolean> {
    checkContent(content);
    checkSize(path, content.length);
    // A character takes at most three bytes, so most text need not be encoded to be measured.
    if (content.length * 3 > MAX_FILE_SIZE) checkSize(path, toBytes(content).length);
    if (!expect) await checkRoom(backend, mounts, path);
    return backend.write(path, content, expect);
  }

  async function rewrite(path: string, change: Change): Promise<void> {
    for (let attempt = 0; attempt < UPDATE_ATTEMPTS; attempt++) {
      const file = await backend.read(path);
      if (await write(path, change(file && toText(path, file.content)), file?.version ?? null)) return;
    }
    throw new SeleError("file_conflict", `Others keep changing ${path}. Try again.`);
  }

  return {
    children: async (dir) => backend.list(asDirectory(checkPath(dir)), true),
    read: (given) => at(given, async (path) => toText(path, await read(path))),
    readBytes: (given) => at(given, async (path) => toBytes(await read(path))),
    write: (given, content) =>
      changing(given, async (path) => {
        await write(path, content);
      }),
    delete: (given) =>
      changing(given, async (path) => {
        if (!(await backend.delete(path))) throw notFound(path);
      }),
    list: async (dir = "/") => backend.list(asDirectory(checkPath(dir))),
    update: (given, change) =>
      changing(given, (path) =>
        mountOf(mounts, path) ? rewrite(path, change) : own.update(path, change, () => rewrite(path, change)),
      ),
  };
}
