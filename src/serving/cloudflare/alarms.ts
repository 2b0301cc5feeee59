// An object has one alarm, and several uses for it. Each use's time is stored, and the alarm is set to the earliest.

import { limiter } from "../../kernel/base/async.ts";
import type { ObjectState } from "./platform.ts";

/** `agent` is for timers and recovery, `expiry` for `keepFor`, and `app` for a subclass. */
export type Times = { agent?: number; expiry?: number; app?: number };

const KEY = "sele-alarms";

/** `set` is what the alarm was last set to from here. */
type Stored = Times & { set?: number };

export class Alarms {
  readonly #storage: ObjectState["storage"];
  readonly #inTurn = limiter(1);
  /** An object from before these times were stored may have an alarm for its run, which is not the app's. */
  #inherited: boolean;

  constructor(storage: ObjectState["storage"], hasRun: boolean) {
    this.#storage = storage;
    this.#inherited = hasRun && !storage.kv.get(KEY);
  }

  get times(): Times {
    return this.#storage.kv.get<Stored>(KEY) ?? {};
  }

  /** Changes the times that `decide` names. `undefined` clears one. */
  change(decide: (times: Times) => Times | Promise<Times>): Promise<void> {
    const storage = this.#storage;
    return this.#inTurn(async () => {
      const { set, ...before }: Stored = this.times;
      const found = (await storage.getAlarm?.()) ?? undefined;
      // An alarm that was set straight on the storage is the app's, and is kept.
      const isApps = found !== undefined && found !== set && !this.#inherited;
      const current = isApps ? { ...before, app: found } : before;
      const entries = Object.entries({ ...current, ...(await decide(current)) }).filter(([, time]) => time);
      this.#inherited = false;

      if (!entries.length) {
        if (set !== undefined) storage.kv.delete(KEY);
        return found === undefined ? undefined : storage.deleteAlarm();
      }
      // The platform moves a time that has passed to now, and it would then look like the app's.
      const earliest = Math.ceil(Math.min(...entries.map(([, time]) => time as number)));
      const isSet = found !== undefined && (found === earliest || (earliest < found && found <= Date.now()));
      const time = isSet ? found : Math.max(earliest, Date.now() + 1);
      const remember = (set: number) => {
        const stored = { ...Object.fromEntries(entries), set };
        if (JSON.stringify(stored) !== JSON.stringify(this.times)) storage.kv.put(KEY, stored);
      };
      remember(time);
      if (isSet) return;
      await storage.setAlarm(time);
      // An object's clock stands still while it works, so even this time may have passed.
      remember((await storage.getAlarm?.()) ?? time);
    });
  }
}
