// Changes that a user makes to a thread besides talking to it: to its files, its title, and its past.

import { checkLabel, demandInput } from "../base/checks.ts";
import { threadBusy } from "../base/errors.ts";
import { givenJson } from "../base/json.ts";
import type { Files, Workspace } from "../contracts/files.ts";
import type { ThreadOptions } from "../contracts/thread.ts";
import type { Entry } from "../fold/recorded.ts";
import { cutPoint } from "../journal/copies.ts";
import { cancelJob } from "../time/job.ts";
import { listIfNew, updateListing } from "../time/launch.ts";
import { screenSent } from "./commands.ts";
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

export function rewind(writer: Writer, seq: number): Promise<void> {
  const { journal, view } = writer;

  function entries(): Entry[] {
    const { kept, jobs, inbox } = journal.history;
    const isMessage = view.state.messages.some((message) => message.seq === seq);
    demandInput(isMessage, `No message has the seq ${seq}. Take one from state.messages.`);
    const index = kept.findIndex((event) => event.seq === seq);
    // What shares a commit with the start of a run is the end of the run before, which stays ended.
    const from = kept[index]?.type === "run_start" ? seq : (kept[cutPoint(kept, index)]?.seq as number);

    // A job that was started by what is taken back goes with it, and so does its outcome.
    const started = new Set(
      kept.flatMap((event) => (event.type === "job_start" && event.seq >= from ? event.id : [])),
    );
    const cancels: Entry[] = [];
    for (const { id, fromJob } of inbox.values())
      if (started.has(fromJob as string)) cancels.push({ type: "cancel", id });
    for (const [id, job] of jobs) if (started.has(id)) cancels.push(...cancelJob(job));
    return [...cancels, { type: "rewind", from }];
  }

  return writer.command(async () => {
    if (writer.run) throw threadBusy();
    await writer.lock.holding(async () => {
      await journal.readWhole();
      await journal.append(entries);
      await updateListing(writer);
    });
    writer.registry.stir(writer);
  });
}
