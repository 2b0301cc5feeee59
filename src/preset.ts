// `createAgent` from `sele`: the core, with the plugins that a coding agent has.

import { createAgent as createCore } from "./core.ts";
import { checkNames, checkOptions, demand, withDefaults } from "./kernel/base/checks.ts";
import type { Agent } from "./kernel/contracts/agent.ts";
import type { CoreOptions } from "./kernel/contracts/options.ts";
import type { Plugin } from "./kernel/contracts/plugin.ts";
import type { Infer, Schema } from "./kernel/contracts/schema.ts";
import type { Tool } from "./kernel/contracts/tool.ts";
import { CORE_OPTIONS } from "./kernel/run/setup.ts";
import type { AgentOptions, BuiltinName } from "./options.ts";
import { clock } from "./plugins/clock.ts";
import { compaction } from "./plugins/compaction/plugin.ts";
import { files } from "./plugins/files/plugin.ts";
import { jsonSchema } from "./plugins/json-schema/plugin.ts";
import { recovery } from "./plugins/recovery/plugin.ts";
import { subagents } from "./plugins/subagents.ts";
import { todos } from "./plugins/todos.ts";

const TOOLS_PROMPT =
  "Use your tools to find facts and to act; do not guess. Make independent calls in one turn. When done, answer without a call.";

/**
 * Creates an agent. With only a model it has files, todos, subagents and compaction, kept in memory.
 *
 * @example
 * const agent = createAgent({ model: anthropic({ apiKey }), tools: [refund], interruptOn: { refund: true } });
 * const result = await agent.thread("order-1042").run("My order arrived broken.");
 */
export function createAgent<S extends Schema = Schema, T extends Tool = Tool>(
  options: AgentOptions<S, T>,
): Agent<Infer<S, unknown>, T> {
  return createCore(coreOptions(options));
}

/** The options for the core, in which those of the standard plugins have become plugins. */
export function coreOptions<S extends Schema, T extends Tool>(
  options: AgentOptions<S, T>,
): CoreOptions<S, T> {
  demand(options?.model, "createAgent needs a model, such as anthropic({ apiKey }).");
  checkOptions("createAgent", options, [
    ...CORE_OPTIONS,
    "subagents",
    "mounts",
    "memory",
    "compaction",
    "builtins",
    "prompts",
    "timeZone",
  ]);
  const {
    subagents: declared,
    mounts,
    memory,
    compaction: sizes,
    builtins,
    prompts: reworded,
    timeZone,
    plugins = [],
    ...core
  } = options;
  const prompts = withDefaults(
    "prompts",
    { tools: TOOLS_PROMPT, summary: undefined, memory: undefined },
    reworded as object,
  );
  demand(Array.isArray(plugins), "plugins must be a list.");

  const standard: Plugin[] = [
    { name: "tools-prompt", prompt: (tools) => (tools.length ? prompts.tools : undefined) },
    files({ mounts, memory, memoryPrompt: prompts.memory }),
    todos(),
    subagents(declared),
    compaction({ prompt: prompts.summary, ...sizes }),
    jsonSchema(),
    recovery(),
    // After compaction, whose summary may take the last note of the time away.
    clock({ timeZone }),
  ];
  // A plugin of the user's takes the place of a standard one with its name.
  const all = new Map(
    [...chooseTools(standard, builtins), ...plugins].map((plugin) => [plugin?.name, plugin]),
  );
  demand(
    new Set(plugins.map((plugin) => plugin?.name)).size === plugins.length,
    "Two plugins have the same name. Rename one.",
  );
  return { ...core, plugins: [...all.values()] } as CoreOptions<S, T>;
}

/** The plugins, with their tools left out or reworded as `builtins` says. */
function chooseTools(plugins: Plugin[], choice: AgentOptions["builtins"] = true): Plugin[] {
  if (choice === true) return plugins;
  if (choice)
    checkNames(
      "builtins",
      choice,
      plugins.flatMap(({ tools = [] }) => tools.map(({ name }) => name)),
    );
  const choose = (tool: Tool) => {
    const change = choice === false ? false : choice[tool.name as BuiltinName];
    return change === false ? [] : { ...tool, ...(change as object) };
  };
  return plugins.map((plugin) => ({ ...plugin, tools: plugin.tools?.flatMap(choose) }));
}
