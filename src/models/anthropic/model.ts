// The adapter for Anthropic's Messages API.
import { checkOptions, misconfigured } from "../../kernel/base/checks.ts";
import { messageOf } from "../../kernel/base/errors.ts";
import type { Delta, Model } from "../../kernel/contracts/model.ts";
import { signerOf } from "../binding.ts";
import { CONNECTION_OPTIONS, type ConnectionOptions, connect } from "../connection.ts";
import { exchange } from "../exchange.ts";
import { accepting, withReadableFiles } from "../files.ts";
import { readReply } from "./reply.ts";
import { markLastBlock, toBody } from "./request.ts";
import { type AnthropicClient, inServiceWorker, throughClient, throughSdk } from "./transport.ts";

export interface AnthropicOptions extends ConnectionOptions {
  /** `claude-sonnet-5-6` by default. */
  model?: string;
  /** Your own SDK client, in place of `apiKey`, `baseURL` and `fetch`. */
  client?: AnthropicClient;
  /** Allows a key in a browser, where whoever uses the page can read it. */
  dangerouslyAllowBrowser?: boolean;
}

const API = "https://api.anthropic.com";

// Unanchored, since cloud platforms put their own prefix or suffix on a name.
const CLAUDE_5 = /claude-[a-z]+-5\b/;
const CLAUDE_4 = /claude-[a-z]+-4\b/;
const LATE_CLAUDE_4 = /claude-(opus|sonnet)-4-[678]\b/;

function knownWindow(model: string): number | undefined {
  if (CLAUDE_5.test(model) || LATE_CLAUDE_4.test(model)) return 1_000_000;
  return CLAUDE_4.test(model) ? 200_000 : undefined;
}

/**
 * Claude, or any other server that speaks the Messages API.
 *
 * @example
 * const model = anthropic({ apiKey, options: { output_config: { effort: "low" } } });
 */
export function anthropic(options: AnthropicOptions = {}): Model {
  checkOptions("anthropic", options, ["model", "client", "dangerouslyAllowBrowser", ...CONNECTION_OPTIONS]);
  const { model = "claude-sonnet-5-6", client, dangerouslyAllowBrowser = false } = options;
  const connection = connect(model, client?.baseURL ?? API, options);
  // Only a browser's dedicated and shared workers have FileReaderSync.
  const inBrowser = "document" in globalThis || "FileReaderSync" in globalThis || inServiceWorker();
  const hasKey = connection.apiKey || connection.headers.authorization || connection.headers["x-api-key"];

  if (client) {
    if (options.apiKey || options.baseURL || options.fetch) {
      throw misconfigured("Set `apiKey`, `baseURL` and `fetch` on your `client`, not beside it.");
    }
    connection.secrets.push(client.apiKey ?? "", client.authToken ?? "");
  } else if (!hasKey && connection.url.origin === API) {
    throw misconfigured(
      "anthropic() needs an `apiKey`, a `client`, or the `baseURL` of a server that adds the key.",
    );
  } else if (connection.apiKey && inBrowser && !dangerouslyAllowBrowser) {
    throw misconfigured(
      "Whoever uses this page can read an API key in it. Point `baseURL` at your own server and keep the key there, " +
        "or, if the key is the user's own, set `dangerouslyAllowBrowser: true`.",
    );
  }

  const send = client
    ? throughClient(connection, client)
    : throughSdk(connection, dangerouslyAllowBrowser || inBrowser);
  const accepts = accepting(options.accepts);
  const issuer = `anthropic:${model}`;
  const signer = signerOf(issuer, options.options?.tools);
  const parameters = {
    model,
    max_tokens: options.maxTokens ?? (knownWindow(model) ? 32_000 : 8192),
    cache_control: { type: "ephemeral" },
    // These models think anyway, but may show nothing of it unless asked.
    ...(CLAUDE_5.test(model) && { thinking: { type: "adaptive", display: "summarized" } }),
    ...options.options,
  };
  const read = (onDelta: (delta: Delta) => void) => readReply(issuer, signer, onDelta);
  let cachesByBlock = false;

  const generate: Model["generate"] = async (request, onDelta) => {
    const body = toBody(withReadableFiles(request, accepts), issuer, signer, parameters);
    const sent = cachesByBlock ? markLastBlock(body) : body;
    return exchange(connection, request.signal, (signal) => send(sent, signal), read, onDelta).catch(
      (error) => {
        // Bedrock and Vertex take a cache marker only on a block.
        if (!sent.cache_control || !messageOf(error).includes("cache_control")) throw error;
        cachesByBlock = true;
        return generate(request, onDelta);
      },
    );
  };

  return {
    id: model,
    contextWindow: options.contextWindow ?? knownWindow(model),
    price: options.price,
    idleTimeout: connection.idleTimeout,
    accepts,
    generate,
  };
}
