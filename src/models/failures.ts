// Turns what a server says went wrong into an error with a code, a remedy, and none of the user's keys.
import { type ErrorCode, messageOf, SeleError, type SeleErrorOptions } from "../kernel/base/errors.ts";
import type { Connection } from "./connection.ts";
import { isObject, type JsonObject } from "./json.ts";

/** A server's refusal. One that comes inside a stream has no status. */
export interface ServerError {
  status?: number;
  headers?: Headers;
  body: unknown;
  /** What an SDK says of trying again, if it knows better than the status. */
  retryable?: boolean;
}

/** Known wordings only save requests: a refusal in other words is still `rejected`. */
const OVERFLOW =
  /(prompt|input) (is )?too long|context[ _](length|size|window|limit)|token count.{0,40}exceeds|max(imum)? (prompt|model) length|prompt exceeds max|model token limit|reduce the length|range of input length|too many tokens(?!, please)|"code":5021/i;
const FUMBLED = /"(tool_use|json_validate|output_parse)_failed"/;
const MODERATED = /content_(filter|policy)|moderation|flagged/i;
const NO_CREDIT = /spend_limit_reached|insufficient_quota|credit balance/i;
const BAD_KEY = /api key not valid|(invalid|incorrect|valid)[ _]api[ _]key/i;

const STATUS_OF_TYPE: Record<string, number> = {
  invalid_request_error: 400,
  authentication_error: 401,
  billing_error: 402,
  permission_error: 403,
  not_found_error: 404,
  request_too_large: 413,
  rate_limit_error: 429,
  api_error: 500,
  server_error: 500,
};

/** Text from outside, made fit for an error: without keys, and short. */
export function quote({ secrets }: Pick<Connection, "secrets">, text: string): string {
  // Anything shorter is a placeholder for a server that wants no key.
  for (const secret of secrets) if (secret.length >= 4) text = text.replaceAll(secret, "[redacted]");
  // A user's own client may hold a key that we never see.
  text = text.replace(/\b(sk-|Bearer )[\w*.~+/=-]{8,}/g, "[redacted]");
  return text.replace(/\s+/g, " ").trim().slice(0, 500).replace(/\.$/, "").toWellFormed();
}

