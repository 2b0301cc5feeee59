export { type PostgresClient, postgresStore } from "../stores/sql/postgres.ts";
export { type SqliteDatabase, sqliteStore } from "../stores/sql/sqlite.ts";
export type { SqlOptions } from "../stores/sql/table.ts";
