// Waiting for a SQLite file that another process is writing to. Deno KV's files are SQLite's too.

import { messageOf } from "../kernel/base/errors.ts";

const ATTEMPTS = 100;

/** By default SQLite does not wait, but fails at once, having done nothing. Drivers agree only on its message. */
export async function whileLocked<T>(work: () => Promise<T>): Promise<T> {
  for (let attempt = 1; ; attempt++) {
    try {
      return await work();
    } catch (error) {
      if (attempt === ATTEMPTS || !messageOf(error).includes("database is locked")) throw error;
      await new Promise((resolve) => setTimeout(resolve, Math.random() * attempt * 4));
    }
  }
}
