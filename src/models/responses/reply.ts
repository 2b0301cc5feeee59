// Reads the events of the Responses API. Deltas are only shown: the reply is built from whole items.
import type { Delta, Part, Reply, Usage } from "../../kernel/contracts/model.ts";
import { isBound } from "../binding.ts";
import { unusualId } from "../calls.ts";
import type { Connection } from "../connection.ts";
import type { ReplyReader } from "../exchange.ts";
import { serverFailure, unanswerable } from "../failures.ts";
import type { JsonObject } from "../json.ts";
import { inputDelta, issued, parseArguments } from "../parts.ts";

interface Piece {
  type?: string;
  text?: string;
  refusal?: string;
  annotations?: unknown[];
}

interface Item extends JsonObject {
  type: string;
  content?: Piece[] | null;
  summary?: Piece[] | null;
  call_id?: string;
  name?: string;
  arguments?: string;
}

interface Outcome {
  status?: string;
  output?: Item[] | null;
  error?: JsonObject | null;
  incomplete_details?: { reason?: string } | null;
  usage?: {
    input_tokens?: number;
    output_tokens?: number;
    input_tokens_details?: { cached_tokens?: number; cache_write_tokens?: number } | null;
  } | null;
}

interface StreamEvent {
  type?: string;
  output_index?: number;
  summary_index?: number;
  item?: Item;
  delta?: string;
  response?: Outcome;
}

/** Unknown events are skipped, and unknown items are kept whole. */
export function readReply(
  connection: Connection,
  issuer: string,
  onDelta: (delta: Delta) => void,
): ReplyReader {
  // By position, since some gateways give an item a new id in every event.
  const items = new Map<number | undefined, Item>();
  const callIndexes = new Map<number | undefined, number>();
  let outcome: Outcome | undefined;

  return {
    usage: () => outcome && toUsage(outcome),

    read(event: StreamEvent) {
      const { type, output_index: at, item, delta: text = "", response } = event;
      switch (type) {
        case "response.output_item.added":
        case "response.output_item.done":
          if (item) items.set(at, item);
          if (item?.type === "function_call" && !callIndexes.has(at)) callIndexes.set(at, callIndexes.size);
          break;
        case "response.output_text.delta":
          onDelta({ type: "text", text });
          break;
        case "response.reasoning_summary_part.added":
          if (event.summary_index) onDelta({ type: "reasoning", text: "\n\n" });
          break;
        case "response.reasoning_summary_text.delta":
        case "response.reasoning_text.delta":
          onDelta({ type: "reasoning", text });
          break;
        case "response.function_call_arguments.delta": {
          const { name = "", call_id } = items.get(at) ?? {};
          onDelta(inputDelta(name, text, call_id, callIndexes.get(at)));
          break;
        }
        case "error":
          throw serverFailure(connection, { body: typed(event as JsonObject) });
        case "response.failed":
          outcome = response;
          throw serverFailure(connection, { body: typed(response?.error ?? {}) });
        case "response.completed":
        case "response.incomplete":
          outcome = { status: type.slice("response.".length), ...response };
      }
      return outcome !== undefined;
    },

    finish(): Reply | undefined {
      if (outcome?.status !== "completed" && outcome?.status !== "incomplete") return undefined;
      // Some servers do not repeat the items at the end.
      const output = outcome.output?.length ? outcome.output : [...items.values()];
      const usage = toUsage(outcome);
      const refusal = output
        .flatMap((item) => (item.type === "message" && item.content) || [])
        .find((piece) => piece.type === "refusal");
      if (refusal || outcome.incomplete_details?.reason === "content_filter") {
        onDelta({ type: "reset" });
        return { content: [], stop: "refusal", refusal: refusal?.refusal || undefined, usage };
      }
      const waiting = outcome.status === "completed" && waitingIn(output);
      if (waiting) throw unanswerable(connection.model, waiting.type);
      const content = output.flatMap((item) => toParts(item, issuer));
      return { content, stop: outcome.status === "incomplete" ? "length" : "end", usage };
    },
  };
}

/** A hosted tool's request for an approval, or for work that the client must do. */
function waitingIn(output: Item[]): Item | undefined {
  // With a function call the turn goes on, and a hosted tool may only be waiting for its result.
  const goesOn = output.some(({ type }) => type === "function_call");
  const hasOutput = ({ call_id }: Item) =>
    output.some((item) => item.call_id === call_id && /_output$/.test(item.type));
  return output.find(
    (item) =>
      item.type === "mcp_approval_request" ||
      (!goesOn && item.call_id && /_call$/.test(item.type) && !hasOutput(item)),
  );
}

/** This API's failures have only a code, where other errors have a type. */
function typed(error: JsonObject): JsonObject {
  const code = String(error.code);
  if (code === "rate_limit_exceeded") return { ...error, type: "rate_limit_error" };
  const isInvalid = /invalid|image|unsupported|content|policy/.test(code);
  return { ...error, type: isInvalid ? "invalid_request_error" : code };
}

function toParts(item: Item, issuer: string): Part[] {
  switch (item.type) {
    case "message":
      return (item.content ?? []).flatMap(({ text, annotations }): Part[] => {
        // `phase` tells the model which of its messages were only commentary.
        const data = {
          ...(Boolean(item.phase) && { phase: item.phase }),
          ...(annotations?.length && { annotations }),
        };
        return text?.trim() ? [{ type: "text", text, ...issued(issuer, data) }] : [];
      });
    case "reasoning": {
      const { status: _, ...whole } = item;
      const pieces = item.summary?.length ? item.summary : (item.content ?? []);
      const text = pieces.map((piece) => piece.text).join("\n\n");
      // With only an id, it could not go back: the server has not kept what the id stands for.
      if (!item.encrypted_content && !item.content?.length) return text ? [{ type: "reasoning", text }] : [];
      return [{ type: "reasoning", text, ...issued(issuer, whole), unbound: !isBound(issuer, whole) }];
    }
    case "function_call": {
      const {
        type: _type,
        id: _id,
        status: _status,
        call_id: id = "",
        name = "",
        arguments: input,
        ...extra
      } = item;
      const data = issued(issuer, { ...extra, ...unusualId(id) });
      return [{ type: "tool-call", id, name, ...parseArguments(input ?? ""), ...data }];
    }
    default:
      return [{ type: "provider", ...issued(issuer, item) }];
  }
}

function toUsage({ usage }: Outcome): Usage | undefined {
  if (!usage) return undefined;
  return {
    inputTokens: usage.input_tokens ?? 0,
    outputTokens: usage.output_tokens ?? 0,
    cacheReadTokens: usage.input_tokens_details?.cached_tokens ?? 0,
    cacheWriteTokens: usage.input_tokens_details?.cache_write_tokens ?? 0,
  };
}
