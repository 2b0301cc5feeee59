// A store whose keys are spread over Durable Objects, each reached where it lives.

import { demand } from "../../kernel/base/checks.ts";
import type { Store } from "../../kernel/contracts/store.ts";
import { homeOf, LISTINGS } from "../../kernel/journal/keys.ts";
import { type ObjectId, type ObjectNamespace, sendTo } from "./platform.ts";

/** Objects ask each other at this URL. The Worker builds the URLs of clients' requests itself, on another host. */
export const STORE_URL = "https://store/";

export interface StoreCall {
  /** Any key in the object that is asked. */
  key: string;
  method: "get" | "list" | "write";
  args: unknown[];
}

export const callStore = (store: Store, { method, args }: StoreCall): Promise<unknown> =>
  Reflect.apply(store[method], store, args);

/** JSON has no `undefined`, which an argument or an answer may be or hold. */
export const decode = <T>(text: string): T => JSON.parse(text, (_, value) => value ?? undefined);

/** All the objects as one store, seen from the object `self`. No batch has keys of two homes. */
export function shardedStore(local: Store, namespace: ObjectNamespace, self: ObjectId): Store {
  let ownName: string | undefined;

  async function call<T>(key: string, method: StoreCall["method"], ...args: unknown[]): Promise<T> {
    const home = homeOf(key);
    demand(
      key !== LISTINGS,
      "Each owner's threads are listed in an object of their own, so nothing can list them all.",
    );
    if (home && !ownName && namespace.idFromName(home).equals(self)) ownName = home;
    if (!home || home === ownName) return callStore(local, { key, method, args }) as T;

    const body = JSON.stringify({ key, method, args } satisfies StoreCall);
    const response = await sendTo(namespace, home, new Request(STORE_URL, { method: "POST", body }));
    return decode<{ value: T }>(await response.text()).value;
  }

  return {
    get: (key) => call(key, "get", key),
    list: (prefix, options) => call(prefix, "list", prefix, options),
    write: (batch) =>
      call(batch.put?.[0]?.[0] ?? batch.delete?.[0] ?? batch.expect?.[0] ?? "", "write", batch),
  };
}
