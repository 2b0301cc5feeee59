// Changes that a user makes to a thread besides talking to it: to its files and its title.

import { checkLabel, demandInput } from "../base/checks.ts";
import { givenJson } from "../base/json.ts";
import type { Files, Workspace } from "../contracts/files.ts";
import type { ThreadOptions } from "../contracts/thread.ts";
import type { Entry } from "../fold/recorded.ts";
import { screenSent } from "../time/driver.ts";
import { listIfNew, updateListing } from "../time/launch.ts";
import type { Writer } from "./writer.ts";

/** `meta` is in the listing, which is read by the page. */
const MAX_META = 8192;

/** `thread.files`. A change to the thread's own files is an event, and needs the lock; one to a mount does not. */
export function filesOf(writer: Writer, user: ThreadOptions): Files {
  const use = <T>(work: (files: Workspace) => Promise<T>) =>
    writer.read(async () => {
      const session = writer.openFiles();
      const commit = () => writer.journal.append(() => listIfNew(writer).then(session.changes));
      try {
        const value = await work(session.files);
        if (session.changed) await writer.lock.holding(commit);
        return value;
      } finally {
        session.close();
      }
    });
  return {
    read: (path) => use((files) => files.read(path)),
    readBytes: (path) => use((files) => files.readBytes(path)),
    write: (path, content) =>
      use(async (files) =>
        files.write(path, (await screenSent(writer, "file", { path, content }, user)).content),
      ),
    delete: (path) => use((files) => files.delete(path)),
    list: (dir) => use((files) => files.list(dir)),
  };
}

export async function update(
  writer: Writer,
  user: ThreadOptions,
  changes: { title?: string; meta?: unknown },
): Promise<void> {
  const { title, meta, ...others } = changes ?? {};
  demandInput(!Object.keys(others).length, "update takes an object with a title, meta or both.");
  if (title !== undefined) checkLabel("A title", title);
  const given = givenJson("meta", meta, MAX_META);
  await writer.read(async () => {
    const entry: Entry = {
      type: "update",
      ...(await screenSent(writer, "update", { title, meta: given }, user)),
    };
    await writer.journal.append(() => listIfNew(writer).then(() => [entry]));
    await updateListing(writer);
  });
}
