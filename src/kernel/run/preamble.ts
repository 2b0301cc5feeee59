// The part of a request that comes before the messages. It is byte-identical from call to call.

import { hash } from "../base/ids.ts";
import type { JsonSchema, ToolSpec } from "../contracts/model.ts";
import { jsonOf } from "../contracts/schema.ts";
import type { Prefix } from "../fold/recorded.ts";
import type { Frame } from "./frame.ts";
import { isListed } from "./gate.ts";

export interface Preamble {
  system: string;
  tools: readonly ToolSpec[];
  output?: JsonSchema;
  /** System prompt and tools as one text, for counting. */
  text: string;
  prefix: Prefix;
}

export function toolSpecs({ setting, stretch }: Frame): ToolSpec[] {
  const mayNest = setting.depth < stretch.host.setup.limits.maxDepth;
  return [...setting.spec.tools.values()]
    .filter((tool) => isListed(tool) && (mayNest || !tool.delegates))
    .map(({ name, description, input }) => ({ name, description, input: jsonOf(input) }));
}

export function buildPreamble(frame: Frame, tools: readonly ToolSpec[], output?: JsonSchema): Preamble {
  const { setup, journal } = frame.stretch.host;
  const { spec } = frame.setting;
  // The agent's own schema is for the final answer, which only the main conversation gives.
  output ??= frame.scope ? undefined : setup.output && jsonOf(setup.output);
  const sections = [
    spec.system,
    ...setup.having.prompt.map((plugin) => plugin.prompt?.(tools)),
    spec.remembers && journal.history.memory,
    output && `Give your final answer as JSON alone, valid against this schema:\n${JSON.stringify(output)}`,
  ];
  const system = sections.filter(Boolean).join("\n\n").toWellFormed();
  const text = system + JSON.stringify(tools);
  return { system, tools, output, text, prefix: { model: spec.model.id, hash: hash(text) } };
}
