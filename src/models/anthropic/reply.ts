// Reads the events of the Messages API into a reply.
import { SeleError } from "../../kernel/base/errors.ts";
import type { OnDelta, Part } from "../../kernel/contracts/model.ts";
import { type Counts, claudeStop, claudeUsage, keptAtFallback, showAgain, workBeside } from "../claude.ts";
import type { ReplyReader } from "../exchange.ts";
import type { JsonObject } from "../json.ts";
import { inputDelta, issued, ownData, parseArguments } from "../parts.ts";

interface Block extends JsonObject {
  type: string;
  id?: string;
  name?: string;
  text?: string;
  thinking?: string;
  citations?: unknown[] | null;
  /** The input so far. It is parsed once, at the end. */
  partial_json?: string;
  /** In a `fallback` block, the model that takes over. */
  to?: { model?: string };
}

/** Where Claude's code runs. */
type Container = { id: string } | null;

interface StreamEvent {
  type?: string;
  index?: number;
  message?: { usage?: JsonObject; container?: Container };
  content_block?: Block;
  delta?: Partial<Block> & {
    container?: Container;
    stop_reason?: string;
    stop_details?: { explanation?: string | null; resumption?: { token?: string } | null } | null;
  };
  usage?: JsonObject;
}

// These speak this API too. Their signatures bind nothing, and they demand their reasoning back.
const UNBOUND = /deepseek|kimi/i;

/** Unknown events are skipped, and unknown blocks are kept whole. `signer` is the issuer of the reasoning. */
export function readReply(issuer: string, signer: string, onDelta: OnDelta): ReplyReader {
  /** What stays of the output of models that declined, and the model that took over from them. */
  let earlier: Part[] = [];
  let model: string | undefined;
  const blocks = new Map<number | undefined, Block>();
  const counts: Counts = {};
  let iterations: unknown;
  const calls: Block[] = [];
  let container: Container | undefined;
  let stopReason = "";
  let refusal: string | undefined;
  let token: string | undefined;

  function show(block: Block, { text, thinking, partial_json }: Partial<Block>): void {
    if (text) onDelta({ type: "text", text });
    if (thinking) onDelta({ type: "reasoning", text: thinking });
    if (partial_json && block.type === "tool_use") {
      onDelta(inputDelta(block.name ?? "", partial_json, block.id, calls.indexOf(block)));
    }
  }

  function fallBack(marker: Block): void {
    const parts = [...earlier, ...toContent([...blocks.values(), marker], issuer, signer)];
    earlier = keptAtFallback(parts, (part) => ownData(issuer, part));
    model = marker.to?.model;
    blocks.clear();
    calls.length = 0;
    showAgain(earlier, onDelta);
  }

  return {
    usage: () => (Object.keys(counts).length ? claudeUsage(counts) : undefined),

    read({ type, index, message, content_block, delta, usage }: StreamEvent) {
      // Counts are cumulative, so a later one replaces an earlier one.
      for (const [name, count] of Object.entries(usage ?? message?.usage ?? {})) {
        if (typeof count === "number") counts[name] = count;
      }
      container = (delta ?? message)?.container ?? container;
      iterations = usage?.iterations ?? iterations;
      const block = blocks.get(index);
      if (content_block?.type === "fallback") fallBack(content_block);
      else if (type === "content_block_start" && content_block) {
        blocks.set(index, content_block);
        if (content_block.type === "tool_use") calls.push(content_block);
        show(content_block, content_block);
      } else if (type === "content_block_delta" && block && delta) {
        extend(block, delta);
        show(block, delta);
      } else if (type === "message_delta") {
        stopReason = delta?.stop_reason ?? stopReason;
        refusal = delta?.stop_details?.explanation ?? refusal;
        token = delta?.stop_details?.resumption?.token ?? token;
      }
      return type === "message_stop";
    },

    finish(ended) {
      for (const work of workBeside(iterations)) onDelta(work);
      if (!ended) return undefined;
      if (stopReason === "model_context_window_exceeded") {
        throw new SeleError(
          "context_overflow",
          "The reply ran past the context window. Compact the history sooner.",
        );
      }
      if (stopReason === "schema_enforcement_failed") {
        const message =
          "The model could not keep to the schema. Resume to ask again, or simplify the schema.";
        throw new SeleError("model_error", message, { retryable: true });
      }
      const usage = claudeUsage(counts);
      if (stopReason === "refusal") {
        if (blocks.size > 0 || earlier.length > 0) onDelta({ type: "reset" });
        return { content: [], stop: "refusal", refusal, usage };
      }
      const content = [...earlier, ...toContent([...blocks.values()], issuer, signer)];
      const stop = stopReason === "max_tokens" ? "length" : claudeStop(stopReason);
      const keep = (data: JsonObject) => content.push({ type: "provider", ...issued(issuer, data) });
      if (token && stop === "continue") keep({ type: "resumption", token });
      // Code that is still running goes on only in its own container.
      if (container && (calls.length > 0 || stop === "continue"))
        keep({ type: "container", id: container.id });
      return { content, stop, usage, ...(model && { model }) };
    },
  };
}

/** Each text field of a delta continues the block's field of the same name. */
function extend(block: Block, { type: _, citation, ...fields }: Partial<Block>): void {
  if (citation) block.citations = [...(block.citations ?? []), citation];
  for (const [name, value] of Object.entries(fields)) {
    if (typeof value === "string") block[name] = `${block[name] ?? ""}${value}`;
  }
}

function toContent(blocks: Block[], issuer: string, signer: string): Part[] {
  const parts: Part[] = [];
  for (const block of blocks) {
    const part = toPart(block, block.type.endsWith("thinking") ? signer : issuer);
    if (part?.type === "reasoning" && UNBOUND.test(issuer)) part.unbound = true;
    const previous = parts.at(-1);
    // The space between two cited passages is a block of its own, which could not be sent back.
    if (part?.type === "text" && !part.text.trim()) {
      if (previous?.type === "text") previous.text += part.text;
    } else if (part) parts.push(part);
  }
  return parts;
}

function toPart({ partial_json, ...block }: Block, issuer: string): Part | undefined {
  const { type, id = "", name = "", text = "", thinking = "", input, ...extra } = block;
  const parsed = parseArguments(partial_json || JSON.stringify(input ?? {}));
  switch (type) {
    case "text":
      return { type: "text", text, ...issued(issuer, block.citations?.length ? extra : {}) };
    case "thinking":
      return { type: "reasoning", text: thinking, ...issued(issuer, block.signature ? extra : {}) };
    case "redacted_thinking":
      return { type: "reasoning", text: "", ...issued(issuer, block) };
    case "tool_use":
      return { type: "tool-call", id, name, ...parsed, ...issued(issuer, extra) };
    default:
      if (!partial_json) return { type: "provider", ...issued(issuer, block) };
      // A server tool's call that was cut off never ran.
      return parsed.error ? undefined : { type: "provider", ...issued(issuer, { ...block, ...parsed }) };
  }
}
