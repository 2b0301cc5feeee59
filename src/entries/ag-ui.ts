export { type AgentFactory, type AgUiOptions, agUiHandler } from "../integrations/ag-ui/handler.ts";
export type { AgUiInput } from "../integrations/ag-ui/protocol.ts";
