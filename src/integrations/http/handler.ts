import type { Agent } from "../../agent.ts";
import { checkOptions } from "../../kernel/checks.ts";
import { requireAuthorize } from "./authorize.ts";
import { type GuardOptions, guard, type Handler } from "./guard.ts";
import { type RouteOptions, respond } from "./routes.ts";

export interface HandlerOptions extends GuardOptions, RouteOptions {}

/**
 * Serves an agent's threads over HTTP, for `connect` or any other client.
 *
 * @example
 * Deno.serve(createHandler(agent, { authorize: async (request) => (await sessionOf(request))?.userId }));
 */
export function createHandler(agent: Agent, options: HandlerOptions): Handler {
  requireAuthorize(options?.authorize);
  checkOptions("createHandler", options, [
    "authorize",
    "cors",
    "onError",
    "basePath",
    "maxBodyBytes",
    "allowImport",
    "waitUntil",
  ]);
  return guard(options, (request, caller) => respond(agent, request, caller, options));
}
