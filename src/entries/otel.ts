export type { TraceOptions } from "../protocols/otel/spans.ts";
export { traceAgent } from "../protocols/otel/trace-agent.ts";
