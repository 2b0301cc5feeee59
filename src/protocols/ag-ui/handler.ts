// The AG-UI endpoint: checks a request, sets the thread to work, and streams what happens.

import { checkOptions } from "../../kernel/base/checks.ts";
import { SeleError } from "../../kernel/base/errors.ts";
import type { Agent } from "../../kernel/contracts/agent.ts";
import type { Tool } from "../../kernel/contracts/tool.ts";
import { requireAuthorize } from "../../serving/http/authorize.ts";
import { readJson } from "../../serving/http/body.ts";
import { refuseJobNotice } from "../../serving/http/claims.ts";
import type { LaunchOptions } from "../../serving/http/commands.ts";
import { report } from "../../serving/http/errors.ts";
import { GUARD_OPTIONS, type GuardOptions, guard, type Handler } from "../../serving/http/guard.ts";
import { aliasOf, foreignSchema } from "../foreign-tools.ts";
import { carryOut } from "./carry-out.ts";
import { loadTranscript } from "./history.ts";
import { type AgUiInput, checkInput, fromContent } from "./protocol.ts";
import { eventsUntil, runEvents, toResponse } from "./response.ts";
import { unsentMessages } from "./turn.ts";

export interface AgUiOptions extends GuardOptions, LaunchOptions {
  /** Default 10 MB. A client sends its whole history with every request. */
  maxBodyBytes?: number;
  /** Lets a run outlive its connection. By default it is aborted, since that is how AG-UI clients say stop. */
  keepRunning?: boolean;
}

/** Makes the agent for one request, given the client's frontend tools. Every call must use the same `store`. */
export type AgentFactory = (tools: Tool[], input: AgUiInput) => Agent | Promise<Agent>;

/** Under this prefix, no client's tool can take the place of a built-in or of one that needs approval. */
const PREFIX = "client";

/**
 * Serves an agent over AG-UI 1.0. To offer the model the client's frontend tools, pass a function that makes the agent.
 *
 * @example
 * const handler = agUiHandler((tools) => createAgent({ model, store, tools: [refund, ...tools] }), { authorize });
 */
export function agUiHandler(source: Agent | AgentFactory, options: AgUiOptions): Handler {
  requireAuthorize(options?.authorize);
  checkOptions("agUiHandler", options, [...GUARD_OPTIONS, "maxBodyBytes", "keepRunning", "waitUntil"]);
  return guard(options, async (request, caller, permit) => {
    if (request.method !== "POST") throw new SeleError("invalid_input", "An AG-UI endpoint takes only POST.");
    // The request itself stays unread, since `authorize` is given it again.
    const input = checkInput(await readJson(request.clone(), options.maxBodyBytes));
    const declared = typeof source === "function" ? (input.tools ?? []) : [];
    const byAlias = new Map(declared.map((tool) => [aliasOf(PREFIX, tool.name), tool]));
    // A client's schema is shown to the model but never applied: one of its patterns could stall the server.
    const tools = Array.from(byAlias, ([name, { description, parameters }]) => ({
      name,
      description: description ?? "",
      input: foreignSchema(parameters ?? {}),
    }));
    const agent = typeof source === "function" ? await source(tools, input) : source;

    const { roles = [] } = caller;
    const open = (turns: number) => agent.thread(input.threadId, { ...caller, turns });
    const frontend = new Map(Array.from(byAlias, ([alias, { name }]) => [alias, name]));
    const { thread, transcript, older, after } = await loadTranscript(open, input, frontend);
    const olderIds = new Set(older?.map(({ id }) => id));
    const unsent = unsentMessages(input.messages, (id) => olderIds.has(id) || transcript.hasHad(id));
    refuseJobNotice(unsent.flatMap(fromContent));
    const turn = { thread, input, unsent, frontend, roles, older };

    const left = new AbortController();
    const settled = new AbortController();
    const work = carryOut(turn, options.keepRunning ? undefined : left.signal);
    const ended = work.catch((error) => report(error, options.onError)).finally(() => settled.abort());
    options.waitUntil?.(ended);
    const signal = AbortSignal.any([left.signal, settled.signal]);
    const events = eventsUntil(thread, after, signal);
    return toResponse(runEvents(turn, transcript, events, work), permit, () => left.abort());
  });
}
