// Joins the thread's own files and the mounted backends into one tree.

import { type FileBackend, type FileInfo, messageOf, SeleError } from "../../kernel/index.ts";
import { UPLOADS } from "../uploads.ts";
import { asDirectory, isValidPath, normalizePath } from "./paths.ts";

/** The key of the thread's own files. Its attachments show through a mount, without hiding the mount's other uploads. */
export const OWN = Symbol();

export type Mounts = Record<string, FileBackend> & { [OWN]?: ReadonlyMap<string, unknown> };

/** Compaction writes here, so these belong to the thread even when `/` is mounted. */
const RESERVED = ["/large_tool_results/", "/conversation_history/"];

export const isReserved = (path: string): boolean => RESERVED.some((dir) => path.startsWith(dir));

/** The same mounts, each under a normalised path that ends in a slash. */
export function checkMounts(mounts: Mounts): Mounts {
  const checked: Mounts = {};
  for (const [path, backend] of Object.entries(mounts)) {
    const dir = asDirectory(normalizePath(path));
    const refuse = (why: string) => new SeleError("invalid_config", `The mount "${path}" ${why}.`);
    if (!path || !isValidPath(path) || isReserved(dir) || checked[dir]) {
      throw refuse("needs a path that is valid and not taken");
    }
    if (![backend?.read, backend?.write, backend?.delete, backend?.list].every(Boolean)) {
      throw refuse("needs a file backend, such as storeFiles(store, name)");
    }
    checked[dir] = backend;
  }
  return checked;
}

/** The longest mount that holds a normalised path, or `""` for the thread's own files. */
export function mountOf(mounts: Mounts, path: string): string {
  let longest = "";
  for (const dir in mounts) if (path.startsWith(dir) && dir.length > longest.length) longest = dir;
  return isReserved(path) || (path.startsWith(UPLOADS) && mounts[OWN]?.has(path)) ? "" : longest;
}

export const isMounted = (mounts: Mounts, path: string): boolean =>
  mountOf(mounts, normalizePath(path)) !== "";

/** Whether `dir` exists whatever files there are: it is a mount, a reserved directory, or leads to one. */
export const isFixed = (mounts: Mounts, dir: string): boolean =>
  [...RESERVED, ...Object.keys(mounts)].some((fixed) => fixed.startsWith(dir));

/** Joins the thread's files and its mounts into one backend. Its listings are sorted, and truly shallow on request. */
export function joinMounts(own: FileBackend, mounts: Mounts, owner: string): FileBackend {
  async function route<T>(
    path: string,
    work: (backend: FileBackend, inner: string) => Promise<T>,
    mount = mountOf(mounts, path),
  ): Promise<T> {
    const backend = mounts[mount] ?? own;
    try {
      return await work(backend.forOwner?.(owner) ?? backend, `/${path.slice(mount.length || 1)}`);
    } catch (error) {
      if (error instanceof SeleError) throw error;
      throw new SeleError("store_error", `Could not use ${path}: ${messageOf(error)}`, { cause: error });
    }
  }

  return {
    read: (path) => route(path, (backend, inner) => backend.read(inner)),
    write: (path, content, expect) => route(path, (backend, inner) => backend.write(inner, content, expect)),
    delete: (path) => route(path, (backend, inner) => backend.delete(inner)),
    async list(dir, shallow) {
      const found = new Map<string, FileInfo>();
      const add = (file: FileInfo) => {
        const end = shallow ? file.path.indexOf("/", dir.length) + 1 : 0;
        const entry = end ? { path: file.path.slice(0, end), size: 0, modified: 0 } : file;
        found.set(entry.path, entry);
      };
      const below = Object.keys(mounts).filter((mount) => mount.startsWith(dir) && mount !== dir);
      if (shallow) for (const path of below) add({ path, size: 0, modified: 0 });

      for (const mount of new Set(["", mountOf(mounts, dir), ...(shallow ? [] : below)])) {
        for (const file of await route(dir, (backend, inner) => backend.list(inner, shallow), mount)) {
          const path = mount.slice(0, -1) + file.path;
          // A longer mount hides what lies beneath it.
          if (mountOf(mounts, path) === mount) add({ ...file, path });
        }
      }
      return [...found.values()].sort((a, b) => (a.path < b.path ? -1 : 1));
    },
  };
}
