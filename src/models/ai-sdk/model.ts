// The adapter for the language models of Vercel's AI SDK.
import { checkOptions, misconfigured } from "../../kernel/base/checks.ts";
import { messageOf, SeleError } from "../../kernel/base/errors.ts";
import type { Model, Usage } from "../../kernel/contracts/model.ts";
import { signerOf } from "../binding.ts";
import { type ConnectionOptions, checkNumbers, IDLE_TIMEOUT } from "../connection.ts";
import { watched } from "../exchange.ts";
import { quote, serverFailure } from "../failures.ts";
import { accepting, withReadableFiles } from "../files.ts";
import { isObject, parseJson } from "../json.ts";
import { withThinkTags } from "../think-tags.ts";
import { readReply, toUsage } from "./reply.ts";
import { providerOptions, toCall } from "./request.ts";
import { type AiSdkModel, type Metadata, type StreamPart, VERSIONS } from "./spec.ts";

export interface AiSdkOptions
  extends Pick<ConnectionOptions, "contextWindow" | "maxTokens" | "accepts" | "price" | "idleTimeout"> {
  /** The AI SDK's call options, such as `providerOptions` or `temperature`. `tools` are added to the agent's. */
  options?: Record<string, unknown>;
}

/**
 * Any language model of the Vercel AI SDK: Bedrock, Vertex, Gemini, Mistral…
 *
 * @example
 * const model = aiSdk(google("gemini-2.5-pro"), { contextWindow: 1_000_000 });
 */
export function aiSdk(model: AiSdkModel, options: AiSdkOptions = {}): Model {
  checkOptions("aiSdk", options, [
    "contextWindow",
    "maxTokens",
    "accepts",
    "price",
    "idleTimeout",
    "options",
  ]);
  if (typeof model?.doStream !== "function" || !VERSIONS.includes(model.specificationVersion)) {
    throw misconfigured(
      `aiSdk() takes a provider's language model, such as google("gemini-2.5-pro"), of specification ${VERSIONS.join(", ")}.`,
    );
  }
  checkNumbers(options);
  const { contextWindow, maxTokens, idleTimeout = IDLE_TIMEOUT, options: own = {} } = options;
  const { modelId, provider, specificationVersion } = model;
  const accepts = accepting(options.accepts);
  const issuer = `${provider}:${modelId}`;
  const signer = /claude/i.test(modelId) ? signerOf(issuer, own.tools) : issuer;

  const attempt: Model["generate"] = (request, onDelta) =>
    watched({ model: modelId, idleTimeout }, request.signal, async (abortSignal, alive) => {
      const call = {
        maxOutputTokens: maxTokens,
        // Raw chunks are the only sign of life from a model that thinks in silence.
        includeRawChunks: true,
        ...own,
        ...toCall(
          withReadableFiles(request, accepts),
          { issuer, signer },
          specificationVersion,
          (own.tools ?? []) as unknown[],
        ),
        providerOptions: providerOptions(request, issuer, own.providerOptions as Metadata),
        abortSignal,
      };
      const reader = readReply(issuer, signer, onDelta);
      let usage: Usage | undefined;
      let parts: ReadableStreamDefaultReader<unknown> | undefined;
      try {
        parts = (await model.doStream(call as never)).stream.getReader();
        for (;;) {
          const part = (await parts.read()).value as StreamPart | undefined;
          abortSignal.throwIfAborted();
          alive();
          if (part?.type === "error") throw part.error;
          if (part && part.type !== "finish") {
            reader.read(part);
            continue;
          }
          usage = part && toUsage(part.usage);
          const reply = part && reader.finish(part);
          if (reply) return reply;
          throw new Error("the stream ended early");
        }
      } catch (error) {
        if (usage) onDelta({ type: "usage", usage });
        throw abortSignal.aborted ? abortSignal.reason : toFailure(modelId, error, parts !== undefined);
      } finally {
        parts?.cancel().catch(() => {});
      }
    });

  return {
    id: modelId,
    contextWindow,
    price: options.price,
    idleTimeout,
    accepts,
    generate: (request, onDelta) => withThinkTags(onDelta, (show) => attempt(request, show)),
  };
}

/** The fields of the AI SDK's `APICallError`. */
interface CallError {
  name?: string;
  statusCode?: number;
  responseBody?: string;
  responseHeaders?: Record<string, string>;
  isRetryable?: boolean;
}

function toFailure(model: string, error: unknown, started: boolean): SeleError {
  if (error instanceof SeleError) return error;
  const source = { model, secrets: [] };
  const { name, statusCode = 0, responseBody, responseHeaders, isRetryable } = Object(error) as CallError;
  const status = statusCode >= 400 ? statusCode : undefined;
  // An error inside a stream is the server's own JSON, or only its message. Since v4 it says whether to try again.
  if (typeof error === "string") return serverFailure(source, { body: error });
  if (isObject(error) && !(error instanceof Error))
    return serverFailure(source, { status, body: { ...error, data: undefined }, retryable: isRetryable });
  if (status) {
    const body = parseJson(responseBody ?? "") ?? messageOf(error);
    // For a status of 400, the SDK does not know that a fumbled call is worth another try.
    const retryable = status >= 429 ? isRetryable : undefined;
    return serverFailure(source, { status, headers: new Headers(responseHeaders), body, retryable });
  }

  // The SDK's error is no `cause` of ours, since it holds the whole request.
  const said = quote(source, messageOf(error));
  if (started || isRetryable || error instanceof TypeError) {
    const message = `The reply from ${model} ${started ? "broke off" : "did not come"}: ${said}. Resume to ask again.`;
    return new SeleError("model_unreachable", message, { retryable: true });
  }
  const code = name === "AI_LoadAPIKeyError" ? "model_auth" : "model_error";
  return new SeleError(code, `${model} failed: ${said}. Check the provider's settings and \`options\`.`);
}
