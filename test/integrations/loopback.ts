import { createServer } from "node:http";
import { Readable } from "node:stream";
import { pipeline } from "node:stream/promises";

/** Serves a fetch handler on loopback. A client that leaves cancels its response. */
export async function listen(handler: (request: Request) => Promise<Response>) {
  const server = createServer(async (incoming, outgoing) => {
    const { method, headers, url } = incoming;
    const left = new AbortController();
    outgoing.on("close", () => outgoing.writableFinished || left.abort());
    const body = method === "POST" ? Readable.toWeb(incoming) : undefined;
    const init = { method, headers, body, duplex: "half", signal: left.signal };
    const response = await handler(new Request(`http://${headers.host}${url}`, init));
    outgoing.writeHead(response.status, Object.fromEntries(response.headers)).flushHeaders();
    await pipeline(response.body ? Readable.fromWeb(response.body) : [], outgoing).catch(() => {});
  });
  await new Promise<void>((resolve) => server.listen(0, "127.0.0.1", resolve));
  return {
    url: `http://127.0.0.1:${server.address().port}/`,
    close() {
      server.close();
      server.closeAllConnections();
    },
  };
}
