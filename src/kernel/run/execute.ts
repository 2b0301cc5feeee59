// Running one tool call, and storing what it gives together with its changes to files.

import { later, limiter } from "../base/async.ts";
import { messageOf } from "../base/errors.ts";
import type { StrategyEvent } from "../contracts/events.ts";
import { ToolError } from "../contracts/outcome.ts";
import { textOf, textPart } from "../contracts/parts.ts";
import type { ToolOutput } from "../contracts/plugin.ts";
import type { BranchOptions, Scope } from "../contracts/strategy.ts";
import { type Tool, type ToolContext, Unfinished } from "../contracts/tool.ts";
import type { CallRecord } from "../fold/call-record.ts";
import { callStep } from "../fold/paths.ts";
import type { Entry } from "../fold/recorded.ts";
import { wholeText } from "../journal/file-versions.ts";
import { enter } from "./branch.ts";
import { FileAccess } from "./file-access.ts";
import type { Frame } from "./frame.ts";
import { type Admission, holdsFor, isFinishing, mayRepeat, needsApproval } from "./gate.ts";
import { pass } from "./hooks.ts";
import { Unwind } from "./stretch.ts";
import {
  CHECK_FIRST,
  checkEmitted,
  editNote,
  errorResult,
  INTERRUPTED,
  type ResultEntry,
  toolOutput,
} from "./tool-output.ts";

/** What the calls that are made together share. */
export interface Group {
  frame: Frame;
  openScope(frame: Frame): Scope;
  /** A model chose them. */
  byModel?: boolean;
  /** The tokens that each result may take. */
  budget: number;
  /** The resources of sequential calls that are waiting. Later calls on them wait too, to keep the order. */
  blocked: Set<string>;
}

/** Leaves the call without a result if it paused or was stopped. */
export async function execute(group: Group, call: CallRecord, { tool, input }: Admission): Promise<void> {
  const { frame, budget } = group;
  const { stretch, setting } = frame;
  const { id } = call;
  const report = (error: unknown) => frame.report(error, call);
  const deadline = tool.timeout ? new AbortController() : undefined;
  const signal = deadline ? AbortSignal.any([setting.signal, deadline.signal]) : setting.signal;
  const stopTimer =
    deadline &&
    later(tool.timeout as number, () =>
      deadline.abort(new Error(`${tool.name} timed out after ${tool.timeout} ms.`)),
    );

  const events: StrategyEvent[] = [];
  /** Keeps progress in order while plugins look at it. */
  let shown: unknown;
  const access = new FileAccess(frame, id);
  const context: ToolContext = {
    threadId: stretch.host.address.threadId,
    owner: stretch.host.address.owner,
    context: stretch.context,
    agent: frame.agent,
    callId: id,
    files: access.files,
    documentText: (path, bytes) => frame.documentText(path, bytes),
    model: setting.spec.model,
    signal,
    budget,
    timeZone: stretch.host.setup.timeZone,
    idempotencyKey: call.key as string,
    thread: stretch.thread,
    needsApproval: (name, other) => needsApproval(frame, { tool, call }, name, other),
    screen: async (content) => frame.screen("read", content),
    progress(given: unknown) {
      const show = (data: unknown) => call.result || frame.emit({ type: "progress", id, data });
      const seen = frame.screen("progress", given);
      if (seen === given) show(given);
      else shown = Promise.all([seen, shown]).then(([data]) => show(data), report);
    },
    emit: (event: Parameters<ToolContext["emit"]>[0]) => void events.push(checkEmitted(event)),
  };

  let isInSteps = false;
  function takeSteps(steps: (scope: Scope) => unknown, options?: BranchOptions): Promise<unknown> {
    isInSteps = true;
    // A sequential tool holds the lane, so the calls that it makes need one of their own.
    const inOrder = tool.sequential ? limiter(1) : setting.inOrder;
    const body = (child: Frame) => steps(group.openScope(child));
    const key = callStep(id, Boolean(options?.agent));
    return enter(frame, key, body, { history: false, ...options }, { id, signal, inOrder });
  }

  async function work(): Promise<unknown> {
    if (tool.steps) return takeSteps((scope) => tool.steps?.(input, scope, context), tool.branch?.(input));
    const isResumed = isFinishing(frame, tool, call);
    const given = isResumed ? undefined : await frame.race(tool.run?.(input, context), signal);
    if (!isResumed && !(given instanceof Unfinished && tool.finish)) return given;
    return takeSteps(async (scope) => {
      const state = await scope.step("unfinished", () => (given as Unfinished | undefined)?.state);
      if (state === undefined) throw new ToolError("unknown", INTERRUPTED);
      return tool.finish?.(input, state, scope, context);
    });
  }

  try {
    let result: ResultEntry;
    try {
      signal.throwIfAborted();
      result = toolOutput(id, tool, await work(), report);
    } catch (error) {
      if (error instanceof Unwind || stretch.signal.aborted || (isInSteps && stretch.halted))
        return stretch.check();
      if (mayRepeat(tool, input)) stretch.failIfUnloaded(error);
      report(error);
      // Nothing makes a tool stop at its timeout, so its effect may yet come.
      result =
        signal.aborted && !holdsFor(tool.idempotent, input)
          ? errorResult(id, `${messageOf(signal.reason)} It may have gone on, ${CHECK_FIRST}`, "unknown")
          : errorResult(id, error);
    } finally {
      stopTimer?.();
    }
    const kept = events.length ? await screenEmitted(frame, events, report) : events;
    await storeResult(group, call, tool, result, (entries) =>
      access.commit(kept.length ? [...kept, ...entries] : entries).catch((error) => {
        if (stretch.lost || error === stretch.fatal) throw error;
        return frame.append([
          errorResult(id, `${tool.name} ran, but its changes to files were not kept. ${messageOf(error)}`),
        ]);
      }),
    );
  } finally {
    access.close();
  }
}

