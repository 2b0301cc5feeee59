export { type PageCall, type PageTools, serveTools } from "../page/serve-tools.ts";
export { publishTools, type WebMcpOptions, webMcpTools } from "../page/web-mcp.ts";
