// Files in a browser's directory handle, such as a folder that the user picked.

import { SeleError } from "../kernel/base/errors.ts";
import type { FileBackend } from "../kernel/contracts/files.ts";
import { checkSize } from "../plugins/files/text.ts";
import { realFiles, storedName } from "./real-files.ts";

/** Turns "there is none" and "it is of the other kind" into `undefined`. */
function ifMissing(error: Error): undefined {
  if (error.name !== "NotFoundError" && error.name !== "TypeMismatchError") throw error;
}

const nameIn = (directory: FileSystemDirectoryHandle, name: string): Promise<string> =>
  storedName(name, async () => {
    const names: string[] = [];
    for await (const stored of directory.keys()) names.push(stored);
    return names;
  });

/**
 * The files in a browser directory: the origin's private one, or a folder that the user picked.
 *
 * @example
 * createAgent({ model, mounts: { "/project/": directoryFiles(await navigator.storage.getDirectory()) } });
 */
export function directoryFiles(root: FileSystemDirectoryHandle): FileBackend {
  /** The directory that holds the last name of `path`, and that name. */
  async function locate(path: string, create = false): Promise<[FileSystemDirectoryHandle, string]> {
    const names = path.split("/").slice(1);
    let directory = root;
    for (const name of names.slice(0, -1)) {
      directory = await directory.getDirectoryHandle(await nameIn(directory, name), { create });
    }
    return [directory, await nameIn(directory, names.at(-1) ?? "")];
  }

  async function read(path: string): Promise<Uint8Array> {
    const [directory, name] = await locate(path);
    const file = await (await directory.getFileHandle(name)).getFile();
    checkSize(path.slice(1), file.size);
    return new Uint8Array(await file.arrayBuffer());
  }

  async function write(path: string, bytes: Uint8Array): Promise<void> {
    const [directory, name] = await locate(path, true);
    const existing = await directory.getFileHandle(name).catch(ifMissing);
    const handle = existing ?? (await directory.getFileHandle(name, { create: true }));
    try {
      // The browser writes to a copy and swaps it in on `close`. A failed write discards the copy.
      const stream = await handle.createWritable();
      // Take the room first: if it runs out during the write, Chromium may report only an AbortError.
      await stream.truncate(bytes.length);
      await stream.write(bytes as Uint8Array<ArrayBuffer>);
      await stream.close();
    } catch (error) {
      if (!existing) await directory.removeEntry(name);
      throw error;
    }
  }

  async function remove(path: string): Promise<boolean> {
    const [directory, name] = await locate(path);
    // This fails for a directory, which `removeEntry` would take too.
    await directory.getFileHandle(name);
    await directory.removeEntry(name);
    return true;
  }

  async function entries(dir: string) {
    const [directory] = await locate(dir);
    const found = [];
    for await (const [name, handle] of directory.entries()) {
      if (handle.kind === "directory") {
        found.push({ name: `${name}/`, size: 0, modified: 0 });
      } else if (!name.endsWith(".crswap")) {
        // That suffix marks Chromium's copy of a file being written.
        const file = await handle.getFile().catch(ifMissing);
        if (file) found.push({ name, size: file.size, modified: file.lastModified });
      }
    }
    return found;
  }

  return realFiles({
    read: (path) => read(path).catch(ifMissing),
    write: (path, bytes) =>
      write(path, bytes).catch((cause: Error) => {
        if (cause.name !== "QuotaExceededError") throw cause;
        throw new SeleError("quota_exceeded", "The browser's storage is full. Delete some files.", { cause });
      }),
    delete: async (path) => (await remove(path).catch(ifMissing)) ?? false,
    entries: async (dir) => (await entries(dir).catch(ifMissing)) ?? [],
    // Every tab of the origin shares these locks.
    exclusively: async (path, work) => navigator.locks.request(`sele-file/${root.name}${path}`, work),
  });
}
