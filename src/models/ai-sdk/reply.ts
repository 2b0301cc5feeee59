// Reads the parts of an AI SDK stream into a reply.
import { toBase64 } from "../../kernel/base/bytes.ts";
import { SeleError } from "../../kernel/base/errors.ts";
import type {
  OnDelta,
  Part,
  ReasoningPart,
  Reply,
  TextPart,
  ToolCall,
  Usage,
} from "../../kernel/contracts/model.ts";
import { callsOf, hasContent, textOf, textPart } from "../../kernel/contracts/parts.ts";
import { isBound } from "../binding.ts";
import { unusualId } from "../calls.ts";
import { claudeStop, keptAtFallback, showAgain, workBeside } from "../claude.ts";
import { unanswerable } from "../failures.ts";
import type { JsonObject } from "../json.ts";
import { inputDelta, issued, ownData, parseArguments } from "../parts.ts";
import type { Finish, Metadata, StreamPart } from "./spec.ts";

/** The finish reasons of a reply that broke its schema, from Claude and from Gemini. */
const FUMBLED = /^(schema_enforcement_failed|malformed_function_call)$/i;

/** `signer` is the issuer of the reasoning. */
export function readReply(issuer: string, signer: string, onDelta: OnDelta) {
  let content: Part[] = [];
  /** The model that took over from one that declined. */
  let model: string | undefined;
  let needsApproval = false;
  /** The blocks that are still being written, by kind and id. */
  const open = new Map<string, Part>();

  function block<P extends Part>(key: string, fresh: P, metadata: Metadata = {}): P {
    const part = (open.get(key) ?? fresh) as P;
    if (part === fresh) content.push(part);
    open.set(key, part);
    // Metadata may come with any piece of a block. Reasoning is marked even without it, so that it goes back.
    if (Object.keys(metadata).length || (part === fresh && part.type === "reasoning")) {
      const from = part.type === "reasoning" ? signer : issuer;
      const own = ownData(from, part);
      const merged = { ...(own?.providerOptions as Metadata) };
      for (const [name, values] of Object.entries(metadata)) merged[name] = { ...merged[name], ...values };
      Object.assign(part, issued(from, { ...own, providerOptions: merged }));
      if (part.type === "reasoning") part.unbound = !isBound(issuer, merged);
    }
    return part;
  }

  /** Keeps what only the provider understands, in the form that it takes back. */
  const keep = (part: JsonObject, providerOptions?: Metadata) =>
    content.push({ type: "provider", ...issued(issuer, { ...part, providerOptions }) });

  /** A call that never completes keeps this error. */
  const call = (id: string, name: string, metadata?: Metadata) =>
    block<ToolCall>(
      `call ${id}`,
      { type: "tool-call", id, name, ...parseArguments("{"), ...issued(issuer, unusualId(id)) },
      metadata,
    );

  function read(part: StreamPart): void {
    const metadata = part.providerMetadata;
    switch (part.type) {
      case "text-start":
      case "text-delta":
      case "text-end":
      case "reasoning-start":
      case "reasoning-delta":
      case "reasoning-end": {
        const type = part.type.startsWith("text") ? "text" : "reasoning";
        const key = `${type} ${part.id}`;
        block<TextPart | ReasoningPart>(key, { type, text: "" }, metadata).text += part.delta ?? "";
        if (part.delta) onDelta({ type, text: part.delta });
        if (part.type.endsWith("end")) open.delete(key);
        break;
      }
      case "tool-input-start":
        if (!part.providerExecuted) call(part.id, part.toolName, metadata);
        break;
      case "tool-input-delta": {
        const draft = open.get(`call ${part.id}`) as ToolCall | undefined;
        if (!draft || !part.delta) break;
        const index = callsOf(content).indexOf(draft);
        onDelta(inputDelta(draft.name, part.delta, draft.id, index));
        break;
      }
      case "tool-call": {
        const { type, toolCallId, toolName, providerExecuted } = part;
        const { input, error } = exactArguments(part.input);
        if (providerExecuted) keep({ type, toolCallId, toolName, input, providerExecuted }, metadata);
        else Object.assign(call(toolCallId, toolName, metadata), { input, error });
        open.delete(`call ${toolCallId}`);
        break;
      }
      case "tool-result": {
        const { type, toolCallId, toolName, result, isError } = part;
        const output = { type: isError ? "error-json" : "json", value: result };
        if (!part.preliminary) keep({ type, toolCallId, toolName, output }, metadata);
        break;
      }
      case "custom":
        keep({ type: part.type, kind: part.kind }, metadata);
        if (part.kind !== "anthropic.fallback") break;
        content = keptAtFallback(content, (each) => ownData(issuer, each));
        model = Object(metadata?.anthropic?.to).model;
        open.clear();
        showAgain(content, onDelta);
        break;
      case "tool-approval-request":
        needsApproval = true;
        break;
      case "file":
      case "reasoning-file": {
        const { type, mediaType } = part;
        const source =
          typeof part.data === "string" || part.data instanceof Uint8Array ? { data: part.data } : part.data;
        const data = source.data instanceof Uint8Array ? toBase64(source.data) : source.data;
        if (data === undefined) content.push(textPart(`[A ${mediaType} file: ${source.url}]`));
        else if (type === "reasoning-file") keep({ type, mediaType, data: { type: "data", data } }, metadata);
        else block(`file ${content.length}`, { type, mediaType, data }, metadata);
      }
    }
  }

  /** Gives nothing if the reply is incomplete. */
  function finish({ finishReason, usage: counts, providerMetadata }: Finish): Reply | undefined {
    if (needsApproval) throw unanswerable(issuer, "request for approval");
    for (const work of workBeside(counts.raw?.iterations, ["message", "compaction"])) onDelta(work);
    const { unified, raw } =
      typeof finishReason === "string" ? { unified: finishReason, raw: finishReason } : finishReason;
    if (FUMBLED.test(raw ?? "")) {
      const message = `The model could not keep to the schema (${raw}). Resume to ask again, or simplify the schema.`;
      throw new SeleError("model_error", message, { retryable: true });
    }
    if (raw === "model_context_window_exceeded") {
      throw new SeleError(
        "context_overflow",
        "The reply ran past the context window. Compact the history sooner.",
      );
    }
    // Some providers finish a stream that merely stopped, and then have no reason to give.
    if (/^(error|interrupted|unknown)$/.test(unified) || (unified === "other" && !raw)) return undefined;
    const usage = toUsage(counts);
    if (unified === "content-filter") {
      onDelta({ type: "reset" });
      return { content: [], stop: "refusal", usage };
    }
    const stop = unified === "length" ? "length" : claudeStop(raw);
    // Code that is still running goes on only in its own container.
    const { id } = Object(providerMetadata?.anthropic?.container);
    if (id && (stop === "continue" || callsOf(content).length)) keep({ type: "container", id });
    return { content: withoutBlanks(content), stop, usage, ...(model && { model }) };
  }

  return { read, finish };
}

