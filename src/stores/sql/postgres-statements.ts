// What is sent to Postgres. A batch is one statement, which is atomic with no transaction around it, and needs no session.
// It gives a row if the batch was applied.

import type { Batch } from "../../kernel/contracts/store.ts";
import { encode } from "./table.ts";

type Statement = [text: string, values: unknown[]];

const appendName = (table: string) => table.replace(/"$/, '_append"');

// Another instance may be making the table too. Supabase and Neon serve a table to the role "authenticated" over HTTP,
// unless it has row security, which does not bind its owner.
export const creation = (table: string): string => `DO $$ BEGIN
  CREATE TABLE ${table} (key text COLLATE "C" PRIMARY KEY, value text);
  IF to_regrole('authenticated') IS NOT NULL THEN ALTER TABLE ${table} ENABLE ROW LEVEL SECURITY; END IF;
  CREATE OR REPLACE FUNCTION ${appendName(table)}(text, text, text, text, text) RETURNS boolean
  LANGUAGE plpgsql AS $body$ BEGIN
    UPDATE ${table} SET value = $3 WHERE key = $1 AND value = $2;
    IF NOT FOUND THEN RETURN false; END IF;
    INSERT INTO ${table} (key, value) VALUES ($4, $5);
    RETURN true;
  END $body$;
EXCEPTION WHEN duplicate_table OR duplicate_object OR unique_violation THEN NULL; END $$`;

/**
 * Nearly every write moves a thread's head and adds one record. Postgres takes longer to plan that than to do it, and
 * keeps a function's plans, behind a pooler too. Its row has no columns, and it fails if the record's key is taken,
 * since both a column and an `ON CONFLICT` make it measurably slower.
 */
export function appendStatement(
  table: string,
  { put = [], delete: remove, expect }: Batch,
): Statement | undefined {
  const [head, record, more] = put;
  if (!head || !record || more || remove?.length || expect?.[1] === undefined) return undefined;
  if (head[0] !== expect[0] || record[0] === head[0]) return undefined;
  return [
    `SELECT WHERE ${appendName(table)}($1, $2, $3, $4, $5)`,
    [head[0], expect[1], head[1], ...record].map(encode),
  ];
}

/**
 * The statement's first part, `guard`, checks `expect` and locks that row, so that of two racing writers one waits and
 * then fails. The other parts act only if the guard gave a row.
 */
export function writeStatement(table: string, batch: Batch): Statement {
  const values: unknown[] = [];
  const text = (value: string) => `$${values.push(encode(value))}::text`;
  const texts = (list: string[]) => `$${values.push(list.map(encode))}::text[]`;
  const put = new Map(batch.put);
  const remove = new Set(batch.delete?.filter((key) => !put.has(key)));

  function guard([key, expected]: NonNullable<Batch["expect"]>): string {
    const value = put.get(key);
    const isRemoved = remove.delete(key);
    put.delete(key);
    if (expected === undefined) {
      // Only a row can be locked, so a key that stays absent gets one whose value is null, which no read sees.
      return `INSERT INTO ${table} AS old (key, value) VALUES (${text(key)}, ${value === undefined ? "NULL" : text(value)})
        ON CONFLICT (key) DO UPDATE SET value = excluded.value WHERE old.value IS NULL RETURNING 1`;
    }
    const where = `WHERE key = ${text(key)} AND value = ${text(expected)}`;
    if (value !== undefined) return `UPDATE ${table} SET value = ${text(value)} ${where} RETURNING 1`;
    return isRemoved
      ? `DELETE FROM ${table} ${where} RETURNING 1`
      : `SELECT 1 FROM ${table} ${where} FOR UPDATE`;
  }

  const parts = [`guard AS (${batch.expect ? guard(batch.expect) : "SELECT 1"})`];
  if (remove.size)
    parts.push(`removed AS (DELETE FROM ${table} USING guard WHERE key = ANY(${texts([...remove])}))`);
  if (put.size) {
    // In order of key, so that two batches lock their rows in the same order.
    const keys = [...put.keys()].sort();
    const rows = `unnest(${texts(keys)}, ${texts(keys.map((key) => put.get(key) as string))})`;
    parts.push(`put AS (INSERT INTO ${table} (key, value) SELECT new.* FROM guard, ${rows} AS new
      ON CONFLICT (key) DO UPDATE SET value = excluded.value)`);
  }
  return [`WITH ${parts.join(", ")} SELECT FROM guard`, values];
}

/** The key that a batch leaves a null row at, if it does. */
export const placeholderOf = ({ expect, put = [] }: Batch): string | undefined =>
  expect && expect[1] === undefined && !put.some(([key]) => key === expect[0]) ? expect[0] : undefined;
