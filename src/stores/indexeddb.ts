// A store in the browser's IndexedDB, with Web Locks and a BroadcastChannel between its tabs.

import { createStore, promisifyRequest } from "idb-keyval";
import { ignore } from "../kernel/base/async.ts";
import { coded, SeleError } from "../kernel/base/errors.ts";
import type { Batch, Channel, Locks, Store } from "../kernel/contracts/store.ts";

// What a connection that the browser has closed gives: before a transaction starts, and in the middle of one.
const CLOSED = ["InvalidStateError", "UnknownError", "AbortError"];

const nameOf = (error: unknown): string => (error as Error | undefined)?.name ?? "";

/** Settles only when the transaction has ended, so that success means stored and failure means rolled back. */
function applyBatch(objects: IDBObjectStore, batch: Batch): Promise<boolean> {
  const { transaction } = objects;
  const { expect, put = [] } = batch;
  // A wrapper that renames keys may not know of the hint, which then names none of them.
  const unique = put.find(([key]) => key === batch.unique)?.[0];
  return new Promise((resolve, reject) => {
    transaction.oncomplete = () => resolve(true);
    transaction.onabort = () => {
      const error = transaction.error ?? new DOMException("The write was aborted.", "AbortError");
      if (error.name === "ConstraintError") resolve(false);
      else reject(error);
    };

    // The changes go out with the read, not after it, which saves a round trip to the browser's storage process.
    if (expect && !unique) {
      const current = objects.get(expect[0]);
      current.onsuccess = () => {
        if (current.result === expect[1]) return transaction.commit();
        transaction.onabort = () => resolve(false);
        transaction.abort();
      };
    }
    try {
      for (const key of batch.delete ?? []) objects.delete(key);
      for (const [key, value] of put) objects[key === unique ? "add" : "put"](value, key);
      // `add` fails by itself if the key is taken, so there is no answer to wait for. If the transaction has been
      // aborted by then, `onabort` tells.
      if (unique)
        Promise.resolve()
          .then(() => transaction.commit())
          .catch(ignore);
    } catch (error) {
      // Left alone, the transaction would commit the changes before the one that threw.
      transaction.abort();
      reject(error);
    }
  });
}

function webLocks(prefix: string): Locks {
  return {
    acquire: (name) =>
      new Promise((resolve, reject) => {
        // The lock is held until the callback's promise resolves, and is free once the request's has.
        const freed: Promise<unknown> = navigator.locks.request(
          prefix + name,
          { ifAvailable: true },
          (lock) => {
            if (!lock) return resolve(undefined);
            return new Promise<void>((release) =>
              resolve(async () => {
                release();
                await freed;
              }),
            );
          },
        );
        freed.catch(reject);
      }),
    async held(name) {
      const { held = [] } = await navigator.locks.query();
      return held.some((lock) => lock.name === prefix + name);
    },
  };
}

/** One BroadcastChannel a topic, so that a tab is woken only for the threads that it shows. */
function broadcastChannel(prefix: string): Channel {
  let sender: BroadcastChannel | undefined;
  return {
    post(topic, message) {
      if (sender?.name !== prefix + topic) {
        sender?.close();
        sender = new BroadcastChannel(prefix + topic);
      }
      sender.postMessage(message);
    },
    listen(topic, listener) {
      const receiver = new BroadcastChannel(prefix + topic);
      receiver.onmessage = (event) => listener(event.data);
      return () => receiver.close();
    },
  };
}

/**
 * Keeps threads in the browser, in the IndexedDB database `name`. Tabs that use one name share their threads.
 *
 * @example
 * const agent = createAgent({ model, store: indexedDbStore("my-app") });
 */
export function indexedDbStore(name = "sele"): Store {
  const connect = () => createStore(name, "sele");
  let connection = connect();
  let firstOpened: IDBDatabase | undefined;

  async function transact<T>(
    mode: IDBTransactionMode,
    work: (objects: IDBObjectStore) => Promise<T>,
  ): Promise<T> {
    const used = connection;
    const attempt = () =>
      connection(mode, (objects) => {
        // An open connection would block another tab that deletes the database, for good.
        const { db } = objects.transaction;
        db.onversionchange = () => db.close();
        firstOpened ??= db;
        return work(objects);
      });
    try {
      return await attempt().catch((error) => {
        if (!CLOSED.includes(nameOf(error))) throw error;
        if (connection === used) connection = connect();
        return attempt();
      });
    } catch (cause) {
      if (nameOf(cause) === "QuotaExceededError") {
        throw new SeleError(
          "quota_exceeded",
          "The browser's storage is full. Delete some threads or files.",
          { cause },
        );
      }
      if (nameOf(cause) === "NotFoundError") {
        throw new SeleError(
          "invalid_config",
          `The database "${name}" holds other data. Choose another name.`,
          { cause },
        );
      }
      throw coded(cause, "store_error", "IndexedDB failed");
    }
  }

  const prefix = `sele/${encodeURIComponent(name)}/`;
  return {
    get: (key) => transact("readonly", (objects) => promisifyRequest(objects.get(key))),
    list: (start, { after = "", limit = Infinity } = {}) =>
      transact("readonly", async (objects) => {
        // Keys are ASCII, so every key with this start sorts below `end`.
        const end = `${start}\uffff`;
        if (after >= end || limit < 1) return [];
        const range =
          after < start ? IDBKeyRange.bound(start, end) : IDBKeyRange.bound(after, end, after !== "");
        const count = Math.min(limit, 2 ** 32 - 1);
        const [keys, values] = await Promise.all([
          promisifyRequest(objects.getAllKeys(range, count)),
          promisifyRequest(objects.getAll(range, count)),
        ]);
        return keys.map((key, index) => [key as string, values[index]]);
      }),
    write: (batch) =>
      // idb-keyval cannot ask for durability, so for a flush its transaction only leads to the database.
      transact(batch.flush ? "readonly" : "readwrite", (given) => {
        const { db } = given.transaction;
        const objects = batch.flush
          ? db.transaction(given.name, "readwrite", { durability: "strict" }).objectStore(given.name)
          : given;
        // A database that was opened again may have been cleared, which no lock prevents and only `expect` notices.
        const isSame = db === firstOpened;
        return applyBatch(objects, isSame ? batch : { ...batch, unique: undefined });
      }),
    // Pages served over plain HTTP have no Web Locks. `expect` still keeps two writers apart.
    locks: globalThis.navigator?.locks && webLocks(prefix),
    channel: broadcastChannel(prefix),
  };
}
