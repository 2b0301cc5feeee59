// A strict stand-in for Anthropic's Messages API, on loopback. Its replies are scripted: no model is involved.
import { createServer, type IncomingHttpHeaders, type ServerResponse } from "node:http";
import type { AddressInfo } from "node:net";
import { json } from "node:stream/consumers";
import { checkRequest, type Json, prefixes, Rejection, sign } from "./messages-rules.ts";

export interface ScriptedReply {
  /** `""` gives a block with a signature and no text. */
  thinking?: string;
  /** Adds a `redacted_thinking` block. */
  redacted?: boolean;
  /** Raw blocks, such as a server tool's, sent before the text. */
  blocks?: Json[];
  text?: string;
  /** An `input` that is a string goes out as it is, so it can be broken JSON. */
  calls?: { name: string; input?: unknown; id?: string }[];
  /** A `stop_reason`. By default `tool_use` or `end_turn`. */
  stop?: string;
  /** As on the wire: `input_tokens`, `output_tokens`, `cache_read_input_tokens`… */
  usage?: Record<string, number>;
  /** Breaks the stream after its first delta: by a dropped socket, an early end, silence or an error event. */
  cut?: true | "end" | "silence" | "error";
  /** Answers with this HTTP error instead, worded by `message`. */
  status?: number;
  message?: string;
  headers?: Record<string, string>;
}

export interface MessagesApi {
  /** The `baseURL`. */
  url: string;
  /** Every request body, the rejected ones too. */
  requests: Json[];
  /** The headers of each of `requests`. */
  headers: IncomingHttpHeaders[];
  /** Why requests were refused. Tests expect this to stay empty. */
  rejections: string[];
  close(): Promise<void>;
}

const ERROR_TYPES: Record<number, string> = {
  400: "invalid_request_error",
  401: "authentication_error",
  403: "permission_error",
  404: "not_found_error",
  413: "request_too_large",
  429: "rate_limit_error",
  529: "overloaded_error",
};

const errorBody = (status: number, message = "Scripted failure") => ({
  type: "error",
  error: { type: ERROR_TYPES[status] ?? "api_error", message },
});

function fail(response: ServerResponse, status: number, message?: string, headers = {}) {
  response.writeHead(status, { "content-type": "application/json", ...headers });
  response.end(JSON.stringify(errorBody(status, message)));
}

const frame = (event: Json) => `event: ${event.type}\ndata: ${JSON.stringify(event)}\n\n`;

/** Text in up to three pieces. */
function deltas(type: string, field: string, text: string): Json[] {
  const characters = [...text];
  const size = Math.ceil(characters.length / 3);
  return [0, 1, 2]
    .map((piece) => ({ type, [field]: characters.slice(piece * size, (piece + 1) * size).join("") }))
    .filter((delta) => delta[field]);
}

function eventsOf(reply: ScriptedReply, body: Json, prefix: string, nextId: () => string): Json[] {
  const blocks: [start: Json, deltas: Json[]][] = [];
  if (reply.thinking !== undefined) {
    const signature = { type: "signature_delta", signature: sign(prefix, reply.thinking) };
    const thoughts = deltas("thinking_delta", "thinking", reply.thinking);
    blocks.push([{ type: "thinking", thinking: "", signature: "" }, [...thoughts, signature]]);
  }
  if (reply.redacted) blocks.push([{ type: "redacted_thinking", data: sign(prefix, "") }, []]);
  for (const block of reply.blocks ?? []) blocks.push([block, []]);
  if (reply.text !== undefined) {
    blocks.push([{ type: "text", text: "" }, deltas("text_delta", "text", reply.text)]);
  }
  for (const { name, input = {}, id = nextId() } of reply.calls ?? []) {
    const text = typeof input === "string" ? input : JSON.stringify(input);
    blocks.push([
      { type: "tool_use", id, name, input: {} },
      deltas("input_json_delta", "partial_json", text),
    ]);
  }

  const tokens = (value: unknown) => Math.ceil(JSON.stringify(value).length / 4);
  const usage = { input_tokens: tokens(body), output_tokens: tokens(reply), ...reply.usage };
  const message = { id: "msg_1", type: "message", role: "assistant", model: body.model, content: [] };
  const stop_reason = reply.stop ?? (reply.calls?.length ? "tool_use" : "end_turn");
  return [
    { type: "message_start", message: { ...message, usage: { ...usage, output_tokens: 1 } } },
    { type: "ping" },
    ...blocks.flatMap(([content_block, pieces], index) => [
      { type: "content_block_start", index, content_block },
      ...pieces.map((delta) => ({ type: "content_block_delta", index, delta })),
      { type: "content_block_stop", index },
    ]),
    { type: "message_delta", delta: { stop_reason }, usage: { output_tokens: usage.output_tokens } },
    { type: "message_stop" },
  ];
}

