// Plays a recorded thread through today's code, with no effect, and tells where that goes otherwise.

import { createAgent } from "../../kernel/agent.ts";
import { demand } from "../../kernel/base/checks.ts";
import { SeleError } from "../../kernel/base/errors.ts";
import { MAIN } from "../../kernel/contracts/events.ts";
import type { Model, TextPart } from "../../kernel/contracts/model.ts";
import type { CoreOptions } from "../../kernel/contracts/options.ts";
import { textPart } from "../../kernel/contracts/parts.ts";
import type { DataKind, Plugin } from "../../kernel/contracts/plugin.ts";
import type { Infer, Schema } from "../../kernel/contracts/schema.ts";
import type { Thread, ThreadOptions } from "../../kernel/contracts/thread.ts";
import type { Tool } from "../../kernel/contracts/tool.ts";
import type { Recorded } from "../../kernel/fold/recorded.ts";
import { memoryStore, reAct } from "../../kernel/index.ts";
import type { AgentOptions } from "../../options.ts";
import { files } from "../../plugins/files/plugin.ts";
import { coreOptions } from "../../preset.ts";
import { type ExportSource, openExport } from "../read-export.ts";
import { Conductor } from "./conductor.ts";
import type { Difference } from "./describe.ts";
import { Matcher } from "./matcher.ts";
import { Models } from "./models.ts";
import { type Lane, Recording } from "./recording.ts";
import { Scopes } from "./scopes.ts";
import { Tools } from "./tools.ts";

/** The options of `createAgent`, and the `owner` and `context` that the thread had. Its `store` is never touched. */
export interface ReplayOptions<S extends Schema = Schema, T extends Tool = Tool>
  extends Omit<AgentOptions<S, T>, "model">,
    Pick<ThreadOptions, "owner" | "context" | "threadContext"> {
  /** Without one, every model answers from the record. */
  model?: Model;
}

export interface ReplayResult<Output = unknown, Tools extends Tool = Tool> {
  /** In the order in which they were found. */
  differences: Difference[];
  /** The thread as the replay left it, in memory. */
  thread: Thread<Output, Tools>;
}

/**
 * Plays a thread's inputs, decisions and signals through `createAgent(options)`. Tools and mounts answer from the
 * record, and so does the model unless `options` has one. The first call that the record cannot answer ends it.
 *
 * @example
 * const { differences } = await replay(exported, { system, tools, interruptOn });
 * expect(differences).toEqual([]);
 */
export async function replay<S extends Schema = Schema, T extends Tool = Tool>(
  source: ExportSource,
  options: ReplayOptions<S, T> = {},
): Promise<ReplayResult<Infer<S, unknown>, T>> {
  demand(
    Object(options) === options && !("thread" in options),
    "replay takes the options of createAgent, not an agent.",
  );
  const exported = await openExport(source);
  const { owner, context, threadContext, ...given } = options as ReplayOptions;
  const played = new Replay(new Recording(exported), given);
  const { matcher, conductor } = played;

  const agent = createAgent(played.options);
  const user = { owner, context, threadContext: threadContext ?? context };
  const thread = agent.thread(exported.id || "replay", user);
  await conductor.play(agent, thread, user);
  matcher.finish();
  return { differences: matcher.differences, thread } as ReplayResult<Infer<S, unknown>, T>;
}

/** These reach the replay from the record, where they are as the plugins left them. */
const FROM_THE_RECORD: DataKind[] = ["decision", "signal", "update", "file", "step"];

/** The parts of one replay, and the agent's options with stand-ins for all that could have an effect. */
export class Replay {
  readonly recording: Recording;
  readonly matcher: Matcher;
  readonly conductor: Conductor;
  readonly models: Models;
  readonly tools: Tools;
  readonly scopes = new Scopes(this);
  readonly options: CoreOptions;
  /** Whether a plugin may change the results of tools. */
  readonly screensResults: boolean;
  /** Whether the files come from a plugin of the app's, so that any path may be a mount's. */
  readonly hidesMounts: boolean;
  /** The errors that were thrown from the record, and their messages. */
  readonly failures = new Set<unknown>();

