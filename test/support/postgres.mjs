// A PostgreSQL server of a test's own, on loopback, in a temporary folder.
//
// `node test/support/postgres.mjs COMMAND…` runs a command with such a server's address in TEST_POSTGRES_URL.
import { execFile, execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { chownSync, existsSync, mkdtempSync, readdirSync, rmSync } from "node:fs";
import { createServer } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { promisify } from "node:util";

const DEBIAN = "/usr/lib/postgresql";
const newest = existsSync(DEBIAN) ? readdirSync(DEBIAN).sort((a, b) => b - a)[0] : undefined;
const bin = process.env.POSTGRES_BIN ?? join(DEBIAN, String(newest), "bin");

export const noPostgres = !existsSync(join(bin, "initdb"));

export async function freePort() {
  const server = createServer().listen(0, "127.0.0.1");
  await once(server, "listening");
  const { port } = server.address();
  await new Promise((resolve) => server.close(resolve));
  return port;
}

export async function startPostgres() {
  if (noPostgres)
    throw new Error("Install Debian's postgresql, or set POSTGRES_BIN to the folder with initdb.");
  const dir = mkdtempSync(join(tmpdir(), "sele-postgres-"));
  // Postgres refuses to run as root.
  const idOf = (flag) => Number(execFileSync("id", [flag, "postgres"]));
  const user = process.getuid() === 0 ? { uid: idOf("-u"), gid: idOf("-g") } : {};
  if (user.uid) chownSync(dir, user.uid, user.gid);
  const run = (program, ...args) =>
    promisify(execFile)(join(bin, program), ["-D", dir, ...args], { ...user, cwd: dir });

  // Its collation is a language's, as on hosted databases, and so is not the order of keys.
  const collation = ["--locale=C", "--locale-provider=icu", "--icu-locale=en-US"];
  await run("initdb", "--no-sync", "--auth=trust", "--username=sele", "--encoding=UTF8", ...collation);
  const port = await freePort();
  const settings = `-c listen_addresses=127.0.0.1 -c port=${port} -c unix_socket_directories=`;
  const server = {
    url: `postgres://sele@127.0.0.1:${port}/postgres`,
    start: () => run("pg_ctl", "start", "-l", join(dir, "log"), "-o", settings),
    /** As a crash does: it writes no checkpoint, and recovers from its log. */
    stop: () => run("pg_ctl", "stop", "-m", "immediate"),
    async remove() {
      await server.stop().catch(() => {});
      rmSync(dir, { recursive: true });
    },
  };
  await server.start();
  return server;
}

if (process.argv[1] === fileURLToPath(import.meta.url)) {
  const server = await startPostgres();
  const env = { ...process.env, TEST_POSTGRES_URL: server.url };
  const child = spawn(process.argv[2], process.argv.slice(3), { env, stdio: "inherit" });
  for (const signal of ["SIGINT", "SIGTERM"]) process.on(signal, () => child.kill(signal));
  const [code] = await once(child, "exit").finally(server.remove);
  process.exitCode = code ?? 1;
}