/** Lets the plugins see a result, moves its text to a file if it is too long, and stores it. */
export async function storeResult(
  { frame, budget }: Group,
  call: CallRecord,
  tool: Tool,
  given: ResultEntry,
  store = (entries: Entry[]) => frame.append(entries),
): Promise<void> {
  const { setup } = frame.stretch.host;
  const result = setup.having.result.length ? await screen(frame, call, given) : given;
  const entries: Entry[] = [result];
  const text = textOf(result.content);
  const evicted = !tool.paged && setup.eviction?.evict(text, budget, call.id, frame.setting.spec.tools);
  if (evicted) {
    result.content = [textPart(evicted.preview), ...result.content.filter((part) => part.type !== "text")];
    result.evicted = evicted.path;
    entries.unshift(wholeText(evicted.path, text));
  }
  if (call.approval?.action === "edit" && frame.conversation.awaits(call.id)) {
    result.content = [...result.content, textPart(editNote(call))];
  }
  await store(entries);
}

async function screen(frame: Frame, { id, name }: CallRecord, result: ResultEntry): Promise<ResultEntry> {
  try {
    const context = Object.assign(frame.callContext, { name, callId: id });
    const seen = await pass<ToolOutput>(frame.stretch.host.setup, "result", result, context);
    if (seen === result) return result;
    const { content, value, isError } = seen;
    // A text that was changed may no longer be JSON.
    const json = result.json && isJson(textOf(content));
    return {
      type: "tool_result",
      id,
      content,
      value,
      isError,
      json,
      outcome: isError ? result.outcome : undefined,
    };
  } catch (error) {
    frame.report(error, { id, name });
    return errorResult(id, `${name} ran, but its result was withheld. ${messageOf(error)}`);
  }
}

/** A `custom` event that a plugin refuses is left out. */
async function screenEmitted(
  frame: Frame,
  events: StrategyEvent[],
  report: (error: unknown) => void,
): Promise<StrategyEvent[]> {
  const seen = await Promise.all(events.map((event) => frame.screenEvent(event).catch(report)));
  return seen.filter((event) => event !== undefined);
}

function isJson(text: string): boolean {
  try {
    JSON.parse(text);
    return true;
  } catch {
    return false;
  }
}
