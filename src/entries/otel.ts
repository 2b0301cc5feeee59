export type { TraceOptions } from "../integrations/otel/run-trace.ts";
export { traceAgent } from "../integrations/otel/trace-agent.ts";
