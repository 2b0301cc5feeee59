// Reading an export, as an object or from a file, and refusing one that is damaged, too large or from a newer format.

import { legacyHookDecode } from "@exodus/bytes/encoding-browser.js";
import { messageOf, SeleError } from "../kernel/base/errors.ts";
import { hasItsFields } from "../kernel/contracts/event-fields.ts";
import { joinParts } from "../kernel/contracts/export-parts.ts";
import type { ThreadExport } from "../kernel/contracts/thread.ts";
import { History } from "../kernel/fold/history.ts";
import type { Recorded } from "../kernel/fold/recorded.ts";
import { checkFormat } from "../kernel/journal/format.ts";

/** What `thread.export()` gave: as it is, as JSON text, or as a file or the bytes of that. */
export type ExportSource = ThreadExport | string | Blob | Uint8Array;

/** In characters, or in bytes for a file. It is what a handler lets a client import. */
const MAX_SIZE = 100 * 2 ** 20;

export const damaged = (why: string, cause?: unknown): SeleError =>
  new SeleError("invalid_input", `This is not a whole export of a thread: ${why}.`, { cause });

function checkSize(size: number): void {
  if (size > MAX_SIZE)
    throw new SeleError(
      "file_too_large",
      "This export is too large: the limit is 100 MiB. Export a fork that ends earlier.",
    );
}

/**
 * Gives the export in a file or a text, or checks one that is already an object.
 *
 * @example
 * const exported = await readExport(await readFile("thread.json", "utf8"));
 */
export async function readExport(source: ExportSource): Promise<ThreadExport> {
  const exported = await openExport(source);
  foldExport(exported);
  return exported;
}

/** The export, with only its outer shape checked. */
export async function openExport(source: ExportSource): Promise<ThreadExport> {
  if (source instanceof Blob) checkSize(source.size);
  const given = source instanceof Blob ? new Uint8Array(await source.arrayBuffer()) : source;
  if (!(given instanceof Uint8Array)) return typeof given === "string" ? parse(given) : checkShape(given);
  checkSize(given.length);
  // It obeys a byte order mark. Windows PowerShell saves a download as UTF-16.
  return parse(legacyHookDecode(given, "utf-8"));
}

/** Checks the events, and gives copies as a thread's state has them. `visit` sees the history after each. */
export function foldExport(
  exported: ThreadExport,
  visit?: (seq: number, history: History) => void,
): Recorded[] {
  let size = Object.values(exported.files).reduce((sum, file) => sum + (file?.length ?? 0), 0);
  const texts = exported.events.map((event, index) =>
    inEvent(index + 1, () => {
      const json = JSON.stringify(event);
      size += json.length;
      checkSize(size);
      return json;
    }),
  );
  const history = new History();
  return texts.map((json, index) => {
    const seq = index + 1;
    return inEvent(seq, () => {
      const event: Recorded = { ...JSON.parse(json), seq };
      if (!hasItsFields(event) || typeof event.scope !== "string" || typeof event.time !== "number")
        throw damaged(`event ${seq} lacks some of its fields`);
      if (event.type === "file" && !event.deleted && typeof exported.files[seq] !== "string")
        throw damaged(`the file ${event.path} of event ${seq} is missing`);
      Object.assign(event, history.apply(event));
      visit?.(seq, history);
      return event;
    });
  });
}

function inEvent<T>(seq: number, work: () => T): T {
  try {
    return work();
  } catch (error) {
    throw error instanceof SeleError
      ? error
      : damaged(`event ${seq} does not follow from those before it`, error);
  }
}

function checkShape(value: unknown): ThreadExport {
  const { format, events, files } = Object(value) as ThreadExport;
  if (typeof format !== "number") throw damaged("it has no format");
  checkFormat(format);
  if (!Array.isArray(events)) throw damaged("it has no list of events");
  if (Object(files) !== files) throw damaged("it has no files");
  return value as ThreadExport;
}

async function parse(given: string): Promise<ThreadExport> {
  checkSize(given.length);
  // This also takes off a byte order mark.
  const text = given.trim();
  if (!text) throw damaged("it is empty");
  let values: unknown[];
  try {
    // The export route can also give a line for each part, and then this one.
    const inParts = text.endsWith('\n{"end":true}');
    values = (inParts ? text.split("\n").slice(0, -1) : [text]).map((line) => JSON.parse(line));
  } catch (error) {
    throw damaged(`it is cut short, or is not JSON (${messageOf(error)})`, error);
  }
  return joinParts(values.map(checkShape));
}
