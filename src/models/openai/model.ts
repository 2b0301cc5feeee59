// The adapter for Chat Completions, the API that most servers imitate.
import { messageOf, SeleError } from "../../kernel/base/errors.ts";
import type { Model } from "../../kernel/contracts/model.ts";
import { accepting, withReadableFiles } from "../files.ts";
import { adaptive } from "./adaptive.ts";
import { connectToOpenAI, type OpenAIOptions } from "./connection.ts";
import { DIALECTS } from "./dialects.ts";
import { readReply } from "./reply.ts";
import { toBody } from "./request.ts";

const NO_TOOLS_HERE = /\bgpt-(5\.[6-9]|[6-9])/;
const ASKS_FOR_RESPONSES = /\/responses\b|responses api|tools.{0,40}reasoning_effort/i;

/**
 * Any server that speaks OpenAI's Chat Completions API: Ollama, llama.cpp, OpenRouter, Gemini, Workers AI…
 * For OpenAI's own models, use `openaiResponses`.
 *
 * @example
 * const model = openai({ model: "qwen3", baseURL: "http://localhost:11434/v1", contextWindow: 32_768 });
 */
export function openai(options: OpenAIOptions): Model {
  const connection = connectToOpenAI("openai", options);
  const { model, contextWindow, price } = options;
  const accepts = accepting(options.accepts);
  const issuer = `openai:${model}`;
  const parameters = { model, max_tokens: options.maxTokens, ...options.options };
  const send = adaptive(connection, {
    path: "/chat/completions",
    rules: DIALECTS,
    contextWindow,
    readReply: (onDelta) => readReply(issuer, onDelta),
  });
  return {
    id: model,
    contextWindow,
    price,
    idleTimeout: connection.idleTimeout,
    accepts,
    async generate(request, onDelta) {
      const body = toBody(withReadableFiles(request, accepts), issuer, parameters);
      return send(body, request.signal, onDelta).catch((error) => {
        throw withAdvice(error, Boolean(body.tools) && NO_TOOLS_HERE.test(model));
      });
    },
  };
}

/** OpenAI's current models refuse tools on this API, and some refuse it altogether. */
function withAdvice(error: unknown, isLikely: boolean): unknown {
  if (!(error instanceof SeleError) || error.code !== "model_error" || error.retryable) return error;
  const isSure = ASKS_FOR_RESPONSES.test(messageOf(error.cause));
  if (!isSure && !(isLikely && error.rejected)) return error;
  const message = `${error.message} For this model, use openaiResponses() from "sele/openai" in place of openai().`;
  // No change to the history would help a model that needs the other API.
  return new SeleError(error.code, message, {
    cause: error.cause,
    reason: error.reason,
    rejected: isSure ? undefined : true,
  });
}