function stream(response: ServerResponse, events: Json[], cut: ScriptedReply["cut"]) {
  const firstDelta = events.findIndex((event) => event.type === "content_block_delta");
  const text = (cut ? events.slice(0, Math.max(firstDelta + 1, 2)) : events).map(frame).join("");
  response.writeHead(200, { "content-type": "text/event-stream" });
  // The pause lets the client read what was sent before the socket goes.
  if (cut === true) response.write(text, () => setTimeout(() => response.destroy(), 20));
  else if (cut === "silence") response.write(text);
  else response.end(cut === "error" ? text + frame(errorBody(529, "Overloaded")) : text);
}

/** Starts the stand-in. `respond` scripts the reply to each request that passes the API's rules. */
export async function startMessagesApi(
  respond: (body: Json) => ScriptedReply | Promise<ScriptedReply>,
): Promise<MessagesApi> {
  const seen: Omit<MessagesApi, "url" | "close"> = { requests: [], headers: [], rejections: [] };
  const paused = new Set<string>();
  let calls = 0;

  const server = createServer(async (request, response) => {
    response.setHeader("access-control-allow-origin", "*");
    response.setHeader(
      "access-control-allow-headers",
      request.headers["access-control-request-headers"] ?? "*",
    );
    response.setHeader("access-control-expose-headers", "*");
    if (request.method === "OPTIONS") return void response.writeHead(204).end();
    if (request.method !== "POST" || request.url?.split("?")[0] !== "/v1/messages") {
      return fail(response, 404, "Not found");
    }
    // A client that goes away in mid-request has broken no rule.
    const body: Json = await json(request).catch(() => undefined);
    if (!body) return fail(response, 400, "The body is not valid JSON");
    seen.requests.push(body);
    seen.headers.push(request.headers);
    try {
      if (!request.headers["anthropic-version"]) throw new Rejection("anthropic-version: header is required");
      if (request.headers.origin && !request.headers["anthropic-dangerous-direct-browser-access"]) {
        throw new Rejection("CORS requests must set anthropic-dangerous-direct-browser-access");
      }
      checkRequest(body, paused);
      const reply = await respond(body);
      if (reply.status) return fail(response, reply.status, reply.message, reply.headers);
      const prefix = prefixes(body).at(-1) as string;
      if (reply.stop === "pause_turn") paused.add(prefix);
      const events = eventsOf(reply, body, prefix, () => `toolu_${++calls}`);
      stream(response, events, reply.cut);
    } catch (error) {
      // A script that throws is listed too, so that the test fails with its reason and is not retried.
      const message = error instanceof Rejection ? error.message : `The stand-in failed: ${error}`;
      seen.rejections.push(message);
      fail(response, 400, message);
    }
  });

  await new Promise<void>((resolve) => server.listen(0, "127.0.0.1", resolve));
  return {
    ...seen,
    url: `http://127.0.0.1:${(server.address() as AddressInfo).port}`,
    close: () =>
      new Promise((resolve) => {
        server.close(() => resolve());
        server.closeAllConnections();
      }),
  };
}
