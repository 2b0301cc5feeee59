import { spawnSync } from "node:child_process";
import { mkdirSync, mkdtempSync, readdirSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { fileURLToPath } from "node:url";
import { afterAll } from "vitest";

export const root = fileURLToPath(new URL("../../", import.meta.url));

/** The package's subpaths, such as `anthropic`. */
export const subpaths = readdirSync(join(root, "src/entries")).map((name) => name.replace(/\.ts$/, ""));

/** A folder that is removed after the file's tests. */
export function scratch(parent = tmpdir()) {
  const dir = mkdtempSync(join(parent, "sele-"));
  afterAll(() => rmSync(dir, { recursive: true, force: true }));
  return dir;
}

export function writeFile(path: string, text: string) {
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(path, text);
}

/** Gives what a command prints, and throws that if it fails. */
export function exec(command: string, args: string[], cwd = root) {
  const { status, stdout, stderr, error } = spawnSync(command, args, { cwd, encoding: "utf8" });
  if (status !== 0) throw new Error(`${command} ${args.join(" ")}\n${error ?? ""}${stdout}${stderr}`);
  return stdout;
}

export const tsc = (args: string[], cwd = root) =>
  exec(process.execPath, [join(root, "node_modules/typescript/bin/tsc"), ...args], cwd);

/** The `compilerOptions` of a React app that is only type-checked. */
export const APP_OPTIONS = {
  strict: true,
  noEmit: true,
  skipLibCheck: true,
  target: "es2023",
  module: "preserve",
  jsx: "react-jsx",
  types: [],
  allowImportingTsExtensions: true,
};
