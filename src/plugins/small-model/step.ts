// One step of the work, under a schema: what is still missing, and then one call or the answer.

import type { JsonSchema, ModelCall, ModelRequest, Part, ToolSpec } from "../../kernel/index.ts";
import { ADD_LINE, addLineTool, asEdit } from "./add-line.ts";
import { type Doubt, doubtAbout } from "./doubts.ts";
import { callTo, type Done, doneFor, logOf } from "./log.ts";
import { askedIn, hasOnlyPreview } from "./look-first.ts";
import { objectOf, type Question, text } from "./question.ts";
import { describe, schemaWith } from "./tools.ts";
import { CHANGES_FILES, type Wish } from "./wish.ts";

/** What the plugin has learnt of a task. It is kept in memory, and asked again after a pause. */
export interface Learnt {
  wish?: Wish;
  doubt?: Doubt;
  drops?: number;
}

/** The answer has the form of a call. With a form of its own, the model goes on calling tools out of habit. */
const ANSWER = "final_answer";
/** After this many dropped calls the model is going round in circles, and may only answer. */
const MAX_DROPS = 2;

const ORDER = `Work on the user's last request, one step at a time. Reply in one line of JSON.
In "missing", say in a few words what is still to be found out or done, or "nothing". Then make one call, or answer.
{"missing": "...", "next": {"name": "...", "arguments": {...}}}
{"missing": "nothing", "next": {"name": "${ANSWER}", "arguments": {"answer": "..."}}}
Answer in the user's language. Use only ids and values from the request or from results. Your tools:`;
/** After a result, one of these comes with the request, which the model would otherwise lose sight of. */
const GO_ON = "Answer if all is done, or else make the next call. The request was:";
const USE_CODE =
  "Those are only the first rows. With run_code, take all the rows that the request is about, and work out:";

/** The agent's own instructions. The notes that end them differ by thread, so a server could not reuse what follows. */
const instructionsOf = ({ system }: ModelRequest, preface = ""): string =>
  system.slice(0, system.endsWith(preface) ? system.length - preface.length : undefined).trim();

const callOf = (name: string, input: JsonSchema) => objectOf({ name: { const: name }, arguments: input });

/** A script changes files by `files.write` or by a file tool. */
const mayHaveWritten = ({ name, input, failed }: Done): boolean =>
  (CHANGES_FILES.includes(name) && !failed) ||
  ["files.write", ...CHANGES_FILES].some((way) => `${input.code}`.includes(way));

/** An app's tool with the answer's name would be taken for the answer. */
export const takesSteps = ({ tools }: ModelRequest): boolean =>
  tools.length > 0 && !tools.some(({ name }) => name === ANSWER);

export function stepQuestion(request: ModelRequest, call: ModelCall, learnt: Learnt): Question {
  const { wish, doubt, drops = 0 } = learnt;
  const offered = request.tools;
  const done = doneFor(call);
  const has = (tool: string) => offered.some(({ name }) => name === tool);
  const extra = has("edit_file") && !has(ADD_LINE) ? addLineTool(done) : [];
  // Those that differ from task to task come last, so that a server can reuse more of the prompt.
  const changes = ({ name }: ToolSpec) => Number(CHANGES_FILES.includes(name));
  const listed = [...offered.toSorted((a, b) => changes(a) - changes(b)), ...extra];
  const system = [instructionsOf(request, call.preface), ORDER, ...listed.map(describe)].join("\n");
  const { lines, files } = logOf(request.messages);
  const logWith = (...facts: (string | false | undefined)[]) => [
    text(call.preface, ...lines, ...facts),
    ...files,
  ];

  if (doubt && !doubt.dropped) {
    return {
      system,
      content: logWith(`${doubt.fact} ${doubt.question} Reply {"yes": true} or {"yes": false}.`),
      output: objectOf({ yes: { type: "boolean" } }),
      read({ yes }) {
        if (typeof yes !== "boolean") return undefined;
        learnt.doubt = yes ? undefined : { ...doubt, dropped: true };
        learnt.drops = yes ? drops : drops + 1;
        return yes ? [doubt.call] : [];
      },
    };
  }

  // An answer from a table's first rows would be a guess.
  const needsCode = !doubt && hasOnlyPreview(done);
  const tools = listed.filter(({ name }) =>
    needsCode ? name === "run_code" : drops < MAX_DROPS && name !== doubt?.call.name,
  );
  return {
    system,
    content: logWith(
      doubt?.fact,
      done.length > 0 && `${needsCode ? USE_CODE : GO_ON} ${JSON.stringify(askedIn(call))}`,
      wish && wish !== "neither" && !done.some(mayHaveWritten) && "No file has changed so far.",
    ),
    output: schemaWith((embed) => ({
      missing: { type: "string", maxLength: 200 },
      next: {
        anyOf: [
          ...tools.map(({ name, input }) => callOf(name, embed(input))),
          ...(needsCode
            ? []
            : [callOf(ANSWER, objectOf({ answer: embed(request.output ?? { type: "string" }) }))]),
        ],
      },
    })),
    read({ next }): Part[] | undefined {
      learnt.doubt = undefined;
      const { name, arguments: input } = Object(next);
      const answer = name === ANSWER ? input?.answer : undefined;
      if (request.output && answer !== undefined) return [text(JSON.stringify(answer))];
      if (typeof answer === "string" && answer.trim()) return [text(answer)];
      if (!tools.some((tool) => tool.name === name)) return undefined;
      const chosen = name === extra[0]?.name ? asEdit(Object(input), done) : callTo(name, input);
      learnt.doubt = chosen && doubtAbout(chosen, wish, call);
      return learnt.doubt ? [] : chosen && [chosen];
    },
  };
}
