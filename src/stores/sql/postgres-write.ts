// A batch as one Postgres statement, which is atomic with no transaction around it and needs no session of its own.

import type { Batch } from "../../kernel/contracts/store.ts";
import { encode } from "./table.ts";

/**
 * The statement gives a row if the batch was applied. Its first part, `guard`, checks `expect` and locks that row, so
 * that of two racing writers one waits and then fails. The other parts act only if the guard gave a row.
 */
export function writeStatement(table: string, batch: Batch): [text: string, values: unknown[]] {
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

  /** In order of key, so that two batches lock their rows in the same order. */
  function rows(): string {
    const keys = [...put.keys()].sort();
    const contents = keys.map((key) => put.get(key) as string);
    // Most writes have one, and an array would cost them time.
    if (keys.length === 1)
      return `SELECT ${text(keys[0] as string)}, ${text(contents[0] as string)} FROM guard`;
    return `SELECT new.* FROM guard, unnest(${texts(keys)}, ${texts(contents)}) AS new`;
  }

  const parts = [`guard AS (${batch.expect ? guard(batch.expect) : "SELECT 1"})`];
  if (remove.size)
    parts.push(`removed AS (DELETE FROM ${table} USING guard WHERE key = ANY(${texts([...remove])}))`);
  if (put.size) {
    parts.push(
      `put AS (INSERT INTO ${table} (key, value) ${rows()} ON CONFLICT (key) DO UPDATE SET value = excluded.value)`,
    );
  }
  return [`WITH ${parts.join(", ")} SELECT 1 FROM guard`, values];
}

/** The key that a batch leaves a null row at, if it does. */
export const placeholderOf = ({ expect, put = [] }: Batch): string | undefined =>
  expect && expect[1] === undefined && !put.some(([key]) => key === expect[0]) ? expect[0] : undefined;
