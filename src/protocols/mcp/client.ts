// Speaks to a client of either version of the MCP SDK. The types are written out here, so that neither is needed.
import { messageOf } from "../../kernel/base/errors.ts";
import { ToolError } from "../../kernel/contracts/outcome.ts";
import { isObject } from "../../models/json.ts";

/** A tool as an MCP server lists it. */
export interface McpDefinition {
  name: string;
  title?: string;
  description?: string;
  inputSchema: {
    type: "object";
    properties?: Record<string, unknown>;
    required?: string[];
    [key: string]: unknown;
  };
  outputSchema?: Record<string, unknown>;
  annotations?: {
    title?: string;
    readOnlyHint?: boolean;
    destructiveHint?: boolean;
    idempotentHint?: boolean;
    openWorldHint?: boolean;
  };
  icons?: { src: string; mimeType?: string; sizes?: string[]; theme?: "light" | "dark" }[];
  execution?: { taskSupport?: "optional" | "required" | "forbidden" };
  _meta?: Record<string, unknown>;
}

/** What Sele uses of a `Client` from `@modelcontextprotocol/sdk` (version 1) or `@modelcontextprotocol/client` (2). */
export interface McpClient<Definition = McpDefinition> {
  getServerCapabilities(): unknown;
  listTools(params?: { cursor?: string }): Promise<{ tools: Definition[]; nextCursor?: string }>;
  callTool(params: never, ...rest: never[]): Promise<unknown>;
  request?(request: never, ...rest: never[]): Promise<unknown>;
  /** Only version 2 has this. */
  getProtocolEra?(): unknown;
}

export type ContentBlock =
  | { type: "text"; text: string }
  | { type: "image" | "audio"; mimeType: string; data: string }
  | { type: "resource"; resource: { uri: string; mimeType?: string } & ({ text: string } | { blob: string }) }
  | { type: "resource_link" };

export interface CallResult {
  content?: ContentBlock[];
  structuredContent?: unknown;
  isError?: boolean;
  /** With `input_required`, the call has not ended, and is to be sent again with the answers and the state. */
  resultType?: string;
  inputRequests?: Record<string, { method: string; params?: Elicitation }>;
  requestState?: string;
}

/** A question for a person: a form to fill in, or a page to visit. */
export interface Elicitation {
  message?: string;
  requestedSchema?: unknown;
  url?: string;
}

type Page = Awaited<ReturnType<McpClient["listTools"]>>;

const MAX_PAGES = 1000;

/** A schema that lets everything pass, in the forms that the SDK's releases ask for. */
const ANYTHING = {
  parse: (data: unknown) => data,
  safeParse: (data: unknown) => ({ success: true, data }),
};
const UNCHECKED = {
  ...ANYTHING,
  "~standard": { version: 1, vendor: "sele", validate: (value: unknown) => ({ value }) },
} as never;

/** Every tool of the server, also if the SDK finds fault with one of them. */
export async function listTools(client: McpClient): Promise<McpDefinition[]> {
  try {
    return await allPages((params) => client.listTools(params));
  } catch (error) {
    // The SDK throws the whole list away for one flawed schema, so it is fetched again, unchecked.
    if (!client.request) throw error;
    return allPages(
      (params) => client.request?.({ method: "tools/list", params } as never, UNCHECKED) as Promise<Page>,
    );
  }
}

/** Version 2 fetches all pages by itself. Version 1 gives one at a time. */
async function allPages(fetchPage: (params?: { cursor: string }) => Promise<Page>): Promise<McpDefinition[]> {
  const tools: McpDefinition[] = [];
  const cursors = new Set<string>();
  let cursor: string | undefined;
  do {
    const page = await fetchPage(cursor ? { cursor } : undefined);
    tools.push(...page.tools.filter((tool) => isObject(tool) && typeof tool.name === "string"));
    cursor = page.nextCursor;
    if (cursor && (cursors.has(cursor) || cursors.add(cursor).size >= MAX_PAGES)) {
      throw new Error("its pages never end.");
    }
  } while (cursor);
  return tools;
}

/** Sends one call. The SDK would check its result against `outputSchema`, and throw although the tool has run. */
export async function callTool(
  client: McpClient,
  { outputSchema, ...definition }: McpDefinition,
  given: object,
  options: object,
): Promise<CallResult> {
  const params = { name: definition.name, ...given } as never;
  try {
    if (outputSchema && client.request && !client.getProtocolEra)
      return (await client.request(
        { method: "tools/call", params } as never,
        UNCHECKED,
        options as never,
      )) as CallResult;
    // Version 2 takes `(call, options)`, and version 1 `(call, schema, options)`. These arguments suit both.
    const either = { ...options, ...ANYTHING, ...(outputSchema && { toolDefinition: definition }) };
    return (await client.callTool(params, either as never, options as never)) as CallResult;
  } catch (error) {
    if (isTurnedDown(error) || definition.annotations?.readOnlyHint) throw error;
    throw mayHaveRun(messageOf(error).slice(0, 1000));
  }
}

export const mayHaveRun = (why: string): ToolError =>
  new ToolError(
    "unknown",
    `${why}\nThe server may have done it, so its outcome is unknown. Check its effect before you repeat it.`,
  );

/** Version 1's codes for a closed connection and a timeout. Other negative ones are a server's own answer. */
const NO_ANSWER = [-32_000, -32_001];

/** Whether the server answered with an error, or the call was never sent. After any other failure it may have run. */
function isTurnedDown(error: unknown): boolean {
  const { name, code, status = code } = Object(error);
  if (name === "ProtocolError" || (code < 0 && !NO_ANSWER.includes(code))) return true;
  const isUnsent =
    name === "UnauthorizedError" || code === "NOT_CONNECTED" || code === "CAPABILITY_NOT_SUPPORTED";
  return isUnsent || (status >= 400 && status < 500 && status !== 408);
}
