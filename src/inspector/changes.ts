// How one request differs from the one before it.

import type { Message, ToolSpec } from "../kernel/contracts/model.ts";
import type { SentRequest } from "../testing/request-at.ts";

export interface Changes {
  system: boolean;
  output: boolean;
  /** Tools that were added, removed or changed, as they were and as they are. */
  tools: { name: string; before?: ToolSpec; after?: ToolSpec }[];
  /** How many messages at the start are the same. */
  kept: number;
  removed: readonly Message[];
  added: readonly Message[];
  /** The earlier request is the start of this one, so a prompt cache can serve all of it. */
  onlyGrew: boolean;
}

const isSame = (a: unknown, b: unknown) => JSON.stringify(a) === JSON.stringify(b);

export function changesBetween(before: SentRequest, after: SentRequest): Changes {
  const named = ({ tools }: SentRequest, name: string) => tools.find((tool) => tool.name === name);
  const names = new Set([...before.tools, ...after.tools].map(({ name }) => name));
  const tools = [...names].map((name) => ({ name, before: named(before, name), after: named(after, name) }));

  const differs = before.messages.findIndex((message, index) => !isSame(message, after.messages[index]));
  const kept = differs < 0 ? before.messages.length : differs;
  const system = before.system !== after.system;
  return {
    system,
    output: !isSame(before.output, after.output),
    tools: tools.filter((tool) => !isSame(tool.before, tool.after)),
    kept,
    removed: before.messages.slice(kept),
    added: after.messages.slice(kept),
    onlyGrew: differs < 0 && !system && isSame(before.tools, after.tools),
  };
}
