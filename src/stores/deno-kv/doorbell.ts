// Tells a process that it has notes, so that an idle one need not keep reading.
//
// `kv.watch` tells of a change at no cost, but on a database file it hears only its own process, and a database does
// not say which kind it is. So a timer checks too, ever more rarely while nothing happens. Once it finds a note that the
// watch never told of, the store goes by the timer.

import { ignore } from "../../kernel/base/async.ts";
import type { Doorbell } from "../sharing/share.ts";
import { commit, type Kv } from "./kv.ts";

const SLOWDOWN = 3;
/** A watch that is this many milliseconds late with a note is not going to tell of it. */
const OVERDUE = 4000;

export function doorbell(kv: Kv, space: string, alwaysPolls: boolean): Doorbell {
  const keyOf = (process: string) => [space, "bell", process];
  let goesByTimer = alwaysPolls;
  /** The stamp of the latest note that the watch has told of. */
  let told = 0;
  let changes: ReadableStreamDefaultReader<{ value: unknown }[]> | undefined;
  let watchAgain = ignore;

  async function follow(process: string, wake: () => void): Promise<void> {
    const reader = kv.watch?.([keyOf(process)]).getReader();
    changes = reader;
    try {
      for (let next = await reader?.read(); next?.value; next = await reader?.read()) {
        told = Math.max(told, Number(next.value[0]?.value));
        wake();
      }
    } finally {
      if (changes === reader) changes = undefined;
    }
  }

  return {
    ring: (process, stamp) => commit(kv.atomic().set(keyOf(process), stamp, { expireIn: 60_000 })),

    watch(process, wake) {
      watchAgain = () => void follow(process, wake).catch(ignore);
      watchAgain();
      return () => {
        watchAgain = ignore;
        changes?.cancel().catch(ignore);
      };
    },

    delay(quiet, stamp) {
      goesByTimer ||= quiet >= OVERDUE && changes !== undefined && stamp > told;
      if (changes) return goesByTimer ? 0 : quiet * SLOWDOWN;
      // A watch ends when its connection does.
      watchAgain();
      return 0;
    },
  };
}
