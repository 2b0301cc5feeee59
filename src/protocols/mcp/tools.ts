// Turns the tools of an MCP server into tools for an agent.
import { checkOptions, misconfigured } from "../../kernel/base/checks.ts";
import { coded } from "../../kernel/base/errors.ts";
import type { FilePart, TextPart } from "../../kernel/contracts/model.ts";
import { textPart } from "../../kernel/contracts/parts.ts";
import { type Tool, type ToolContext, Unfinished } from "../../kernel/contracts/tool.ts";
import { LONGEST_TIMER } from "../../models/exchange.ts";
import { parseJson } from "../../models/json.ts";
import { findProblem } from "../foreign-check.ts";
import { aliasOf, foreignSchema } from "../foreign-tools.ts";
import {
  type CallResult,
  type ContentBlock,
  callTool,
  listTools,
  type McpClient,
  type McpDefinition,
} from "./client.ts";
import { answerQuestions, needsInput, type Send, sendUntilAsked } from "./questions.ts";

export interface McpOptions {
  /** Starts every name, so that a server's `read_file` does not replace the built-in one. Default `mcp`. */
  prefix?: string;
  /** How long a call may go without a result or progress, in milliseconds. By default the SDK's 60 seconds. */
  timeout?: number;
}

export interface McpTool<Definition = McpDefinition> extends Tool<Record<string, unknown>> {
  /** As the server listed it. Its `annotations` are the server's own claims, and lift no approval. */
  definition: Definition;
}

/**
 * The tools of a connected client, of version 1 or 2 of the MCP SDK.
 *
 * @example
 * const tools = await mcpTools(client, { prefix: "github" });
 * const agent = createAgent({ model, tools, interruptOn: { github_create_issue: true } });
 */
export async function mcpTools<Definition extends McpDefinition = McpDefinition>(
  client: McpClient<Definition>,
  options: McpOptions = {},
): Promise<McpTool<Definition>[]> {
  checkOptions("mcpTools", options, ["prefix", "timeout"]);
  const { prefix = "mcp", timeout } = options;
  // The SDK would list no tools, and say nothing of why.
  if (!client?.getServerCapabilities?.()) {
    throw misconfigured("mcpTools needs a connected client. Await client.connect() first.");
  }
  const tools = await listTools(client).catch((error) => {
    throw coded(error, "invalid_config", "The MCP server's tools could not be listed");
  });
  // A list that changes between pages may repeat a tool.
  const definitions = new Map(tools.map((definition) => [definition.name, definition]));
  return (
    [...definitions.values()]
      // Tools are part of the cached prompt, so their order must not vary.
      .sort((a, b) => (a.name < b.name ? -1 : 1))
      .map(
        (definition) =>
          toTool(client, definition, aliasOf(prefix, definition.name), timeout) as McpTool<Definition>,
      )
  );
}

function toTool(client: McpClient, definition: McpDefinition, name: string, timeout?: number): McpTool {
  const sender =
    (input: unknown, { signal, progress }: ToolContext): Send =>
    (answers, allowInputRequired) =>
      callTool(
        client,
        definition,
        { arguments: input, ...answers },
        {
          signal,
          onprogress: progress,
          timeout: timeout && Math.min(timeout, LONGEST_TIMER),
          resetTimeoutOnProgress: true,
          allowInputRequired,
        },
      );
  return {
    definition,
    name,
    description:
      [definition.description, definition.title].find((text) => typeof text === "string") ?? definition.name,
    input: foreignSchema(definition.inputSchema, findProblem),
    ...(definition.annotations?.readOnlyHint === true && { readOnly: true }),
    ...(!isForModel(definition) && { hidden: true }),
    async run(input, context) {
      const result = await sendUntilAsked(sender(input, context), {}, context.signal);
      return needsInput(result) ? new Unfinished(result) : toOutput(result);
    },
    async finish(input, asked, scope, context) {
      return toOutput(await answerQuestions(scope, name, asked as CallResult, sender(input, context)));
    },
  };
}

/** An MCP App may have tools that only its own buttons are to call. */
const isForModel = ({ _meta }: McpDefinition): boolean =>
  [Object(_meta?.ui).visibility ?? "model"].flat().includes("model");

function toOutput({ content = [], structuredContent, isError }: CallResult): unknown {
  const parts = content.map(toPart);
  const text = parts.flatMap((part) => (part.type === "text" ? part.text : [])).join("\n");
  const json = JSON.stringify(structuredContent);
  if (isError) throw new Error(text || json || "The tool failed, and gave no reason.");
  if (json === undefined) return parts.length ? parts : "";

  // Most servers say the same thing twice, as JSON text or as text wrapped in one property.
  const files = parts.filter((part) => part.type === "file");
  const written = parseJson(text);
  if (!text || (written !== undefined && JSON.stringify(JSON.parse(text)) === json)) {
    // The SDK has rounded any long id in `structuredContent`, but the text has its digits.
    const value = written ?? structuredContent;
    return files.length ? [textPart(JSON.stringify(value)), ...files] : value;
  }
  const values = Object.values(structuredContent ?? {});
  return values.length === 1 && values[0] === text ? parts : [...parts, textPart(`\n${json}`)];
}

function toPart(block: ContentBlock): TextPart | FilePart {
  switch (block.type) {
    case "text":
      return textPart(block.text);
    case "image":
    case "audio":
      return { type: "file", mediaType: block.mimeType, data: block.data };
    case "resource": {
      const { resource } = block;
      return "text" in resource
        ? textPart(`[${resource.uri}]\n${resource.text}`)
        : { type: "file", mediaType: resource.mimeType ?? "application/octet-stream", data: resource.blob };
    }
    default:
      return textPart(JSON.stringify(block));
  }
}
