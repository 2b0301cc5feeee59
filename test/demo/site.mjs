// The built page on a plain static server. JavaScript, so that the in-tab proof can run it without a build.
import { readFile } from "node:fs/promises";
import { createServer } from "node:http";
import { extname, join } from "node:path";
import { fileURLToPath } from "node:url";
import { build } from "vite";

const TYPES = {
  ".html": "text/html",
  ".js": "text/javascript",
  ".css": "text/css",
  ".svg": "image/svg+xml",
  ".wasm": "application/wasm",
};
const BASE = "/any/base/path/";

export const configFile = fileURLToPath(new URL("../../vite.config.ts", import.meta.url));

/** Serves `respond` on loopback. */
export async function listen(respond) {
  const server = createServer(respond);
  await new Promise((resolve) => server.listen(0, "127.0.0.1", resolve));
  const close = () => {
    server.close();
    server.closeAllConnections();
  };
  return { origin: `http://127.0.0.1:${server.address().port}`, close };
}

/** Builds the page into `outDir`, and serves it under a path that the build knows nothing of. */
export async function serveDemo(outDir, headers = {}) {
  await build({ configFile, logLevel: "warn", build: { outDir, emptyOutDir: true } });
  const server = await listen(async (request, response) => {
    const { pathname } = new URL(request.url, "http://localhost");
    const file = join(outDir, pathname.slice(BASE.length) || "index.html");
    const body = pathname.startsWith(BASE) && (await readFile(file).catch(() => undefined));
    if (body) response.writeHead(200, { "content-type": TYPES[extname(file)], ...headers }).end(body);
    else response.writeHead(404).end();
  });
  return { ...server, url: server.origin + BASE };
}
