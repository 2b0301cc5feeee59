// The client's entry: an agent whose threads are on a server.

import { checkOptions, demandInput } from "../../kernel/base/checks.ts";
import { SeleError } from "../../kernel/base/errors.ts";
import { randomId } from "../../kernel/base/ids.ts";
import { weakCache } from "../../kernel/base/weak-cache.ts";
import type { Agent } from "../../kernel/contracts/agent.ts";
import type { Parts } from "../../kernel/contracts/export-parts.ts";
import type { Thread, ThreadExport, ThreadOptions, ThreadPage } from "../../kernel/contracts/thread.ts";
import type { Tool } from "../../kernel/contracts/tool.ts";
import { threadKey } from "../../kernel/journal/keys.ts";
import { Bus, type Listener } from "../../kernel/observe/bus.ts";
import { Feed } from "./feed.ts";
import { encodeId } from "./protocol.ts";
import { sendParts } from "./remote-parts.ts";
import { remoteThread } from "./remote-thread.ts";
import { type ConnectOptions, readAnswer, Transport } from "./transport.ts";

/**
 * The agent that a handler serves at `url`, with the interface of a local one. The server decides the `owner` and
 * the `context`, and `on` hears the threads that this client is running or watching.
 *
 * @example
 * const agent = connect("https://agent.example.com", { headers: { authorization: `Bearer ${token}` } });
 * const result = await agent.thread("order-1042").run("My order arrived broken.");
 */
export function connect<Output = unknown, Tools extends Tool = Tool>(
  url: string | URL,
  options: ConnectOptions = {},
): Agent<Output, Tools> {
  checkOptions("connect", options, ["headers", "credentials", "fetch", "retryFor", "webSocket"]);
  const transport = new Transport(url, options);
  const bus = new Bus();
  const feeds = weakCache<Feed>();
  // A thread keeps its feed, and a feed that is connected keeps its thread, so that a later handle shares it.
  const threads = new WeakMap<Feed, Thread>();

  function open(id: string, { turns = Infinity }: ThreadOptions = {}): Thread {
    demandInput(turns >= 0, "turns must be a number, 0 or more.");
    // Making the key refuses the ids that the server would.
    const feed = feeds(threadKey("", id), () => new Feed(transport, bus, id));
    feed.want(Math.ceil(turns));
    const thread = threads.get(feed) ?? remoteThread(feed, open);
    threads.set(feed, thread);
    return thread;
  }

  const agent: Agent = {
    thread: open,
    run: (input, options) => open(randomId()).run(input, { signal: options?.signal, note: options?.note }),
    on: (type: string, listener: Listener) => bus.on(type, listener),
    threads({ cursor = "", limit = 100, order = "id" } = {}) {
      const path = `/threads?${new URLSearchParams({ cursor, limit: String(limit), order })}`;
      return transport.retry(() => transport.send(path, {}, readAnswer<ThreadPage>));
    },
    async import(data, { id = (data as ThreadExport)?.id, turns } = {}) {
      const thread = open(id, { turns });
      const path = `/threads/${encodeId(id)}/import`;
      if (Symbol.asyncIterator in Object(data)) await sendParts(transport, path, data as Parts);
      else await transport.send(path, { method: "POST", json: data }, readAnswer);
      await thread.load();
      return thread;
    },
    wake: () => serversOwn("wake"),
    erase: () => serversOwn("erase"),
  };
  return agent as Agent<Output, Tools>;
}

async function serversOwn(method: string): Promise<never> {
  throw new SeleError("forbidden", `A client cannot call ${method}. Call it on the server's agent.`);
}
