// PDF, Word and Excel files as text, and a search of all files by passage. The libraries load at the first such file.

import {
  checkOptions,
  demand,
  loaded,
  type Plugin,
  type SeleError,
  type Tool,
  toBase64,
} from "../kernel/index.ts";
import { normalizePath } from "../plugins/files/paths.ts";
import { type Section, sectionsOf } from "../plugins/files/places.ts";
import { object, simpleSchema, string } from "../plugins/simple-schema.ts";
import { Cache } from "./cache.ts";
import { type DocumentLimits, LIMITS, type Limits } from "./limits.ts";
import type { Passage } from "./passages.ts";
import { isDocument, named, parse } from "./read.ts";
import type { SearchInput } from "./search.ts";

export interface DocumentsOptions {
  limits?: DocumentLimits;
  /** How many characters of text are kept, so that a file is not parsed again. Default 30 million. */
  cacheSize?: number;
}

const PROMPT = "read_file and grep read PDF, Word and Excel files as text. Cite the page, heading or sheet.";
const CODE_PROMPT =
  "In run_code, files.read gives that text too, and parseCsv(await files.read(path), { sheet: NAME }) gives a sheet's rows.";
/** What an entry counts as, besides its text. */
const ENTRY_SIZE = 200;

/**
 * Makes PDF, DOCX and XLSX files text for the file tools, for scripts and as attachments, and adds `search_files`.
 *
 * @example
 * const agent = createAgent({ model, plugins: [documents()] });
 */
export function documents(options: DocumentsOptions = {}): Plugin {
  checkOptions("documents", options, ["limits", "cacheSize"]);
  const { cacheSize = 30e6 } = options;
  demand(cacheSize >= 0, "documents.cacheSize must be a number, 0 or more.");
  const limits = checkLimits(options.limits);
  const texts = new Cache<Promise<string>>(cacheSize);
  const passages = new Cache<Passage[]>(cacheSize);

  /** The key is the content, so threads can share the cache, and none can be given a text whose bytes it lacks. */
  async function parseOnce(bytes: Uint8Array): Promise<string> {
    // A page that is served over plain HTTP has no digest.
    if (!crypto.subtle) return parse(bytes, limits);
    const key = toBase64(new Uint8Array(await crypto.subtle.digest("SHA-256", bytes as BufferSource)));
    const known = texts.get(key);
    if (known) return known;
    const parsing = texts.set(key, parse(bytes, limits), ENTRY_SIZE);
    parsing.then(
      (text) => texts.set(key, parsing, ENTRY_SIZE + text.length),
      (error: SeleError) => error.code === "load_failed" && texts.delete(key),
    );
    return parsing;
  }

  const searchFiles: Tool<SearchInput> = {
    name: "search_files",
    description:
      "Find the passages that best answer a question, in all text, PDF, Word and Excel files under path (default /). Use the language of the files. You get each with its path, line and page.",
    input: simpleSchema(object({ query: string }, { path: string })),
    run: async (input, context) => (await loaded(import("./search.ts"))).search(input, context, passages),
    normalize: (input) => ({ ...input, path: normalizePath(input.path ?? "/") }),
    sequential: true,
    idempotent: true,
    readOnly: true,
  };

  return {
    name: "documents",
    tools: [searchFiles],
    prompt(tools) {
      const has = (wanted: string) => tools.some(({ name }) => name === wanted);
      return (
        [has("read_file") && PROMPT, has("run_code") && CODE_PROMPT].filter(Boolean).join(" ") || undefined
      );
    },
    documentText: (path, bytes) =>
      isDocument(path, bytes) ? named(path, bytes, () => parseOnce(bytes)) : undefined,
  };
}

/**
 * The pages of a PDF, the sheets of a workbook, or what lies under each heading of a Word file.
 *
 * @example
 * const pages = await readDocument(bytes, { name: "claim.pdf" });
 */
export async function readDocument(
  bytes: Uint8Array,
  options: { /** For error messages. */ name?: string; limits?: DocumentLimits } = {},
): Promise<Section[]> {
  checkOptions("readDocument", options, ["name", "limits"]);
  demand(bytes instanceof Uint8Array, "readDocument takes a Uint8Array, such as await file.bytes().");
  const limits = checkLimits(options.limits);
  return sectionsOf(await named(options.name ?? "The file", bytes, () => parse(bytes, limits)));
}

function checkLimits(given: DocumentLimits = {}): Limits {
  checkOptions("The limits of documents", given, ["maxPages", "maxUnpacked", "maxCells"]);
  const set = Object.entries(given).filter(([, value]) => value !== undefined);
  for (const [name, value] of set) demand(value > 0, `The limit ${name} must be a number above 0.`);
  return { ...LIMITS, ...Object.fromEntries(set) };
}
