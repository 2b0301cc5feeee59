// The AG-UI endpoint of an agent in this process.

import { checkOptions } from "../../kernel/base/checks.ts";
import { SeleError } from "../../kernel/base/errors.ts";
import type { Agent } from "../../kernel/contracts/agent.ts";
import type { Tool } from "../../kernel/contracts/tool.ts";
import { requireAuthorize } from "../../serving/http/authorize.ts";
import { readJson } from "../../serving/http/body.ts";
import type { LaunchOptions } from "../../serving/http/commands.ts";
import { GUARD_OPTIONS, type GuardOptions, guard, type Handler } from "../../serving/http/guard.ts";
import { type TimeLimitOptions, withTimeLimit } from "../../serving/http/time-limit.ts";
import { type AgUiInput, checkInput } from "./protocol.ts";
import { frontendTools, respond, TURN_OPTIONS, type TurnOptions } from "./respond.ts";

export interface AgUiOptions extends GuardOptions, LaunchOptions, TimeLimitOptions, TurnOptions {
  /** Default 10 MB. A client sends its whole history with every request. */
  maxBodyBytes?: number;
}

/** Makes the agent for one request, given the client's frontend tools. Every call must use the same `store`. */
export type AgentFactory = (tools: Tool[], input: AgUiInput) => Agent | Promise<Agent>;

/**
 * Serves an agent over AG-UI 1.0. To offer the model the client's frontend tools, pass a function that makes the agent.
 *
 * @example
 * const handler = agUiHandler((tools) => createAgent({ model, store, tools: [refund, ...tools] }), { authorize });
 */
export function agUiHandler(source: Agent | AgentFactory, options: AgUiOptions): Handler {
  requireAuthorize(options?.authorize);
  checkOptions("agUiHandler", options, [
    ...GUARD_OPTIONS,
    ...TURN_OPTIONS,
    "maxBodyBytes",
    "waitUntil",
    "timeLimit",
  ]);
  return withTimeLimit(options, (deadline) =>
    guard(options, async (request, caller, permit) => {
      if (request.method !== "POST")
        throw new SeleError("invalid_input", "An AG-UI endpoint takes only POST.");
      // The request itself stays unread, since `authorize` is given it again.
      const input = checkInput(await readJson(request.clone(), options.maxBodyBytes));
      const all = { ...options, deadline };
      if (typeof source !== "function") return respond(source, { ...input, tools: [] }, caller, permit, all);
      return respond(await source(frontendTools(input.tools), input), input, caller, permit, all);
    }),
  );
}
