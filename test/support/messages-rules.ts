// What the Messages API rejects with a 400. Each check throws a `Rejection` that says where.
import { createHash } from "node:crypto";

// biome-ignore lint/suspicious/noExplicitAny: request bodies are whatever JSON the client sent
export type Json = any;

export class Rejection extends Error {}

function need(condition: unknown, message: string): asserts condition {
  if (!condition) throw new Rejection(message);
}

const words = (text: string) => text.split(/\s+/);
const PARAMETERS = words(`model max_tokens messages system tools tool_choice stream thinking output_config
  cache_control container diagnostics inference_geo metadata service_tier speed stop_sequences`);
const TOOL_FIELDS = words(`name description input_schema type strict cache_control allowed_callers
  defer_loading eager_input_streaming input_examples`);
const BLOCK_FIELDS: Record<string, string[]> = {
  text: ["text", "citations"],
  thinking: ["thinking", "signature"],
  redacted_thinking: ["data"],
  image: ["source"],
  document: ["source", "title", "context", "citations"],
  tool_use: ["id", "name", "input", "caller", "toolset_name"],
  tool_result: ["tool_use_id", "content", "is_error"],
};
const SCHEMA_KEYWORDS = words(`type properties required additionalProperties items minItems enum const anyOf
  allOf $ref $defs definitions default description title format pattern`);
const FORMATS = words("date-time time date duration email hostname uri ipv4 ipv6 uuid");

const isObject = (value: unknown) => typeof value === "object" && value !== null && !Array.isArray(value);

const blocksOf = (content: Json): Json[] =>
  typeof content === "string" ? [{ type: "text", text: content }] : (content ?? []);

/** Cache markers may move without changing the conversation. */
const digest = (...values: unknown[]) =>
  createHash("sha256")
    .update(JSON.stringify(values, (key, value) => (key === "cache_control" ? undefined : value)))
    .digest("base64");

/** Item `i` identifies all that comes before message `i`; the last item, the whole request. */
export function prefixes(body: Json): string[] {
  const chain = [digest(body.model, blocksOf(body.system), body.tools ?? [])];
  for (const { role, content } of body.messages) chain.push(digest(chain.at(-1), role, blocksOf(content)));
  return chain;
}

export const sign = (prefix: string | undefined, thinking: string) => digest(prefix, thinking);

function checkFields(object: Json, allowed: string[], path: string) {
  for (const key of Object.keys(object)) {
    need(allowed.includes(key), `${path}${key}: Extra inputs are not permitted`);
  }
}

function checkEncoding(value: unknown) {
  if (typeof value === "string") need(value.isWellFormed(), "The body is not valid JSON: lone surrogate");
  else if (value && typeof value === "object") Object.entries(value).flat().forEach(checkEncoding);
}

function checkBlock(block: Json, path: string) {
  const fields = BLOCK_FIELDS[block.type];
  if (fields) checkFields(block, ["type", "cache_control", ...fields], `${path}.`);
  else need(/_tool_(use|result)$|^container_upload$/.test(block.type), `${path}: unknown type ${block.type}`);

  if (block.type === "text")
    need(block.text?.trim(), `${path}: text blocks must contain non-whitespace text`);
  if (block.type === "image" || block.type === "document") {
    const accepted = block.type === "image" ? /^image\/(jpeg|png|gif|webp)$/ : /^application\/pdf$/;
    need(accepted.test(block.source?.media_type), `${path}.source.media_type: not supported`);
    need(/^[A-Za-z0-9+/]+=*$/.test(block.source.data), `${path}.source.data: invalid base64`);
  }
  if (block.type === "tool_use") {
    need(/^[\w-]+$/.test(block.id ?? ""), `${path}.id: must match ^[a-zA-Z0-9_-]+$`);
    need(block.name?.length > 0 && block.name.length <= 200, `${path}.name: must have 1 to 200 characters`);
    need(isObject(block.input), `${path}.input: must be an object`);
  }
  if (block.type === "tool_result") {
    const content = blocksOf(block.content);
    need(!block.is_error || content.length > 0, `${path}: content cannot be empty if is_error is true`);
    for (const [index, inner] of content.entries()) checkBlock(inner, `${path}.content.${index}`);
  }
}

