// A response of server-sent events, made only as fast as it is read.

import { HEARTBEAT } from "./protocol.ts";

/** A large event goes out in pieces of this many bytes, so that a slow reader is still seen to be reading. */
const PIECE = 64 * 1024;
const MAX_UNREAD_BEATS = 3;

export interface FrameSource {
  /** One or more whole frames, or the empty text at the end. */
  next(): Promise<string>;
  /** The reader has gone. */
  cancel(): void;
  /** The reader has read nothing for a minute. Not every platform tells when one has gone. */
  stalled?(): void;
}

export function sseResponse(source: FrameSource): Response {
  const encoder = new TextEncoder();
  let unsent = new Uint8Array();
  let unreadBeats = 0;
  let heartbeat: ReturnType<typeof setInterval> | undefined;
  let cancelled = false;

  function stopBeating(): void {
    clearInterval(heartbeat);
    heartbeat = undefined;
  }
  function beat(controller: ReadableStreamDefaultController<Uint8Array>): void {
    if (++unreadBeats > MAX_UNREAD_BEATS) {
      stopBeating();
      source.stalled?.();
    } else if (!unsent.length) controller.enqueue(encoder.encode(":\n\n"));
  }

  const body = new ReadableStream<Uint8Array>({
    async pull(controller) {
      heartbeat ??= setInterval(beat, HEARTBEAT, controller);
      unreadBeats = 0;
      try {
        if (!unsent.length) unsent = encoder.encode(await source.next());
      } finally {
        if (!unsent.length) stopBeating();
      }
      if (cancelled) return;
      if (unsent.length) controller.enqueue(unsent.slice(0, PIECE));
      else controller.close();
      unsent = unsent.subarray(PIECE);
    },
    cancel() {
      cancelled = true;
      stopBeating();
      source.cancel();
    },
  });
  return new Response(body, {
    headers: {
      "content-type": "text/event-stream",
      // These ask proxies neither to compress nor to buffer the stream.
      "cache-control": "no-store, no-transform",
      "x-accel-buffering": "no",
    },
  });
}
