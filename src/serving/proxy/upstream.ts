// The provider's side of the proxy: a request with the server's key, and an answer that does not show it.

import { ignore } from "../../kernel/base/async.ts";
import { SeleError } from "../../kernel/base/errors.ts";
import type { Fields } from "../http/fields.ts";
import { type Api, CHAT, MESSAGES } from "./apis.ts";
import type { Meter } from "./meter.ts";

export interface UpstreamOptions {
  /** The provider's address, as its adapter takes it: `https://api.anthropic.com`, `https://api.openai.com/v1`. */
  baseURL: string;
  apiKey?: string;
  /** Sent upstream with every request. Of the client's headers, only `anthropic-version` is. */
  headers?: Record<string, string>;
  fetch?: (url: string, init: RequestInit) => Promise<Response>;
}

const ANTHROPIC_VERSION = "2026-10-21";
/** What an adapter needs to know when to try again. */
const PASSED_BACK = ["retry-after", "retry-after-ms", "x-should-retry", "request-id"];

/** The proxy adds two parameters to a chat completion. A server that minds one names this in its refusal. */
const CHAT_CHANGES: Record<string, (body: Fields) => Fields> = {
  max_completion_tokens: ({ max_tokens, ...body }) => ({ ...body, max_completion_tokens: max_tokens }),
  stream_options: ({ stream_options: _, ...body }) => body,
};

export class Upstream {
  readonly #options: UpstreamOptions;
  readonly #secrets: string[];
  /** The changes with which each model's requests have got through. */
  readonly #learnt = new Map<unknown, string[]>();

  constructor(options: UpstreamOptions) {
    const { apiKey = "", headers = {}, baseURL } = options;
    const named = [...Object.entries(headers), ...new URL(baseURL).searchParams];
    const others = named.flatMap(([name, value]) => (/auth|key|token|secret/i.test(name) ? value : []));
    this.#options = options;
    // Anything shorter is a placeholder for a server that wants no key.
    this.#secrets = [apiKey, ...others]
      .map((secret) => secret.replace(/^(Bearer|Basic) /i, "").trim())
      .filter(({ length }) => length >= 4);
  }

  async call(api: Api, body: Fields, client: Headers, signal: AbortSignal): Promise<Response> {
    const changes = [...(this.#learnt.get(body.model) ?? [])];
    for (;;) {
      const changed = changes.reduce((sent, name) => CHAT_CHANGES[name]?.(sent) ?? sent, body);
      const response = await this.#post(api, api === CHAT ? changed : body, client, signal);
      if (response.ok) this.#learnt.set(body.model, changes);
      if (api !== CHAT || ![400, 422].includes(response.status)) return response;
      const refusal = await response.text();
      const next = Object.keys(CHAT_CHANGES).find(
        (name) => refusal.includes(name) && !changes.includes(name),
      );
      if (!next) return new Response(refusal, response);
      changes.push(next);
    }
  }

  async #post(api: Api, body: Fields, client: Headers, signal: AbortSignal): Promise<Response> {
    const { baseURL, apiKey, headers: own, fetch: send = fetch } = this.#options;
    const url = new URL(baseURL);
    url.pathname = url.pathname.replace(api === MESSAGES ? /(\/v1)?\/*$/ : /\/*$/, api.path);
    const version = /^\d{4}-\d\d-\d\d$/.exec(client.get("anthropic-version") ?? "")?.[0];
    const headers = {
      "content-type": "application/json",
      ...(apiKey && { authorization: `Bearer ${apiKey.trim()}` }),
      ...(api === MESSAGES && { "anthropic-version": version ?? ANTHROPIC_VERSION }),
      ...Object.fromEntries(Object.entries(own ?? {}).map(([name, value]) => [name.toLowerCase(), value])),
    };
    try {
      // A redirect would take the key with it.
      const init = {
        method: "POST",
        headers,
        body: JSON.stringify(body),
        signal,
        redirect: "manual",
      } as const;
      return await send(url.href, init);
    } catch (error) {
      throw new SeleError("server_unreachable", this.#hide(`Could not reach ${url.origin}: ${error}`));
    }
  }

  #hide(text: string): string {
    return this.#secrets.reduce((shown, secret) => shown.replaceAll(secret, "[redacted]"), text);
  }

  /** The response for the client. `onEnd` is called once, when it has been passed on, broke off or was cancelled. */
  passBack(response: Response, meter: Meter, onEnd: () => void): Response {
    const streams = Boolean(response.headers.get("content-type")?.startsWith("text/event-stream"));
    const headers = new Headers({
      "content-type": streams ? "text/event-stream" : "application/json",
      "cache-control": "no-store, no-transform",
      "x-accel-buffering": "no",
      "x-content-type-options": "nosniff",
      "access-control-expose-headers": PASSED_BACK.join(),
    });
    for (const name of PASSED_BACK) {
      const value = response.headers.get(name);
      if (value) headers.set(name, this.#hide(value));
    }

    const reader = (response.body ?? new Blob([]).stream()).pipeThrough(new TextDecoderStream()).getReader();
    let held = "";
    /** A stream goes on in whole lines and anything else whole, so that a key cannot lie across two pieces. */
    const nextPiece = async (): Promise<string> => {
      for (;;) {
        const { done, value = "" } = await reader.read();
        const end = streams ? value.lastIndexOf("\n") + 1 : 0;
        if (!done && !end) held += value;
        else {
          const piece = held + value.slice(0, end);
          held = value.slice(end);
          return piece;
        }
      }
    };
    const body = new ReadableStream<Uint8Array>({
      pull: async (controller) => {
        const piece = await nextPiece().catch(() => {
          onEnd();
          throw new Error("The provider's reply broke off.");
        });
        if (!piece) {
          onEnd();
          return controller.close();
        }
        for (const json of streams ? (piece.match(/(?<=^data:).*/gm) ?? []) : [piece]) meter.read(json);
        controller.enqueue(new TextEncoder().encode(this.#hide(piece)));
      },
      cancel() {
        onEnd();
        reader.cancel().catch(ignore);
      },
    });
    return new Response(body, { status: response.status, headers });
  }
}
