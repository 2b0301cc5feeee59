// The virtual filesystem: the thread's own files, mounts, the file tools, and memory files for the system prompt.

import {
  checkOptions,
  demand,
  type FileBackend,
  type MemorySource,
  type Plugin,
  type SeleError,
  type StoredFiles,
} from "../../kernel/index.ts";
import { attachmentFitter, checkAnswer } from "../attachment-fitter.ts";
import { checkMounts, isMounted, OWN } from "./mounts.ts";
import { tellOfFiles, tellOfMounts } from "./overview.ts";
import { openSession } from "./session.ts";
import { plain } from "./text.ts";
import { fileTools } from "./tools.ts";
import type { Queues } from "./turns.ts";

export interface FilesOptions {
  /** Backends by directory. All other paths belong to the thread. */
  mounts?: Record<string, FileBackend>;
  /** Files, or sources such as `skills()`, for the system prompt. They are read once per thread. */
  memory?: readonly (string | MemorySource)[];
  /** Comes before each memory file. */
  memoryPrompt?: string;
}

const MEMORY_PROMPT =
  "Your long-term memory, as it was when this conversation began. Edit the file to remember something.";

/**
 * Gives each thread files, for `thread.files`, for tools, and for the model through seven tools.
 *
 * @example
 * files({ mounts: { "/memories/": storeFiles(store, "memories") }, memory: ["/memories/AGENTS.md"] });
 */
export function files(options: FilesOptions = {}): Plugin {
  checkOptions("files", options, ["mounts", "memory", "memoryPrompt"]);
  const { memory = [], memoryPrompt = MEMORY_PROMPT } = options;
  demand(Array.isArray(memory), "memory must be a list.");
  const mounts = checkMounts(options.mounts ?? {});
  const sources = memory.map((each) => (typeof each === "string" ? memoryFile(each, memoryPrompt) : each));
  const remember: MemorySource = async (files, warn) =>
    (await Promise.all(sources.map((source) => source(files, warn)))).filter(Boolean).join("\n\n");
  const queues = new WeakMap<StoredFiles, Queues>();

  return {
    name: "files",
    tools: fileTools((path) => !isMounted(mounts, path)),
    files(stored, owner, user) {
      if (!queues.has(stored)) queues.set(stored, new Map());
      return openSession(
        stored,
        { ...mounts, [OWN]: stored.index },
        owner,
        queues.get(stored) as Queues,
        user,
      );
    },
    prompt: (tools) => tellOfMounts(mounts, tools),
    fitAttachments: attachmentFitter(),
    fit: tellOfFiles,
    reply: checkAnswer,
    memory: sources.length ? remember : undefined,
  };
}

const memoryFile =
  (path: string, prompt: string): MemorySource =>
  async (files) => {
    // A file that is not there yet is still named, so that the model knows where to write.
    const text = await files.read(path).catch((error: SeleError) => {
      if (error.code !== "file_not_found") throw error;
      return "(The file does not exist yet.)";
    });
    return `${prompt}\n<memory path=${JSON.stringify(path)}>\n${plain(text)}\n</memory>`;
  };
