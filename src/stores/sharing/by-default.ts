// Gives a store the locks and the channel that it lacks. Their code is loaded only when such a store is first used.

import { ignore } from "../../kernel/base/async.ts";
import type { Store } from "../../kernel/contracts/store.ts";
import { loaded } from "../../kernel/index.ts";
import type { Sharing } from "./share.ts";

export function sharedByDefault(store: Store): Store {
  if (typeof store?.get !== "function" || store.singleProcess || (store.locks && store.channel)) return store;
  let made: Sharing | undefined;
  const load = async () => {
    if (!made) {
      const { sharing } = await loaded(import("./share.ts"));
      made ??= sharing(store);
    }
    return made;
  };
  return {
    // These may be the methods of a class.
    get: (key) => store.get(key),
    list: (prefix, options) => store.list(prefix, options),
    // The hint holds only under locks that cannot be lost, as a lease can.
    write: (batch) => store.write(store.locks ? batch : { ...batch, unique: undefined }),
    alarm: store.alarm?.bind(store),
    now: store.now?.bind(store),
    // A store that has either is a browser's, or has an author who knows best.
    recovers: (thread) => store.recovers?.(thread) ?? !(store.locks || store.channel),
    erase: async (owner) => (await load()).erase(owner),
    locks: store.locks ?? {
      acquire: async (name) => (await load()).locks.acquire(name),
      held: async (name) => (await load()).locks.held(name),
    },
    channel: store.channel ?? {
      post: (...message) =>
        load()
          .then(({ channel }) => channel.post(...message))
          .catch(ignore),
      listen(...listener) {
        const listening = load().then(
          ({ channel }) => channel.listen(...listener),
          () => ignore,
        );
        return () => void listening.then((stop) => stop());
      },
    },
  };
}
