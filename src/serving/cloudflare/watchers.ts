// The WebSockets that watch a thread. The platform holds them, so the object can hibernate while nothing happens.
//
// A page on any site may open a socket with the user's cookies, and no page can give one headers. So a socket is let
// in only with a ticket, which was sent on an event stream that `authorize` and CORS have let through.

import { SeleError } from "../../kernel/base/errors.ts";
import { randomId } from "../../kernel/base/ids.ts";
import type { Address } from "../../kernel/contracts/events.ts";
import { type OnError, report } from "../http/errors.ts";
import { EventStream } from "../http/event-stream.ts";
import type { OpenThread } from "../http/past.ts";
import type { Permit } from "../http/permit.ts";
import { loadFor, type Place, placeIn } from "../http/place.ts";
import { PING, SOCKET_PROTOCOL, type SocketOffer } from "../http/protocol.ts";
import type { Credentials } from "./passing-on.ts";
import type { ObjectId, ObjectNamespace, ObjectSocket, SocketState } from "./platform.ts";

declare const WebSocketPair: new () => [ObjectSocket, ObjectSocket];
declare const WebSocketRequestResponsePair: new (request: string, response: string) => object;

/** The Worker passes a socket on at this URL, with its ticket as the last part. */
const SOCKET_URL = "https://socket/";
/** Keeps these sockets apart from any that a subclass accepts. */
const TAG = "sele";
/** The most bytes in one message. */
const PIECE = 512 * 1024;

/** What a socket remembers while the object hibernates. It has no `lastId` until its client has sent one. */
type Note = Required<Address> & Partial<Place> & { credentials?: Credentials; grantedAt?: number };

type PermitFor = (owner: string, credentials?: Credentials) => Permit;

const refusal = () => new SeleError("unauthorized", "This socket's ticket is wrong, used or out of date.");

/** The ticket of a client's request, if that opens one of these sockets. */
export function ticketIn({ headers }: Request): string | undefined {
  const [protocol, ticket = ""] = headers.get("sec-websocket-protocol")?.split(",", 2) ?? [];
  return protocol === SOCKET_PROTOCOL && headers.has("upgrade") ? ticket.trim() : undefined;
}

/** A ticket starts with its object's id. Ids cannot be made up, so a stranger's ticket creates no object. */
export function passOn(ticket: string, namespace: ObjectNamespace): Promise<Response> {
  let id: ObjectId | undefined;
  try {
    id = namespace.idFromString?.(/^(\w{64})\.\w{1,64}$/.exec(ticket)?.[1] ?? "");
  } catch {}
  if (!id) throw refusal();
  const request = new Request(SOCKET_URL + ticket, { headers: { upgrade: "websocket" } });
  return namespace.get(id).fetch(request) as Promise<Response>;
}

export const isPassedOn = ({ url }: Request): boolean => url.startsWith(SOCKET_URL);

export class Watchers {
  readonly #state: SocketState;
  readonly #threadAt: (address: Required<Address>) => Promise<OpenThread>;
  readonly #permitFor: PermitFor;
  readonly #onError?: OnError;
  readonly #offers = new Map<string, { note: Note; stream: EventStream }>();
  /** What each socket is fed from; or, until its client has moved over, the stream that it replaces. */
  readonly #streams = new Map<ObjectSocket, EventStream>();
  #awake?: Promise<unknown>;

  constructor(
    state: SocketState,
    threadAt: (address: Required<Address>) => Promise<OpenThread>,
    permitFor: PermitFor,
    onError?: OnError,
  ) {
    this.#state = state;
    this.#threadAt = threadAt;
    this.#permitFor = permitFor;
    this.#onError = onError;
  }

  /** Feeds the sockets that were open through a hibernation. Call it before anything can change the thread. */
  async wake(): Promise<void> {
    this.#awake ??= Promise.all(this.#state.getWebSockets(TAG).map((socket) => this.#feed(socket)));
    await this.#awake;
  }

