// An agent: its options, checked, and the threads that it runs.

import { randomId } from "./base/ids.ts";
import type { Agent } from "./contracts/agent.ts";
import type { Parts } from "./contracts/export-parts.ts";
import type { CoreOptions } from "./contracts/options.ts";
import type { Infer, Schema } from "./contracts/schema.ts";
import type { ThreadExport } from "./contracts/thread.ts";
import type { Tool } from "./contracts/tool.ts";
import { throwStoreError } from "./journal/format.ts";
import { listThreads } from "./journal/listing.ts";
import { memoryStore } from "./journal/memory-store.ts";
import type { Listener } from "./observe/bus.ts";
import { configure } from "./run/setup.ts";
import { Threads } from "./thread/threads.ts";

/**
 * Creates an agent that has the journal, replay, approvals, ReAct and the inbox, and only the plugins that it is given.
 *
 * @example
 * const agent = createAgent({ model, tools: [refund], plugins: [files(), compaction()] });
 */
export function createAgent<S extends Schema = Schema, T extends Tool = Tool>(
  options: CoreOptions<S, T>,
): Agent<Infer<S, unknown>, T> {
  const setup = configure({ ...(options as CoreOptions), store: options?.store ?? memoryStore() });
  const threads = new Threads(setup);
  const agent: Agent = {
    thread: (id, options) => threads.open(id, options),
    run: async (input, options) =>
      threads.open(randomId(), options).run(input, { signal: options?.signal, note: options?.note }),
    on: (type: string, listener: Listener) => threads.bus.on(type, listener),
    threads: (options = {}) => listThreads(setup.store, options).catch(throwStoreError),
    import: async (data, options = {}) =>
      threads.import(
        options.id ?? (data as ThreadExport)?.id,
        Symbol.asyncIterator in Object(data) ? (data as Parts) : [data as ThreadExport],
        options,
      ),
    wake: (options) => threads.scheduler.wake(options),
    erase: (owner) => threads.erase(owner).catch(throwStoreError),
  };
  return agent as Agent<Infer<S, unknown>, T>;
}
