// The server's entry: an agent behind a `fetch` handler.

import { checkOptions } from "../../kernel/base/checks.ts";
import type { Agent } from "../../kernel/contracts/agent.ts";
import { requireAuthorize } from "./authorize.ts";
import type { EventStream } from "./event-stream.ts";
import { GUARD_OPTIONS, type GuardOptions, guard, type Handler } from "./guard.ts";
import { parsePath, ROUTE_OPTIONS, type RouteOptions, respond } from "./routes.ts";
import { type TimeLimitOptions, withTimeLimit, workUntilDeadline } from "./time-limit.ts";

export interface HandlerOptions extends GuardOptions, RouteOptions, TimeLimitOptions {}

/**
 * Serves an agent's threads over HTTP, for `connect` or any other client.
 *
 * @example
 * Deno.serve(createHandler(agent, { authorize: async (request) => (await sessionOf(request))?.userId }));
 */
export function createHandler(agent: Agent, options: HandlerOptions): Handler {
  requireAuthorize(options?.authorize);
  checkOptions("createHandler", options, [...GUARD_OPTIONS, ...ROUTE_OPTIONS, "waitUntil", "timeLimit"]);
  return withTimeLimit(options, (deadline) =>
    guard(options, async (request, caller, permit) => {
      if (!deadline) return respond(agent, request, caller, { ...options, permit });

      const { waitUntil, ...rest } = options;
      const { threadId } = parsePath(request, options.basePath);
      let stream: EventStream | undefined;
      const onStream = (opened: EventStream) => {
        stream = opened;
      };
      const response = await respond(agent, request, caller, { ...rest, permit, deadline, onStream });
      if (threadId === undefined) return response;
      const address = { owner: caller.owner, threadId };
      const work = workUntilDeadline({ agent, address, deadline, onError: options.onError, stream });
      waitUntil?.(work);
      return response;
    }),
  );
}
