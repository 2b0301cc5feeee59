// The tools of a replay. One with `steps` runs as it is today. A `run` may have an effect, so the record answers for it.

import { storeFiles } from "../../backends/store-files.ts";
import { jsonForm } from "../../kernel/base/json.ts";
import type { StrategyEvent } from "../../kernel/contracts/events.ts";
import type { FileBackend, Workspace } from "../../kernel/contracts/files.ts";
import { ToolError } from "../../kernel/contracts/outcome.ts";
import { textOf, textPart } from "../../kernel/contracts/parts.ts";
import type { Eviction } from "../../kernel/contracts/plugin.ts";
import type { Scope } from "../../kernel/contracts/strategy.ts";
import { type Tool, type ToolContext, Unfinished } from "../../kernel/contracts/tool.ts";
import type { Recorded } from "../../kernel/fold/recorded.ts";
import { memoryStore } from "../../kernel/journal/memory-store.ts";
import { callText } from "./describe.ts";
import type { Replay } from "./replay.ts";

type Result = Recorded<"tool_result">;
type Method = (...args: unknown[]) => Promise<unknown>;

/** A result as a tool gives it, and what the model is shown of it. A stand-in's `toModel` takes it apart. */
class Shown {
  readonly value: unknown;
  readonly shown: unknown;

  constructor(value: unknown, shown: unknown) {
    this.value = value;
    this.shown = shown;
  }

  toJSON(): unknown {
    return this.value;
  }
}

const around = <T extends object>(methods: T, wrap: (method: Method) => Method): T =>
  Object.fromEntries(Object.entries(methods).map(([name, method]) => [name, wrap(method)])) as T;

export class Tools {
  /** The calls that the record has answered. Plugins have seen those results already. */
  readonly answered = new Set<string>();
  readonly #replay: Replay;
  #mountUses = 0;

  constructor(replay: Replay) {
    this.#replay = replay;
  }

  /** The record does not hold what was in a mount, only the results of the calls that used one. */
  emptyMount(): FileBackend {
    const { forOwner, ...empty } = storeFiles(memoryStore(), "replay");
    return around(empty, (method) => (...args) => {
      this.#mountUses++;
      return method(...args);
    });
  }

