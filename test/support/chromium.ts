import { existsSync } from "node:fs";
import { createServer, type RequestListener } from "node:http";
import type { AddressInfo } from "node:net";
import { basename, delimiter, join } from "node:path";
import { fileURLToPath } from "node:url";
import { build } from "esbuild";
import { type Browser, type BrowserContext, chromium } from "playwright-core";

export const findOnPath = (...names: string[]): string | undefined =>
  (process.env.PATH ?? "")
    .split(delimiter)
    .flatMap((dir) => names.map((name) => join(dir, name)))
    .find((path) => existsSync(path));

const executablePath =
  process.env.CHROMIUM_PATH ||
  findOnPath("chromium", "chromium-browser", "google-chrome", "google-chrome-stable");

/** For `describe.skipIf(noChromium)`. Under `CI=true` nothing is skipped, so a missing browser fails at launch. */
export const noChromium = !executablePath && process.env.CI !== "true";
if (noChromium) console.warn("Skipping the browser tests: put Chromium on PATH, or set CHROMIUM_PATH.");

function launchOptions(more: string[] = []) {
  if (!executablePath) throw new Error("Chromium was not found: put it on PATH, or set CHROMIUM_PATH.");
  const args = [
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-domain-reliability",
    "--no-pings",
    "--no-proxy-server",
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1, EXCLUDE localhost",
    ...more,
  ];
  return { executablePath, args };
}

/** Headless Chromium that resolves no name but loopback's. Pages of one `newContext()` are tabs that share storage. */
export const launchChromium = (...args: string[]): Promise<Browser> => chromium.launch(launchOptions(args));

/** The same with a profile on disk, so that storage is the real thing and outlasts the browser. */
export const launchProfile = (dir: string): Promise<BrowserContext> =>
  chromium.launchPersistentContext(dir, launchOptions());

export interface Site {
  url: string;
  close(): Promise<void>;
}

/** The scripts by path. The first is `/entry.js`. */
export async function bundle(entry: string | URL, splitting = true): Promise<Map<string, Uint8Array>> {
  const { outputFiles } = await build({
    entryPoints: { entry: entry instanceof URL ? fileURLToPath(entry) : entry },
    tsconfig: fileURLToPath(new URL("../../tsconfig.json", import.meta.url)),
    bundle: true,
    splitting,
    format: "esm",
    jsx: "automatic",
    outdir: "out",
    write: false,
  });
  return new Map(outputFiles.map((file) => [`/${basename(file.path)}`, file.contents]));
}

/** Bundles `entry` and serves it on loopback, in a page that has `<div id="root">` and its exports as `window.app`. */
export async function serveEntry(
  entry: string | URL,
  routes: Record<string, RequestListener> = {},
): Promise<Site> {
  const scripts = await bundle(entry);
  const page = `<!doctype html><meta charset="utf-8"><link rel="icon" href="data:,"><div id="root"></div>
<script type="module">import * as app from "/entry.js"; window.app = app;</script>`;

  const server = createServer((request, response) => {
    const route = routes[request.url ?? ""];
    if (route) return route(request, response);
    const script = scripts.get(request.url ?? "");
    response.writeHead(200, { "content-type": script ? "text/javascript" : "text/html" }).end(script ?? page);
  });
  await new Promise<void>((resolve) => server.listen(0, "127.0.0.1", resolve));
  return {
    url: `http://127.0.0.1:${(server.address() as AddressInfo).port}/`,
    close: () =>
      new Promise((resolve) => {
        server.close(() => resolve());
        server.closeAllConnections();
      }),
  };
}
