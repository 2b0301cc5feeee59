// The server's entry: an agent behind a `fetch` handler.

import { checkOptions } from "../../kernel/base/checks.ts";
import type { Agent } from "../../kernel/contracts/agent.ts";
import { requireAuthorize } from "./authorize.ts";
import { GUARD_OPTIONS, type GuardOptions, guard, type Handler } from "./guard.ts";
import { ROUTE_OPTIONS, type RouteOptions, respond } from "./routes.ts";

export interface HandlerOptions extends GuardOptions, RouteOptions {}

/**
 * Serves an agent's threads over HTTP, for `connect` or any other client.
 *
 * @example
 * Deno.serve(createHandler(agent, { authorize: async (request) => (await sessionOf(request))?.userId }));
 */
export function createHandler(agent: Agent, options: HandlerOptions): Handler {
  requireAuthorize(options?.authorize);
  checkOptions("createHandler", options, [...GUARD_OPTIONS, ...ROUTE_OPTIONS, "waitUntil"]);
  return guard(options, (request, caller, permit) => respond(agent, request, caller, { ...options, permit }));
}
