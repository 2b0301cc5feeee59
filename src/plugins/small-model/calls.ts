// The question that moves the work on: which calls does the request need now?

import type { ToolCall, ToolSpec } from "../../kernel/index.ts";
import { CHANGES_FILES, unmet } from "./bounds.ts";
import { byPathAlone } from "./change.ts";
import { objectOf, schemaWith } from "./json.ts";
import { callTo, distracting, instructionsOf, type LogOptions } from "./log.ts";
import { spentPreviews } from "./table.ts";
import { ask, type Task, type Work } from "./task.ts";
import { describe } from "./tools.ts";

const ORDER = `Reply in one line of JSON with the calls that the request needs: {"calls": [{"name": "...", "arguments": {...}}]}
If it needs none of them, reply {"calls": []}`;
const MAX_CALLS = 12;

/** It lists every tool at every step, with those that differ by task last, so that a server can reuse the prompt. */
export function systemFor(task: Task): string {
  const changes = ({ name }: ToolSpec) => Number(CHANGES_FILES.includes(name));
  const listed = byPathAlone(task).sort((a, b) => changes(a) - changes(b));
  return [instructionsOf(task), "You have these functions:", ...listed.map(describe), ORDER]
    .join("\n")
    .trim();
}

export const logFor = ({ done }: Task): LogOptions => ({
  omitted: [...distracting(done), ...spentPreviews(done)],
});

/** With `only`, no other tool is offered. */
export function* askForCalls(task: Task, planned?: string, only = planned): Work<ToolCall[]> {
  const tools = byPathAlone(task).filter(({ name }) => !only || name === only);
  if (!tools.length) return [];
  const isOffered = (each?: ToolCall) => tools.some(({ name }) => name === each?.name);
  const question = planned
    ? `You planned to call ${planned} next. Write that call.`
    : task.done.length > 0 && "Which calls are still needed, if any?";
  return yield* ask({
    system: systemFor(task),
    log: logFor(task),
    lines: [unmet(task), question],
    output: schemaWith((embed) => {
      const anyOf = tools.map(({ name, input }) =>
        objectOf({ name: { const: name }, arguments: embed(input) }),
      );
      return { calls: { type: "array", maxItems: MAX_CALLS, items: { anyOf } } };
    }),
    read: ({ calls }) =>
      Array.isArray(calls) && calls.every(isOffered)
        ? calls.map((each) => callTo(each.name, each.arguments))
        : undefined,
  });
}
