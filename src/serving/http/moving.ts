// The routes that move a whole thread: export and import, each as one JSON value or as a stream of parts.

import { SeleError } from "../../kernel/base/errors.ts";
import type { Thread, ThreadExport } from "../../kernel/contracts/thread.ts";
import type { Caller } from "./authorize.ts";
import { checkSize, MAX_BODY_BYTES, parseObject, readJson } from "./body.ts";
import { clientImport } from "./claims.ts";
import { json, type OnError, publicFailure, publicView, report } from "./errors.ts";
import { hasParts, PARTS_TYPE, readParts, writeParts } from "./parts.ts";
import { type Permit, permitEnded } from "./permit.ts";

export interface ImportOptions {
  /** Default 10 MiB. */
  maxBodyBytes?: number;
  /** Lets clients import threads. An import is history that the client wrote, with any approval that needs no role. */
  allowImport?: boolean;
  /** The most that a client may import in parts. Default 100 MiB. */
  maxImportBytes?: number;
  /** Lets clients send signals, and so end any wait in their own threads with data of their choice. */
  allowSignals?: boolean;
}

export interface ExportOptions {
  /** Whose exports have the requests that `recorder()` kept, and the messages of errors. By default, no client's. */
  allowInspection?: boolean | ((caller: Caller) => boolean | Promise<boolean>);
}

const MAX_IMPORT_BYTES = 100 * 1024 * 1024;

export async function exportOut(
  thread: Thread,
  inParts: boolean,
  caller: Caller,
  {
    trusted,
    allowInspection,
    onError,
    permit,
  }: ExportOptions & { trusted?: boolean; onError?: OnError; permit?: Permit },
): Promise<Response> {
  const isWhole =
    trusted ||
    (typeof allowInspection === "function" ? await allowInspection(caller) : allowInspection) === true;
  const shown = (part: ThreadExport) => (isWhole ? part : { ...part, events: part.events.map(publicView) });
  if (!inParts) return json(shown(await thread.export()));

  // A thread that cannot be opened at all gets the status of its error.
  await thread.load();
  const parts = changing(thread.exportInParts(), async (part) => {
    if (permit && !(await permit.holds())) throw permitEnded();
    return shown(part);
  });
  const body = writeParts(parts, (error) => {
    report(error, onError);
    return publicFailure(error);
  });
  return new Response(body, { headers: { "content-type": PARTS_TYPE, "cache-control": "no-store" } });
}

/** What a request asks to have imported. Parts are read as they are stored. */
export async function importIn(
  request: Request,
  caller: Caller,
  options: ImportOptions & { trusted?: boolean },
): Promise<ThreadExport | AsyncIterable<ThreadExport>> {
  const { trusted, maxBodyBytes = MAX_BODY_BYTES, maxImportBytes = MAX_IMPORT_BYTES } = options;
  if (!options.allowImport && !trusted)
    throw new SeleError("route_not_found", "This server takes no imports. Its handler needs allowImport.");
  const admit = (part: ThreadExport) => (trusted ? part : clientImport(part, caller, options.allowSignals));
  if (!hasParts(request)) return admit((await readJson(request, maxBodyBytes)) as unknown as ThreadExport);

  const parts = readParts(request.body, {
    parse: parseObject,
    checkSize(line, whole) {
      // A file that came in one request is a third larger in base64.
      checkSize("A part of an import", line, 2 * maxBodyBytes);
      if (!trusted) checkSize("An import", whole, maxImportBytes);
    },
    cutShort: () => new SeleError("invalid_input", 'The import ended without the line {"end":true}.'),
  });
  return changing(parts, admit);
}

async function* changing<T>(items: AsyncIterable<T>, change: (item: T) => T | Promise<T>): AsyncGenerator<T> {
  for await (const item of items) yield change(item);
}
