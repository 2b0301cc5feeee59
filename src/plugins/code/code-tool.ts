// The tool `run_code`: what the model is told of it, and its options. The rest is loaded at its first call.

import { checkOptions, demand, loaded, type Tool, tool } from "../../kernel/index.ts";
import { boolean, object, simpleSchema, string } from "../simple-schema.ts";
import type { FileBounds } from "./file-bounds.ts";
import type { CodeFunction } from "./requests.ts";
import { CODE_TOOL, type CodeLimits } from "./sandbox/messages.ts";

export interface CodeOptions {
  /** More globals for the code, by name. */
  functions?: Record<string, CodeFunction>;
  limits?: CodeLimits;
}

type Input = { code: string } & FileBounds;

const DESCRIPTION = `Run JavaScript in a sandbox, to calculate, to work through large files, or to make many tool calls. The code is the body of an async function. You get what it logs and returns. There is no network, import or timer, dates are in UTC, and no variable outlasts a run.
await tools.NAME(input): any of your tools. It throws if the tool fails.
await files.read(path, { encoding }?), files.write(path, text), files.list(dir)
parseCsv(text): the rows as objects, by header. Every value is a string, and numbers come ready for Number().`;

const EXAMPLE = `Example:
const rows = parseCsv(await files.read("/sales.csv"));
const totals = {};
for (const row of rows) totals[row.region] = (totals[row.region] ?? 0) + Number(row.amount);
return totals;`;

const LIMITS = { maxCalls: 2000, maxOperations: 250e6, maxTime: 15_000, maxOutput: 200_000 };

/**
 * Lets the model run JavaScript that uses the thread's files and the agent's tools. A script can pause for approval
 * halfway, and goes on after a restart without repeating a call.
 *
 * @example
 * const agent = createAgent({ model, tools: [refund, codeTool()], interruptOn: { refund: true } });
 */
export function codeTool(options: CodeOptions = {}): Tool<Input, "run_code"> {
  checkOptions("codeTool", options, ["functions", "limits"]);
  const { functions = {}, limits = {} } = options;
  checkFunctions(functions);
  const settings = { functions, limits: { ...LIMITS, ...checkLimits(limits) } };
  const added = Object.values(functions).map(({ description }) => `await ${description}`);
  return tool({
    name: CODE_TOOL,
    description: [DESCRIPTION, ...added, EXAMPLE].join("\n"),
    input: simpleSchema(object({ code: string }, { read_only: boolean, new_files_only: boolean })),
    undoable: true,
    async steps({ code, ...bounds }: Input, scope, context) {
      const { runScript } = await loaded(import("./script.ts"));
      return runScript(code, scope, context, { ...settings, bounds });
    },
  });
}

/** Gives those that are set. */
function checkLimits(limits: CodeLimits): CodeLimits {
  checkOptions("codeTool's limits", limits, [
    "maxCalls",
    "maxOperations",
    "maxTime",
    "maxMemory",
    "maxOutput",
  ]);
  const set = Object.entries(limits).filter(([, value]) => value !== undefined);
  for (const [name, value] of set) {
    const least = name === "maxMemory" ? 16 * 2 ** 20 : 0;
    demand(
      typeof value === "number" && value >= least,
      `codeTool's ${name} must be a number, at least ${least}.`,
    );
  }
  return Object.fromEntries(set);
}

function checkFunctions(functions: Record<string, CodeFunction>): void {
  for (const [name, added] of Object.entries(functions)) {
    demand(
      /^[a-z_$][\w$]*$/i.test(name) && !["tools", "files", "parseCsv", "console"].includes(name),
      `codeTool cannot add a function named "${name}". Choose an identifier that the sandbox does not use.`,
    );
    demand(
      typeof added?.run === "function" && typeof added.description === "string",
      `codeTool's function ${name} must be { description, run }.`,
    );
  }
}
