export { type McpOptions, type McpTool, mcpTools } from "../integrations/mcp.ts";
