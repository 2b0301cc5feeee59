// Which files a model can be sent, and what goes in place of the others.
import { fromBase64 } from "../kernel/base/bytes.ts";
import { demand } from "../kernel/base/checks.ts";
import type { FilePart, ModelRequest, Part } from "../kernel/contracts/model.ts";
import { textPart } from "../kernel/contracts/parts.ts";

/** The types that are sent as files by default, each with how its bytes start, in base64. */
const SIGNATURES = new Map([
  ["image/jpeg", /^\/9j\//],
  ["image/png", /^iVBORw/],
  ["image/gif", /^R0lGOD/],
  ["image/webp", /^UklGR.{6}XRUJQ/],
  ["application/pdf", /^JVBERi/],
]);

const TEXT = /^text\/|[/+](json|xml)$/;

/** Without its parameters, and no longer than a real one. */
const bareType = (mediaType: string): string =>
  mediaType.slice(0, 255).replace(/;.*/s, "").trim().toLowerCase().replace("/jpg", "/jpeg");

export type Accepts = (mediaType: string) => boolean;

/** `types` may end in `/*`. Text is always accepted, since it is sent as part of the message. */
export function accepting(types: readonly string[] = [...SIGNATURES.keys()]): Accepts {
  demand(
    Array.isArray(types) && types.every((type) => /^[\w.+-]+\/([\w.+-]+|\*)$/.test(type)),
    'Set `accepts` to a list of media types, such as ["image/*", "application/pdf"], or to [] for text alone.',
  );
  const listed = new Set(types.map(bareType));
  return (mediaType) => {
    const type = bareType(mediaType);
    return TEXT.test(type) || listed.has(type) || listed.has(type.replace(/\/.*/, "/*"));
  };
}

/** The request with text in place of each file that cannot be sent, which would fail every later request too. */
export function withReadableFiles(request: ModelRequest, accepts: Accepts): ModelRequest {
  const convert = (part: Part): Part => {
    if (part.type === "tool-result") return { ...part, content: part.content.map(convert) };
    return part.type === "file" ? readable(part, accepts) : part;
  };
  const messages = request.messages.map(({ role, content }) => ({ role, content: content.map(convert) }));
  return { ...request, messages };
}

function readable(file: FilePart, accepts: Accepts): Part {
  const stated = bareType(file.mediaType);
  const what = `${stated} file${file.name ? ` ${JSON.stringify(file.name)}` : ""}`;
  if (!file.data) return textPart(`[An empty ${what}.]`);
  if (TEXT.test(stated)) return textPart(`[A ${what}:]\n${new TextDecoder().decode(fromBase64(file.data))}`);
  // Tools mislabel their screenshots, and Claude refuses a type that does not match the bytes.
  const [mediaType] = [...SIGNATURES].find(([, start]) => start.test(file.data)) ?? [stated];
  if (accepts(mediaType)) return { ...file, mediaType };
  return textPart(`[A ${what}, left out: you cannot read this type of file.]`);
}

export const isImage = ({ mediaType }: FilePart): boolean => mediaType.startsWith("image/");

/** OpenAI demands a name, and goes by its ending. */
export const nameOf = ({ name, mediaType }: FilePart): string =>
  name || `document.${mediaType.split("/")[1]}`;
