// What Sele uses of Cloudflare's types, so that it need not depend on them.

import type { ObjectStorage } from "../../stores/durable-object.ts";

// What Sele uses of the Workers runtime, so that it compiles and loads without it.

export interface ObjectId {
  equals(other: ObjectId): boolean;
}

export interface ObjectNamespace {
  idFromName(name: string): ObjectId;
  idFromString?(id: string): ObjectId;
  get(id: ObjectId): { fetch(request: unknown): Promise<unknown> };
}

export interface ObjectSocket {
  send(message: Uint8Array): void;
  close(code?: number): void;
  serializeAttachment(value: unknown): void;
  deserializeAttachment(): unknown;
}

export interface ObjectState {
  id: ObjectId;
  storage: ObjectStorage & {
    getAlarm?(): Promise<number | null>;
    setAlarm(time: number): Promise<void>;
    deleteAlarm(): Promise<void>;
    deleteAll(): Promise<void>;
  };
  waitUntil(work: Promise<unknown>): void;
  acceptWebSocket?(socket: ObjectSocket, tags?: string[]): void;
  getWebSockets?(tag?: string): ObjectSocket[];
  getTags?(socket: ObjectSocket): string[];
  setWebSocketAutoResponse?(pair?: object): void;
}

/** The state of an object that can hold WebSockets while it hibernates. */
export type SocketState = Required<ObjectState>;

/** A stub that has failed stays broken, so each request takes a new one. */
export const sendTo = (namespace: ObjectNamespace, name: string, request: Request): Promise<Response> =>
  namespace.get(namespace.idFromName(name)).fetch(request) as Promise<Response>;
