// WebMCP, in both directions. The browser checks no input against a tool's schema, so both of these do.

import { ignore, later, limiter, race } from "../kernel/base/async.ts";
import { checkOptions, demand } from "../kernel/base/checks.ts";
import { messageOf } from "../kernel/base/errors.ts";
import { randomId } from "../kernel/base/ids.ts";
import type { JsonSchema } from "../kernel/contracts/model.ts";
import { check, jsonOf } from "../kernel/contracts/schema.ts";
import type { Tool, ToolContext } from "../kernel/contracts/tool.ts";
import { isObject, parseJson } from "../models/json.ts";
import { jsonSchema } from "../plugins/json-schema/plugin.ts";
import { findProblem } from "../protocols/foreign-check.ts";
import { aliasOf, foreignSchema } from "../protocols/foreign-tools.ts";

interface Description {
  name: string;
  description: string;
  inputSchema?: JsonSchema;
  annotations?: { readOnlyHint?: boolean };
}
type Abortable = { signal?: AbortSignal };
type Listed = Description & { window: unknown };

/** What Sele uses of `document.modelContext`. */
interface ModelContext {
  registerTool(
    tool: Description & { execute(input: unknown, options?: Abortable): unknown },
    options: Abortable,
  ): Promise<void>;
  getTools?(): Promise<Listed[]>;
  executeTool(tool: Listed, input: unknown, options: Abortable): Promise<string | null>;
}

const modelContext = () => (globalThis.document as { modelContext?: ModelContext } | undefined)?.modelContext;

export interface WebMcpOptions {
  /** Starts every name, so that a page's tool does not replace one of the agent's. Default none. */
  prefix?: string;
}

/**
 * The tools that the page and its same-origin frames have registered with WebMCP. Without WebMCP there are none.
 *
 * @example
 * const agent = createAgent({ model, tools: () => webMcpTools() });
 */
export async function webMcpTools(options: WebMcpOptions = {}): Promise<Tool<Record<string, unknown>>[]> {
  checkOptions("webMcpTools", options, ["prefix"]);
  const context = modelContext();
  if (!context?.getTools) return [];
  const inFrame = (tool: Listed) => Number(tool.window !== globalThis);
  // Tools are part of the cached prompt, so their order must not vary. The page's own keep their names.
  const listed = (await context.getTools()).sort(
    (a, b) => inFrame(a) - inFrame(b) || (a.name < b.name ? -1 : Number(a.name > b.name)),
  );
  const taken = new Set<string>();
  return listed.map((tool) => {
    let name = aliasOf(options.prefix ?? "", tool.name);
    for (let copy = 2; taken.has(name); copy++) name = aliasOf(options.prefix ?? "", `${tool.name}_${copy}`);
    taken.add(name);
    return {
      name,
      description: tool.description,
      readOnly: tool.annotations?.readOnlyHint,
      input: foreignSchema(tool.inputSchema, findProblem),
      run: async (input, { signal }) => resultIn(await context.executeTool(tool, input, { signal })),
    };
  });
}

/** WebMCP gives every result as text, and many pages shape theirs as MCP does. */
function resultIn(text: string | null): unknown {
  if (text === null || text === "undefined") return "";
  const value = parseJson(text);
  if (!isObject(value)) return Array.isArray(value) ? value : text;
  const { content, isError, ...others } = value;
  const isText = Array.isArray(content) && content.every((part) => part?.type === "text");
  const said = isText ? content.map((part) => part.text).join("\n") : text;
  if (isError === true) throw new Error(said);
  return isText && !Object.keys(others).length ? said : value;
}

/**
 * Offers tools to the browser's own agent, until the function that it returns is called. No approval rule of an agent's
 * applies to those calls. Without WebMCP it does nothing.
 *
 * @example
 * const withdraw = publishTools([findCards, moveCard]);
 */
export function publishTools(tools: readonly Tool[]): () => void {
  const offered = tools.filter(({ hidden }) => !hidden);
  const described = offered.map(({ name, description, input, run, readOnly = false }) => {
    demand(run, `publishTools cannot offer ${name}, since it has no run function.`);
    return {
      name,
      description,
      inputSchema: jsonOf(input, `The input of ${name}`),
      annotations: { readOnlyHint: readOnly },
    };
  });
  const withdrawn = new AbortController();
  const inOrder = limiter(1);
  for (const [index, tool] of offered.entries()) {
    const execute = (input: unknown, { signal }: Abortable = {}) =>
      (tool.sequential ? inOrder(() => call(tool, input, signal)) : call(tool, input, signal)).catch(
        // The browser would drop the message of an error that is thrown.
        (error) => ({ isError: true, content: [{ type: "text", text: messageOf(error) }] }),
      );
    modelContext()
      ?.registerTool({ ...(described[index] as Description), execute }, { signal: withdrawn.signal })
      ?.catch((error) => {
        if (!withdrawn.signal.aborted) console.error(`Could not publish ${tool.name}: ${messageOf(error)}`);
      });
  }
  return () => withdrawn.abort();
}

async function call(tool: Tool, given: unknown, cancelled?: AbortSignal): Promise<unknown> {
  const { name, timeout } = tool;
  const { value, problem } = await check(tool.input, given, jsonSchema().validate);
  if (problem !== undefined) throw new Error(`Invalid arguments for ${name}: ${problem}`);

  const deadline = new AbortController();
  const late = new Error(`${name} timed out after ${timeout} ms, so its outcome is unknown.`);
  const stopTimer = timeout ? later(timeout, () => deadline.abort(late)) : ignore;
  const signal = AbortSignal.any([deadline.signal, cancelled ?? deadline.signal]);
  const id = randomId();
  const noThread = (): never => {
    throw new Error(`${name} needs a thread, and a call through WebMCP has none.`);
  };
  const known: Partial<ToolContext> = {
    signal,
    callId: id,
    idempotencyKey: id,
    budget: Infinity,
    progress: ignore,
    emit: ignore,
  };
  const context = Object.defineProperties(known, {
    files: { get: noThread },
    thread: { get: noThread },
  }) as ToolContext;
  try {
    signal.throwIfAborted();
    const result = await race(tool.run?.(tool.normalize ? tool.normalize(value) : value, context), signal);
    return (tool.toModel ? tool.toModel(result as never) : result) ?? "";
  } finally {
    stopTimer();
  }
}
