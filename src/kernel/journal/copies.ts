// Copying a thread: a fork, an export or an import. It goes a part at a time, since the whole may not fit in memory.

import { demandInput } from "../base/checks.ts";
import { coded, SeleError } from "../base/errors.ts";
import { randomId } from "../base/ids.ts";
import { jsonForm } from "../base/json.ts";
import { hasItsFields } from "../contracts/event-fields.ts";
import type { Address } from "../contracts/events.ts";
import type { Parts } from "../contracts/export-parts.ts";
import type { Store } from "../contracts/store.ts";
import type { ThreadExport } from "../contracts/thread.ts";
import { DeepScopes } from "../fold/deep-scopes.ts";
import { History } from "../fold/history.ts";
import type { Entry, Recorded, StoredEvent } from "../fold/recorded.ts";
import { deleteAll, deleteThread } from "./deletion.ts";
import { checkFormat, FORMAT, headKey, headValue, readHead } from "./format.ts";
import { stamp } from "./journal.ts";
import { threadKey } from "./keys.ts";
import { enlist } from "./listing.ts";
import { MISSING, Records } from "./records.ts";

/** In characters. A part ends with the first event that takes it past this. */
const PART_SIZE = 500_000;
const RECORDS_AT_ONCE = 64;

const keyOf = ({ owner = "", threadId }: Address): string => threadKey(owner, threadId);
const hasBlob = (event: StoredEvent): boolean => event.type === "file" && !event.deleted;

async function open(store: Store, address: Address) {
  const head = await readHead(store, keyOf(address));
  const records = new Records(store, keyOf(address), head?.epoch ?? "");
  return { records, pages: () => records.read(0, head ? head.seq : 0, RECORDS_AT_ONCE) };
}

type Source = Awaited<ReturnType<typeof open>>;

/** The first `count` events with their files, in at least one part. */
async function* partsOf(
  store: Store,
  id: string,
  { records, pages }: Source,
  count = Infinity,
): AsyncGenerator<ThreadExport> {
  const emptyPart = (): ThreadExport => ({ format: FORMAT, id, events: [], files: {} });
  const scopes = new DeepScopes();
  let [part, size, seq] = [emptyPart(), 0, 0];
  for await (const page of pages()) {
    // Taken off the page, so that a record's attachments are let go of with its part.
    for (let record = page.shift(); record && seq < count; record = page.shift()) {
      size += await record.fill();
      for (const event of record.value.slice(0, count - seq)) {
        part.events.push(event);
        scopes.restore(event, ++seq);
        if (hasBlob(event)) {
          const blob = await store.get(records.blobKey(seq));
          if (blob === undefined) throw MISSING;
          part.files[seq] = blob;
          size += blob.length;
        }
        if (size < PART_SIZE) continue;
        yield part;
        [part, size] = [emptyPart(), 0];
      }
    }
    if (seq === count) break;
  }
  yield part;
}

export async function* exportParts(store: Store, address: Address): AsyncGenerator<ThreadExport> {
  yield* partsOf(store, address.threadId, await open(store, address));
}

/** A thread that is to be forked: its events as a reader has them, but without attachments, and a way to copy some. */
export async function openOriginal(store: Store, address: Address) {
  const source = await open(store, address);
  const history = new History();
  const events: Recorded[] = [];
  for await (const page of source.pages())
    for (const event of page.flatMap(({ value }) => value as Recorded[]))
      history.read(event, events.push(event));
  return { events, partsUntil: (seq: number) => partsOf(store, address.threadId, source, seq) };
}

/** Checks a part of what claims to be an export, and gives its events as records. Each run starts one. */
function recordsIn(part: ThreadExport, after: number): StoredEvent[][] {
  if (typeof part.format !== "number") throw "it has no format";
  checkFormat(part.format);
  const records: StoredEvent[][] = [];
  jsonForm(part.events as StoredEvent[]).forEach((event, index) => {
    const seq = after + index + 1;
    if (!hasItsFields(event) || typeof event.scope !== "string") throw `event ${seq} is malformed`;
    if (hasBlob(event) && typeof part.files[seq] !== "string") throw `the file of event ${seq} is missing`;
    if (!index || event.type === "run_start") records.push([]);
    records.at(-1)?.push(event);
  });
  return records;
}

/** `ending` gives the copy's own last events. The head goes last, so the thread appears whole or not at all. */
export async function storeCopy(
  store: Store,
  address: Address,
  parts: Parts,
  ending: (history: History) => Entry[],
): Promise<void> {
  const key = keyOf(address);
  const taken = new SeleError(
    "thread_exists",
    `There is already a thread "${address.threadId}". Give another id.`,
  );
  const records = new Records(store, key, randomId());
  const history = new History();
  let seq = 0;
  let listed = false;

  /** What to write for a part. It is folded first, so that one which makes no sense is refused. */
  function writesFor(part: ThreadExport): [string, string][] {
    try {
      return recordsIn(part, seq).flatMap((events) => {
        const stored = events.map((event, index) => {
          history.scopes.restore(event, seq + index + 1);
          return history.scopes.shorten(event);
        });
        const { text, put } = records.encode(stored);
        put.push([records.recordKey(seq + 1), text]);
        // Without its attachments, which the history would otherwise hold on to.
        for (const event of records.decode<Recorded[]>(text).value) {
          history.read(event, ++seq);
          if (hasBlob(event)) put.push([records.blobKey(seq), part.files[seq] as string]);
        }
        return put;
      });
    } catch (error) {
      throw coded(error, "invalid_input", "This is not what thread.export() gives");
    }
  }

  async function write(part: ThreadExport): Promise<void> {
    const writes = writesFor(part);
    if (!listed) {
      if (await readHead(store, key)) throw taken;
      listed = true;
      await enlist(store, address, history);
    }
    for (const each of writes) await store.write({ put: [each] });
  }

  try {
    for await (const part of parts) await write(part);
    demandInput(listed, "This is not what thread.exportInParts() gives: it has no part.");
    history.settle();
    await write({ format: FORMAT, id: "", events: stamp(ending(history), store).events, files: {} });
    await enlist(store, address, history);
    if (
      !(await store.write({
        put: [[headKey(key), headValue(records.epoch, seq)]],
        expect: [headKey(key), undefined],
      }))
    )
      throw taken;
  } catch (error) {
    // Half a copy is of no use. If removing it fails too, the listing still has it, so it can be deleted.
    const head = listed ? await readHead(store, key) : records;
    if (head?.epoch !== records.epoch)
      await (head ? deleteAll(store, key + records.epoch) : deleteThread(store, address));
    throw error;
  }
}
