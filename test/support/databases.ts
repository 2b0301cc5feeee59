// The SQL databases that tests run on: the PostgreSQL server at TEST_POSTGRES_URL or else PGlite, and SQLite.
import { MessageChannel, receiveMessageOnPort, Worker } from "node:worker_threads";
import { PGlite } from "@electric-sql/pglite";
import wasm from "node-sqlite3-wasm";
import pg from "pg";
import { postgresStore, sqliteStore } from "sele/sql";

export const postgresUrl = process.env.TEST_POSTGRES_URL;

let pglite: PGlite | undefined;

/** Test files share the server, so a table that this names is new. PGlite takes seconds to start, and is kept. */
export async function openPostgres() {
  if (!postgresUrl) pglite ??= new PGlite();
  // With no timer of its own, a pool works under a fake clock too.
  const client = postgresUrl
    ? new pg.Pool({ connectionString: postgresUrl, idleTimeoutMillis: 0, allowExitOnIdle: true })
    : pglite;
  await client.query("SELECT 1");
  return { client, table: `t${crypto.randomUUID()}`, close: async () => void (await client.end?.()) };
}

/** Node 20 has no `node:sqlite`, so this is SQLite in WebAssembly, behind the same methods. */
export function openSqlite(path = ":memory:") {
  const db = new wasm.Database(path);
  return {
    exec: (text) => db.exec(text),
    prepare: (text) => ({
      all: (...values) => db.all(text, values),
      run: (...values) => db.run(text, values),
    }),
    close: () => db.close(),
  };
}

/** Each opens an empty database. `store()` gives one more instance's store on it. */
export const DATABASES = {
  async Postgres() {
    const { client, table, close } = await openPostgres();
    const drop = () => client.query(`DROP TABLE IF EXISTS "${table}"`).then(close);
    return { store: (options?) => postgresStore(client, { table, ...options }), close: drop };
  },
  async SQLite() {
    const db = openSqlite();
    return { store: (options?) => sqliteStore(db, options), close: async () => db.close() };
  },
};

let sqlite: ReturnType<typeof openSqlite> | undefined;
let blocking: ReturnType<typeof blockingPostgres> | undefined;

/** A client whose queries take no time by the test's clock, so that a seed gives the same order of events each time. */
function blockingPostgres() {
  const { port1, port2: port } = new MessageChannel();
  const answered = new Int32Array(new SharedArrayBuffer(4));
  const workerData = { url: postgresUrl, port, answered };
  new Worker(new URL("postgres-worker.mjs", import.meta.url), { workerData, transferList: [port] }).unref();
  return {
    async query(text, values) {
      Atomics.store(answered, 0, 0);
      port1.postMessage([text, values]);
      // The notice of the last answer may come late, and end the wait for this one too soon.
      while (!Atomics.load(answered, 0))
        if (Atomics.wait(answered, 0, 0, 60_000) === "timed-out") throw new Error("Postgres did not answer.");
      const { rows, error } = receiveMessageOnPort(port1).message;
      if (error) throw Object.assign(new Error(error.message), error);
      return { rows };
    },
  };
}

/** For tests with a fake clock. Each gives an empty store, and ends the one that it gave before. */
export const EMPTY_STORES = {
  async Postgres() {
    blocking ??= blockingPostgres();
    const table = `seeded-${process.pid}`;
    const store = postgresStore(blocking, { table });
    await store.get("");
    await blocking.query(`DELETE FROM "${table}"`, []);
    return store;
  },
  async SQLite() {
    sqlite?.close();
    sqlite = openSqlite();
    return sqliteStore(sqlite);
  },
};
