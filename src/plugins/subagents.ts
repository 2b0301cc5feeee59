// Subagents: the `task` tool, whose steps are those of another agent's strategy.

import {
  checkOptions,
  checkStrategy,
  demand,
  type Model,
  type Plugin,
  reAct,
  type Strategy,
  type Tool,
} from "../kernel/index.ts";
import { object, simpleSchema, string } from "./simple-schema.ts";

export interface Subagent {
  name: string;
  /** Tells the model when to choose this subagent. */
  description: string;
  system?: string;
  /** In place of the agent's `tools`. The built-in tools stay, and it can hand work to no others. */
  tools?: readonly Tool[];
  model?: Model;
  /** Default `reAct()`. */
  strategy?: Strategy;
  /** It works as a job, while the conversation goes on, and its answer comes as a message. */
  background?: boolean;
}

interface TaskInput {
  description: string;
  subagent_type?: string;
}

const GENERAL: Subagent = { name: "general-purpose", description: "Has your instructions and tools." };

/**
 * Adds `task`, which hands work to a general-purpose subagent or to one of those given.
 *
 * @example
 * subagents([{ name: "researcher", description: "Looks things up.", tools: [search] }]);
 */
export function subagents(declared: readonly Subagent[] = []): Plugin {
  demand(Array.isArray(declared), "subagents must be a list.");
  for (const each of declared as readonly Subagent[]) {
    checkOptions("A subagent", each, [
      "name",
      "description",
      "system",
      "tools",
      "model",
      "strategy",
      "background",
    ]);
    if (each.strategy) checkStrategy("strategy", each.strategy);
  }
  const byName = new Map([GENERAL, ...declared].map((each) => [each.name, each]));
  const chosen = ({ subagent_type = GENERAL.name }: TaskInput) => byName.get(subagent_type) as Subagent;
  const choices = Array.from(
    byName.values(),
    ({ name, description, background }) =>
      `\n- ${name}: ${description}${background ? " (Works in the background.)" : ""}`,
  );

  const task: Tool<TaskInput> = {
    name: "task",
    description: `Hand self-contained work to a subagent. It shares your files but sees only the description, and returns only its answer. Several calls in one turn run in parallel.${choices.join("")}`,
    input: simpleSchema(
      object({ description: string }, { subagent_type: { type: "string", enum: [...byName.keys()] } }),
    ),
    delegates: true,
    undoable: true,
    background: (input: TaskInput) => chosen(input).background ?? false,
    branch: (input) => ({ agent: chosen(input).name, input: input.description }),
    async steps(input, scope) {
      const { strategy = reAct() } = chosen(input);
      const answer = await strategy.run(scope);
      const { text, reason } =
        typeof answer === "string" ? { text: answer, reason: undefined } : (answer ?? {});
      if (typeof text !== "string")
        throw new Error(`The strategy ${strategy.name} must return a string or { text }.`);
      return reason ? `${text}\n[The subagent stopped short: ${reason}]` : text;
    },
  };
  // Only an agent with no prompt of its own has the main agent's, and that is the general one alone.
  const own = declared.map(({ name, system = "", tools, model }) => ({ name, system, tools, model }));
  const general = byName.get(GENERAL.name) === GENERAL ? [{ name: GENERAL.name }] : [];
  return { name: "subagents", tools: [task], agents: [...general, ...own] };
}
