// The three model APIs, and what a page may ask of each. Whatever is not listed is refused, since providers keep
// adding parameters that run tools, choose other models or multiply a reply.

import { demandInput } from "../../kernel/base/checks.ts";
import { SeleError } from "../../kernel/base/errors.ts";
import { type Fields, kind, OBJECTS, optional } from "../http/fields.ts";

export interface Api {
  /** What its adapter adds to a `baseURL`. */
  path: string;
  parameters: string;
  /** The parameters that limit a reply's tokens. The first is always sent. */
  limits: string[];
  /** The types of the tools that the caller runs. The provider runs any other. */
  ownTools: unknown[];
}

const COMMON = "model stream tools tool_choice temperature top_p metadata";
const OPENAI = `${COMMON} parallel_tool_calls stream_options prompt_cache_key reasoning user safety_identifier`;

export const MESSAGES: Api = {
  path: "/v1/messages",
  parameters: `${COMMON} messages system thinking output_config cache_control stop_sequences top_k`,
  limits: ["max_tokens"],
  ownTools: [undefined, "custom"],
};

export const CHAT: Api = {
  path: "/chat/completions",
  parameters: `${OPENAI} messages response_format reasoning_effort verbosity stop seed top_k frequency_penalty presence_penalty`,
  limits: ["max_tokens", "max_completion_tokens"],
  ownTools: ["function"],
};

const RESPONSES: Api = {
  path: "/responses",
  parameters: `${OPENAI} input instructions include text truncation store`,
  limits: ["max_output_tokens"],
  ownTools: ["function"],
};

/** Any other item of a Responses history may add tools, or read what the key's account has stored. */
const OWN_ITEMS: unknown[] = ["message", "reasoning", "function_call", "function_call_output"];

const COUNT = kind<number>("a whole number above 0", (value) => Number.isInteger(value) && Number(value) > 0);

export function apiOf({ method, url }: Request): Api {
  const { pathname } = new URL(url);
  const api = [MESSAGES, CHAT, RESPONSES].find(({ path }) => pathname.endsWith(path));
  if (api && method === "POST") return api;
  throw new SeleError(
    "route_not_found",
    "This proxy takes only a POST to /v1/messages, /chat/completions or /responses.",
  );
}

export interface Allowance {
  models: readonly string[];
  maxTokens: number;
  allowParameters: readonly string[];
}

function allowIf(condition: boolean, what: string): void {
  if (!condition) throw new SeleError("forbidden", `This proxy does not pass on ${what}.`);
}

/** The body as it goes upstream. It throws if the page may not ask for this. */
export function allowedBody(
  api: Api,
  body: Fields,
  { models, maxTokens, allowParameters }: Allowance,
): Fields {
  demandInput(typeof body.model === "string", "The request must name its model.");
  allowIf(models.includes(body.model), "requests for this model");
  const known = [...api.parameters.split(" "), ...api.limits, ...allowParameters];
  for (const name of Object.keys(body))
    allowIf(known.includes(name), `"${name.slice(0, 64)}", unless its allowParameters names that`);
  for (const { type } of optional("tools", body.tools, OBJECTS) ?? [])
    allowIf(api.ownTools.includes(type), "tools that the provider runs");

  const given = api.limits.filter((name) => optional(name, body[name], COUNT));
  const limit = Math.min(maxTokens, ...given.map((name) => body[name] as number));
  const sent: Fields = { ...body };
  for (const name of [api.limits[0] as string, ...given]) sent[name] = limit;
  // Without this, a stream would not say what it cost.
  if (api === CHAT && body.stream) sent.stream_options = { include_usage: true };
  if (api !== RESPONSES) return sent;

  for (const item of Array.isArray(body.input) ? body.input : [])
    allowIf(OWN_ITEMS.includes(item?.type ?? (item?.role && "message")), "this kind of input item");
  return { ...sent, store: false };
}
