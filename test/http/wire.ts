import { createAgent, memoryStore } from "sele";
import { connect, createHandler } from "sele/http";
import { scriptedModel } from "sele/testing";

export const bearer = (request: Request) => request.headers.get("authorization")?.replace("Bearer ", "");

/** An agent behind a handler, in this process, on a line that a test can cut. The bearer token is the owner. */
export function serve(script, agentOptions = {}, handlerOptions = {}) {
  const model = script.generate ? script : scriptedModel(script);
  const store = memoryStore();
  const agent = createAgent({ model, store, retry: { attempts: 1 }, ...agentOptions });
  const errors = [];
  const streams = new Set<() => void>();
  const line = {
    handler: createHandler(agent, {
      authorize: bearer,
      onError: (error) => errors.push(error),
      ...handlerOptions,
    }),
    down: false,
    requests: [],
    /** The next answer on this route is lost, after the server has acted. */
    loseAnswer: undefined,
    streams,
    cut() {
      for (const cut of streams) cut();
    },
  };

  async function fetch(url, init) {
    if (line.down) throw new TypeError("fetch failed");
    const { pathname } = new URL(url);
    line.requests.push(`${init.method ?? "GET"} ${pathname}`);
    const response = await line.handler(new Request(url, init));
    if (line.loseAnswer && pathname.endsWith(line.loseAnswer)) {
      line.loseAnswer = undefined;
      throw new TypeError("fetch failed");
    }
    if (!pathname.endsWith("/events") || !response.ok) return response;
    const { readable, writable } = new TransformStream();
    const broken = new AbortController();
    const cut = () => broken.abort(new TypeError("terminated"));
    streams.add(cut);
    response.body
      .pipeTo(writable, { signal: broken.signal })
      .catch(() => {})
      .finally(() => streams.delete(cut));
    return new Response(readable, response);
  }

  const client = (owner = "ann", options = {}) =>
    connect("http://agent.test", { fetch, headers: { authorization: `Bearer ${owner}` }, ...options });
  const send = (method, path, body?, headers = {}) =>
    line.handler(
      new Request(`http://agent.test${path}`, {
        method,
        body: body?.constructor === Object ? JSON.stringify(body) : body,
        headers: { authorization: "Bearer ann", "content-type": "application/json", ...headers },
        duplex: "half",
      }),
    );
  return { agent, model, store, errors, line, client, send, remote: client() };
}
