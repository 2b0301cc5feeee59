// `createAgent` from `sele/core`: the kernel's, on a store that any number of processes can share.

import { createAgent as createKernel } from "./kernel/agent.ts";
import { sharedByDefault } from "./stores/sharing/by-default.ts";

/**
 * Creates an agent that has the journal, replay, approvals, ReAct and the inbox, and only the plugins that it is given.
 *
 * @example
 * const agent = createAgent({ model, tools: [refund], plugins: [files(), compaction()] });
 */
export const createAgent: typeof createKernel = (options) =>
  createKernel({ ...options, store: options?.store && sharedByDefault(options.store) });
