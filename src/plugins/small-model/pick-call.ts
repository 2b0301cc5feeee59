// A small model often talks of the next call and does not make it. Asked for the call alone, under a schema that
// allows nothing else, it has to choose.

import type { ToolCall, ToolSpec } from "../../kernel/index.ts";
import { needsPick } from "./objections.ts";
import { askFor, inOneLine, jsonIn, objectOf, type Question } from "./question.ts";
import { objectionsIn, type Work } from "./work.ts";

/** The way out, since no call may be the right one. */
const NONE = "none";
const MAX_RESULT = 600;
const MAX_DEEDS = 6;

/** These need their whole description and the examples, which this request lacks. */
const isPlain = ({ name }: ToolSpec): boolean => name !== "run_code" && name !== "edit_file";

/** Is due straight after an objection that names no tool. */
export function pickCall(work: Work, offered: readonly ToolSpec[]): Question | undefined {
  const objection = objectionsIn(work.messages.at(-1)).at(-1);
  if (!objection || !needsPick(objection)) return undefined;
  const failures = (tool: ToolSpec) => work.deeds.filter(({ name, failed }) => failed && name === tool.name);
  // Left to itself, the model makes the same failing call for ever.
  const tools = offered.filter((tool) => isPlain(tool) && failures(tool).length < 2);
  return { request: askForCall(work, tools, objection), callIn: (reply) => callIn(reply, tools) };
}

function askForCall(work: Work, tools: readonly ToolSpec[], objection: string): Question["request"] {
  const done = work.deeds
    .slice(-MAX_DEEDS)
    .map(
      ({ name, input, result, failed }) =>
        `${name}(${JSON.stringify(input)}) ${failed ? "failed" : "gave"}: ${result.slice(0, MAX_RESULT)}`,
    );
  const calls = tools.map(({ name, input: { $schema: _, ...input } }) =>
    objectOf({ name: { const: name }, arguments: input }),
  );
  return askFor(
    [
      "You choose the next tool call for a task. The tools:",
      ...tools.map(inOneLine),
      `- ${NONE}: No tool can help.`,
      'Reply in JSON: {"why": one short sentence, "call": {"name": ..., "arguments": {...}}}',
    ],
    [`Task: ${work.briefing}`, ...done, objection],
    objectOf({
      why: { type: "string", maxLength: 200 },
      call: { anyOf: [...calls, objectOf({ name: { const: NONE } })] },
    }),
  );
}

function callIn(reply: string, tools: readonly ToolSpec[]): ToolCall | undefined {
  const { name, arguments: input } = Object(jsonIn(reply).call);
  return tools.some((tool) => tool.name === name) ? { type: "tool-call", id: "", name, input } : undefined;
}
