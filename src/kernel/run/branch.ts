// Child scopes: a branch, an item of a map, or the steps of a tool call. Each has its own conversation and step numbers.

import { limiter } from "../base/async.ts";
import { demand } from "../base/checks.ts";
import { failureOf, SeleError } from "../base/errors.ts";
import { type Input, inputParts, textOf } from "../contracts/parts.ts";
import type { BranchOptions } from "../contracts/strategy.ts";
import { type StepId, stepPath } from "../fold/paths.ts";
import type { Recorded } from "../fold/recorded.ts";
import { Frame, type Setting } from "./frame.ts";
import { specFor, TOO_DEEP } from "./gate.ts";
import { screenInput } from "./hooks.ts";
import { attempt, strategyError } from "./replay.ts";
import { Unwind } from "./stretch.ts";

export type Body<T> = (child: Frame) => T | Promise<T>;

/** A child scope as one of its parent's steps. */
export async function branch<T>(
  parent: Frame,
  key: StepId,
  body: Body<T>,
  options: BranchOptions = {},
): Promise<T> {
  if (parent.keys.has(key))
    throw new SeleError("strategy_failed", `Two branches have the key "${key}". Rename one.`);
  parent.keys.add(key);
  return attempt(parent, key, "scope_start", () => enter(parent, key, body, options));
}

/** Runs `body` in a child scope, which may belong to a `call`. A replay enters it again, and finds its steps on record. */
export async function enter<T>(
  parent: Frame,
  key: StepId,
  body: Body<T>,
  options: BranchOptions = {},
  call?: { id: string } & Pick<Setting, "signal" | "inOrder">,
): Promise<T> {
  const { stretch } = parent;
  const { input, history = input === undefined } = options;
  const path = stepPath(parent.scope, key);
  const setting = { ...settingFor(parent, options), ...call };

  const started = stretch.record.steps.get(path) as Recorded<"scope_start"> | undefined;
  let content = input === undefined ? undefined : inputParts(input);
  if (content && options.agent) {
    const context = { ...parent.callContext, agent: options.agent };
    content = started
      ? inputParts(started.content as Input)
      : await screenInput(stretch.host.setup, content, context);
  }
  if (content) setting.task = textOf(content);
  const child = new Frame(stretch, path, setting);
  if (!started) {
    stretch.check();
    await child.append([
      { type: "scope_start", step: key, parent: parent.scope, content, history, callId: call?.id },
    ]);
  }

  let value: T;
  try {
    value = await child.enclose(() => body(child));
  } catch (cause) {
    if (!stretch.halted && !(cause instanceof Unwind)) {
      await child.append([
        { type: "scope_end", error: failureOf(await child.screenError(strategyError(cause))) },
      ]);
    }
    throw cause;
  }
  if (!child.conversation.ended) await child.append([{ type: "scope_end" }]);
  return value;
}

function settingFor({ setting, stretch }: Frame, options: BranchOptions): Setting {
  const spec = options.agent === undefined ? setting.spec : stretch.agents.get(options.agent);
  demand(spec, `There is no subagent named "${options.agent}".`);
  const depth = setting.depth + (options.agent ? 1 : 0);
  if (depth > stretch.host.setup.limits.maxDepth) throw new SeleError("strategy_failed", TOO_DEEP);
  return { ...setting, depth, label: options.label, spec: specFor(setting.spec, spec, options) };
}

/** After a pause the other items still run, so that all their questions come together; after a failure they do not. */
export async function mapBranches<Item, T>(
  group: Frame,
  items: readonly Item[],
  concurrency: number,
  work: (item: Item, child: Frame, index: number) => Promise<T>,
): Promise<T[]> {
  const slot = limiter(Math.max(1, concurrency));
  let failure: unknown;
  const runItem = async (item: Item, index: number): Promise<T> => {
    if (failure) throw failure;
    try {
      return await enter(group, index, (child) => work(item, child, index));
    } catch (error) {
      if (error instanceof Unwind) group.pause();
      failure = error;
      throw error;
    }
  };
  return Promise.all(items.map((item, index) => group.track(slot(() => runItem(item, index)))));
}
