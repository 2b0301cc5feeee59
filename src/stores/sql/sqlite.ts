// The store on a SQLite table.

import { checkOptions, demand } from "../../kernel/base/checks.ts";
import { messageOf, SeleError } from "../../kernel/base/errors.ts";
import type { Batch, Store } from "../../kernel/contracts/store.ts";
import { sharing } from "../sharing/share.ts";
import { whileLocked } from "../while-locked.ts";
import { decode, encode, entryOf, quotedTable, type Row, rangeOf, type SqlOptions } from "./table.ts";

/** What Sele uses of a database from `node:sqlite`, `bun:sqlite` or better-sqlite3. */
export interface SqliteDatabase {
  exec(text: string): unknown;
  prepare(text: string): {
    all(...values: (string | number)[]): unknown[];
    run(...values: (string | number)[]): unknown;
  };
}

function open(db: SqliteDatabase, table: string) {
  db.exec(`CREATE TABLE IF NOT EXISTS ${table} (key TEXT PRIMARY KEY NOT NULL, value TEXT NOT NULL)`);
  const one = db.prepare(`SELECT value FROM ${table} WHERE key = ?`);
  const range = db.prepare(`SELECT key, value FROM ${table} WHERE key >= ? AND key < ? ORDER BY key LIMIT ?`);
  const upsert = db.prepare(
    `INSERT INTO ${table} (key, value) VALUES (?, ?) ON CONFLICT (key) DO UPDATE SET value = excluded.value`,
  );
  const removal = db.prepare(`DELETE FROM ${table} WHERE key = ?`);

  function get(key: string): string | undefined {
    const [row] = one.all(encode(key)) as Row[];
    return row && decode(row.value);
  }

  /** It awaits nothing, so no other use of the connection can land inside its transaction. */
  function write({ put = [], delete: remove = [], expect }: Batch): boolean {
    db.exec("BEGIN IMMEDIATE");
    try {
      const applies = !expect || get(expect[0]) === expect[1];
      if (applies) {
        for (const key of remove) removal.run(encode(key));
        for (const [key, value] of put) upsert.run(encode(key), encode(value));
      }
      db.exec("COMMIT");
      return applies;
    } catch (error) {
      // After some errors, such as a full disk, SQLite has rolled back by itself.
      try {
        db.exec("ROLLBACK");
      } catch {}
      throw error;
    }
  }

  /** In WAL mode, some drivers flush no commit by default. Level 2 flushes each. */
  function writeAndFlush(batch: Batch): boolean {
    const [{ synchronous }] = db.prepare("PRAGMA synchronous").all() as [{ synchronous: number }];
    if (synchronous >= 2) return write(batch);
    db.exec("PRAGMA synchronous = 2");
    try {
      return write(batch);
    } finally {
      db.exec(`PRAGMA synchronous = ${synchronous}`);
    }
  }

  const list = (prefix: string, { after, limit = Infinity }: { after?: string; limit?: number } = {}) =>
    (range.all(...rangeOf(prefix, after), limit < Infinity ? limit : -1) as Row[]).map(entryOf);

  return { get, list, write: (batch: Batch) => (batch.flush ? writeAndFlush(batch) : write(batch)) };
}

/**
 * Keeps threads in a SQLite table, which it makes at first use. Processes that open the same file share its threads.
 *
 * @example
 * const agent = createAgent({ model, store: sqliteStore(new DatabaseSync("agent.db")) });
 */
export function sqliteStore(db: SqliteDatabase, options: SqlOptions = {}): Store {
  checkOptions("sqliteStore", options, ["table", "lease", "poll"]);
  demand(
    typeof db?.prepare === "function" && typeof db.exec === "function",
    'sqliteStore takes an open database, as in sqliteStore(new DatabaseSync("agent.db")).',
  );
  const table = quotedTable(options.table ?? "sele");
  let opened: ReturnType<typeof open> | undefined;

  async function use<T>(work: (table: ReturnType<typeof open>) => T): Promise<T> {
    try {
      return await whileLocked(async () => {
        opened ??= open(db, table);
        return work(opened);
      });
    } catch (cause) {
      throw new SeleError("store_error", `SQLite failed, on the table ${table}: ${messageOf(cause)}`, {
        cause,
      });
    }
  }

  const entries: Store = {
    get: (key) => use(({ get }) => get(key)),
    list: (prefix, range) => use(({ list }) => list(prefix, range)),
    write: (batch) => use(({ write }) => write(batch)),
  };
  return { ...entries, ...sharing(entries, options) };
}
