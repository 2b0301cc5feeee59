// The options of `createAgent` from `sele`: those of the core, and those of its standard plugins.

import type { Todo } from "./kernel/contracts/events.ts";
import type { FileBackend } from "./kernel/contracts/files.ts";
import type { Approval, Approvals, CoreOptions, InputsOf } from "./kernel/contracts/options.ts";
import type { MemorySource } from "./kernel/contracts/plugin.ts";
import type { Schema } from "./kernel/contracts/schema.ts";
import type { Tool } from "./kernel/contracts/tool.ts";
import type { CompactionOptions } from "./plugins/compaction/plugin.ts";
import type { Subagent } from "./plugins/subagents.ts";

interface BuiltinInputs {
  ls: { path: string };
  read_file: { file_path: string; offset?: number; limit?: number };
  write_file: { file_path: string; content: string };
  edit_file: { file_path: string; old_string: string; new_string: string; replace_all?: boolean };
  delete_file: { file_path: string };
  glob: { pattern: string; path: string };
  grep: { pattern: string; path: string; glob?: string };
  write_todos: { todos: Todo[] };
  task: { description: string; subagent_type?: string };
}

export type BuiltinName = keyof BuiltinInputs;

/** The built-in prompts. Strategies take their own as options. */
export interface Prompts {
  /** Follows `system` in every request that has tools. */
  tools?: string;
  /** The summariser's system prompt. */
  summary?: string;
  /** Comes before each memory file. */
  memory?: string;
}

export interface AgentOptions<S extends Schema = Schema, T extends Tool = Tool>
  extends Omit<CoreOptions<S, T>, "interruptOn"> {
  subagents?: readonly Subagent[];
  /** Backends by directory. All other paths belong to the thread. */
  mounts?: Record<string, FileBackend>;
  /** Files, or sources such as `skills()`, for the system prompt. They are read once per thread. */
  memory?: readonly (string | MemorySource)[];
  /** The tools whose calls need approval, always or when a rule says so. Subagents are bound too. */
  interruptOn?: NoInfer<Approvals<Omit<BuiltinInputs, keyof InputsOf<T>> & InputsOf<T>>> &
    Record<string, Approval>;
  compaction?: CompactionOptions;
  /** `false` leaves out all the built-in tools, or one of them; an object rewords one. */
  builtins?: boolean | Partial<Record<BuiltinName, boolean | { description: string }>>;
  prompts?: Prompts;
  /** The zone in which the model is told the date and time, such as `Europe/Oslo`. By default, the host's. */
  timeZone?: string;
}
