// The options that every adapter takes, checked, and the request that they lead to.
import { misconfigured } from "../kernel/base/checks.ts";
import type { Price } from "../kernel/contracts/model.ts";

/** What every adapter takes. */
export interface ConnectionOptions {
  apiKey?: string;
  /** In a browser, this may be a path on the page's own origin. */
  baseURL?: string;
  fetch?: (url: string, init: RequestInit) => Promise<Response>;
  /** Sent with every request. */
  headers?: Record<string, string>;
  /** In tokens. */
  contextWindow?: number;
  /** The most tokens in one reply, thinking included. */
  maxTokens?: number;
  /** The media types that the model takes, such as `image/*`. By default JPEG, PNG, GIF, WebP and PDF. Text always goes. */
  accepts?: readonly string[];
  /** What a million tokens cost. With it, a run's cost is counted. */
  price?: Price;
  /** How long the server may stay silent, in milliseconds. Five minutes by default; `Infinity` lifts it. */
  idleTimeout?: number;
  /** The provider's own parameters, merged into each request body. `tools` are added to the agent's. */
  options?: Record<string, unknown>;
}

export const CONNECTION_OPTIONS = [
  "apiKey",
  "baseURL",
  "fetch",
  "headers",
  "contextWindow",
  "maxTokens",
  "accepts",
  "price",
  "idleTimeout",
  "options",
] as const;

/** Checked options: where requests go, and what must not show when they fail. */
export interface Connection {
  model: string;
  url: URL;
  apiKey?: string;
  headers: Record<string, string>;
  secrets: string[];
  idleTimeout: number;
  fetch(url: string, init: RequestInit): Promise<Response>;
}

export const IDLE_TIMEOUT = 300_000;

export function checkNumbers(options: ConnectionOptions): void {
  for (const name of ["contextWindow", "maxTokens", "idleTimeout"] as const) {
    const value = options[name];
    if (value !== undefined && !(typeof value === "number" && value > 0)) {
      throw misconfigured(`Set \`${name}\` to a number above 0, or leave it out.`);
    }
  }
  const { price } = options;
  if (
    price &&
    ![price.input, price.output, price.cacheRead ?? 0, price.cacheWrite ?? 0].every(
      (amount) => Number.isFinite(amount) && amount >= 0,
    )
  ) {
    throw misconfigured("Set `price` to { input, output }, or leave it out.");
  }
}

export function connect(model: string, defaultURL: string, options: ConnectionOptions): Connection {
  if (typeof model !== "string" || !model.trim()) {
    throw misconfigured("Set `model` to the name that the server knows the model by.");
  }
  checkNumbers(options);

  const apiKey = headerValue("`apiKey`", options.apiKey ?? "") || undefined;
  const headers: Record<string, string> = {};
  for (const [name, value] of Object.entries(options.headers ?? {})) {
    if (!/^[\w.-]+$/.test(name))
      throw misconfigured("Use only letters, digits and - in the names of `headers`.");
    headers[name.toLowerCase()] = headerValue(`The header ${name}`, value);
  }
  const url = parseURL(options.baseURL || defaultURL);
  const secrets = [...Object.entries(headers), ...url.searchParams]
    .filter(([name]) => /auth|key|token|secret|cookie/i.test(name))
    .map(([, value]) => value.replace(/^(Bearer|Basic) /i, ""));
  if (apiKey) secrets.push(apiKey);

  // Called as a plain function: workerd and browsers refuse a `fetch` that has another `this`.
  const { fetch: ownFetch, idleTimeout = IDLE_TIMEOUT } = options;
  return {
    model,
    url,
    apiKey,
    headers,
    secrets,
    idleTimeout,
    fetch: (...args) => (ownFetch ?? fetch)(...args),
  };
}

/** Checked here, since `fetch` would quote a bad value in its error. */
function headerValue(what: string, value: unknown): string {
  if (typeof value === "string" && /^[ -~]*$/.test(value.trim())) return value.trim();
  throw misconfigured(`${what} must be a string of plain ASCII on one line. Copy it again from its source.`);
}

function parseURL(baseURL: string): URL {
  const page = baseURL.startsWith("/") ? globalThis.location?.href : undefined;
  const url = URL.canParse(baseURL, page) ? new URL(baseURL, page) : undefined;
  if (!url || !/^https?:$/.test(url.protocol)) {
    throw misconfigured("Set `baseURL` to a full address that starts with http:// or https://.");
  }
  if (url.username || url.password) {
    throw misconfigured("Move the user and password from `baseURL` to an authorization header in `headers`.");
  }
  return url;
}

/** Posts JSON to `path` under the base URL. */
export function post(
  { url, apiKey, headers, fetch }: Connection,
  path: string,
  init: { body: unknown; signal: AbortSignal; headers?: Record<string, string> },
): Promise<Response> {
  return fetch(`${url.origin}${url.pathname.replace(/\/+$/, "")}${path}${url.search}`, {
    method: "POST",
    headers: {
      "content-type": "application/json",
      ...(apiKey && { authorization: `Bearer ${apiKey}` }),
      ...init.headers,
      ...headers,
    },
    body: JSON.stringify(init.body),
    signal: init.signal,
  });
}