  /** Sends a ticket that is good for one socket, for as long as the stream is open. */
  offer(stream: EventStream, address: Required<Address>, credentials?: Credentials): void {
    const ticket = `${this.#state.id}.${randomId()}`;
    this.#offers.set(ticket, { note: { ...address, credentials }, stream });
    stream.onEnd(() => this.#offers.delete(ticket));
    stream.tell("socket", { ticket } satisfies SocketOffer);
  }

  accept({ url }: Request): Response {
    const ticket = url.slice(SOCKET_URL.length);
    const offer = this.#offers.get(ticket);
    if (!offer) throw refusal();
    this.#offers.delete(ticket);

    const { 0: webSocket, 1: socket } = new WebSocketPair();
    this.#state.acceptWebSocket(socket, [TAG]);
    this.#state.setWebSocketAutoResponse(new WebSocketRequestResponsePair(PING, "pong"));
    remember(socket, { ...offer.note, grantedAt: offer.stream.permit?.grantedAt });
    this.#streams.set(socket, offer.stream);
    const headers = { "sec-websocket-protocol": SOCKET_PROTOCOL };
    return new Response(null, { status: 101, webSocket, headers } as object);
  }

  /** A client sends one message, the id of the last event that it has, with the rest of its place as in a query. */
  async hear(socket: ObjectSocket, message: unknown): Promise<void> {
    if (!this.#owns(socket)) return;
    await this.wake();
    const note = socket.deserializeAttachment() as Note;
    if (note.lastId !== undefined || typeof message !== "string") return this.close(socket);
    this.#streams.get(socket)?.end();
    await this.#feed(socket, message);
  }

  close(socket: ObjectSocket): void {
    if (!this.#owns(socket)) return;
    this.#streams.get(socket)?.end();
    this.#streams.delete(socket);
    // It throws if the client has closed it first.
    try {
      socket.close(1000);
    } catch {}
  }

  #owns(socket: ObjectSocket): boolean {
    return this.#state.getTags(socket).includes(TAG);
  }

  async #feed(socket: ObjectSocket, message?: string): Promise<void> {
    const { owner, threadId, credentials, grantedAt = 0, ...noted } = socket.deserializeAttachment() as Note;
    if (message === undefined && noted.lastId === undefined) return;
    try {
      const address = { owner, threadId };
      const place =
        message === undefined ? (noted as Place) : placeIn(new URLSearchParams(`after=${message}`));
      const note = { ...address, credentials };
      remember(socket, { ...note, ...place, grantedAt });
      const permit = Object.assign(this.#permitFor(owner, credentials), { grantedAt });
      const stream = new EventStream(await loadFor(await this.#threadAt(address), place), place, permit);
      this.#streams.set(socket, stream);
      // The client comes back by the events route, which tells it what is wrong, if anything is.
      const close = () => this.close(socket);
      void pump(stream, socket, note).then(close, close);
    } catch (error) {
      this.close(socket);
      report(error, this.#onError);
    }
  }
}

/** It waits on a promise and sets no timer, so it does not keep the object awake. */
async function pump(stream: EventStream, socket: ObjectSocket, note: Note): Promise<void> {
  const encoder = new TextEncoder();
  for (let text = await stream.next(); text; text = await stream.next()) {
    const bytes = encoder.encode(text);
    for (let start = 0; start < bytes.length; start += PIECE)
      socket.send(bytes.subarray(start, start + PIECE));
    remember(socket, { ...note, ...stream.place, grantedAt: stream.permit?.grantedAt });
  }
}

/** Headers may be too large for a socket to keep. It then closes when its permit runs out, and its client reconnects. */
function remember(socket: ObjectSocket, note: Note): void {
  try {
    socket.serializeAttachment(note);
  } catch {
    socket.serializeAttachment({ ...note, credentials: undefined });
  }
}
