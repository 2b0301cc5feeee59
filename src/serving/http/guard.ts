// The checks that every request passes before it reaches a route.

import { type Authorize, type Caller, identify } from "./authorize.ts";
import { type CorsOptions, withCors } from "./cors.ts";
import { errorResponse, type OnError } from "./errors.ts";
import { Permit } from "./permit.ts";

export type Handler = (request: Request) => Promise<Response>;

export interface GuardOptions {
  authorize: Authorize;
  /** Off by default, so that only pages of the handler's own origin can call it. */
  cors?: CorsOptions;
  /** Hears of the server's own failures, which clients get without their details. Default `console.error`. */
  onError?: OnError;
}

export const GUARD_OPTIONS = ["authorize", "cors", "onError"] as const;

/** What stands around every route: CORS, authorisation, and errors as responses. */
export function guard(
  { authorize, cors, onError }: GuardOptions,
  respond: (request: Request, caller: Caller, permit: Permit) => Promise<Response>,
): Handler {
  return (request) =>
    withCors(request, cors, async () => {
      try {
        const caller = await identify(request, authorize);
        return await respond(request, caller, new Permit(caller.owner, () => authorize(request), onError));
      } catch (error) {
        return errorResponse(error, onError);
      }
    });
}
