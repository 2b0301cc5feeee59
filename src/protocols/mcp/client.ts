// Speaks to a client of either version of the MCP SDK. The types are written out here, so that neither is needed.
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
  request?(request: never, schema: never): Promise<unknown>;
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
}

type Page = Awaited<ReturnType<McpClient["listTools"]>>;

const MAX_PAGES = 1000;

/** A schema that lets everything pass, in the forms that the SDK's releases ask for. */
const ANYTHING = {
  parse: (data: unknown) => data,
  safeParse: (data: unknown) => ({ success: true, data }),
};
const STANDARD = { "~standard": { version: 1, vendor: "sele", validate: (value: unknown) => ({ value }) } };

/** Every tool of the server, also if the SDK finds fault with one of them. */
export async function listTools(client: McpClient): Promise<McpDefinition[]> {
  try {
    return await allPages((params) => client.listTools(params));
  } catch (error) {
    // The SDK throws the whole list away for one flawed schema, so it is fetched again, unchecked.
    if (!client.request) throw error;
    const schema = { ...ANYTHING, ...STANDARD } as never;
    return allPages(
      (params) => client.request?.({ method: "tools/list", params } as never, schema) as Promise<Page>,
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

/** Version 2 takes `(call, options)`, and version 1 `(call, schema, options)`. These arguments suit both. */
export const callTool = (client: McpClient, call: object, options: object): Promise<CallResult> =>
  client.callTool(
    call as never,
    { ...options, ...ANYTHING } as never,
    options as never,
  ) as Promise<CallResult>;
