// The seven file tools.

import { loaded, type SeleError, type Tool, type ToolContext } from "../../kernel/index.ts";
import { boolean, object, type Simple, simpleSchema, string } from "../simple-schema.ts";
import type { PageRange } from "./page.ts";
import { MAX_PATH, normalizePath } from "./paths.ts";
import type { SearchInput } from "./search-tools.ts";

export interface FileInput extends PageRange {
  file_path: string;
  encoding?: string;
  content: string;
  old_string: string;
  new_string: string;
  replace_all?: boolean;
}

const load = () => loaded(import("./read-and-edit.ts"));

const readFile = async (input: FileInput, context: ToolContext) => (await load()).readFile(input, context);

const editFile = async (input: FileInput, context: ToolContext) => (await load()).editFile(input, context);

async function writeFile({ file_path, content }: FileInput, { files }: ToolContext): Promise<string> {
  await files.write(file_path, content);
  return `Wrote ${file_path}`;
}

async function deleteFile({ file_path }: FileInput, { files }: ToolContext): Promise<string> {
  await files.delete(file_path);
  return `Deleted ${file_path}`;
}

/** A rule on one way to change a file binds the others. An edit that misses shows lines, so it also reads. */
function sameWork(name: string, input: FileInput): Record<string, object> {
  if (name === "read_file") return {};
  const { file_path, old_string = "", new_string = input.content ?? "" } = input;
  return {
    write_file: { file_path, content: new_string },
    edit_file: { file_path, old_string, new_string },
    ...(name === "edit_file" && { read_file: { file_path } }),
  };
}

const pattern: Simple = { type: "string", maxLength: MAX_PATH };
const integer = (minimum: number): Simple => ({ type: "integer", minimum });

type Properties = Record<string, Simple>;

/** A tool on all that lies under `path`. */
const searchTool = (
  name: "ls" | "glob" | "grep",
  description: string,
  required: Properties = {},
  optional: Properties = {},
): Tool<SearchInput> => ({
  name,
  description,
  input: simpleSchema(object(required, { path: string, ...optional })),
  async run(input, context) {
    const searches = await loaded(import("./search-tools.ts"));
    return searches.collect(searches[name](input, context), input, context);
  },
  sequential: true,
  idempotent: true,
  readOnly: true,
  normalize: (input) => ({ ...input, path: normalizePath(input.path ?? "/") }),
});

/** The seven file tools. `isOwn` tells the thread's own files from mounted ones. */
export function fileTools(isOwn: (path: string) => boolean): Tool[] {
  /** A tool on the one file at `file_path`. */
  const fileTool = (
    name: string,
    run: (input: FileInput, context: ToolContext) => Promise<unknown>,
    description: string,
    required: Properties = {},
    optional: Properties = {},
  ): Tool<FileInput> => ({
    name,
    description,
    input: simpleSchema(object({ file_path: string, ...required }, optional)),
    run: (input, context) =>
      run(input, context).catch(async (error: SeleError) => {
        throw error.code === "file_not_found"
          ? await (await load()).withNearest(error, input.file_path, context)
          : error;
      }),
    sequential: true,
    // A change to the thread's own files is stored with its result, so an interrupted one has not happened.
    idempotent: (input: FileInput) => isOwn(input.file_path),
    undoable: (input: FileInput) => isOwn(input.file_path),
    ruledBy: (input) => sameWork(name, input),
    normalize: (input) => ({ ...input, file_path: normalizePath(input.file_path) }),
    resource: (input) => normalizePath(input.file_path),
  });

  return [
    searchTool("ls", "List a directory (default /), with sizes in bytes and modification times."),
    {
      ...fileTool(
        "read_file",
        readFile,
        "Read an image, a PDF, or a text file with line numbers. offset skips lines, limit caps them, and column skips characters in the first line.",
        {},
        { offset: integer(0), limit: integer(1), column: integer(0), encoding: string },
      ),
      idempotent: true,
      readOnly: true,
      paged: true,
    },
    fileTool(
      "write_file",
      writeFile,
      "Create a new file. It erases what the path held, so for an existing file use edit_file.",
      { content: string },
    ),
    fileTool(
      "edit_file",
      editFile,
      "Change a value or text in an existing file. old_string is exact text, without line numbers, that occurs once unless replace_all is set.",
      { old_string: string, new_string: string },
      { replace_all: boolean },
    ),
    fileTool("delete_file", deleteFile, "Delete a file."),
    searchTool(
      "glob",
      "List the files under path whose names fit a pattern with **, *, ?, [a-z] or {a,b}, such as **/*.md.",
      { pattern },
    ),
    searchTool(
      "grep",
      "Find which files mention a word or regular expression (RE2), and on what lines. path is a file or directory, / for all. glob filters files.",
      { pattern },
      { glob: pattern, ignore_case: boolean, encoding: string },
    ),
  ];
}