  standIn(tool: Tool, isBuiltIn = false): Tool {
    // It waits for an answer, or for a page.
    if (!tool.run && !tool.steps) return tool;
    const { scopes } = this.#replay;
    const { steps, finish, toModel, branch } = tool;
    return {
      ...tool,
      run: tool.run && ((input, context) => this.#run(tool, input, context, isBuiltIn)),
      steps:
        steps &&
        ((input, ...rest) => this.#inSteps(tool, ...rest, (...own) => steps.call(tool, input, ...own))),
      finish:
        finish &&
        ((input, state, ...rest) =>
          this.#inSteps(tool, ...rest, (...own) => finish.call(tool, input, state, ...own))),
      branch: branch && ((input) => scopes.options(branch.call(tool, input))),
      toModel:
        toModel &&
        ((result: unknown) => (result instanceof Shown ? result.shown : toModel.call(tool, result as never))),
      timeout: undefined,
    };
  }

  async #run(tool: Tool, input: unknown, context: ToolContext, isBuiltIn: boolean): Promise<unknown> {
    const { matcher, conductor } = this.#replay;
    const id = context.callId;
    const isRecorded = matcher.isAnswerable(id);
    // A tool of Sele's own touches only the thread and its mounts, and the thread's files may have changed by now.
    if (isBuiltIn && (matcher.isOffCourse || !isRecorded)) {
      const { files, usedMount } = this.#watch(context.files);
      const own = (async () => tool.run?.(input, { ...context, files }))();
      await Promise.allSettled([own]);
      if (!usedMount()) return own;
    }
    if (!isRecorded)
      return this.#replay.noAnswer(
        id,
        `${callText({ name: tool.name, input })} runs, and the record has no result`,
      );
    const handover = tool.finish && matcher.ahead(id).find(({ type }) => type === "scope_start");
    if (handover) {
      await conductor.turnOf(id, handover);
      // The kernel stores the state as the first step.
      const state = matcher
        .workOf(id)
        .lanes.get(handover.scope)
        ?.find((event) => event.type === "record");
      return state ? new Unfinished(state.value) : conductor.never(id);
    }
    const result = this.#resultOf(id);
    return result ? this.#answer(tool, result, context) : conductor.never(id);
  }

  async #inSteps(
    tool: Tool,
    scope: Scope,
    context: ToolContext,
    take: (scope: Scope, context: ToolContext) => unknown,
  ): Promise<unknown> {
    const { recording, scopes } = this.#replay;
    const result = this.#resultOf(context.callId);
    if (result?.outcome === "unknown" && tool.timeout) {
      // How far its steps had come when the time ran out cannot be played again.
      await recording.write(scopes.skipInside(scope.path, result.seq), context.files);
      return this.#answer(tool, result, context);
    }
    const { files, usedMount } = this.#watch(context.files);
    // A script names the files that it read by their place in the record.
    files.readVersion = (seq) => recording.file(seq);
    // What the tool sent its own thread is among the inputs.
    const sent = { value: async () => {} };
    const thread = Object.create(context.thread, { send: sent, signal: sent, cancel: sent });

    const own = (async () => take(scopes.standIn(scope), { ...context, files, thread }))();
    const failedAsRecorded = await own.then(
      () => false,
      (error) => this.#replay.failures.has(error) && result?.isError,
    );
    const isWhole = !this.#replay.matcher.ahead(scope.path).some(this.#replay.matcher.isAwaited);
    if (!result || !isWhole || !(failedAsRecorded || usedMount())) return own;
    if (!failedAsRecorded) return this.#answer(tool, result, context);
    // The scope must end before the call's turn can come.
    this.answered.add(context.callId);
    throw new ToolError(result.outcome ?? "failed", textOf(this.#partsOf(result)));
  }

  #resultOf(id: string): Result | undefined {
    const isResult = (event: Recorded): event is Result => event.type === "tool_result" && !event.unfinished;
    return this.#replay.matcher.ahead(id).find(isResult);
  }

  /** Gives what the tool gave, and stores what it stored. */
  async #answer(tool: Tool, result: Result, context: ToolContext): Promise<unknown> {
    const { conductor, recording, screensResults } = this.#replay;
    await conductor.turnOf(context.callId, result);
    this.answered.add(context.callId);
    const stored = recording.commitOf(result).slice(0, result.evicted ? -2 : -1);
    await recording.write(stored, context.files);
    for (const { seq, time, joined, threadId, owner, ...event } of tool.steps ? [] : stored)
      if (event.type !== "file") context.emit(event as StrategyEvent);

    const parts = this.#partsOf(result);
    if (result.isError) throw new ToolError(result.outcome ?? "failed", textOf(parts));
    const isText = parts.length === 1 && parts[0]?.type === "text";
    const shown = result.json ? JSON.parse(textOf(parts)) : isText ? textOf(parts) : parts;
    const value = "value" in result ? jsonForm(result.value) : shown;
    if (!tool.toModel) return value;
    try {
      // Today's `toModel` is tried, unless a plugin may have changed what it gave.
      return new Shown(value, screensResults ? shown : tool.toModel(value as never));
    } catch {
      // The value was more than its JSON form.
      return new Shown(value, shown);
    }
  }

  /** The content as it was before the kernel moved its text to a file, or told of an edit. */
  #partsOf(result: Result): Result["content"] {
    const { recording } = this.#replay;
    const parts = jsonForm(recording.toldOfEdit(result) ? result.content.slice(0, -1) : result.content);
    const text = recording.evictedText(result);
    return text === undefined ? parts : [textPart(text), ...parts.slice(1)];
  }

  /** A result that is as it was goes to a file as it did, whatever the window of today's model. */
  eviction(usual: Eviction): Eviction {
    return {
      budget: (model, calls) => usual.budget(model, calls),
      evict: (text, budget, id, tools) => {
        const result = this.#resultOf(id);
        if (!result || !this.#replay.matcher.isSame(textOf(this.#partsOf(result)), text))
          return usual.evict(text, budget, id, tools);
        return result.evicted
          ? { path: result.evicted, preview: textOf(result.content.slice(0, 1)) }
          : undefined;
      },
    };
  }

  /** The same files, and whether a mount has been used through them. */
  #watch(given: Workspace): { files: Workspace; usedMount(): boolean } {
    let used = false;
    const files = around(given, (method) => async (...args) => {
      const before = this.#mountUses;
      return method(...args).finally(() => (used ||= this.#replay.hidesMounts || this.#mountUses > before));
    });
    return { files, usedMount: () => used };
  }
}
