// Many files as text, for a search. Those that cannot be read are passed over, and the model is told why.

import { type FileInfo, messageOf, type SeleError, type ToolContext } from "../../kernel/index.ts";
import { fitStart } from "../tokens.ts";
import { decode } from "./decode.ts";

export interface FileText {
  path: string;
  bytes: Uint8Array;
  text: string;
  isDocument: boolean;
}

const READS_AT_ONCE = 16;
const CAUSES_SHOWN = 3;

export class Texts {
  readonly #files: FileInfo[];
  readonly #context: ToolContext;
  readonly #encoding?: string;
  readonly #errors: SeleError[] = [];

  constructor(files: FileInfo[], context: ToolContext, encoding?: string) {
    this.#files = files;
    this.#context = context;
    this.#encoding = encoding;
  }

  async *[Symbol.asyncIterator](): AsyncGenerator<FileText> {
    const { files, documentText, signal } = this.#context;
    // Several large files at once could exhaust a Worker's memory.
    const batchSize = this.#files.some((file) => file.size > 2 ** 20) ? 1 : READS_AT_ONCE;
    for (let start = 0; start < this.#files.length; start += batchSize) {
      const paths = this.#files.slice(start, start + batchSize).map(({ path }) => path);
      const contents = await Promise.all(paths.map((path) => files.readBytes(path).catch(this.skip)));
      for (const [index, path] of paths.entries()) {
        signal.throwIfAborted();
        const bytes = contents[index];
        if (!bytes) continue;
        const read = async () => {
          const document = await documentText(path, bytes);
          return {
            path,
            bytes,
            text: document ?? decode(path, bytes, this.#encoding),
            isDocument: document !== undefined,
          };
        };
        const file = await read().catch(this.skip);
        if (file) yield file;
      }
    }
  }

  /** Notes why a file is passed over. If it is the only one, that is the search's own error. */
  readonly skip = (error: SeleError): undefined => {
    if (this.#files.length === 1 || error.code === "load_failed") throw error;
    this.#errors.push(error);
  };

  get notice(): string | undefined {
    // That an image is no text matters less than that a document has a password.
    const errors = this.#errors.toSorted(
      (a, b) => Number(a.code === "invalid_input") - Number(b.code === "invalid_input"),
    );
    const causes = errors.slice(0, CAUSES_SHOWN).map((error) => fitStart(messageOf(error), 60));
    return errors.length ? `[Files not searched: ${errors.length}. ${causes.join(" ")}]` : undefined;
  }
}
