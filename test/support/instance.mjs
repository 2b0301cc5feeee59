// A server process with a `fetch` handler on loopback: both the half that serves, and the half that starts and kills it.
import { fork } from "node:child_process";
import { once } from "node:events";
import { createServer } from "node:http";
import { Readable } from "node:stream";
import { pipeline } from "node:stream/promises";

export function serveInstance(handler) {
  const server = createServer(async (incoming, outgoing) => {
    const { method, headers, url } = incoming;
    const body = method === "GET" ? undefined : Readable.toWeb(incoming);
    const response = await handler(
      new Request(`http://127.0.0.1${url}`, { method, headers, body, duplex: "half" }),
    );
    outgoing.writeHead(response.status, Object.fromEntries(response.headers));
    await pipeline(response.body ? Readable.fromWeb(response.body) : [], outgoing).catch(() => {});
  });
  server.listen(0, "127.0.0.1", () => process.send(server.address().port));
  process.on("disconnect", () => process.exit());
}

export async function startInstance(module, ...args) {
  const child = fork(module, args);
  const exited = once(child, "exit");
  const died = exited.then(() => Promise.reject(new Error("The instance did not start.")));
  const [port] = await Promise.race([once(child, "message"), died]);
  return {
    url: `http://127.0.0.1:${port}`,
    /** Resolves to the signal that it ended by, which is another only if it crashed first. */
    async kill() {
      child.kill("SIGKILL");
      return (await exited)[1];
    },
  };
}
