// Measures what a document unpacks to before a library opens it. A small file can hold gigabytes, and none of the
// libraries would stop.

import { Unzip, UnzipInflate, Unzlib, unzipSync } from "fflate";
import { tooLargeUnpacked } from "./limits.ts";

/** Unpacks to 8 MB at most. */
const CHUNK = 8192;

/** Feeds a stream until `isOver`. Damaged data just ends it, since the library will say what is wrong. */
function feed(stream: { push(chunk: Uint8Array): void }, bytes: Uint8Array, isOver: () => boolean): void {
  try {
    for (let at = 0; at < bytes.length && !isOver(); at += CHUNK) stream.push(bytes.subarray(at, at + CHUNK));
  } catch {}
}

const isXml = (name: string): boolean => /\.(xml|rels)$/.test(name);

/** The names of the XML parts of an Office file. */
export function partNames(bytes: Uint8Array): string[] {
  const names: string[] = [];
  unzipSync(bytes, { filter: ({ name }) => !names.push(name) });
  return names.filter(isXml);
}

/** The XML parts of an Office file, by name. */
export function unzip(bytes: Uint8Array, limit: number): Record<string, Uint8Array> {
  let stated = 0;
  unzipSync(bytes, {
    filter({ name, originalSize }) {
      if (isXml(name)) stated += originalSize;
      return false;
    },
  });
  // The sizes that the file states may be false.
  let found = 0;
  const counter = new Unzip((file) => {
    file.ondata = (_error, chunk) => (found += chunk?.length ?? 0);
    if (isXml(file.name)) file.start();
  });
  counter.register(UnzipInflate);
  feed(counter, bytes, () => Math.max(stated, found) > limit);
  if (Math.max(stated, found) > limit) throw tooLargeUnpacked(limit);
  return unzipSync(bytes, { filter: ({ name }) => isXml(name) });
}

/** Throws if the compressed streams of a PDF, but for its images, come to more than `limit` bytes. */
export function checkStreams(bytes: Uint8Array, limit: number): void {
  let found = 0;
  const isOver = () => found > limit;
  /** A stream may be compressed more than once. */
  function counter(): Unzlib {
    let inner: Unzlib | null | undefined;
    return new Unzlib((chunk) => {
      found += chunk.length;
      if (inner === undefined && chunk.length) inner = chunk[0] === 0x78 ? counter() : null;
      if (inner) feed(inner, chunk, isOver);
    });
  }

  // One character for each byte, so that a place in the text is a place in the file.
  const text = new TextDecoder("latin1").decode(bytes);
  const start = />>\s*stream\r?\n/g;
  for (let after = 0, match = start.exec(text); match; match = start.exec(text)) {
    const end = text.indexOf("endstream", start.lastIndex);
    const dictionary =
      text
        .slice(after, match.index)
        .split(/\bobj\b/)
        .at(-1) ?? "";
    after = end < 0 ? text.length : end;
    if (!/\/Subtype\s*\/Image/.test(dictionary))
      feed(counter(), bytes.subarray(start.lastIndex, after), isOver);
    if (isOver()) throw tooLargeUnpacked(limit);
    start.lastIndex = after;
  }
}
