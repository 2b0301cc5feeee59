// Turns what `authorize` returns into who is asking.

import { demand, misconfigured } from "../../kernel/base/checks.ts";
import { SeleError } from "../../kernel/base/errors.ts";

/** Who is asking. */
export interface Caller {
  /** The request may touch this owner's threads and shared files, and no others. */
  owner: string;
  /** Given to the tools and approval rules of the work that this caller starts. */
  context?: unknown;
  /** Stands in where the server lacks the `context` of whoever started the work, as after a restart. */
  threadContext?: unknown;
  /** The name under which their decisions are recorded. */
  actor?: string;
  /** For approvals that need a role. Default none. */
  roles?: readonly string[];
}

export type Verdict = string | Caller | undefined | null | false;

/** Gives the owner, or nothing to refuse the request. It must leave the body unread. */
export type Authorize = (request: Request) => Verdict | Promise<Verdict>;

export function requireAuthorize(authorize: unknown): void {
  if (typeof authorize === "function") return;
  throw misconfigured(
    "A handler needs authorize, a function from a request to the owner whose threads it may touch.",
  );
}

export async function identify(request: Request, authorize: Authorize): Promise<Caller> {
  const verdict = await authorize(request);
  if (!verdict) throw new SeleError("unauthorized", "The server did not accept this request's credentials.");
  const caller = callerOf("authorize must give", verdict);
  // A handle without the list may decide anything.
  return { ...caller, roles: caller.roles ?? [] };
}

/** Checks what the server's own code says of a caller. `rule` starts the message of an error. */
export function callerOf(rule: string, given: string | Caller): Caller {
  const { owner, context, threadContext, actor, roles }: Caller =
    typeof given === "string" ? { owner: given } : { ...given };
  // Without this, every caller whose id is missing would share the default owner's threads.
  demand(typeof owner === "string" && owner, `${rule} an owner that is text and not empty.`);
  demand(typeof (actor ?? "") === "string", `${rule} an actor that is text, or none.`);
  demand(roles === undefined || Array.isArray(roles), `${rule} roles that are a list, or none.`);
  return { owner, context, threadContext, actor: actor ?? undefined, roles };
}
