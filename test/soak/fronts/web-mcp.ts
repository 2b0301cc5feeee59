// What the WebMCP tests use in the page.
export { createAgent, tool } from "sele";
export { publishTools, webMcpTools } from "sele/page";
export { scriptedModel } from "sele/testing";
export * as z from "zod";
