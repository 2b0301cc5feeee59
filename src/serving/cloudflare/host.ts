// The Worker in front of the objects: it authorises each request, and passes it to the object that it is about.

import { ignore } from "../../kernel/base/async.ts";
import { checkOptions, misconfigured } from "../../kernel/base/checks.ts";
import { SeleError } from "../../kernel/base/errors.ts";
import type { Agent } from "../../kernel/contracts/agent.ts";
import { homeOf, listingKey, threadKey } from "../../kernel/journal/keys.ts";
import { TURN_OPTIONS } from "../../protocols/ag-ui/respond.ts";
import { type Caller, callerOf, requireAuthorize } from "../http/authorize.ts";
import { readBytes } from "../http/body.ts";
import type { CorsOptions } from "../http/cors.ts";
import { errorResponse } from "../http/errors.ts";
import { GUARD_OPTIONS, guard } from "../http/guard.ts";
import { checkKeepFor } from "../http/keep-for.ts";
import { hasParts } from "../http/parts.ts";
import { parsePath, ROUTE_OPTIONS } from "../http/routes.ts";
import { isAgUi, toThread } from "./ag-ui.ts";
import { AgentObject, type ObjectOptions } from "./agent-object.ts";
import { ownAgent } from "./own-agent.ts";
import { type Asker, requestFrom } from "./passing-on.ts";
import { type ObjectSocket, type ObjectState, sendTo } from "./platform.ts";
import { passOn, ticketIn } from "./watchers.ts";

export interface HostOptions<Env> extends ObjectOptions<Env> {
  /** Gives the owner whose threads the request may touch, or `{ owner, actor, roles }`, or nothing to refuse it. */
  authorize(request: Request, env: Env): Owner | Promise<Owner>;
  cors?: CorsOptions;
}

/** `context` cannot travel to an object, so the option of that name builds it there. */
type Someone =
  string | (Omit<Caller, "context" | "threadContext"> & { context?: never; threadContext?: never });
type Owner = Someone | undefined | null | false;

export interface AgentHost<Env> {
  /** The Durable Object class. Export it under the name that the binding and its migration use. */
  AgentObject: new (
    state: ObjectState,
    env: Env,
  ) => {
    fetch(request: Request): Promise<Response>;
    alarm(): Promise<void>;
    /**
     * For a subclass, in place of `storage.setAlarm`: an object has one alarm, and the agent uses it too.
     * `undefined` clears it.
     *
     * @example
     * await this.setOwnAlarm(Date.now() + 60_000);
     */
    setOwnAlarm(time: number | undefined): Promise<void>;
    /** Override this to hear the alarm of `setOwnAlarm`. */
    onOwnAlarm(): void | Promise<void>;
    webSocketMessage(socket: ObjectSocket, message: unknown): Promise<void>;
    webSocketClose(socket: ObjectSocket): void;
    webSocketError(socket: ObjectSocket): void;
  };
  /** The routes of `createHandler`, each served by the object that it is about. */
  fetch(request: Request, env: Env): Promise<Response>;
  /**
   * One owner's threads, for the Worker's own code: a cron trigger, a queue or a webhook. It may signal, import, raise
   * limits and erase, and it may decide anything unless it names `roles`.
   *
   * @example
   * await host.connect(env, "ann").thread("order-1042").signal("paid:1042", { amount: 80 }, { id: webhook.id });
   */
  connect(env: Env, owner: Someone): Agent;
}

/**
 * Hosts an agent on Cloudflare Workers, with a Durable Object for each thread and one for each owner.
 *
 * @example
 * const host = hostAgent({
 *   agent: (store, env: Env) => createAgent({ model: anthropic({ apiKey: env.ANTHROPIC_API_KEY }), store }),
 *   namespace: (env) => env.AGENT,
 *   authorize: (request, env) => userIdOf(request, env),
 * });
 * export const AgentObject = host.AgentObject;
 * export default { fetch: host.fetch };
 */
export function hostAgent<Env>(options: HostOptions<Env>): AgentHost<Env> {
  requireAuthorize(options?.authorize);
  checkOptions("hostAgent", options, [
    "agent",
    "namespace",
    ...GUARD_OPTIONS,
    ...ROUTE_OPTIONS,
    "attempts",
    "context",
    "alarmEvery",
    "keepFor",
    "agUi",
  ]);
  if (typeof options.agUi === "object") checkOptions("agUi", options.agUi, TURN_OPTIONS);
  checkKeepFor(options);

  async function route(request: Request, env: Env, asker: Asker): Promise<Response> {
    const { owner } = asker;
    const namespace = options.namespace(env);
    if (!namespace) {
      throw misconfigured("namespace gave no binding. Check durable_objects in the wrangler configuration.");
    }
    if (options.agUi && isAgUi(request, options.basePath))
      return route(toThread(request, await readBody(request, options.maxBodyBytes)), env, asker);
    const { threadId, action } = parsePath(request, options.basePath);
    const home = homeOf(threadId ? threadKey(owner, threadId) : listingKey(owner)) as string;
    const streams = action === "/import" && hasParts(request) && (options.allowImport || asker.trusted);
    // Any other body is read here, so that one that is too large or too slow never reaches an object.
    const body =
      request.body &&
      (streams ? request.body : ((await readBody(request, options.maxBodyBytes)) as BodyInit));
    return sendTo(namespace, home, requestFrom(asker, request, body));
  }

  /** The ticket stands in for `authorize`, which let through the stream that it came on. */
  async function openSocket(ticket: string, env: Env): Promise<Response> {
    try {
      return await passOn(ticket, options.namespace(env)).catch(whenReset);
    } catch (error) {
      return errorResponse(error, options.onError);
    }
  }

  return {
    AgentObject: class extends AgentObject<Env> {
      constructor(state: ObjectState, env: Env) {
        super(state, env, options);
      }
    },
    async fetch(request, env) {
      const ticket = ticketIn(request);
      if (ticket !== undefined) return openSocket(ticket, env);
      return guard({ ...options, authorize: () => options.authorize(request, env) }, (_, caller) =>
        route(request, env, { ...caller, url: request.url }).catch(whenReset),
      )(request);
    },
    connect: (env, owner) =>
      ownAgent(callerOf("host.connect takes", owner), options.basePath, (request, asker) =>
        route(request, env, asker),
      ),
  };
}

/**
 * workerd closes the connection of a request that is answered unread, and a client that is still sending then sees a
 * broken line in place of the refusal. So a body that is refused gets a second to finish.
 */
async function readBody(request: Request, maxBytes?: number): Promise<Uint8Array> {
  try {
    return await readBytes(request, maxBytes);
  } catch (error) {
    await request.body?.pipeTo(new WritableStream(), { signal: AbortSignal.timeout(1000) }).catch(ignore);
    throw error;
  }
}

/** A deploy resets the objects under the requests that are in flight. The client then tries again. */
function whenReset(cause: unknown): never {
  if (!(cause as { retryable?: boolean }).retryable) throw cause;
  throw new SeleError("server_unreachable", "The thread's object is restarting.", { cause });
}
