// How the client makes a request, and tries it again.

import { coded, type Failure, SeleError } from "../../kernel/base/errors.ts";

export interface ConnectOptions {
  /** Sent with every request. A function is asked each time, and so can renew a token. */
  headers?: HeadersInit | (() => HeadersInit | Promise<HeadersInit>);
  /** `include` sends cookies to another origin. */
  credentials?: RequestCredentials;
  fetch?: (url: string, init: RequestInit) => Promise<Response>;
  /** How long a call keeps trying to reach a server that has gone away, in milliseconds. Default 60,000. */
  retryFor?: number;
  /** Watches an idle thread over a WebSocket if the server offers one. Default true, unless `fetch` is given. */
  webSocket?: boolean;
}

export interface Call {
  method?: string;
  json?: unknown;
  body?: BodyInit;
  headers?: Record<string, string>;
  signal?: AbortSignal;
}

/** A server that has never answered is more likely a wrong URL than a restart. */
const FIRST_CONTACT = 500;
const MAX_DELAY = 5000;

export const isUnreachable = (error: unknown): boolean => (error as SeleError).code === "server_unreachable";

/** Requests to one handler, with its errors as `SeleError`s. */
export class Transport {
  readonly #url: string;
  readonly #options: ConnectOptions;
  #reached = false;

  constructor(url: string | URL, options: ConnectOptions) {
    this.#url = String(url).replace(/\/+$/, "");
    this.#options = options;
  }

  /** One attempt. A connection that breaks while `read` has the body is a `server_unreachable` error too. */
  async send<T>(path: string, call: Call, read: (response: Response) => Promise<T>): Promise<T> {
    const { fetch: send = fetch, headers: given, credentials } = this.#options;
    const { method, json, signal } = call;
    const headers = new Headers(typeof given === "function" ? await given() : given);
    for (const [name, value] of Object.entries(call.headers ?? {})) headers.set(name, value);
    if (json !== undefined) headers.set("content-type", "application/json");
    const body = json === undefined ? call.body : toJson(json);

    try {
      const init = { method, headers, body, signal, credentials };
      const duplex = body instanceof ReadableStream && { duplex: "half" };
      const response = await send(this.#url + path, { ...init, ...duplex });
      if (!response.ok) throw await this.#errorIn(response);
      this.#reached = true;
      return await read(response);
    } catch (error) {
      throw coded(
        error,
        "server_unreachable",
        `Could not reach ${this.#url} (is it up, and does its cors allow this page?)`,
      );
    }
  }

  /** Someone's own `fetch` may not go where the URL says, and a socket would. */
  get takesSockets(): boolean {
    return (this.#options.webSocket ?? !this.#options.fetch) && typeof WebSocket === "function";
  }

  socketUrl(path: string): string {
    return new URL(this.#url + path, globalThis.location?.href).href.replace(/^http/, "ws");
  }

  /** Repeats `attempt` while the server is away. */
  async retry<T>(attempt: (again: boolean) => Promise<T>): Promise<T> {
    let since: number | undefined;
    for (let failures = 0; ; failures++) {
      try {
        return await attempt(failures > 0);
      } catch (error) {
        since ??= Date.now();
        if (!isUnreachable(error) || this.isOverdue(since)) throw error;
        await backOff(failures);
      }
    }
  }

  /** Whether an outage that began at `since` has lasted too long to keep quiet about. */
  isOverdue(since: number): boolean {
    const { retryFor = 60_000 } = this.#options;
    return Date.now() - since >= (this.#reached ? retryFor : Math.min(retryFor, FIRST_CONTACT));
  }

  async #errorIn(response: Response): Promise<SeleError> {
    const { status } = response;
    const failure = ((await response.json().catch(() => null)) as { error?: Failure } | null)?.error;
    if (typeof failure?.code === "string") return new SeleError(failure.code, failure.message);
    // The answer is not the handler's, but that of something in front of it.
    const message = `${this.#url} answered with HTTP ${status}.`;
    if (status >= 500 || status === 408 || status === 429)
      return new SeleError("server_unreachable", message);
    if (status === 401 || status === 403) return new SeleError("unauthorized", message);
    if (status === 413) return new SeleError("request_too_large", message);
    return new SeleError("route_not_found", `${message} Is a handler mounted there?`);
  }
}

export async function readAnswer<T>(response: Response): Promise<T> {
  if (response.status === 204) return undefined as T;
  expectType(response, "application/json");
  return response.json();
}

/** A site that serves its page for every path says 200 where no handler is. */
export function expectType(response: Response, type: string): void {
  if (response.headers.get("content-type")?.startsWith(type)) return;
  throw new SeleError(
    "route_not_found",
    `The server did not answer with ${type}. Is a handler mounted at this URL?`,
  );
}

function toJson(value: unknown): string {
  try {
    return JSON.stringify(value);
  } catch (error) {
    throw coded(error, "invalid_input", "Only JSON can be sent to the server");
  }
}

/** Waits longer after each failure, and unevenly, so that a restarted server's clients do not all come at once. */
export function backOff(failures: number, signal?: AbortSignal): Promise<void> {
  return new Promise((resolve) => {
    const timer = setTimeout(finish, Math.min(100 * 2 ** failures, MAX_DELAY) * (0.5 + Math.random() / 2));
    function finish() {
      clearTimeout(timer);
      signal?.removeEventListener("abort", finish);
      resolve();
    }
    signal?.addEventListener("abort", finish);
  });
}
