export { createAgent } from "../core.ts";
export * from "../kernel/index.ts";
