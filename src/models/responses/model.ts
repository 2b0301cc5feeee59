// The adapter for OpenAI's Responses API. The server stores nothing, so each request carries the whole history.
import type { Model } from "../../kernel/contracts/model.ts";
import { accepting, withReadableFiles } from "../files.ts";
import type { JsonObject } from "../json.ts";
import { adaptive, type Rule } from "../openai/adaptive.ts";
import { connectToOpenAI, type OpenAIOptions } from "../openai/connection.ts";
import { readReply } from "./reply.ts";
import { ENCRYPTED, toBody } from "./request.ts";

/** A model that does not reason refuses to be asked for its reasoning. */
const WITHOUT_REASONING: Rule<JsonObject> = {
  complaint:
    /encrypted.content.{0,40}(not |un)supported|(not |un)support.{0,40}encrypted.content|\Winclude['"`]/i,
  adapt: (body) => ({
    ...body,
    include: (body.include as string[] | undefined)?.filter((name) => name !== ENCRYPTED),
  }),
};

/**
 * OpenAI's models, or any other server that speaks the Responses API.
 *
 * @example
 * const model = openaiResponses({ model: "gpt-5.6", apiKey, options: { reasoning: { effort: "low" } } });
 */
export function openaiResponses(options: OpenAIOptions): Model {
  const connection = connectToOpenAI("openaiResponses", options);
  const { model, contextWindow, price } = options;
  const accepts = accepting(options.accepts);
  const issuer = `responses:${model}`;
  const parameters = { model, max_output_tokens: options.maxTokens, ...options.options };
  const send = adaptive(connection, {
    path: "/responses",
    rules: [WITHOUT_REASONING],
    readReply: (onDelta) => readReply(connection, issuer, onDelta),
  });
  return {
    id: model,
    contextWindow,
    price,
    idleTimeout: connection.idleTimeout,
    accepts,
    generate: async (request, onDelta) =>
      send(toBody(withReadableFiles(request, accepts), issuer, parameters), request.signal, onDelta),
  };
}
