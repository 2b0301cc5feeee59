import { spawn } from "node:child_process";
import { mkdirSync, writeFileSync } from "node:fs";
import { createRequire } from "node:module";
import { join } from "node:path";
import type { Readable } from "node:stream";
import { fileURLToPath } from "node:url";
import { build } from "esbuild";
import { runServer, type Server } from "./server.ts";

// The binary itself rather than Miniflare, so that a test holds the very process that it kills.
const binary = createRequire(createRequire(import.meta.url).resolve("miniflare"))("workerd").default;

/** Serves the Worker `entry` on loopback, with its data in `dir`. `objects` maps bindings to their classes. */
export async function startWorkerd(
  entry: URL,
  dir: string,
  objects: Record<string, string>,
  vars: Record<string, string> = {},
): Promise<Server> {
  await build({
    entryPoints: [fileURLToPath(entry)],
    tsconfig: fileURLToPath(new URL("../../tsconfig.json", import.meta.url)),
    bundle: true,
    format: "esm",
    conditions: ["workerd"],
    external: ["cloudflare:*"],
    outfile: join(dir, "worker.js"),
  });
  const bindings = [
    ...Object.entries(objects).map(
      ([name, type]) => `(name = "${name}", durableObjectNamespace = "${type}")`,
    ),
    ...Object.entries(vars).map(([name, text]) => `(name = "${name}", text = ${JSON.stringify(text)})`),
  ];
  const classes = Object.values(objects).map(
    (type) => `(className = "${type}", uniqueKey = "${type}", enableSql = true)`,
  );
  mkdirSync(join(dir, "data"));
  writeFileSync(
    join(dir, "config.capnp"),
    `using Workerd = import "/workerd/workerd.capnp";
    const config :Workerd.Config = (
      sockets = [(name = "http", http = (), service = "main")],
      services = [
        (name = "data", disk = (path = "data", writable = true)),
        (name = "internet", network = (allow = ["local"])),
        (name = "main", worker = (
          modules = [(name = "worker.js", esModule = embed "worker.js")],
          compatibilityDate = "2026-04-26",
          bindings = [${bindings}],
          durableObjectNamespaces = [${classes}],
          durableObjectStorage = (localDisk = "data"),
        )),
      ],
    );`,
  );
  return runServer((port) => {
    const args = ["serve", "config.capnp", `--socket-addr=http=127.0.0.1:${port}`, "--control-fd=3"];
    const child = spawn(binary, args, { cwd: dir, stdio: ["ignore", "ignore", "pipe", "pipe"] });
    return { child, ready: child.stdio[3] as Readable };
  });
}
