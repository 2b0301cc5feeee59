// The store on a Postgres table.

import { ignore } from "../../kernel/base/async.ts";
import { checkOptions, demand } from "../../kernel/base/checks.ts";
import { messageOf, SeleError } from "../../kernel/base/errors.ts";
import type { Batch, Store } from "../../kernel/contracts/store.ts";
import { sharing } from "../sharing/share.ts";
import { appendStatement, creation, placeholderOf, writeStatement } from "./postgres-statements.ts";
import { decode, encode, entryOf, quotedTable, type Row, rangeOf, type SqlOptions } from "./table.ts";

/** What Sele uses of a driver: pg's `Pool`, Neon's `neon()` or `Pool`, or PGlite. */
export interface PostgresClient {
  query(text: string, values: unknown[]): PromiseLike<{ rows: unknown[] } | unknown[]>;
  on?(event: "error", listener: () => void): unknown;
  off?(event: "error", listener: () => void): unknown;
}

const UNDEFINED_TABLE = "42P01";
const KEY_TAKEN = "23505";
/** The function is missing or forbidden, as for a table that someone else made. */
const NO_FUNCTION = /^42(883|501)$/;
/** A deadlock or a failure to serialise. The statement did nothing, and may be tried again. */
const CONFLICT = /^40(001|P01)$/;
const CONFLICT_ATTEMPTS = 20;
/** An error that the server gave for the statement itself, as against the connection (class 08) or a shutdown (57P). */
const REFUSAL = /^(?!08|57P)[\dFHPX][\dA-Z]{4}$/;
/** The statement never reached a server that could run it. */
const NOT_SENT = /^(ECONNREFUSED|57P03)$/;
/** For how long after the database goes away a write waits for it, in milliseconds. */
const RESTART = 5000;

const codeOf = (error: unknown) => String((error as { code?: unknown } | undefined)?.code ?? "");
const sleep = (time: number) => new Promise((resolve) => setTimeout(resolve, time));

/**
 * Keeps threads in a Postgres table, which it makes at first use. Any number of instances may share it.
 *
 * @example
 * const agent = createAgent({ model, store: postgresStore(new Pool({ connectionString })) });
 */
export function postgresStore(client: PostgresClient, options: SqlOptions = {}): Store {
  checkOptions("postgresStore", options, ["table", "lease", "poll"]);
  demand(
    typeof client?.query === "function",
    "postgresStore takes a client with query(text, values), as in postgresStore(new Pool({ connectionString })).",
  );
  const table = quotedTable(options.table ?? "sele");
  // pg ends the whole process when an idle connection breaks, unless someone listens. Once is enough.
  client.off?.("error", ignore);
  client.on?.("error", ignore);
  let hasFunction = true;
  let hasAnswered = false;
  let downSince: number | undefined;

  async function query(text: string, values: unknown[]): Promise<Row[]> {
    for (let attempt = 1; ; attempt++) {
      try {
        const result = await client.query(text, values);
        [hasAnswered, downSince] = [true, undefined];
        return (Array.isArray(result) ? result : result.rows) as Row[];
      } catch (error) {
        const code = codeOf(error);
        if (code === UNDEFINED_TABLE && attempt === 1) await client.query(creation(table), []);
        else if (CONFLICT.test(code) && attempt < CONFLICT_ATTEMPTS) await sleep(Math.random() * attempt * 5);
        else {
          if (hasAnswered && !REFUSAL.test(code)) downSince ??= Date.now();
          throw error;
        }
      }
    }
  }

  async function apply(batch: Batch): Promise<boolean> {
    const append = hasFunction && appendStatement(table, batch);
    try {
      if (append) return (await query(...append)).length > 0;
    } catch (error) {
      if (NO_FUNCTION.test(codeOf(error))) hasFunction = false;
      else if (codeOf(error) !== KEY_TAKEN) throw error;
    }
    return (await query(...writeStatement(table, batch))).length > 0;
  }

  /** A write that is checked waits out a restart, since it may hold the only record of what a tool has done. */
  async function applyPatiently(batch: Batch): Promise<boolean> {
    const began = Date.now();
    for (let inDoubt: unknown; ; await sleep(200)) {
      let applied: boolean;
      try {
        applied = await apply(batch);
      } catch (error) {
        const isRestart = downSince !== undefined && Date.now() < Math.min(began, downSince) + RESTART;
        if (!batch.expect || !isRestart || REFUSAL.test(codeOf(error))) throw error;
        if (!NOT_SENT.test(codeOf(error))) inDoubt = error;
        continue;
      }
      // The check may have failed because an earlier try was stored.
      if (!applied && inDoubt) throw inDoubt;
      return applied;
    }
  }

  async function write(batch: Batch): Promise<boolean> {
    const applied = await applyPatiently(batch).catch(fail);
    const placeholder = applied ? placeholderOf(batch) : undefined;
    if (placeholder !== undefined) {
      await query(`DELETE FROM ${table} WHERE key = $1 AND value IS NULL`, [encode(placeholder)]).catch(
        ignore,
      );
    }
    return applied;
  }

  function fail(cause: unknown): never {
    // Node gives a refused connection a code and no message when it has tried several addresses.
    const reason = messageOf(cause) || codeOf(cause);
    throw new SeleError("store_error", `Postgres failed, on the table ${table}: ${reason}`, { cause });
  }

  const entries: Store = {
    async get(key) {
      const text = `SELECT value FROM ${table} WHERE key = $1 AND value IS NOT NULL`;
      const [row] = await query(text, [encode(key)]).catch(fail);
      return row && decode(row.value);
    },
    async list(prefix, { after, limit = Infinity } = {}) {
      const text = `SELECT key, value FROM ${table} WHERE key COLLATE "C" >= $1 AND key COLLATE "C" < $2
        AND value IS NOT NULL ORDER BY key COLLATE "C" LIMIT $3`;
      const rows = await query(text, [...rangeOf(prefix, after), limit < Infinity ? limit : null]).catch(
        fail,
      );
      return rows.map(entryOf);
    },
    write,
  };
  return { ...entries, ...sharing(entries, options) };
}