/** Some provider packages parse the arguments and print them again, so a long number may be rounded already. */
function exactArguments(text: string): Pick<ToolCall, "input" | "error"> {
  const parsed = parseArguments(text);
  let isDoubtful = false;
  JSON.stringify(parsed.input, (_, value) => {
    isDoubtful ||=
      Number.isInteger(value) && !Number.isSafeInteger(value) && /[1-9]\d{12,}[1-9]/.test(`${value}`);
    return value;
  });
  const error = "A number in the arguments is so long that it may have been rounded. Write it as a string.";
  return isDoubtful ? { input: {}, error } : parsed;
}

/** The space between two cited passages comes as a block of its own, which could not be sent back. */
function withoutBlanks(parts: Part[]): Part[] {
  const kept: Part[] = [];
  for (const part of parts) {
    const last = kept.at(-1);
    if (hasContent(part)) kept.push(part);
    else if (last?.type === "text") last.text += textOf([part]);
  }
  return kept;
}

export function toUsage({
  inputTokens,
  outputTokens,
  cachedInputTokens,
}: Finish["usage"]): Usage | undefined {
  const input =
    typeof inputTokens === "object" ? inputTokens : { total: inputTokens, cacheRead: cachedInputTokens };
  if (!input.total) return undefined;
  return {
    inputTokens: input.total,
    outputTokens: (typeof outputTokens === "object" ? outputTokens.total : outputTokens) ?? 0,
    cacheReadTokens: input.cacheRead ?? 0,
    cacheWriteTokens: input.cacheWrite ?? 0,
  };
}
