export type { McpClient, McpDefinition } from "../protocols/mcp/client.ts";
export { type McpOptions, type McpTool, mcpTools } from "../protocols/mcp/tools.ts";
