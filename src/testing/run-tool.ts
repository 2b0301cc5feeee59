// Runs one tool in a thread of its own, so that a test gives it the context that an agent would.

import { checkOptions, demand } from "../kernel/base/checks.ts";
import { SeleError } from "../kernel/base/errors.ts";
import type { FileContent } from "../kernel/contracts/files.ts";
import type { Model } from "../kernel/contracts/model.ts";
import { ToolError } from "../kernel/contracts/outcome.ts";
import type { Observation } from "../kernel/contracts/strategy.ts";
import type { Thread, ThreadOptions } from "../kernel/contracts/thread.ts";
import type { Returning, Tool } from "../kernel/contracts/tool.ts";
import { memoryStore } from "../kernel/journal/memory-store.ts";
import type { AgentOptions } from "../options.ts";
import { createAgent } from "../preset.ts";

export interface RunToolOptions
  extends Pick<ThreadOptions, "owner" | "context">,
    Pick<AgentOptions, "mounts" | "plugins" | "subagents"> {
  /** What the thread's files hold at the start, by path. */
  files?: Record<string, FileContent>;
  /** The other tools that its `steps` call. They really run. */
  tools?: readonly Tool[];
  /** For `steps` that ask a model. */
  model?: Model;
  /** The data for each `waitFor`, by the signal's name. Any other wait times out at once. */
  signals?: Record<string, unknown>;
}

export interface ToolRun<Value = unknown> {
  /** What the tool returned, in its JSON form. */
  value: Value;
  /** What a model would be shown. */
  text: string;
  /** All that it gave to `progress`. */
  progress: unknown[];
  /** For its files and its events. */
  thread: Thread;
}

const NO_MODEL: Model = {
  id: "none",
  generate: () =>
    Promise.reject(new SeleError("invalid_config", "This tool asks a model. Give runTool one.")),
};

/**
 * Validates the input, runs the tool, and rejects with what it throws. A sleep takes no time.
 *
 * @example
 * const { value, thread } = await runTool(saveNote, { text: "Call Ann." }, { context: { userId: 7 } });
 * expect(await thread.files.read("/notes.md")).toBe("Call Ann.");
 */
export async function runTool<Input, Value = unknown>(
  tool: Tool<Input> & Returning<Value>,
  // A schema may fill in defaults.
  input: NoInfer<Partial<Input>>,
  options: RunToolOptions = {},
): Promise<ToolRun<Value>> {
  checkOptions("runTool", options, [
    "owner",
    "context",
    "mounts",
    "plugins",
    "subagents",
    "files",
    "tools",
    "model",
    "signals",
  ]);
  demand(tool?.run || tool?.steps, "runTool takes a tool that has run or steps.");
  const { owner, context, files = {}, tools = [], model = NO_MODEL, signals = {}, ...others } = options;
  const errors = new Map<string | undefined, unknown>();
  const progress: unknown[] = [];
  let skipped = 0;
  let observation: Observation | undefined;

  const agent = createAgent({
    ...others,
    model,
    tools: [...tools.filter(({ name }) => name !== tool.name), { ...tool, background: false } as Tool],
    store: { ...memoryStore(), now: () => Date.now() + skipped, alarm() {} },
    onError: (error, { callId }) => errors.set(callId, error),
    strategy: {
      name: "run-tool",
      async run(scope) {
        observation = await scope.call(tool.name, input);
        return observation.text;
      },
    },
  });
  const thread = agent.thread("test", { owner, context });
  const callId = () => thread.state.events.find((event) => event.type === "tool_call")?.call.id;
  const stop = thread.on("progress", ({ id, data }) => id === callId() && progress.push(data));

  try {
    for (const [path, content] of Object.entries(files)) await thread.files.write(path, content);
    for (const [name, data] of Object.entries(signals)) await thread.signal(name, data);
    await thread.run(`Run ${tool.name}.`);
    while (!observation) {
      await agent.wake();
      const { status, waits, pending, result } = await thread.load();
      if (status === "failed") throw errors.get(undefined);
      if (status === "stopped")
        throw new SeleError("strategy_failed", `${tool.name} was stopped by ${result?.reason}.`);
      const until = Math.min(...waits.map((wait) => wait.until ?? Infinity));
      const awaited = pending[0] ? `a decision on ${pending[0].name}` : `the signal ${waits[0]?.signal}`;
      demand(
        status !== "paused" || until < Infinity,
        `${tool.name} waits for ${awaited}, which runTool was not given.`,
      );
      if (status === "paused") skipped = Math.max(skipped, until - Date.now());
    }
  } finally {
    stop();
  }
  const { value, text, outcome } = observation;
  if (outcome) throw errors.has(callId()) ? errors.get(callId()) : new ToolError(outcome, text);
  return { value: value as Value, text, progress, thread };
}
