// Reading a request's body, within limits.

import { SeleError } from "../../kernel/base/errors.ts";

export const MAX_BODY_BYTES = 10 * 1024 * 1024;
const MAX_DEPTH = 64;

export function checkSize(what: string, size: number, maxBytes: number): void {
  if (size > maxBytes)
    throw new SeleError("request_too_large", `${what} may have at most ${maxBytes} bytes.`);
}

/** The body, refused as soon as it is known to be too large. */
export async function readBytes(request: Request, maxBytes = MAX_BODY_BYTES): Promise<Uint8Array> {
  const check = (size: number) => checkSize("A request", size, maxBytes);
  check(Number(request.headers.get("content-length")));

  const chunks: BlobPart[] = [];
  const reader = request.body?.getReader();
  for (let size = 0; reader; ) {
    const { value } = await reader.read();
    if (!value) break;
    size += value.length;
    check(size);
    chunks.push(value);
  }
  return new Uint8Array(await new Blob(chunks).arrayBuffer());
}

/** The body as a JSON object. An empty body is an empty object. */
export async function readJson(request: Request, maxBytes?: number): Promise<Record<string, unknown>> {
  // A page on another site can post a form with the user's cookies, but not this type without a preflight.
  if (!/^application\/json\s*(;|$)/i.test(request.headers.get("content-type") ?? "")) {
    throw new SeleError("invalid_input", "Send the header content-type: application/json.");
  }
  return parseObject(new TextDecoder().decode(await readBytes(request, maxBytes)) || "{}");
}

export function parseObject(text: string): Record<string, unknown> {
  checkDepth(text);
  try {
    const body = JSON.parse(text);
    if (body && typeof body === "object" && !Array.isArray(body)) return body;
  } catch {}
  throw new SeleError("invalid_input", "The body must be a JSON object.");
}

/** Whatever walks a value later, to validate or store it, does so by recursion. */
function checkDepth(text: string): void {
  let depth = 0;
  let quoted = false;
  for (let index = 0; index < text.length; index++) {
    const character = text[index];
    if (character === '"') quoted = !quoted;
    else if (quoted) index += character === "\\" ? 1 : 0;
    else if (character === "]" || character === "}") depth--;
    else if ((character === "[" || character === "{") && ++depth > MAX_DEPTH) {
      throw new SeleError("invalid_input", `JSON may be nested at most ${MAX_DEPTH} deep.`);
    }
  }
}
