export { type AgentHost, type HostOptions, hostAgent } from "../serving/cloudflare/host.ts";
export { durableObjectStore } from "../stores/durable-object.ts";
