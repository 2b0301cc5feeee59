// A model's key kept on a server, for an agent that runs in the page.

import { ignore } from "../../kernel/base/async.ts";
import { checkOptions, demand } from "../../kernel/base/checks.ts";
import { SeleError } from "../../kernel/base/errors.ts";
import type { Usage } from "../../kernel/contracts/model.ts";
import { type Authorize, type Caller, identify } from "../http/authorize.ts";
import { readJson } from "../http/body.ts";
import { type CorsOptions, withCors } from "../http/cors.ts";
import { errorResponse, json, type OnError } from "../http/errors.ts";
import { allowedBody, apiOf } from "./apis.ts";
import { Meter } from "./meter.ts";
import { Upstream, type UpstreamOptions } from "./upstream.ts";

/** One call that the provider took. */
export interface ProxiedCall extends Caller {
  model: string;
  usage: Required<Usage>;
  /** The call ended before the provider had counted it, so `usage` is worked out from its size. */
  estimated: boolean;
}

export interface ModelProxyOptions extends UpstreamOptions {
  /** The names of the models that a page may ask for. */
  models: readonly string[];
  /** Gives the user's id, or nothing to refuse the request. For a spent quota, throw a `rate_limited` `SeleError`. */
  authorize: Authorize;
  /** The most tokens in one reply, thinking included. Default 16,384. */
  maxTokens?: number;
  /** Default 10 MB. */
  maxBodyBytes?: number;
  /** Parameters to pass on besides the usual ones, such as `service_tier`. */
  allowParameters?: readonly string[];
  /** Hears what each call used, once it has ended in any way. */
  onUsage?(call: ProxiedCall): unknown;
  /** Is given each call's end, for a platform that would stop `onUsage` once the client has its answer. */
  waitUntil?(work: Promise<unknown>): void;
  cors?: CorsOptions;
  /** Hears of the server's own failures. Default `console.error`. */
  onError?: OnError;
}

const isTexts = (value: unknown): boolean =>
  Array.isArray(value) && value.every((each) => typeof each === "string");

/**
 * Passes a page's model calls on to the provider, with a key that the page never sees.
 *
 * @example
 * const proxy = modelProxy({ baseURL: "https://api.anthropic.com", apiKey, models: ["claude-sonnet-5-6"], authorize });
 * // In the page:
 * const model = anthropic({ baseURL: "/api/model" });
 */
export function modelProxy(options: ModelProxyOptions): (request: Request) => Promise<Response> {
  checkOptions("modelProxy", options, [
    "baseURL",
    "apiKey",
    "headers",
    "fetch",
    "models",
    "authorize",
    "maxTokens",
    "maxBodyBytes",
    "allowParameters",
    "onUsage",
    "waitUntil",
    "cors",
    "onError",
  ]);
  const { authorize, models, maxTokens = 16_384, allowParameters = [], onError = console.error } = options;
  demand(
    typeof authorize === "function",
    "modelProxy needs authorize, a function from a request to its user.",
  );
  demand(
    isTexts(models) && models.length,
    "modelProxy needs models, a list of the names that pages may use.",
  );
  demand(
    /^https?:\/\//.test(options.baseURL) && URL.canParse(options.baseURL),
    "modelProxy needs baseURL, the provider's address, which starts with https:// or http://.",
  );
  demand(Number.isInteger(maxTokens) && maxTokens > 0, "maxTokens must be a whole number above 0.");
  demand(isTexts(allowParameters), "allowParameters must be a list of names.");
  const upstream = new Upstream(options);

  async function pass(request: Request): Promise<Response> {
    const api = apiOf(request);
    const caller = await identify(request, authorize);
    const given = await readJson(request, options.maxBodyBytes);
    const body = allowedBody(api, given, { models, maxTokens, allowParameters });
    request.signal.throwIfAborted();

    const meter = new Meter(JSON.stringify(body).length);
    const ended = new AbortController();
    const end = () => ended.abort();
    request.signal.addEventListener("abort", end);
    // A client that leaves before the provider answers has been billed for all the same.
    let isBilled = true;
    const counted = new Promise((resolve) => ended.signal.addEventListener("abort", resolve))
      .then(() => isBilled && options.onUsage?.({ ...caller, model: body.model as string, ...meter.reading }))
      .catch(onError);
    options.waitUntil?.(counted);

    try {
      const response = await upstream.call(api, body, request.headers, ended.signal);
      isBilled = response.ok;
      if (response.status < 300 || response.status > 401 || response.status === 400)
        return upstream.passBack(response, meter, end);
      response.body?.cancel().catch(ignore);
      // A provider's own words for this quote a part of the key.
      if (response.status === 401) throw new SeleError("model_auth", "The provider refused the proxy's key.");
      throw new SeleError("invalid_config", "The provider redirects. Give modelProxy its final baseURL.");
    } catch (error) {
      isBilled &&= ended.signal.aborted;
      end();
      throw error;
    }
  }

  function refusal(error: unknown, { signal }: Request): Response {
    if (signal.aborted) return json({}, 499);
    if (!(error instanceof SeleError)) return errorResponse(error, onError);
    const { code, message, retryable, retryAfter } = error;
    if (code !== "rate_limited" && code !== "model_auth") return errorResponse(error, onError);
    if (code === "model_auth") onError(error);
    const response = json({ error: { code, message } }, code === "rate_limited" ? 429 : 401);
    response.headers.set("x-should-retry", String(retryable));
    if (retryAfter) response.headers.set("retry-after-ms", String(retryAfter));
    response.headers.set("access-control-expose-headers", "x-should-retry, retry-after-ms");
    return response;
  }

  return (request) =>
    withCors(request, options.cors, () => pass(request).catch((error) => refusal(error, request)));
}
