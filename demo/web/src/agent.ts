// Where the page meets Sele: start here to see how it is embedded. The rest renders `thread.state`.
import { type Agent, createAgent, type Thread } from "sele";
import type { Connection } from "./models/connection.ts";
import { store } from "./store.ts";
import { strategyNamed } from "./strategies.ts";
import type { ThreadRef } from "./thread-ids.ts";
import { chatOptions, smallChatOptions } from "./tours/chat.ts";
import { tourOf } from "./tours/index.ts";
import { tourModel } from "./tours/script.ts";
import type { Options, Tour } from "./tours/tour.ts";

/** A tour's agent, or that of a thread of the visitor's own. */
export function optionsOf({ settings, model }: Connection, tour?: Tour, strategyName?: string): Options {
  const { strategy } = strategyNamed(strategyName);
  if (!tour) return { ...(settings.kind === "tab" ? smallChatOptions : chatOptions), strategy };
  const chosen = tour.withStrategy && { strategy: tour.withStrategy(strategy) };
  return { ...tour.options, ...(model && tour.withRealModel), ...chosen };
}

const agents = new WeakMap<Connection, Map<string, Agent>>();
const running = new Map<string, Connection>();

/** Fires `change` when a run in this tab starts or stops. */
export const runs = new EventTarget();

/** The connection on which this tab is running a thread. The run stays on it, whatever is chosen meanwhile. */
export const runningOn = (threadId: string): Connection | undefined => running.get(threadId);

export const isInUse = (connection: Connection): boolean => [...running.values()].includes(connection);

function newAgent(connection: Connection, tour?: Tour, strategy?: string): Agent {
  const script = tour?.script ?? (() => new Error("This thread needs a real model."));
  const { plugins = [], ...options } = optionsOf(connection, tour, strategy);
  const agent = createAgent({
    ...options,
    model: connection.model ?? tourModel(script, connection.settings.fast),
    plugins: [...plugins, ...(connection.plugins ?? [])],
    store,
  });
  agent.on("*", ({ type, threadId }) => {
    if (!type.startsWith("run_")) return;
    if (type === "run_start" || type === "run_resume") running.set(threadId, connection);
    else running.delete(threadId);
    runs.dispatchEvent(new Event("change"));
  });
  return agent;
}

/**
 * A thread's agent. There is one for each tour and strategy, kept so that a run goes on while the visitor looks at
 * another thread. One on the Worker has the same interface as one in the tab, so little else tells them apart.
 */
export function agentFor(connection: Connection, { id, remote }: ThreadRef, strategy?: string): Agent {
  if (remote && connection.remote) return connection.remote;
  const tour = tourOf(id);
  const key = `${tour?.id} ${!tour || tour.withStrategy ? strategyNamed(strategy).title : ""}`;
  const known = agents.get(connection) ?? new Map<string, Agent>();
  const agent = known.get(key) ?? newAgent(connection, tour, strategy);
  agents.set(connection, known.set(key, agent));
  return agent;
}

export const openThread = (connection: Connection, address: ThreadRef, strategy?: string): Thread =>
  agentFor(connection, address, strategy).thread(address.id);
