// The planner of `rewoo`, whose calls are all written at once, and run without the model being asked again.

import { type JsonSchema, type ModelCall, type Part, type Reply, textOf } from "../../kernel/index.ts";
import { bound } from "./bounds.ts";
import { jsonIn, objectOf, STRING, schemaWith } from "./json.ts";
import { callTo, text } from "./log.ts";
import type { Task } from "./task.ts";

export const plansCalls = ({ label }: ModelCall): boolean => label === "rewoo:plan";

const ID = { type: "string", pattern: "^#E[0-9]{1,3}$" };
const RESULT = { type: "string", pattern: "^#E[0-9A-Za-z_.]+$" };

/** The planner's own schema, with each step held to the arguments of its tool. */
export function planSchema({ output, scopeTools }: ModelCall): JsonSchema {
  const names: string[] = Object(output).properties.steps.items.properties.tool.enum;
  return schemaWith((embed) => {
    const anyOf = names.map((name) => {
      const input = scopeTools.find((tool) => tool.name === name)?.input ?? objectOf({ prompt: STRING });
      const step = objectOf({
        id: ID,
        tool: { const: name },
        input: embed(orResults(input)),
        after: { type: "array", items: ID },
      });
      return { ...step, required: ["id", "tool", "input"] };
    });
    return { steps: { type: "array", items: { anyOf } } };
  });
}

/** Any argument may be the result of an earlier step. */
function orResults(input: JsonSchema): JsonSchema {
  const fields = Object.entries(input.properties ?? {}).map(([key, own]) => [key, { anyOf: [own, RESULT] }]);
  return { ...input, properties: Object.fromEntries(fields) };
}

/** The plan without the steps that would change a file against the wish. What is no plan goes back to be repaired. */
export function boundPlan({ content }: Reply, task: Task): Part[] {
  const { steps } = jsonIn(textOf(content));
  if (!Array.isArray(steps)) return [text("{}")];
  const kept = steps.flatMap((step) => {
    const { input, error } = bound(callTo(step?.tool, step?.input), task);
    if (!error) return { ...step, input };
    const message = `The plan's call to ${step.tool} was left out, as the request asks for no such change.`;
    task.call.emit({ type: "warning", code: "step_left_out", message });
    return [];
  });
  return [text(JSON.stringify({ steps: kept }))];
}
