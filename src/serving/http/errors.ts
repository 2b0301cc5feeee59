// Error responses, and how much of a failure a client is told.

import { type ErrorCode, type Failure, SeleError } from "../../kernel/base/errors.ts";

/** Hears of the failures that are the server's, in full. */
export type OnError = (error: unknown) => void;

/** The failures that are about the request. Only these keep their message on the way out. */
const CALLERS_FAULT: Partial<Record<ErrorCode, number>> = {
  invalid_input: 400,
  invalid_decision: 400,
  invalid_path: 400,
  unsupported_format: 400,
  unauthorized: 401,
  read_only: 403,
  forbidden: 403,
  blocked: 422,
  inbox_full: 409,
  route_not_found: 404,
  file_not_found: 404,
  thread_not_found: 404,
  thread_busy: 409,
  thread_exists: 409,
  nothing_to_resume: 409,
  not_running: 409,
  replay_mismatch: 409,
  file_conflict: 409,
  request_too_large: 413,
  file_too_large: 413,
  time_limit: 503,
};

/** What a client may know. A provider's or a database's own words may quote a key, an address or a query. */
export function publicFailure(error: unknown): Failure {
  return conceal(error instanceof SeleError ? error : { code: "server_error", message: "" });
}

export function conceal({ code, message }: Failure): Failure {
  if (CALLERS_FAULT[code]) return { code, message };
  return { code, message: `The agent failed with ${code}. The details stay on the server.` };
}

/** An event or a state, with its errors concealed. A recorded request is left out, since it holds the prompt. */
export function publicView<T extends object>(value: T): T {
  const { error, retry, request } = value as {
    error?: Failure;
    retry?: { error?: Failure };
    request?: object;
  };
  if (request) return publicView({ ...value, request: undefined });
  const shown = error ? { ...value, error: conceal(error) } : value;
  return retry?.error ? { ...shown, retry: publicView(retry) } : shown;
}

export function report(error: unknown, onError: OnError = console.error): void {
  if (!CALLERS_FAULT[publicFailure(error).code]) onError(error);
}

export const json = (body: unknown, status = 200): Response =>
  Response.json(body, { status, headers: { "cache-control": "no-store" } });

export function errorResponse(error: unknown, onError?: OnError): Response {
  report(error, onError);
  const failure = publicFailure(error);
  return json(
    { error: failure },
    CALLERS_FAULT[failure.code] ?? (failure.code === "server_unreachable" ? 503 : 500),
  );
}
