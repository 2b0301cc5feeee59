// One connection that brings a client a thread's frames. It starts as an event stream. If the server offers a
// WebSocket, which costs it nothing while idle, the line moves there once the thread is quiet.

import { createParser } from "eventsource-parser";
import { ignore } from "../../kernel/base/async.ts";
import { SeleError } from "../../kernel/base/errors.ts";
import { HEARTBEAT, PING, SOCKET_PROTOCOL, type SocketOffer } from "./protocol.ts";
import { expectType, type Transport } from "./transport.ts";

/** A connection can die without a word, as when a laptop sleeps. */
const MAX_SILENCE = 3 * HEARTBEAT;
/** A thread that is only loaded has let go of its line by now, and so never opens a socket. */
const MOVE_AFTER = 1000;

/** Where the frames go. */
export interface Receiver {
  /** The id of the last stored event that it has, and then `&turns=` and `&earlier=` if it needs them. */
  place(): string;
  isQuiet(): boolean;
  /** The server is about to tell all that is missing at that place. Gives the function that takes each frame. */
  begin(): (kind: string | undefined, data: string) => void;
  /** Something came, if only a heartbeat. */
  alive(): void;
}

/** The line went quiet without closing. */
export class Silence extends SeleError {
  constructor() {
    super("server_unreachable", "The server has stopped answering.");
  }
}

export class Line {
  readonly #transport: Transport;
  readonly #path: string;
  readonly #receiver: Receiver;
  readonly #closed = new AbortController();
  readonly #streamClosed = new AbortController();
  #socketEnded?: Promise<void>;

  constructor(transport: Transport, path: string, receiver: Receiver) {
    this.#transport = transport;
    this.#path = `${path}/events`;
    this.#receiver = receiver;
  }

  /** Resolves when either end closes the line, and rejects if it cannot be opened, breaks or goes silent. */
  async read(): Promise<void> {
    try {
      await this.#readStream().catch((error) => {
        if (!this.#socketEnded) throw error;
      });
      await this.#socketEnded;
    } finally {
      this.close();
    }
  }

  close(): void {
    this.#streamClosed.abort();
    this.#closed.abort();
  }

  async #readStream(): Promise<void> {
    const { signal } = this.#streamClosed;
    const watchdog = () => setTimeout(() => this.#streamClosed.abort(new Silence()), MAX_SILENCE);
    let timer = watchdog();
    const query = `?after=${this.#receiver.place()}${this.#transport.takesSockets ? "&socket=true" : ""}`;
    try {
      await this.#transport.send(this.#path + query, { signal }, async (response) => {
        expectType(response, "text/event-stream");
        const reader = (response.body as ReadableStream<Uint8Array>).getReader();
        const take = this.#parser(signal);
        // Not every `fetch` ties the body to the signal.
        const cancel = () => reader.cancel().catch(ignore);
        if (signal.aborted) cancel();
        signal.addEventListener("abort", cancel);
        for (let chunk = await reader.read(); !chunk.done; chunk = await reader.read()) {
          clearTimeout(timer);
          timer = watchdog();
          take(chunk.value);
        }
        signal.throwIfAborted();
      });
    } finally {
      clearTimeout(timer);
    }
  }

  #parser(closed: AbortSignal): (bytes: Uint8Array) => void {
    const takeFrame = this.#receiver.begin();
    const decoder = new TextDecoder();
    const parser = createParser({
      onEvent: ({ event: kind, data }) => {
        if (closed.aborted) return;
        if (kind === "socket") this.#moveWhenQuiet(JSON.parse(data));
        else takeFrame(kind, data);
      },
    });
    return (bytes) => {
      this.#receiver.alive();
      parser.feed(decoder.decode(bytes, { stream: true }));
    };
  }

  #moveWhenQuiet({ ticket }: SocketOffer): void {
    const timer = setInterval(() => {
      if (!this.#receiver.isQuiet()) return;
      clearInterval(timer);
      // If a proxy or the page's policy lets no socket through, the stream simply stays.
      this.#move(ticket).catch(ignore);
    }, MOVE_AFTER);
    this.#closed.signal.addEventListener("abort", () => clearInterval(timer));
  }

  async #move(ticket: string): Promise<void> {
    // A page cannot give a socket headers, but it can name protocols, which stay out of URLs and their logs.
    const socket = new WebSocket(this.#transport.socketUrl(this.#path), [SOCKET_PROTOCOL, ticket]);
    socket.binaryType = "arraybuffer";
    socket.onerror = ignore;
    socket.onopen = () => {
      this.#socketEnded = this.#readSocket(socket);
      this.#socketEnded.catch(ignore);
      this.#streamClosed.abort();
    };
    this.#closed.signal.addEventListener("abort", () => socket.close(1000));
  }

  #readSocket(socket: WebSocket): Promise<void> {
    const { signal } = this.#closed;
    const take = this.#parser(signal);
    socket.send(this.#receiver.place());
    return new Promise((resolve, reject) => {
      // This counts answers rather than time, since a hidden tab's timers may fire only once a minute.
      let unanswered = 0;
      const pings = setInterval(
        () => (++unanswered > 2 ? reject(new Silence()) : socket.send(PING)),
        HEARTBEAT,
      );
      signal.addEventListener("abort", () => {
        clearInterval(pings);
        resolve();
      });
      socket.onclose = () => resolve();
      socket.onmessage = ({ data }) => {
        unanswered = 0;
        // Frames come as bytes, and the answer to a ping as text.
        if (typeof data === "string") this.#receiver.alive();
        else take(new Uint8Array(data));
      };
    });
  }
}