function checkMessages(body: Json) {
  const chain = prefixes(body);
  const ids = new Set();
  let open: string[] = [];
  for (const [index, { role, content }] of body.messages.entries()) {
    const path = `messages.${index}`;
    const blocks = blocksOf(content);
    need(role === "user" || role === "assistant", `${path}.role: must be user or assistant`);
    need(blocks.length > 0, `${path}: all messages must have non-empty content`);
    need(!/thinking$/.test(blocks.at(-1).type), `${path}: the final block cannot be thinking`);

    const leading = blocks.slice(0, open.length).map((block) => block.tool_use_id);
    const missing = open.filter((id) => !leading.includes(id));
    need(missing.length === 0, `${path}: tool_use ids without tool_result blocks right after: ${missing}`);
    const results = open.length;
    open = [];

    for (const [position, block] of blocks.entries()) {
      const at = `${path}.content.${position}`;
      checkBlock(block, at);
      if (block.type === "tool_result") {
        need(role === "user" && position < results, `${at}: tool_result without a tool_use just before`);
      } else if (block.type === "tool_use") {
        need(role === "assistant", `${at}: tool_use belongs in an assistant message`);
        need(body.tools?.length, `${at}: a request with tool_use blocks must define tools`);
        need(!ids.has(block.id), `${at}: tool_use ids must be unique`);
        ids.add(block.id);
        open.push(block.id);
      } else if (/thinking$/.test(block.type)) {
        const valid = (block.signature ?? block.data) === sign(chain[index], block.thinking ?? "");
        need(valid, `${at}: this thinking block is bound to a different conversation`);
      }
    }
  }
  need(open.length === 0, `messages: tool_use ids without tool_result blocks right after: ${open}`);
}

function checkTools(tools: Json[]) {
  need(new Set(tools.map((tool) => tool.name)).size === tools.length, "tools: names must be unique");
  for (const [index, tool] of tools.entries()) {
    need(/^[\w-]{1,128}$/.test(tool.name ?? ""), `tools.${index}.name: must match ^[a-zA-Z0-9_-]{1,128}$`);
    if (tool.type && tool.type !== "custom") continue;
    checkFields(tool, TOOL_FIELDS, `tools.${index}.`);
    const { type, oneOf, anyOf, allOf } = tool.input_schema ?? {};
    need(
      !(oneOf || anyOf || allOf),
      `tools.${index}.input_schema: no oneOf, anyOf or allOf at the top level`,
    );
    need(type === "object", `tools.${index}.input_schema.type: must be object`);
  }
}

function checkOutputSchema(schema: Json, root: Json, within: Json[] = []) {
  const path = "output_config.format.schema";
  need(isObject(schema), `${path}: not a schema`);
  need(!within.includes(schema), `${path}: recursive schemas are not supported`);
  checkFields(schema, SCHEMA_KEYWORDS, `${path}: `);
  const kinds = ["type", "anyOf", "allOf", "enum", "const", "$ref"].filter((key) => key in schema);
  need(kinds.length > 0, `${path}: every schema needs a type`);
  need(!schema.anyOf || kinds.length === 1, `${path}: anyOf must stand alone`);
  need(!schema.format || FORMATS.includes(schema.format), `${path}: unsupported format`);
  need(!(schema.minItems > 1), `${path}: minItems must be 0 or 1`);
  if ([schema.type].flat().includes("object")) {
    need(schema.additionalProperties === false, `${path}: additionalProperties must be false`);
  }
  const inner = [Object.values(schema.properties ?? {}), schema.items, schema.anyOf, schema.allOf];
  if (schema.$ref) {
    const steps = schema.$ref.split("/").slice(1);
    inner.push(steps.reduce((node: Json, key: string) => node?.[key], root) ?? "unresolved");
  }
  for (const child of inner.flat().filter(Boolean)) checkOutputSchema(child, root, [...within, schema]);
}

/** `paused` holds the prefixes whose reply was a `pause_turn`: only those may end with the assistant. */
export function checkRequest(body: Json, paused: Set<string>) {
  checkEncoding(body);
  checkFields(body, PARAMETERS, "");
  need(typeof body.model === "string", "model: Field required");
  need(Number.isInteger(body.max_tokens), "max_tokens: Field required");
  need(body.max_tokens > 0 && body.max_tokens <= 128_000, "max_tokens: must be from 1 to 128000");
  need(body.stream === true, "stream: this stand-in only streams");
  need(body.messages?.length > 0, "messages: at least one message is required");
  need(!["any", "tool"].includes(body.tool_choice?.type), "tool_choice: forced tool use is not supported");
  need(!["enabled", "disabled"].includes(body.thinking?.type), "thinking.type: use adaptive");
  for (const [index, block] of blocksOf(body.system).entries()) checkBlock(block, `system.${index}`);
  checkTools(body.tools ?? []);
  checkMessages(body);
  if (body.messages.at(-1).role === "assistant") {
    need(paused.has(prefixes(body).at(-2) as string), "messages: prefill is not supported");
  }
  const schema = body.output_config?.format?.schema;
  if (schema) checkOutputSchema(schema, schema);
}
