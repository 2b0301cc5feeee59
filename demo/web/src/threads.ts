// What the page does to whole threads: starting, listing, copying and deleting them.
import type { Thread, ThreadExport, ThreadInfo } from "sele";
import { agentFor, openThread } from "./agent.ts";
import { explain } from "./models/advice.ts";
import type { Connection } from "./models/connection.ts";
import { newId, type ThreadRef } from "./thread-ids.ts";
import { cardOf, filesOf, loadTour, loadTourOf } from "./tours/index.ts";
import type { TourCard } from "./tours/tour.ts";
import { isRecord, parseJson } from "./ui/format.ts";
import { saved } from "./ui/saved.ts";

export type Listed = ThreadInfo & ThreadRef;

const MAX_IMPORT = 100 * 2 ** 20;
const REMEMBERED_DELETIONS = 200;

/**
 * Resolves once `command`, a `run` or a `resume`, has got its run going, and rejects if it was refused. How the run
 * goes from there shows in the thread's state, so only a failure that the state lacks goes to `report`.
 */
function begin(
  thread: Thread,
  command: () => Promise<unknown>,
  report: (error: unknown) => void,
): Promise<void> {
  return new Promise((resolve, reject) => {
    let begun = false;
    const stopListening = thread.on("*", ({ type }) => {
      if (type !== "run_start" && type !== "run_resume") return;
      begun = true;
      resolve();
    });
    command()
      .then(
        () => resolve(),
        (error) => {
          if (!begun) reject(error);
          else if (error.message !== thread.state.error?.message) report(error);
        },
      )
      .finally(stopListening);
  });
}

/** Starts a tour on a new thread. */
export async function startTour(
  { connection, report }: { connection: Connection; report(error: unknown): void },
  card: TourCard,
  { prompt, strategy }: { prompt?: string; strategy?: string } = {},
): Promise<ThreadRef> {
  const tour = await loadTour(card);
  const thread = openThread(connection, { id: newId(tour.id) }, strategy);
  for (const [path, content] of Object.entries(filesOf(tour))) await thread.files.write(path, content);
  await thread.update({ title: tour.title });
  if (!tour.app) await begin(thread, () => thread.run(prompt ?? tour.prompt), report);
  return { id: thread.id };
}

export async function listThreads(connection: Connection, remote = false): Promise<Listed[]> {
  if (remote && !connection.remote) return [];
  const agent = agentFor(connection, { id: "", remote });
  const all: ThreadInfo[] = [];
  let cursor: string | undefined;
  do {
    const page = await agent.threads({ cursor, order: "recent" });
    all.push(...page.threads);
    cursor = page.cursor;
  } while (cursor);
  return all.map((info) => ({ ...info, remote }));
}

/** A fork keeps its original's agent. Gives its id. */
export async function forkThread(thread: Thread, at = thread.state.events.length): Promise<string> {
  return (await thread.fork({ at, id: newId(cardOf(thread.id)?.id, { kind: "fork", at }) })).id;
}

/** An import gets a new id, so it never replaces a thread. It stays in this browser. */
export async function importThread(connection: Connection, file: File): Promise<ThreadRef> {
  if (file.size > MAX_IMPORT) throw new Error(`${file.name} is over 100 MB, the most that can be imported.`);
  const data = parseJson(await file.text());
  if (!isRecord(data) || !Array.isArray(data.events))
    throw new Error(`${file.name} is not an exported thread. Pick a file that “Export this thread” saved.`);
  const id = newId(cardOf(String(data.id))?.id, { kind: "import", at: data.events.length });
  await loadTourOf(id);
  await agentFor(connection, { id }).import(data as unknown as ThreadExport, { id });
  return { id };
}

/** Moves a thread that has not run yet to the Worker, with any files that it was given. */
export async function moveToWorker(connection: Connection, thread: Thread): Promise<ThreadRef> {
  const address = { id: thread.id, remote: true };
  const moved = openThread(connection, address);
  const { events } = await thread.load();
  for (const { path } of await thread.files.list()) {
    // A mounted file, such as the memory, is not the thread's to take.
    const isOwn = events.some((event) => event.type === "file" && event.path === path);
    if (!isOwn) continue;
    await moved.files.write(path, await thread.files.readBytes(path)).catch((error) => {
      throw new Error(
        `${path} could not be moved to the Worker, so this thread stays here. ${explain(error)}`,
      );
    });
  }
  await thread.delete();
  return address;
}

/** To Sele a deleted thread is like a new one, so the page remembers which is which. */
const deleted = saved<string[]>("deleted");

export const wasDeleted = (id: string): boolean => !!deleted.get()?.includes(id);

export async function deleteThread(connection: Connection, address: ThreadRef): Promise<void> {
  await loadTourOf(address.id);
  const thread = openThread(connection, address);
  // Another tab may be running it.
  await thread.abort();
  deleted.set([...(deleted.get() ?? []), address.id].slice(-REMEMBERED_DELETIONS));
  await thread.delete();
}
