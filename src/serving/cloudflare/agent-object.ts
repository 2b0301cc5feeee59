// The Durable Object: it serves its thread's requests, and the calls of other objects on its store.

import type { Agent } from "../../kernel/contracts/agent.ts";
import type { Address } from "../../kernel/contracts/events.ts";
import type { Store } from "../../kernel/contracts/store.ts";
import type { Tool } from "../../kernel/contracts/tool.ts";
import { addressOf, listedBy, THREADS, threadKey } from "../../kernel/journal/keys.ts";
import { checkInput } from "../../protocols/ag-ui/protocol.ts";
import { respond as respondOverAgUi, type TurnOptions } from "../../protocols/ag-ui/respond.ts";
import { durableObjectStore } from "../../stores/durable-object.ts";
import type { Verdict } from "../http/authorize.ts";
import { readJson } from "../http/body.ts";
import { errorResponse } from "../http/errors.ts";
import type { OpenThread } from "../http/past.ts";
import { Permit } from "../http/permit.ts";
import { parsePath, type RouteOptions, respond } from "../http/routes.ts";
import { AG_UI, FrontendTools } from "./ag-ui.ts";
import { askerOf, type Credentials, credentialsOf } from "./passing-on.ts";
import type { ObjectNamespace, ObjectSocket, ObjectState, SocketState } from "./platform.ts";
import { callStore, decode, STORE_URL, type StoreCall, shardedStore } from "./sharded-store.ts";
import { type Resident, Upkeep, type UpkeepOptions } from "./upkeep.ts";
import { isPassedOn, Watchers } from "./watchers.ts";

export interface ObjectOptions<Env> extends UpkeepOptions, Omit<RouteOptions, "waitUntil"> {
  /**
   * Creates the agent, once in each object. It must use the store that it is given. The object that lists an owner's
   * threads has no `threadId`. `frontendTools` gives the tools that the thread's AG-UI client last declared.
   */
  agent(
    store: Store,
    env: Env,
    address: { owner: string; threadId?: string },
    frontendTools: () => Tool[],
  ): Agent | Promise<Agent>;
  /** Serves AG-UI too, at `<basePath>/ag-ui`. */
  agUi?: boolean | TurnOptions;
  /** The binding of the object's class. */
  namespace(env: Env): ObjectNamespace;
  /** Builds a thread's `context`, for a request and for an alarm alike. */
  context?(thread: Required<Address>, env: Env): unknown;
}

interface Authorizing<Env> {
  authorize(request: Request, env: Env): Verdict | Promise<Verdict>;
}

/** One thread, or what one owner's threads share. */
export class AgentObject<Env> {
  readonly #state: ObjectState;
  readonly #env: Env;
  readonly #options: ObjectOptions<Env> & Authorizing<Env>;
  readonly #local: Store;
  readonly #upkeep: Upkeep;
  readonly #frontend: FrontendTools;
  readonly #watchers?: Watchers;
  #creating?: Promise<Agent>;
  #created?: Agent;

  constructor(state: ObjectState, env: Env, options: ObjectOptions<Env> & Authorizing<Env>) {
    this.#state = state;
    this.#env = env;
    this.#options = options;
    this.#local = durableObjectStore(state.storage);
    this.#frontend = new FrontendTools(state);
    const resident: Resident = {
      agent: (address) => this.#agent(address),
      created: () => this.#created,
      opener: (address) => this.#opener(address),
      contextOf: (address) => this.#contextOf(address),
      beforeChange: () => this.#watchers?.wake(),
    };
    this.#upkeep = new Upkeep(state, this.#local, resident, options);
    if (state.acceptWebSocket)
      this.#watchers = new Watchers(state as SocketState, resident.opener, this.#permitFor, options.onError);
  }