export function serverFailure(
  connection: Pick<Connection, "model" | "secrets">,
  { status, headers, body, retryable: advised }: ServerError,
): SeleError {
  const error = unwrap(body);
  const whole = JSON.stringify(error);
  // OpenRouter says only that a provider failed, and puts that provider's words here.
  const { raw = "" } = Object(error.metadata);
  const words = typeof error.message === "string" ? `${error.message} ${messageOf(raw)}` : whole;
  const said = quote(connection, words) || "no reason given";
  const { code, retryable, rejected, remedy } = diagnose(status ?? statusOf(error), whole);
  const advice = headers?.get("x-should-retry");
  return new SeleError(
    code,
    `${connection.model} failed${status ? ` (${status})` : ""}: ${said}. ${remedy}`,
    {
      retryable: advice ? advice === "true" : !NO_CREDIT.test(whole) && (advised ?? retryable),
      retryAfter: retryAfter(headers, whole),
      rejected,
      // Raw JSON or a web page would tell a person nothing.
      reason: /^\s*([{[<]|$)/.test(String(error.message ?? ""))
        ? undefined
        : quote(connection, String(error.message)),
      // Never the original, which may hold the key.
      cause: Object.assign(new Error(said), { status, requestId: headers?.get("request-id") ?? undefined }),
    },
  );
}

/** Errors come as `{ error }`, `{ errors: [] }`, a bare object or plain text, and from Gemini inside an array. */
function unwrap(body: unknown): JsonObject {
  if (Array.isArray(body)) return unwrap(body[0]);
  if (!isObject(body)) return { message: String(body ?? "") };
  const inner = body.error ?? body.errors ?? Object(body.response).error;
  return inner ? unwrap(inner) : body;
}

/** The status that an error inside a stream stands for. One of an unknown kind is taken for an outage. */
function statusOf({ code, type }: JsonObject): number {
  return /^[45]\d\d$/.test(String(code)) ? Number(code) : (STATUS_OF_TYPE[String(type)] ?? 503);
}

interface Diagnosis extends SeleErrorOptions {
  code: ErrorCode;
  remedy: string;
}

function diagnose(status: number, error: string): Diagnosis {
  // These two come first, since they quote the model's or the user's words, which may be any.
  if (FUMBLED.test(error)) return { code: "model_error", retryable: true, remedy: "Resume to ask again." };
  if ((status === 400 || status === 403) && MODERATED.test(error)) {
    return { code: "model_refused", rejected: true, remedy: "Reword the message." };
  }
  if (status === 402 || NO_CREDIT.test(error)) {
    return { code: "rate_limited", remedy: "Add credit to the account, or raise its spending limit." };
  }
  if (status === 429) {
    return { code: "rate_limited", retryable: true, remedy: "Wait and resume, or run fewer agents at once." };
  }
  if (status === 401 || status === 403 || BAD_KEY.test(error)) {
    return { code: "model_auth", remedy: "Check `apiKey`, and that it may use this model." };
  }
  if (status === 413 || OVERFLOW.test(error)) {
    const remedy = "Send less, or set `contextWindow` so that compaction starts in time.";
    return { code: "context_overflow", rejected: true, remedy };
  }
  // The history refers to something that the server stored, and has since dropped.
  if (status === 404 && /\bitem\b|"param":"input/i.test(error))
    return { code: "model_error", rejected: true, remedy: "Do not have the provider `store` replies." };
  if (status === 404 || status === 405)
    return { code: "model_error", remedy: "Check `model` and `baseURL`." };
  if (status === 408 || status === 409 || status >= 500) {
    // llama.cpp answers 500 to an image that it cannot read, or a history that its template refuses.
    const rejected = status === 500 && !/overload/i.test(error);
    const remedy = "The fault is the server's: resume later, or add a `fallback` model.";
    return { code: "model_error", retryable: true, rejected, remedy };
  }
  const remedy = "Check that the model supports this input and these `options`.";
  return { code: "model_error", rejected: true, remedy };
}

function retryAfter(headers: Headers | undefined, error: string): number | undefined {
  const value = headers?.get("retry-after") ?? "";
  const waits = [
    Number.parseFloat(headers?.get("retry-after-ms") ?? ""),
    Number.parseFloat(value) * 1000,
    Date.parse(value) - Date.now(),
    // Gemini gives the wait in the body.
    Number(/retryDelay\W+(\d[\d.]*)s/.exec(error)?.[1]) * 1000,
  ];
  return waits.find((wait) => wait >= 0);
}

/** A request that got no answer, or only part of one. */
export function networkFailure(connection: Connection, error: unknown, started: boolean): SeleError {
  const inner = (error as Error | undefined)?.cause;
  const said = quote(connection, messageOf(error) + (inner ? ` (${messageOf(inner)})` : ""));
  const { model, url } = connection;
  const message = started
    ? `The reply from ${model} broke off: ${said}. Resume to ask again.`
    : `Could not reach ${url.origin}: ${said}. Check \`baseURL\` and that the server is running. ` +
      "In a browser, the server must also allow this page's origin (CORS).";
  return new SeleError("model_unreachable", message, { retryable: true, cause: new Error(said) });
}

/** One of the provider's own tools waits for an answer that no adapter can give. */
export const unanswerable = (model: string, what: string): SeleError =>
  new SeleError(
    "invalid_config",
    `${model} is waiting for an answer to its ${what}, which Sele cannot give, so that call did not run. ` +
      'Give the agent that tool itself, with mcpTools() and `interruptOn` for an MCP server, or set require_approval: "never".',
  );
