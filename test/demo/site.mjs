// The built page on a plain static server. JavaScript, so that the scripts beside it run as they are.

import { execFile } from "node:child_process";
import { mkdtemp, readFile, rm } from "node:fs/promises";
import { createServer } from "node:http";
import { tmpdir } from "node:os";
import { extname, join } from "node:path";
import { json } from "node:stream/consumers";
import { fileURLToPath } from "node:url";
import { promisify } from "node:util";
import { chromium } from "playwright-core";

const TYPES = {
  ".html": "text/html",
  ".js": "text/javascript",
  ".css": "text/css",
  ".svg": "image/svg+xml",
  ".wasm": "application/wasm",
};
const BASE = "/any/base/path/";

const vite = fileURLToPath(new URL("../../node_modules/vite/bin/vite.js", import.meta.url));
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

// In a process of its own, since Vite would take a test runner's NODE_ENV as a wish for a development build.
const build = (...args) =>
  promisify(execFile)(process.execPath, [vite, "build", ...args], {
    env: { ...process.env, NODE_ENV: "production" },
  });

export const buildDemo = (outDir) => build("--config", configFile, "--outDir", outDir, "--emptyOutDir");

/** Serves the built page under a path that the build knows nothing of. */
export const serveDemo = (outDir, headers = {}) => serveFiles(outDir, BASE, headers);

/** Builds and serves a Vite project that has no configuration. */
export async function serveProject(dir) {
  await build(dir);
  return serveFiles(join(dir, "dist"), "/");
}

async function serveFiles(outDir, base, headers) {
  const server = await listen(async (request, response) => {
    const { pathname } = new URL(request.url, "http://localhost");
    const file = join(outDir, pathname.slice(base.length) || "index.html");
    const body = pathname.startsWith(base) && (await readFile(file).catch(() => undefined));
    if (body) response.writeHead(200, { "content-type": TYPES[extname(file)], ...headers }).end(body);
    else response.writeHead(404).end();
  });
  return { ...server, url: server.origin + base };
}

/** For the scripts: opens the built page, isolated as `npm start` serves it, in a browser that sees only loopback. */
export async function withPage(hash, work) {
  const dir = await mkdtemp(join(tmpdir(), "sele-"));
  await buildDemo(dir);
  const site = await serveDemo(dir, {
    "cross-origin-opener-policy": "same-origin",
    "cross-origin-embedder-policy": "credentialless",
  });
  const browser = await chromium.launch({
    executablePath: process.env.CHROMIUM_PATH ?? "/usr/bin/chromium",
    args: ["--no-proxy-server", "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"],
  });
  try {
    const page = await browser.newPage({ viewport: { width: 1440, height: 900 } });
    page.setDefaultTimeout(20 * 60_000);
    page.on("console", (message) => message.type() === "error" && console.log("Console:", message.text()));
    page.on("pageerror", (error) => console.log("Page:", error));
    await page.goto(site.url + hash);
    await work(page, site);
  } finally {
    await browser.close();
    site.close();
    await rm(dir, { recursive: true });
  }
}

/**
 * A scripted stand-in for a Chat Completions server. `respond` gets each request's body, and yields deltas or
 * returns an HTTP status, alone or with headers and a body. It has every model but `missing`, and
 * only for `strict` is `respond` asked about the page's check of a new connection.
 */
export async function serveModel(respond, { cors = true } = {}) {
  const requests = [];
  const keys = [];
  const server = await listen(async (request, response) => {
    if (cors) response.setHeader("access-control-allow-origin", "*");
    if (cors) response.setHeader("access-control-allow-headers", "authorization, content-type");
    if (cors) response.setHeader("access-control-expose-headers", "retry-after");
    if (request.method !== "POST") return response.writeHead(204).end();
    const body = await json(request);
    // The page's check of a new connection.
    const isCheck = body.messages[0].content === "Say OK.";
    if (!isCheck) requests.push(body);
    keys.push(request.headers.authorization);
    if (body.model === "missing") return response.writeHead(404).end("{}");
    const reply = isCheck && body.model !== "strict" ? [{ content: "OK" }] : await respond(body);
    if (typeof reply === "number") return response.writeHead(reply).end("{}");
    if (reply.status) return response.writeHead(reply.status, reply.headers).end(reply.body ?? "{}");

    const send = (choice, usage) =>
      response.write(`data: ${JSON.stringify({ choices: [choice], usage })}\n\n`);
    response.writeHead(200, { "content-type": "text/event-stream" });
    for await (const { usage, ...delta } of reply) send({ delta }, usage);
    send({ delta: {}, finish_reason: "stop" });
    response.end("data: [DONE]\n\n");
  });
  return { ...server, url: `${server.origin}/v1`, requests, keys };
}

/** The delta that makes these calls, each a name and an input. */
export const calls = (...list) => ({
  tool_calls: list.map(([name, input], index) => ({
    index,
    function: { name, arguments: JSON.stringify(input) },
  })),
});

/** A model whose first run is over 2,000 events long, and which answers a later message with `stream()`. */
export const longWinded = (stream) => {
  let turn = 0;
  return () => {
    if (++turn > 21) return stream();
    if (turn === 21) return [{ content: "Finished the long run." }];
    const lookups = Array.from({ length: 50 }, (_, n) => [
      "search_orders",
      { customer_id: `C-${turn}-${n}` },
    ]);
    return [{ content: `Turn **${turn}**` }, calls(...lookups)];
  };
};