  async fetch(request: Request): Promise<Response> {
    await this.#watchers?.wake();
    if (request.url === STORE_URL) return this.#serveStore(decode(await request.text()));
    try {
      if (this.#watchers && isPassedOn(request)) return this.#watchers.accept(request);
      return await this.#serve(request);
    } catch (error) {
      return errorResponse(error, this.#options.onError);
    }
  }

  alarm(): Promise<void> {
    return this.#upkeep.ring(() => this.onOwnAlarm());
  }

  setOwnAlarm(time: number | undefined): Promise<void> {
    return this.#upkeep.setOwnAlarm(time);
  }

  onOwnAlarm(): void | Promise<void> {}

  async webSocketMessage(socket: ObjectSocket, message: unknown): Promise<void> {
    await this.#watchers?.hear(socket, message);
  }

  webSocketClose(socket: ObjectSocket): void {
    this.#watchers?.close(socket);
  }

  webSocketError(socket: ObjectSocket): void {
    this.#watchers?.close(socket);
  }

  async #serve(request: Request): Promise<Response> {
    const { trusted, url, ...caller } = askerOf(request);
    const { owner } = caller;
    const credentials = url ? credentialsOf(request, url) : undefined;
    const permit = trusted ? undefined : this.#permitFor(owner, credentials);
    const { threadId, action } = parsePath(request, this.#options.basePath);
    const agent = await this.#agent({ owner, threadId });
    if (request.method === "DELETE" && trusted && !threadId) {
      await agent.erase(owner);
      await this.#upkeep.vacate();
      return new Response(null, { status: 204 });
    }

    const threadContext = threadId && (await this.#contextOf({ owner, threadId }));
    const user = { ...caller, context: threadContext, threadContext };
    const waitUntil = (work: Promise<unknown>) => this.#state.waitUntil(work);
    const { agUi, maxBodyBytes, onError } = this.#options;
    if (agUi && permit && action === AG_UI) {
      const input = checkInput({ ...(await readJson(request, maxBodyBytes)), threadId });
      this.#frontend.declare(input.tools);
      const options = { ...(agUi as TurnOptions), onError, waitUntil };
      return respondOverAgUi(agent, input, user, permit, options);
    }
    const response = await respond(agent, request, user, {
      ...this.#options,
      trusted,
      permit,
      waitUntil,
      offerSocket: (stream, address) => this.#watchers?.offer(stream, address, credentials),
    });
    if (threadId) await this.#upkeep.keep({ owner, threadId });
    return response;
  }

  /** Without credentials it is not renewed, and the client comes back through the Worker. */
  readonly #permitFor = (owner: string, credentials?: Credentials): Permit => {
    const ask = () =>
      credentials && this.#options.authorize(new Request(credentials.url, credentials), this.#env);
    return new Permit(owner, ask, this.#options.onError);
  };

  async #serveStore(call: StoreCall): Promise<Response> {
    const value = await callStore(this.#local, call);
    // A fork writes into this thread from another object, and someone may be watching it already.
    const address = call.method === "write" && addressOf(call.key);
    if (address) {
      if (this.#created) await (await this.#opener(address))(0).load();
      const isGone =
        "delete" in (call.args[0] as object) && !(await this.#local.list(THREADS, { limit: 1 })).length;
      await (isGone ? this.#upkeep.forget(address) : this.#upkeep.keep(address));
    }
    return Response.json({ value });
  }

  /** Created on demand, since an owner's object mostly just stores. One that fails is tried again next time. */
  #agent(address: { owner: string; threadId?: string }): Promise<Agent> {
    this.#creating ??= this.#create(address).catch((error) => {
      this.#creating = undefined;
      throw error;
    });
    return this.#creating;
  }

  async #create(own: { owner: string; threadId?: string }): Promise<Agent> {
    const { id } = this.#state;
    const sharded = shardedStore(this.#local, this.#options.namespace(this.#env), id);
    const store: Store = {
      ...sharded,
      write: (batch) => {
        const [key] = batch.delete ?? [];
        const unlisted = key && listedBy(key);
        // The listing is how a deletion that was cut short is found again, so the object tidies up first.
        if (unlisted && this.#hosts(unlisted))
          return this.#upkeep.forget(unlisted).then(() => sharded.write(batch));
        return sharded.write(batch);
      },
      singleProcess: true,
      // A tool may run another thread from here, whose own object looks after it.
      recovers: ({ owner = "", threadId }) => this.#hosts({ owner, threadId }),
      erase: this.#local.erase,
      alarm: () => this.#upkeep.arm(),
    };
    this.#created = await this.#options.agent(store, this.#env, own, this.#frontend.tools);
    this.#created.on("*", async (event) => {
      const address = { owner: event.owner ?? "", threadId: event.threadId };
      if (!event.type.startsWith("run_") || !this.#hosts(address)) return;
      this.#frontend.keep();
      await this.#upkeep.keep(address);
    });
    return this.#created;
  }

  #hosts({ owner, threadId }: Required<Address>): boolean {
    return this.#options.namespace(this.#env).idFromName(threadKey(owner, threadId)).equals(this.#state.id);
  }

  #contextOf(address: Required<Address>): unknown {
    return this.#options.context?.(address, this.#env);
  }

  /** Always with its context, since a thread that is only loaded starts what is due. */
  async #opener(address: Required<Address>): Promise<OpenThread> {
    const [agent, context] = [await this.#agent(address), await this.#contextOf(address)];
    return (turns) =>
      agent.thread(address.threadId, { owner: address.owner, context, threadContext: context, turns });
  }
}
