// A run: calls the strategy, which replays what is on record and then goes on, and stores how that came out.

import { limiter, race } from "../base/async.ts";
import { type ErrorCode, failureOf } from "../base/errors.ts";
import { MAIN } from "../contracts/events.ts";
import { textOf, textPart } from "../contracts/parts.ts";
import type { Result, StopReason } from "../contracts/result.ts";
import type { Answer } from "../contracts/strategy.ts";
import type { Entry, Recorded } from "../fold/recorded.ts";
import type { RunRecord } from "../fold/run-record.ts";
import { Frame } from "./frame.ts";
import { specFor } from "./gate.ts";
import { Call } from "./model-call.ts";
import { buildPreamble, toolSpecs } from "./preamble.ts";
import { strategyError } from "./replay.ts";
import { solve } from "./scope.ts";
import type { AgentSpec } from "./setup.ts";
import { replayMismatch, type Stretch } from "./stretch.ts";
import { parseOutput, repairPrompt, say, structuredAnswer } from "./structured-output.ts";
import { closeCall } from "./tool-output.ts";

/** A subagent fails with these; the main agent stops. */
const STOPS: Partial<Record<ErrorCode, StopReason>> = {
  model_refused: "refusal",
  output_truncated: "length",
  model_repeating: "repetition",
};

export async function drive(stretch: Stretch): Promise<Result> {
  const { record, host } = stretch;
  const { start } = record as RunRecord<Recorded<"run_start">>;
  const finish = async (entries: Entry[]) => {
    stretch.ending = true;
    return ((await host.journal.append(entries, undefined, stretch)) as Recorded<"run_end">).result;
  };

  let root: Frame | undefined;
  try {
    checkStrategy(start, host.setup.strategy.name);
    const frame = await openRoot(stretch, MAIN, textOf(start.content));
    root = frame;
    const { text, output, reason } = await frame.enclose(async () => {
      await prepare(frame);
      return holdToSchema(frame, await solve(frame, host.setup.strategy));
    });
    // Whichever scope gave the answer, the next run should find it in the main conversation.
    const message = { role: "assistant", content: [textPart(text)] } as const;
    const answer: Entry[] = text === record.text ? [] : [{ type: "message", message, source: "answer" }];
    return await finish([...closeCalls(record), ...answer, { type: "run_end", reason, output }]);
  } catch (cause) {
    const error = stretch.fatal ?? strategyError(cause);
    if (stretch.unstored) throw error;
    if (!stretch.fatal) {
      if (root?.paused && !stretch.reason) return finish([{ type: "run_pause" }]);
      const reason = stretch.reason ?? STOPS[error.code];
      if (reason) return finish(endRun(record, reason));
    }
    host.setup.report(error, { ...host.address, context: stretch.context, agent: MAIN });
    await finish([{ type: "run_error", error: failureOf(error), retry: stepsBehind(stretch, error) }]);
    throw error;
  }
}

export function checkStrategy({ strategy }: Recorded<"run_start">, name: string): void {
  if (strategy !== name) throw replayMismatch(`the strategy "${strategy}"`, `"${name}"`);
}

/** The outermost scope of a run or a job. */
export async function openRoot(stretch: Stretch, agent: string, task: string): Promise<Frame> {
  const { record, signal } = stretch;
  if (record.cancelled) stretch.abort();
  stretch.agents = await race(stretch.findAgents(), signal);
  const whole = (stretch.agents.get(agent) ?? stretch.agents.get(MAIN)) as AgentSpec;
  const { tools } = record.start;
  const spec = tools ? { ...specFor(whole, whole, { tools }), confined: true } : whole;
  return new Frame(stretch, record.root, {
    spec,
    task,
    depth: record.start.depth ?? 0,
    signal,
    inOrder: limiter(1),
  });
}

/** Gives every call that is still open its one result. */
export const closeCalls = ({ calls }: RunRecord): Entry[] =>
  [...calls.values()]
    .filter(({ result, pending }) => !result && !pending?.schema)
    .map((call) => ({ ...closeCall(call), unfinished: true }));

export const endRun = (record: RunRecord, reason: StopReason): Entry[] => [
  ...closeCalls(record),
  { type: "run_end", reason },
];

/** The steps that an error, or one that it wraps, came out of. */
function stepsBehind({ failedSteps }: Stretch, error: Error): string[] {
  const chain = new Set<unknown>([error]);
  for (const each of chain) chain.add((each as Error | undefined)?.cause);
  return [...chain].flatMap((each) => failedSteps.get(each) ?? []);
}

/** What comes before a run's first step. */
async function prepare(root: Frame): Promise<void> {
  const { host, record } = root.stretch;
  if (record.steps.size) return;
  const entries: Entry[] = [];
  const warn = (code: string, message: string) => void entries.push({ type: "warning", code, message });
  for (const name of host.setup.unmatched)
    warn("unknown_tool", `interruptOn names "${name}", but no tool has had that name. Check its spelling.`);

  // Memory is read once and stored, so that the system prompt stays the same for the life of the thread.
  const sources = host.setup.having.memory.flatMap(({ memory }) => memory ?? []);
  if (sources.length && host.journal.history.memory === undefined) {
    const session = host.openFiles();
    const texts = await Promise.all(sources.map((source) => source(session.files, warn))).finally(
      session.close,
    );
    entries.push({ type: "memory", text: texts.filter(Boolean).join("\n\n") });
  }
  root.stretch.check();
  if (entries.length) await root.append(entries);
  // Branches fit only their copies, so a strategy that works in them would leave this conversation to grow for ever.
  const call = new Call(root, buildPreamble(root, toolSpecs(root)));
  try {
    await call.fit(false);
  } finally {
    await call.storeSpent();
  }
}

async function holdToSchema(root: Frame, answer: Answer): Promise<Answer> {
  const { record, host } = root.stretch;
  const { output } = host.setup;
  if (!output) return answer;
  const { value, problem } = await parseOutput(root, answer.text, { output });
  if (problem === undefined) return { ...answer, output: value };

  const unseen = answer.text === record.text ? "" : `Your answer was:\n${answer.text}\n\n`;
  await say(root, () => unseen + repairPrompt(problem));
  const repaired = await structuredAnswer(root, { output, repairs: 1 });
  return { ...answer, text: record.text, output: repaired };
}
