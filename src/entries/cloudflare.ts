export { type AgentHost, type HostOptions, hostAgent } from "../integrations/cloudflare/host.ts";
export { durableObjectStore } from "../stores/durable-object.ts";
