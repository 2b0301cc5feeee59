// Turns an agent's options into what the kernel runs on, and refuses wrong ones before anything runs.

import { checkOptions, checkStrategy, demand, withDefaults } from "../base/checks.ts";
import type { SeleError } from "../base/errors.ts";
import { MAIN } from "../contracts/events.ts";
import type { Model } from "../contracts/model.ts";
import type {
  Approval,
  ApprovalPolicy,
  CoreOptions,
  ErrorSource,
  Limits,
  RetryOptions,
} from "../contracts/options.ts";
import { ToolError } from "../contracts/outcome.ts";
import type { AgentDefinition, Plugin } from "../contracts/plugin.ts";
import { type Schema, usableJson } from "../contracts/schema.ts";
import type { Store } from "../contracts/store.ts";
import type { Strategy } from "../contracts/strategy.ts";
import type { CallContext, Tool } from "../contracts/tool.ts";
import { notify } from "../observe/bus.ts";
import type { ModelQueue } from "./model-queue.ts";
import { reAct } from "./react.ts";

/** The main agent or a subagent, with its defaults filled in. */
export interface AgentSpec {
  name: string;
  model: Model;
  system: string;
  tools: ReadonlyMap<string, Tool>;
  /** Whether the thread's memory is part of the system prompt. */
  remembers: boolean;
  /** It was given a list of tools, so the subagents that it starts have no others. */
  confined: boolean;
}

export type Agents = ReadonlyMap<string, AgentSpec>;

/** The hooks of which only the first plugin's is used. */
type Services = Pick<Plugin, "validate" | "mend" | "files" | "eviction" | "timeZone">;

export interface Setup extends Services {
  strategy: Strategy;
  store: Store;
  /** The plugins that have each hook, in order. */
  having: Record<keyof Plugin, readonly Plugin[]>;
  limits: Required<Limits>;
  retry: Required<RetryOptions>;
  /** All the agent's threads take turns at a model that is busy. */
  queues: WeakMap<Model, ModelQueue>;
  approvals: ReadonlyMap<string, ApprovalPolicy>;
  /** The names in `interruptOn` that no tool has had so far. */
  unmatched: ReadonlySet<string>;
  /** The main agent's tools, but for those that a function gives. */
  fixedTools: AgentSpec["tools"];
  output?: Schema;
  now(): number;
  /** Tells `onError`. */
  report(error: unknown, source: ErrorSource): void;
  /** The main agent and the subagents, by name, as they are for one thread. */
  agents(thread: Omit<CallContext, "agent">): Promise<Agents>;
}

export const CORE_OPTIONS = [
  "model",
  "system",
  "tools",
  "plugins",
  "strategy",
  "store",
  "interruptOn",
  "output",
  "limits",
  "retry",
  "onError",
] as const;
const HOOKS = [
  "name",
  "tools",
  "agentTools",
  "agents",
  "prompt",
  "memory",
  "input",
  "result",
  "data",
  "fit",
  "request",
  "stream",
  "reply",
  "recover",
  "validate",
  "mend",
  "files",
  "documentText",
  "eviction",
  "timeZone",
  "fitAttachments",
  "summarize",
  "record",
] as const;
const LIMITS: Required<Limits> = {
  maxSteps: 200,
  maxTokens: Infinity,
  maxCost: Infinity,
  maxRepeats: 5,
  maxSubagents: 4,
  maxDepth: 2,
  maxJobs: 20,
  maxWakes: 20,
  maxInbox: 1000,
};
const RETRY = { attempts: 4, delay: 500 };
const NAME = /^[\w-]{1,64}$/;

