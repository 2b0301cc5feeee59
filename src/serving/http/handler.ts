// The server's entry: an agent behind a `fetch` handler.

import { ignore } from "../../kernel/base/async.ts";
import { checkOptions } from "../../kernel/base/checks.ts";
import type { Agent } from "../../kernel/contracts/agent.ts";
import { requireAuthorize } from "./authorize.ts";
import { report } from "./errors.ts";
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
      const { onError } = options;
      const { threadId } = parsePath(request, options.basePath);
      let stream: EventStream | undefined;
      const onStream = (opened: EventStream) => {
        stream = opened;
      };
      const response = respond(agent, request, caller, { ...rest, permit, deadline, onStream });
      if (threadId !== undefined) {
        // Even a request that fails may have set the thread to work.
        const visit = { agent, address: { owner: caller.owner, threadId }, deadline, onError };
        const work = response.catch(ignore).then(() => workUntilDeadline({ ...visit, stream }));
        const reported = work.catch((error) => report(error, onError));
        waitUntil?.(reported);
      }
      return response;
    }),
  );
}
