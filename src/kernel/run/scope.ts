// The steps that a strategy, or a tool with `steps`, can take. Each is recorded, and replayed after a pause or a crash.

import { checkLabel, demandInput } from "../base/checks.ts";
import { SeleError } from "../base/errors.ts";
import { randomId } from "../base/ids.ts";
import { jsonForm } from "../base/json.ts";
import type { ToolCall } from "../contracts/model.ts";
import { callsOf, type Input, inputParts, textOf } from "../contracts/parts.ts";
import { jsonOf, type Schema, usableJson } from "../contracts/schema.ts";
import type {
  Answer,
  BranchOptions,
  Observation,
  OutputOptions,
  Scope,
  Strategy,
  Turn,
} from "../contracts/strategy.ts";
import type { CallRecord } from "../fold/call-record.ts";
import { toolResult } from "../fold/conversation.ts";
import { branchStep } from "../fold/paths.ts";
import type { Recorded } from "../fold/recorded.ts";
import { waitEnds } from "../time/due.ts";
import { act, newCallId } from "./act.ts";
import { branch, mapBranches } from "./branch.ts";
import { FileAccess } from "./file-access.ts";
import type { Frame } from "./frame.ts";
import { buildPreamble, type Preamble, toolSpecs } from "./preamble.ts";
import { takeStep } from "./replay.ts";
import { say, structuredAnswer } from "./structured-output.ts";
import { think } from "./think.ts";
import { checkEmitted, editNote } from "./tool-output.ts";

export async function solve(frame: Frame, strategy: Strategy): Promise<Answer> {
  const returned = await strategy.run(createScope(frame));
  const answer = typeof returned === "string" ? { text: returned } : returned;
  if (typeof answer?.text === "string") return answer;
  throw new SeleError("strategy_failed", `The strategy ${strategy.name} must return a string or { text }.`);
}

function createScope(frame: Frame): Scope {
  const { record, host } = frame.stretch;
  const tools = toolSpecs(frame);
  let preamble: Preamble | undefined;

  const steps: Omit<Scope, "task" | "path" | "tools"> = {
    async think() {
      preamble ??= buildPreamble(frame, tools);
      return wholeTurn(await think(frame, preamble));
    },

    async act(calls) {
      const isOwn = ({ id }: ToolCall) => frame.conversation.awaits(id) || record.calls.get(id)?.result;
      if (!Array.isArray(calls) || !calls.every(isOwn))
        throw new SeleError(
          "strategy_failed",
          "act takes the calls of this scope's last think. Use call for any other.",
        );
      const results = await act(frame, calls, createScope, true);
      return results.map(toolResult);
    },

    say: (input) => say(frame, () => input),

    async answer(options?: OutputOptions<Schema>): Promise<never> {
      if (options?.output) return (await structuredAnswer(frame, options)) as never;
      return wholeTurn(await think(frame, buildPreamble(frame, []))).text as never;
    },

    async ask(input: Input, options: BranchOptions & Partial<OutputOptions<Schema>> = {}): Promise<never> {
      const { output } = options;
      const answer = async (child: Frame) =>
        output
          ? structuredAnswer(child, { ...options, output })
          : textOf((await think(child, buildPreamble(child, []))).content);
      const step = frame.numbers.take("scope_start", textOf(inputParts(input)));
      return (await branch(frame, step, answer, { ...options, input })) as never;
    },

    call: (name, input, options) => callTool(frame, name, input ?? {}, options?.byModel),

    async step<T>(name: string, work: Parameters<Scope["step"]>[1]) {
      const { raced } = frame.numbers;
      const { value } = await takeStep<"record">(frame, `record ${name}`, async (step) => {
        const access = new FileAccess(frame);
        try {
          const context = { ...frame.callContext, files: access.files, signal: frame.setting.signal };
          const given = await frame.race(work(context));
          const value = await frame.screen("step", given);
          return await access.commit([
            { type: "record", step, name, value, raced, next: frame.numbers.next },
          ]);
        } finally {
          access.close();
        }
      });
      // The event serves later replays too, so the strategy gets a copy.
      return jsonForm(value) as T;
    },

    async emit(event) {
      await takeStep(frame, checkEmitted(event).type, async (step) =>
        frame.append([{ ...(await frame.screenEvent(event)), step }]),
      );
    },

    async checkpoint(name, input, shape, { needs = "approval" } = {}) {
      demandInput(needs === "approval" || needs === "answer", "A checkpoint needs an approval or an answer.");
      // The JSON form is stored, since an edit is checked before the strategy runs again.
      const what = `The schema of the checkpoint ${name}`;
      const schema = shape ? usableJson(jsonOf(shape, what), host.setup.validate, what) : {};
      const { id } = await takeStep<"pending">(frame, `pending ${name}`, (step) =>
        frame.append([{ type: "pending", step, id: newCallId(frame), needs, name, input, schema }]),
      );
      return jsonForm(record.calls.get(id)?.decision) ?? frame.pause();
    },

    async sleep(ms) {
      await wait(frame, ms);
    },

    async waitFor<T>(name: string, { timeout = Infinity } = {}) {
      checkLabel("A signal's name", name);
      return (await wait(frame, timeout, name)) as T;
    },

    branch: (key, work, options) =>
      branch(frame, branchStep(key), (child) => work(createScope(child)), options),

    delegate: (key, strategy, options) =>
      branch(frame, branchStep(key), (child) => solve(child, strategy), options),

    map: (items, work, { concurrency = Infinity } = {}) =>
      branch(frame, frame.numbers.take("scope_start"), (group) =>
        mapBranches(group, items, concurrency, (item, child, index) => work(item, createScope(child), index)),
      ),
  };

  const watched =
    (take: (...args: never[]) => Promise<unknown>) =>
    (...args: never[]) => {
      const step = take(...args);
      frame.numbers.watch(step);
      return step;
    };
  const scope = Object.entries(steps).map(([name, take]) => [name, watched(take)]);
  return { task: frame.setting.task, path: frame.scope, tools, ...Object.fromEntries(scope) };
}

