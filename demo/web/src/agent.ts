// Where the page meets Sele: start here to see how it is embedded. The rest renders `thread.state`.
import { type Agent, askUser, createAgent, type Thread, type ThreadInfo } from "sele";
import type { Connection } from "./models/connection.ts";
import { longTermMemory, store } from "./store.ts";
import { strategyNamed } from "./strategies.ts";
import { tourOf } from "./tours/index.ts";
import { tourModel } from "./tours/script.ts";
import { deskTools, listProducts, onlyBuiltins } from "./tours/shop.ts";
import type { Setup, Tour } from "./tours/tour.ts";

export interface ThreadRef {
  id: string;
  /** The thread lives on the visitor's Worker. */
  remote?: boolean;
}

export const newId = (prefix: string): string => `${prefix}-${crypto.randomUUID().slice(0, 8)}`;

/** A tour's agent, or that of a thread of the visitor's own, where a slow model in the tab gets fewer tools. */
export function setupOf({ settings, model }: Connection, tour?: Tour, strategyName?: string): Setup {
  if (tour) return { ...tour, options: { ...tour.options, ...(model && tour.withRealModel) } };
  const { strategy, code } = strategyNamed(strategyName);
  const system = "You are a helpful assistant at a climbing shop.";
  const options: Setup["options"] =
    settings.kind === "tab"
      ? { builtins: onlyBuiltins("ls", "read_file", "write_file") }
      : {
          tools: [...deskTools, listProducts, askUser],
          interruptOn: { change_order: true, edit_file: true, delete_file: true },
          ...longTermMemory,
        };
  return { options: { system, strategy, ...options }, strategyCode: code };
}

const agents = new WeakMap<Connection, Map<string, Agent>>();

/** One agent for each tour or strategy, kept so that a run goes on while the visitor looks at another thread. */
function agentFor(connection: Connection, tour?: Tour, strategy?: string): Agent {
  const known = agents.get(connection) ?? new Map<string, Agent>();
  const key = tour ? `tour ${tour.id}` : strategyNamed(strategy).title;
  const script = tour?.script ?? (() => new Error("This thread needs a real model."));
  const agent =
    known.get(key) ??
    createAgent({
      ...setupOf(connection, tour, strategy).options,
      model: connection.model ?? tourModel(script, connection.settings.fast),
      store,
    });
  agents.set(connection, known.set(key, agent));
  return agent;
}

/** A thread on the Worker has the same interface as one in the tab, so nothing else needs to tell them apart. */
export function openThread(connection: Connection, { id, remote }: ThreadRef, strategy?: string): Thread {
  const agent = (remote && connection.remote) || agentFor(connection, tourOf(id), strategy);
  return agent.thread(id);
}

/** Starts a tour on a new thread. How the run goes, a failure included, shows in the thread's state. */
export async function startTour(
  connection: Connection,
  tour: Tour,
  prompt = tour.prompt,
): Promise<ThreadRef> {
  const thread = openThread(connection, { id: newId(tour.id) });
  for (const [path, content] of Object.entries(tour.files ?? {})) await thread.files.write(path, content);
  await thread.load();
  thread.run(prompt).catch(() => {});
  return { id: thread.id };
}

export async function listThreads(
  connection: Connection,
  remote = false,
): Promise<(ThreadInfo & ThreadRef)[]> {
  const agent = remote ? connection.remote : agentFor(connection);
  const all: ThreadInfo[] = [];
  let cursor: string | undefined;
  do {
    const page = await agent?.threads({ cursor });
    all.push(...(page?.threads ?? []));
    cursor = page?.cursor;
  } while (cursor);
  return all.map((info) => ({ ...info, remote }));
}
