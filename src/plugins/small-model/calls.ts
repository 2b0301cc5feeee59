// The question that moves the work on: which calls does the request need now?

import type { ModelCall, ModelRequest, ToolCall, ToolSpec } from "../../kernel/index.ts";
import { byPathAlone } from "./change.ts";
import { callTo, type Done, distracting, doneFor, instructionsOf, logOf } from "./log.ts";
import { objectOf, type Question } from "./question.ts";
import { unlessRepeated } from "./repeats.ts";
import { isFigures } from "./table.ts";
import type { Task } from "./task.ts";
import { describe, schemaWith } from "./tools.ts";
import { CHANGES_FILES, unmet } from "./wish.ts";

const ORDER = `Reply in one line of JSON with the calls that the request needs: {"calls": [{"name": "...", "arguments": {...}}]}
If it needs none of them, reply {"calls": []}`;
const MAX_CALLS = 12;
/** With a table's figures in hand, the model would go on to read the table by eye. */
const READS_TABLES = ["run_code", "read_file", "grep", "ls"];

/** It lists every tool at every step, with those that differ by task last, so that a server can reuse the prompt. */
export function callsSystem(request: ModelRequest, call: ModelCall, { wish }: Task): string {
  const changes = ({ name }: ToolSpec) => Number(CHANGES_FILES.includes(name));
  const listed = byPathAlone(request.tools, wish).sort((a, b) => changes(a) - changes(b));
  const lines = [instructionsOf(request, call), "You have these functions:", ...listed.map(describe), ORDER];
  return lines.join("\n").trim();
}

export function toolsOffered(request: ModelRequest, done: readonly Done[], task: Task): ToolSpec[] {
  const avoided = done.some(isFigures) ? [...task.avoided, ...READS_TABLES] : task.avoided;
  return byPathAlone(request.tools, task.wish).filter(({ name }) => !avoided.includes(name));
}

export function callsQuestion(request: ModelRequest, call: ModelCall, task: Task): Question | undefined {
  const done = doneFor(call);
  const [planned, ...later] = task.planned;
  const tools = toolsOffered(request, done, task).filter(({ name }) => !planned || name === planned.name);
  if (!tools.length) return undefined;
  const ask = planned
    ? `You planned to call ${planned.name} next. Write that call.`
    : done.length > 0 && "Which calls are still needed, if any?";
  return {
    system: callsSystem(request, call, task),
    content: logOf(request, call, { last: [unmet(task.wish, done), ask], omitted: distracting(done) }),
    output: schemaWith((embed) => {
      const anyOf = tools.map(({ name, input }) =>
        objectOf({ name: { const: name }, arguments: embed(input) }),
      );
      return { calls: { type: "array", maxItems: MAX_CALLS, items: { anyOf } } };
    }),
    read({ calls }) {
      const isOffered = (each?: ToolCall) => tools.some(({ name }) => name === each?.name);
      if (!Array.isArray(calls) || !calls.every(isOffered)) return undefined;
      const chosen = calls.map((each) => callTo(each.name, each.arguments));
      // A call to another tool may need the first one's result, which the model could only have guessed.
      const end = chosen.findIndex(({ name }) => name !== chosen[0]?.name);
      const now = end < 0 ? chosen : chosen.slice(0, end);
      task.planned = planned ? later.filter(({ name }) => name !== planned.name) : chosen.slice(now.length);
      task.isDone = !chosen.length && !task.planned.length;
      return unlessRepeated(now, done, task);
    },
  };
}