  constructor(recording: Recording, given: ReplayOptions) {
    this.recording = recording;
    this.matcher = new Matcher(recording, Boolean(given.model));
    this.conductor = new Conductor(recording, this.matcher);
    this.models = new Models(this, Boolean(given.model));
    this.tools = new Tools(this);

    const id =
      recording.events.find((event) => event.prefix && event.agent === MAIN)?.prefix?.model ?? "recorded";
    const model = given.model ?? { id, generate: () => Promise.reject() };
    const mounts = Object.fromEntries(
      Object.keys(given.mounts ?? {}).map((path) => [path, this.tools.emptyMount()]),
    );
    const core = coreOptions({ ...given, model, mounts });
    const { tools = [], plugins = [], strategy = reAct() } = core;
    const standIns = (list: readonly Tool[]) => list.map((tool) => this.tools.standIn(tool));
    this.screensResults = plugins.some(({ result }) => result);
    this.hidesMounts = Boolean(given.plugins?.some(({ files }) => files));
    const remembers = plugins.some(({ memory }) => memory);
    const memory = async () => recording.memoryIn(this.matcher.workOf(""));

    this.options = {
      ...core,
      model: this.models.standIn(model),
      store: { ...memoryStore(), now: () => this.conductor.now(), alarm() {} },
      tools: typeof tools === "function" ? async (thread) => standIns(await tools(thread)) : standIns(tools),
      plugins: [
        ...plugins.map((plugin) => this.#standIn(plugin, given)),
        {
          name: "replay",
          ...this.models.hooks,
          input: (_, { agent }) => (agent === MAIN ? this.#noteOfRewind() : undefined),
          memory: remembers ? memory : undefined,
        },
      ],
      strategy: this.scopes.strategy(strategy),
    };
  }

  /** For what the record cannot answer. That is a difference, unless the recorded work was stopped before it. */
  noAnswer(lane: Lane, asked: string, expected?: Recorded): Promise<never> {
    if (expected || !this.matcher.isCutOff(lane)) this.matcher.giveUp(lane, asked, expected);
    return this.conductor.never(lane);
  }

  /** Throws a recorded failure, when it is its turn. */
  async fail(lane: Lane, event: Recorded): Promise<never> {
    await this.conductor.turnOf(lane, event);
    const { code, message } = (event as Recorded<"run_error">).error;
    const error = new SeleError(code, message);
    this.failures.add(error).add(message);
    throw error;
  }

  /** The note on what a rewind leaves done passes through the plugins as input does. It names calls by their ids. */
  #noteOfRewind(): TextPart[] | undefined {
    const { giving } = this.conductor;
    return giving?.type === "rewind" && giving.note && !this.matcher.isOffCourse
      ? [textPart(giving.note)]
      : undefined;
  }

  #standIn(plugin: Plugin, { plugins = [], model }: ReplayOptions): Plugin {
    const isBuiltIn = !plugins.includes(plugin);
    const standIns = (list?: readonly Tool[], builtIn = false) =>
      list?.map((tool) => this.tools.standIn(tool, builtIn));
    const own: Partial<Plugin> = {
      name: plugin.name,
      tools: standIns(plugin.tools, isBuiltIn),
      agentTools: standIns(plugin.agentTools),
      agents: plugin.agents?.map((agent) => ({
        ...agent,
        tools: standIns(agent.tools),
        model: agent.model && this.models.standIn(agent.model),
      })),
      memory: undefined,
      // The app's own plugin may hold real mounts.
      files: plugin.files && (isBuiltIn ? plugin.files : files().files),
      eviction: plugin.eviction && this.tools.eviction(plugin.eviction),
      input:
        plugin.input &&
        ((parts, context) => (context.agent === MAIN ? undefined : plugin.input?.(parts, context))),
      data:
        plugin.data &&
        ((value, context) =>
          FROM_THE_RECORD.includes(context.kind) || this.failures.has(value)
            ? undefined
            : plugin.data?.(value, context)),
      result:
        plugin.result &&
        ((result, context) =>
          this.tools.answered.has(context.callId) ? undefined : plugin.result?.(result, context)),
    };
    const withRecordedModel: Partial<Plugin> = {
      fit: undefined,
      fitAttachments: undefined,
      summarize: undefined,
      stream: undefined,
      reply: undefined,
      recover:
        plugin.recover &&
        ((error, call) => (this.models.hasReached(call) ? undefined : plugin.recover?.(error, call))),
    };
    return Object.assign(Object.create(plugin), own, model ? {} : withRecordedModel);
  }
}
