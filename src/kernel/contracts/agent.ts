// An agent, as its user holds it.

import type { On } from "./events.ts";
import type { Input } from "./parts.ts";
import type { Result } from "./result.ts";
import type {
  ListOptions,
  RunOptions,
  Thread,
  ThreadExport,
  ThreadOptions,
  ThreadPage,
  WakeOptions,
} from "./thread.ts";
import type { Tool } from "./tool.ts";

/** `Tools` is the union of its tools' types, for those who show their calls. */
export interface Agent<Output = unknown, Tools extends Tool = Tool> {
  /** A handle for a thread, which need not exist yet. This does no I/O. */
  thread(id: string, options?: ThreadOptions): Thread<Output, Tools>;
  /** One run on a new thread. */
  run(input: Input, options?: Pick<RunOptions, "signal" | "note"> & ThreadOptions): Promise<Result<Output>>;
  /** Hears what this agent does, on every thread. */
  on: On;
  threads(options?: ListOptions): Promise<ThreadPage>;
  /** Stores an exported thread, under its own id unless another is given. Parts need an `id`. */
  import(
    data: ThreadExport | AsyncIterable<ThreadExport>,
    options?: ThreadOptions & { id?: string },
  ): Promise<Thread<Output, Tools>>;
  /**
   * Does all that is due in the store, and then gives the next time at which something will be, if any.
   *
   * @example
   * const next = await agent.wake();
   */
  wake(options?: WakeOptions): Promise<number | undefined>;
  /** Removes an owner's threads, their listing, and that owner's `storeFiles`. It is safe to repeat. */
  erase(owner: string): Promise<void>;
}
