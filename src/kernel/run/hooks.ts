// Passing a value through the plugins.

import { isPromise } from "../base/async.ts";
import { coded } from "../base/errors.ts";
import { jsonForm } from "../base/json.ts";
import { MAIN } from "../contracts/events.ts";
import type { FilePart, TextPart } from "../contracts/model.ts";
import { inputParts } from "../contracts/parts.ts";
import type { DataKind, Plugin } from "../contracts/plugin.ts";
import type { CallContext } from "../contracts/tool.ts";
import type { Setup } from "./setup.ts";

type Hook<T> = (this: Plugin, value: T, context: CallContext) => T | undefined | Promise<T | undefined>;

/** Each plugin that has the hook gets what the one before it gave. It is a promise only if one of them gives one. */
export function pass<T>(
  setup: Setup,
  hook: "input" | "result" | "request" | "reply" | "data",
  value: T,
  context: CallContext,
  from = 0,
): T | Promise<T> {
  const plugins = setup.having[hook];
  for (let index = from; index < plugins.length; index++) {
    const plugin = plugins[index] as Plugin;
    const seen = (plugin[hook] as unknown as Hook<T>).call(plugin, value, context);
    if (isPromise(seen))
      return Promise.resolve(seen).then((given) => pass(setup, hook, given ?? value, context, index + 1));
    value = seen ?? value;
  }
  return value;
}

/** The plugins get the JSON form, since that is what would be stored or sent. A file's bytes stay bytes. */
export const screenData = <T>(
  setup: Setup,
  kind: DataKind,
  value: T,
  context: CallContext,
): T | Promise<T> =>
  value !== undefined && setup.having.data.length
    ? pass(setup, "data", kind === "file" || kind === "read" ? value : jsonForm(value), {
        ...context,
        kind,
      } as CallContext)
    : value;

export async function screenInput(
  setup: Setup,
  parts: readonly (TextPart | FilePart)[],
  context: CallContext,
): Promise<(TextPart | FilePart)[]> {
  try {
    const seen = await pass(setup, "input", parts, context);
    return seen === parts ? [...parts] : inputParts(seen);
  } catch (error) {
    // A subagent's task is refused as its call's error.
    if (context.agent === MAIN) setup.report(error, context);
    throw coded(error, "invalid_input", "A plugin refused the input");
  }
}
