// Runs the queries of `blockingPostgres`, in a thread that no fake clock reaches.
import { workerData } from "node:worker_threads";
import { PGlite } from "@electric-sql/pglite";
import pg from "pg";

const { url, port, answered } = workerData;
// Only the agent's process dies in these tests, so waiting for the disk would add nothing.
const options = "-c synchronous_commit=off";
const client = url ? new pg.Pool({ connectionString: url, options }) : new PGlite();
port.on("message", async ([text, values]) => {
  const answer = await client.query(text, values).then(
    ({ rows }) => ({ rows }),
    ({ message, code }) => ({ error: { message, code } }),
  );
  port.postMessage(answer);
  Atomics.store(answered, 0, 1);
  Atomics.notify(answered, 0);
});
