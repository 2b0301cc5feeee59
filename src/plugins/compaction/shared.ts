// What `compaction()` and `recovery()` tell each other about a call, so that neither has to bundle the other.

import type { ModelCall, ModelHistory, PluginEvent } from "../../kernel/index.ts";

/** For each history, what summarises its first so many messages. It gives the events, and stores nothing. */
export const summarizers = new WeakMap<
  ModelHistory,
  (call: ModelCall, dropped: number) => Promise<PluginEvent[]>
>();

/** The calls whose request is no longer the one that was measured. */
export const repaired = new WeakSet<ModelCall>();