function wholeTurn({ content, stop }: Recorded<"reply">): Turn {
  const calls = jsonForm(callsOf(content));
  if (stop === "length" && !calls.length) {
    throw new SeleError("output_truncated", "The reply hit the model's output limit. Raise its maxTokens.");
  }
  return { text: textOf(content), calls };
}

/** A call outside the conversation. */
export const callTool = (
  frame: Frame,
  name: string,
  input: unknown,
  byModel?: boolean,
): Promise<Observation> => frame.track(observe(frame, name, input, byModel));

async function observe(frame: Frame, name: string, input: unknown, byModel?: boolean): Promise<Observation> {
  const { record, host } = frame.stretch;
  const { raced } = frame.numbers;
  const { call } = await takeStep<"tool_call">(
    frame,
    `tool_call ${name}`,
    (step) =>
      frame.append([
        { type: "tool_call", step, raced, call: { type: "tool-call", id: newCallId(frame), name, input } },
      ]),
    input,
  );
  const [result] = (await act(frame, [call], createScope, byModel)) as [Recorded<"tool_result">];
  const text = textOf(result.content);
  // An evicted result's file is the event just before it, and its text follows a one-letter mark.
  const whole = result.evicted ? (await host.journal.blob(result.seq - 1)).slice(1) : text;
  const files = jsonForm(result.content.filter(({ type }) => type === "file"));
  const made = record.calls.get(call.id) as CallRecord;
  return {
    text: text + editNote(made),
    value: "value" in result ? jsonForm(result.value) : result.json ? JSON.parse(whole) : whole,
    isError: result.isError ?? false,
    ...(result.outcome && { outcome: result.outcome }),
    ...(made.approval?.action === "edit" && { edited: jsonForm(made.input) }),
    ...(files.length && { files }),
  };
}

/** Pauses, unless the signal has come or the time is up. The thread's alarm ends the wait, and resumes the run. */
async function wait(frame: Frame, ms: number, signal?: string): Promise<unknown> {
  const { record, host } = frame.stretch;
  demandInput(typeof ms === "number" && !Number.isNaN(ms), "A wait is a number of milliseconds.");
  const event = await takeStep<"wait">(frame, "wait", (step) =>
    frame.append([
      {
        type: "wait",
        step,
        id: randomId(),
        signal,
        until: ms < Infinity ? host.setup.now() + ms : undefined,
      },
    ]),
  );
  const { id } = event;
  const alone = { waiting: new Map([[id, event]]), asking: new Map() };
  if (!record.woken.has(id))
    await frame.track(frame.append(() => waitEnds(host.journal.history, host.setup.now(), alone)));
  return record.woken.has(id) ? jsonForm(record.woken.get(id)) : frame.pause();
}
