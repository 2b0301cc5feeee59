import { execFileSync, spawn } from "node:child_process";
import { fileURLToPath } from "node:url";
import { runServer, type Server } from "./server.ts";

const here = (path: string) => fileURLToPath(new URL(path, import.meta.url));

// The binary behind npm's wrapper, so that a test holds the very process that it kills.
export const deno = execFileSync(
  process.execPath,
  [here("../../node_modules/deno/bin.cjs"), "eval", "--no-lock", "console.log(Deno.execPath())"],
  {
    encoding: "utf8",
  },
).trim();

/** Runs `entry` with a port and `args` as its arguments. It may use loopback and `dir`, and must print `{ port }`. */
export function startDeno(entry: URL, dir: string, ...args: string[]): Promise<Server> {
  const flags = [
    "--no-lock",
    "--no-prompt",
    "--unstable-kv",
    "--allow-net=127.0.0.1",
    `--allow-read=${dir}`,
    `--allow-write=${dir}`,
  ];
  return runServer((port) => {
    const child = spawn(deno, ["run", ...flags, fileURLToPath(entry), String(port), ...args], {
      cwd: here("../.."),
    });
    return { child, ready: child.stdout };
  });
}
