export { type ModelProxyOptions, modelProxy, type ProxiedCall } from "../serving/proxy/proxy.ts";
