// Two tools that stand in for any number of others: one finds a tool, and one calls it. What is found comes back as a
// result, and never joins the request's tools, so the prompt's cached prefix stays as it is.

import {
  demand,
  jsonSchemaOf,
  loaded,
  type Plugin,
  type Tool,
  ToolError,
  type ToolSpec,
  tool,
} from "../../kernel/index.ts";
import { object, simpleSchema, string } from "../simple-schema.ts";
import { overview } from "./overview.ts";

/** How many tools a search gives. */
const FOUND = 5;

/**
 * Keeps `tools` out of the request, and lets the model search for them. Validation, approval rules and events still
 * go by each tool's own name.
 *
 * @example
 * const agent = createAgent({ model, plugins: [toolSearch(await mcpTools(client))] });
 */
export function toolSearch(tools: readonly Tool[]): Plugin {
  demand(Array.isArray(tools), "toolSearch takes a list of tools. Await it first, if it is a promise.");
  const searched = tools.filter(({ hidden }) => !hidden);
  const names = searched.map(({ name }) => name);
  const prompt = `You have ${names.length} more tools, which are not listed. ${overview(names)}
Look for one with find_tools before you say that you cannot do something, then run it with call_tool.`;
  let search: ((query: string) => ToolSpec[]) | undefined;

  const findTools = tool({
    name: "find_tools",
    description:
      "Search for tools. Say what the tool should do, in a few words, or give its name. You get the best matches, each with the schema of its input. If none fits, try other words.",
    input: simpleSchema(object({ query: string })),
    idempotent: true,
    readOnly: true,
    async run({ query }: { query: string }) {
      const { indexTools } = await loaded(import("./ranking.ts"));
      search ??= indexTools(
        searched.map(({ name, description, input }) => ({ name, description, input: jsonSchemaOf(input) })),
      );
      return search(query).slice(0, FOUND);
    },
  });

  const callTool = tool({
    name: "call_tool",
    description: "Run a tool that find_tools gave you. input is an object that fits that tool's schema.",
    input: simpleSchema(object({ name: string }, { input: { type: "object" } })),
    undoable: true,
    async steps({ name, input }: { name: string; input?: object }, scope) {
      if (!names.includes(name)) {
        const isListed = scope.tools.some((listed) => listed.name === name);
        throw new Error(
          isListed ? `Call ${name} directly.` : `There is no tool named "${name}". Use find_tools.`,
        );
      }
      const { text, value, files, outcome } = await scope.call(name, input, { byModel: true });
      if (outcome) throw new ToolError(outcome, text);
      if (files) return text ? [{ type: "text", text }, ...files] : files;
      // The model is shown the text, which may be a preview or tell of an edit. If it is just the value, that keeps its type.
      return text === JSON.stringify(value) ? value : text;
    },
  });

  return {
    name: "toolSearch",
    agentTools: [findTools, callTool, ...tools.map((each) => ({ ...each, via: callTool.name }))],
    prompt: (offered) => (offered.some(({ name }) => name === findTools.name) ? prompt : undefined),
  };
}
