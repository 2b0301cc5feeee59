// An export on the wire: one line of JSON for each part, so that neither end holds the whole. The last line says that
// it is the last, since a stream that breaks off would otherwise look like a shorter thread.

import { ignore } from "../../kernel/base/async.ts";
import type { Failure, SeleError } from "../../kernel/base/errors.ts";
import type { Parts } from "../../kernel/contracts/export-parts.ts";
import type { ThreadExport } from "../../kernel/contracts/thread.ts";
import type { Fields } from "./fields.ts";

export const PARTS_TYPE = "application/x-ndjson";

const NEWLINE = 10;

export const hasParts = ({ headers }: Request): boolean =>
  headers.get("content-type")?.startsWith(PARTS_TYPE) ?? false;

/** Takes a part only when the one before has been read. If `parts` fails, `onError` gives the last line. */
export function writeParts(parts: Parts, onError: (error: unknown) => Failure): ReadableStream<Uint8Array> {
  async function* lines(): AsyncGenerator<string, void> {
    try {
      for await (const part of parts) yield JSON.stringify(part);
      yield '{"end":true}';
    } catch (error) {
      yield JSON.stringify({ error: onError(error) });
    }
  }
  const source = lines();
  const encoder = new TextEncoder();
  return new ReadableStream({
    async pull(controller) {
      const { value } = await source.next();
      if (value) controller.enqueue(encoder.encode(`${value}\n`));
      else controller.close();
    },
    cancel: () => source.return().then(ignore),
  });
}

export interface PartsReader {
  /** Parses a line. */
  parse(line: string): Fields;
  /** Is told the bytes of the line so far and of the whole so far, and throws if that is too many. */
  checkSize?(line: number, whole: number): void;
  /** The error for a stream that ends without its last line, or with a failure in its place. */
  cutShort(failure?: Failure): SeleError;
}

export async function* readParts(
  body: ReadableStream<Uint8Array> | null,
  { parse, checkSize, cutShort }: PartsReader,
): AsyncGenerator<ThreadExport> {
  const reader = body?.getReader();
  const decoder = new TextDecoder();
  let [line, lineSize, wholeSize] = ["", 0, 0];
  try {
    for (let bytes = (await reader?.read())?.value; bytes; bytes = (await reader?.read())?.value) {
      while (bytes.length) {
        const piece = bytes.subarray(0, bytes.indexOf(NEWLINE) + 1 || bytes.length);
        bytes = bytes.subarray(piece.length);
        lineSize += piece.length;
        wholeSize += piece.length;
        checkSize?.(lineSize, wholeSize);
        line += decoder.decode(piece, { stream: true });
        if (piece.at(-1) !== NEWLINE) continue;

        const value = parse(line);
        if (value.end) return;
        if (value.error) throw cutShort(value.error as Failure);
        [line, lineSize] = ["", 0];
        yield value as unknown as ThreadExport;
      }
    }
    throw cutShort();
  } finally {
    reader?.cancel().catch(ignore);
  }
}