export function configure(options: CoreOptions & { store: Store }): Setup {
  const {
    model,
    system = "",
    tools = [],
    plugins = [],
    strategy = reAct(),
    store,
    output,
    onError,
  } = options;
  const interruptOn: Record<string, Approval> = options.interruptOn ?? {};
  demand(model, "createAgent needs a model, such as anthropic({ apiKey }).");
  checkOptions("createAgent", options, CORE_OPTIONS);
  demand(typeof store?.get === "function", "store must be a store, such as memoryStore().");
  checkStrategy("strategy", strategy);
  demand(!onError || typeof onError === "function", "onError must be a function.");
  for (const plugin of byName("plugin", plugins).values())
    checkOptions(`The plugin ${plugin.name}`, plugin, HOOKS);
  const having = {} as Setup["having"];
  for (const hook of HOOKS) having[hook] = plugins.filter((plugin) => plugin[hook]);
  const first = <Hook extends keyof Services>(hook: Hook) => having[hook][0]?.[hook];
  const validate = first("validate");
  const limits = withDefaults("limits", LIMITS, options.limits);
  demand(limits.maxSubagents >= 1, "limits.maxSubagents must be at least 1.");
  if (output) usableJson(output, validate, "The output schema");

  const helpers = byName(
    "subagent",
    plugins.flatMap((plugin) => plugin.agents ?? []),
  );
  demand(!helpers.has(MAIN), `A subagent cannot be named "${MAIN}". Rename it.`);
  const shared = byName(
    "tool",
    plugins.flatMap((plugin) => plugin.tools ?? []),
  );
  const added = byName(
    "tool",
    plugins.flatMap((plugin) => plugin.agentTools ?? []),
  );
  const unmatched = new Set(Object.keys(interruptOn));

  function agentsWith(mainSystem: string, mainTools: readonly Tool[]): Agents {
    demand(typeof mainSystem === "string", "system must be text.");
    const specOf = (agent: AgentDefinition): [string, AgentSpec] => {
      const spec = {
        name: agent.name,
        model: agent.model ?? model,
        system: agent.system ?? mainSystem,
        tools: new Map([
          ...shared,
          ...(agent.tools ? [] : added),
          ...byName("tool", agent.tools ?? mainTools),
        ]),
        confined: Boolean(agent.tools),
        remembers: agent.system === undefined,
      };
      demand(
        typeof spec.model.generate === "function",
        "A model is an object with a generate function, such as anthropic({ apiKey }).",
      );
      for (const tool of spec.tools.values()) {
        checkTool(tool, validate);
        unmatched.delete(tool.name);
      }
      return [spec.name, spec];
    };
    return new Map([{ name: MAIN }, ...helpers.values()].map(specOf));
  }

  // What is already known is checked now, and what a function gives is checked when it does.
  const fixed = agentsWith(
    typeof system === "function" ? "" : system,
    typeof tools === "function" ? [] : tools,
  );
  const names = new Set([...fixed.values()].flatMap((spec) => [...spec.tools.keys()]));
  if (typeof tools !== "function") checkOptions("interruptOn", interruptOn, [...names]);

  return {
    strategy,
    store,
    having,
    limits,
    now: () => store.now?.() ?? Date.now(),
    report(error, source) {
      const thrown =
        (error as SeleError)?.code === "strategy_failed" ? ((error as Error).cause ?? error) : error;
      // A `ToolError` is an outcome that its tool meant to give.
      if (onError && !(thrown instanceof ToolError)) notify(() => onError(thrown, source), undefined);
    },
    unmatched,
    fixedTools: (fixed.get(MAIN) as AgentSpec).tools,
    output,
    validate,
    mend: first("mend"),
    files: first("files"),
    eviction: first("eviction"),
    timeZone: first("timeZone"),
    queues: new WeakMap(),
    retry: withDefaults("retry", RETRY, options.retry),
    approvals: new Map(
      Object.entries(interruptOn).flatMap(([name, rule]) =>
        rule === undefined ? [] : [[name, policyOf(name, rule)]],
      ),
    ),
    async agents(thread) {
      const systemNow = typeof system === "function" ? await system(thread) : system;
      const toolsNow = typeof tools === "function" ? await tools(thread) : tools;
      return systemNow === system && toolsNow === tools ? fixed : agentsWith(systemNow, toolsNow);
    },
  };
}

function policyOf(name: string, rule: Approval): ApprovalPolicy {
  if (!rule || typeof rule !== "object") return { when: rule };
  return withDefaults<ApprovalPolicy>(
    `interruptOn.${name}`,
    { when: true, role: undefined, expiresIn: Infinity },
    rule,
  );
}

function checkTool({ name, input, run, steps, timeout = 0 }: Tool, validate: Setup["validate"]): void {
  const what = `The input of the tool ${name}`;
  const { type = "object" } = usableJson(input, validate, what);
  demand([type].flat().includes("object"), `${what} must be an object, with a property for each argument.`);
  demand(!(run && steps), `The tool ${name} has both run and steps. Keep one.`);
  demand(timeout >= 0, `The timeout of the tool ${name} must be a number, 0 or more.`);
}

function byName<T extends { name: string }>(kind: string, items: readonly T[]): Map<string, T> {
  demand(Array.isArray(items), `${kind}s must be a list.`);
  const named = new Map<string, T>();
  for (const item of items) {
    const name = item?.name;
    demand(NAME.test(name ?? ""), `The ${kind} name "${name}" must be 1 to 64 letters, digits, _ or -.`);
    demand(!named.has(name), `Two ${kind}s are named "${name}". Rename one.`);
    named.set(name, item);
  }
  return named;
}
