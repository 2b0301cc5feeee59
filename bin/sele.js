#!/usr/bin/env node
// `sele inspect thread.json` serves an exported thread, with its inspector, to this machine alone.
import { randomUUID } from "node:crypto";
import { openAsBlob } from "node:fs";
import { readFile, stat } from "node:fs/promises";
import { createServer } from "node:http";
import { basename } from "node:path";
import { parseArgs } from "node:util";
import { readExport } from "../dist/testing/read-export.js";

const USAGE = `Usage: sele inspect <thread.json> [--port <number>]

Serves what thread.export() gave at an address on 127.0.0.1, until you press Ctrl+C.`;

const PAGE = `<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta name="color-scheme" content="light dark">
<title>Sele</title>
<link rel="icon" href="data:,">
<link rel="stylesheet" href="page.css">
<script type="module" src="page.js"></script>
<main>
  <h1>An exported thread</h1>
  <sele-chat readonly detailed></sele-chat>
  <sele-inspector></sele-inspector>
</main>`;

const STYLE = `
body { margin: 0; font: 15px system-ui, sans-serif; }
h1 { position: absolute; clip-path: inset(50%); }
main { display: grid; grid-template: 100dvh / 1fr minmax(24rem, 42%); }
sele-inspector { border-left: 1px solid #8884; }
@media (width < 50rem) {
  main { grid-template: 40dvh 60dvh / 100%; }
  sele-inspector { border: 0; border-top: 1px solid #8884; }
}`;

const HEADERS = {
  "content-security-policy":
    "default-src 'none'; script-src 'self'; style-src 'self'; connect-src 'self'; img-src data:; frame-src blob:; base-uri 'none'; form-action 'none'; frame-ancestors 'none'",
  "cache-control": "no-store",
  "referrer-policy": "no-referrer",
  "x-content-type-options": "nosniff",
};

async function inspect(path, port) {
  if (!(await stat(path)).isFile()) throw new Error(`${path} is not a file.`);
  const exported = await readExport(await openAsBlob(path)).catch((error) => {
    throw new Error(`${path} cannot be opened. ${error.message}`);
  });

  // A thread is private, and other users and pages can reach a port on this machine. They cannot guess this path.
  const base = `/${randomUUID()}/`;
  const script = await readFile(new URL("../dist/inspector/page.bundle.js", import.meta.url));
  const files = new Map([
    [base, ["text/html; charset=utf-8", PAGE]],
    [`${base}page.css`, ["text/css", STYLE]],
    [`${base}page.js`, ["text/javascript", script]],
    [`${base}thread.json`, ["application/json", JSON.stringify(exported)]],
  ]);
  const name = encodeURIComponent(basename(path).toWellFormed());

  const server = createServer((request, response) => {
    const [type, body] = files.get(request.url) ?? [];
    if (!type) response.writeHead(404).end();
    else response.writeHead(200, { ...HEADERS, "content-type": type, "file-name": name }).end(body);
  });
  await new Promise((resolve, reject) => server.on("error", reject).listen(port, "127.0.0.1", resolve));
  console.log(`Inspecting ${path} at http://127.0.0.1:${server.address().port}${base}`);
}

try {
  const options = { port: { type: "string", default: "0" }, help: { type: "boolean", short: "h" } };
  const { values, positionals } = parseArgs({ options, allowPositionals: true });
  const [command, path, ...rest] = positionals;
  if (values.help) console.log(USAGE);
  else if (command !== "inspect" || !path || rest.length) throw new Error(USAGE);
  else if (!/^\d+$/.test(values.port) || values.port > 65535)
    throw new Error("--port must be a number up to 65535.");
  else await inspect(path, Number(values.port));
} catch (error) {
  console.error(error.message);
  process.exitCode = 1;
}
