export { type AgentFactory, type AgUiOptions, agUiHandler } from "../protocols/ag-ui/handler.ts";
export type { AgUiInput } from "../protocols/ag-ui/protocol.ts";
