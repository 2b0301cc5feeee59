// Leases and a channel, made of nothing but a store's entries, so that any number of processes can share that store.

import { demand } from "../../kernel/base/checks.ts";
import { randomId } from "../../kernel/base/ids.ts";
import type { Store } from "../../kernel/contracts/store.ts";
import { deleteAll } from "../../kernel/journal/deletion.ts";
import { ownerKey } from "../../kernel/journal/keys.ts";
import { leaseKey } from "./keys.ts";
import { leases } from "./leases.ts";
import { Receiver, type ReceiverOptions } from "./receiver.ts";
import { Sender, type SenderOptions } from "./sender.ts";

export interface SharingOptions {
  /** How long a dead process keeps its threads, in milliseconds. Default 10,000. */
  lease?: number;
  /**
   * How often a busy process looks for word from the others, in milliseconds. One that only watches idle threads looks
   * a fifth as often. Default 100.
   */
  poll?: number;
}

/** For a database that can tell a process of its notes, so that an idle one need not keep asking. */
export type Doorbell = Required<Pick<SenderOptions, "ring"> & Pick<ReceiverOptions, "watch" | "delay">>;

export type Sharing = Required<Pick<Store, "locks" | "channel" | "recovers" | "erase">>;

const IDLE_SLOWDOWN = 5;

export function sharing(store: Store, options: SharingOptions = {}, doorbell?: Doorbell): Sharing {
  const { lease = 10_000, poll = 100 } = options;
  demand(
    [lease, poll].every((time) => Number.isFinite(time) && time > 0),
    "lease and poll must be positive numbers.",
  );
  // Not made at once, since a Worker may have no random values while it starts.
  let id: string | undefined;
  function self(): string {
    id ??= randomId();
    return id;
  }
  const { own, ...locks } = leases(store, lease);
  const idleDelay = doorbell?.delay ?? ((quiet) => Math.min(quiet / 4, poll * IDLE_SLOWDOWN));
  const receiver = new Receiver(store, {
    self,
    watch: doorbell?.watch,
    delay: (quiet, stamp) => (own.size ? poll : Math.max(poll, idleDelay(quiet, stamp))),
  });
  const sender = new Sender(store, { self, registered: () => receiver.registered, ring: doorbell?.ring });

  return {
    locks,
    channel: {
      listen: (topic, listener, onMissed) => receiver.listen(topic, listener, onMissed),
      post(topic, message, lossy) {
        const sent = sender.post(topic, message, lossy);
        receiver.hurry();
        receiver.deliver(topic, message);
        return sent;
      },
    },
    recovers: () => true,
    async erase(owner) {
      await store.erase?.(owner);
      // Locks and topics are named after their threads' keys.
      const threads = ownerKey("t", owner);
      await sender.erase(threads, Math.min(poll * (IDLE_SLOWDOWN + 1), 1000));
      await deleteAll(store, leaseKey(threads));
    },
  };
}
