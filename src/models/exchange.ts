// One attempt at a streamed reply: sending, reading its events, and noticing silence.
import { createParser } from "eventsource-parser";
import { messageOf, SeleError } from "../kernel/base/errors.ts";
import type { OnDelta, Reply, Usage } from "../kernel/contracts/model.ts";
import type { Connection } from "./connection.ts";
import { networkFailure, quote, serverFailure } from "./failures.ts";
import { isObject, type JsonObject, parseJson } from "./json.ts";
import { withThinkTags } from "./think-tags.ts";

/** Builds one reply from a provider's events. */
export interface ReplyReader {
  /** Returns true for the last event. */
  read(event: JsonObject): boolean;
  /** `ended` is false if the stream just stopped. Gives nothing if the reply is then incomplete. */
  finish(ended: boolean): Reply | undefined;
  /** The tokens that the server has reported so far. */
  usage(): Usage | undefined;
}

type Send = (signal: AbortSignal) => Promise<Response>;

// A longer delay makes `setTimeout` fire at once.
export const LONGEST_TIMER = 2 ** 31 - 1;

type Patience = Pick<Connection, "model" | "idleTimeout">;

/** One attempt at a reply that comes as server-sent events. */
export async function exchange(
  connection: Connection,
  signal: AbortSignal,
  send: Send,
  readReply: (onDelta: OnDelta) => ReplyReader,
  onDelta: OnDelta,
): Promise<Reply> {
  let reader: ReplyReader | undefined;
  function discard(): void {
    const usage = reader?.usage();
    reader = undefined;
    if (usage) onDelta({ type: "usage", usage });
  }
  // The kernel does not wait for an attempt that it has aborted, so its tokens are reported at once.
  signal.addEventListener("abort", discard);
  try {
    return await withThinkTags(onDelta, (show) =>
      watched(connection, signal, (inner, alive) => {
        reader = readReply(show);
        return receive(connection, inner, send, reader, alive);
      }),
    );
  } catch (error) {
    discard();
    throw signal.aborted || error instanceof SeleError ? error : notAReply(connection, messageOf(error));
  } finally {
    signal.removeEventListener("abort", discard);
  }
}

/** Ends on abort, or when `work` has not called `alive` for too long, even if it ignores its signal. */
export async function watched(
  connection: Patience,
  signal: AbortSignal,
  work: (signal: AbortSignal, alive: () => void) => Promise<Reply>,
): Promise<Reply> {
  signal.throwIfAborted();
  const attempt = new AbortController();
  const stopped = new Promise<never>((_, reject) => {
    attempt.signal.addEventListener("abort", () => reject(attempt.signal.reason));
  });
  const abort = () => attempt.abort(signal.reason);
  signal.addEventListener("abort", abort);

  let timer: ReturnType<typeof setTimeout> | undefined;
  const alive = () => {
    clearTimeout(timer);
    if (attempt.signal.aborted || connection.idleTimeout > LONGEST_TIMER) return;
    timer = setTimeout(() => attempt.abort(silence(connection)), connection.idleTimeout);
  };

  try {
    alive();
    return await Promise.race([stopped, work(attempt.signal, alive)]);
  } finally {
    clearTimeout(timer);
    signal.removeEventListener("abort", abort);
  }
}

async function receive(
  connection: Connection,
  signal: AbortSignal,
  send: Send,
  reader: ReplyReader,
  alive: () => void,
): Promise<Reply> {
  const response = await send(signal).catch((error) => {
    throw error instanceof SeleError ? error : networkFailure(connection, error, false);
  });
  if (!response.ok) {
    const text = await response.text().catch(() => "");
    const { status, headers } = response;
    throw serverFailure(connection, { status, headers, body: parseJson(text) ?? text });
  }

  let ended = false;
  for await (const data of payloads(connection, response, signal, alive)) {
    signal.throwIfAborted();
    ended = data === "[DONE]" || reader.read(parseEvent(connection, data));
    if (ended) break;
  }
  signal.throwIfAborted();
  const reply = reader.finish(ended);
  if (!reply) throw networkFailure(connection, "the stream ended early", true);
  return reply;
}

/** The data of each server-sent event. Any bytes count as life, pings and comments too. */
async function* payloads(
  connection: Connection,
  response: Response,
  signal: AbortSignal,
  alive: () => void,
): AsyncGenerator<string> {
  const body = response.body?.getReader();
  if (!body) return;
  const close = () => void body.cancel().catch(() => {});
  signal.addEventListener("abort", close);

  const queue: string[] = [];
  const parser = createParser({ onEvent: ({ data }) => data.trim() && queue.push(data.trim()) });
  const decoder = new TextDecoder();
  let opening = "";
  try {
    while (!signal.aborted) {
      alive();
      const { done, value } = await body.read().catch((error) => {
        throw networkFailure(connection, error, true);
      });
      // Some servers leave out the blank line after their last event.
      const text = done ? "\n\n" : decoder.decode(value, { stream: true });
      if (opening.length < 4096) opening += text;
      parser.feed(text);
      yield* queue.splice(0);
      if (done) break;
    }
  } finally {
    close();
  }

  // JSON or a web page, where events should have been.
  if (/^\s*[{[<]/.test(opening)) {
    const json = parseJson(opening);
    throw isObject(json) && json.error
      ? serverFailure(connection, { body: json })
      : notAReply(connection, opening);
  }
}

function parseEvent(connection: Connection, data: string): JsonObject {
  const parsed = parseJson(data);
  const event = Array.isArray(parsed) ? parsed[0] : parsed;
  if (!isObject(event)) throw networkFailure(connection, "an event was not whole JSON", true);
  if (event.error) throw serverFailure(connection, { body: event });
  return event;
}

const silence = ({ model, idleTimeout }: Patience) =>
  new SeleError(
    "model_timeout",
    `${model} sent nothing for ${idleTimeout / 1000} s. Resume to ask again; if it is just slow, raise \`idleTimeout\`.`,
    { retryable: true },
  );

const notAReply = (connection: Connection, what: string) =>
  new SeleError(
    "model_error",
    `${connection.url.origin} did not stream a model's reply: ${quote(connection, what)}. Check \`baseURL\`.`,
  );
