// Acting: takes each of a turn's tool calls as far as it can go, to its result or to a question for a person.

import { randomId } from "../base/ids.ts";
import type { CallRecord } from "../fold/call-record.ts";
import { callsAround } from "../fold/paths.ts";
import type { Entry, Recorded } from "../fold/recorded.ts";
import { execute, type Group, storeResult } from "./execute.ts";
import type { Frame } from "./frame.ts";
import { type Admission, admit, isHarmless, mayRepeat } from "./gate.ts";
import { errorResult, toolOutput, valueResult } from "./tool-output.ts";

/** The resource of a sequential tool that names none. */
const EVERYTHING = "*";

/** Another process may be running the thread's other work, and counting too, so a job's calls get random ids. */
export const newCallId = ({ stretch }: Frame, wanted?: string): string =>
  stretch.host.journal.history.claimId(stretch.job ? randomId().slice(-9) : wanted);

/** Runs the calls that have no result yet. If any must wait, the rest finish and then the scope pauses. */
export async function act(
  frame: Frame,
  wanted: readonly { id: string }[],
  openScope: Group["openScope"],
  byModel?: boolean,
): Promise<Recorded<"tool_result">[]> {
  const { record, host, running } = frame.stretch;
  const { spec } = frame.setting;
  const calls = wanted.map(({ id }) => record.calls.get(id) as CallRecord);
  const open = calls.filter((call) => !call.result);
  const saving = open.length && frame.proceed();

  const budget = host.setup.eviction?.budget(spec.model, calls.length) ?? Infinity;
  const group: Group = { frame, openScope, budget, byModel, blocked: new Set() };
  const start = async (call: CallRecord) => {
    try {
      if (saving) await saving;
      const tool = spec.tools.get(call.name);
      const work = () => advance(group, call);
      await (tool?.sequential
        ? inLane(frame, call, work)
        : tool?.delegates
          ? frame.subagentSlot(work)
          : work());
    } finally {
      running.delete(call.id);
    }
  };
  const works = open.map((call) => {
    // Asking twice for one call must not run it twice.
    const work = running.get(call.id) ?? frame.track(start(call));
    running.set(call.id, work);
    return work;
  });
  await (works.length === 1 ? works[0] : Promise.all(works));
  return calls.map((call) => call.result ?? frame.pause());
}

/** The calls around this one wait for the lane, and then the lane waits for this one. */
function inLane(
  { stretch, setting, scope }: Frame,
  { id }: CallRecord,
  work: () => Promise<unknown>,
): Promise<unknown> {
  const { waitGraph } = stretch.host;
  const { inOrder } = setting;
  const endWait = waitGraph.add(callsAround(scope), inOrder);
  return inOrder(() => {
    endWait();
    return work().finally(waitGraph.add([inOrder], id));
  });
}

async function advance(group: Group, call: CallRecord): Promise<unknown> {
  const { frame, blocked } = group;
  const { stretch } = frame;
  const { id, decision } = call;
  let admission: Admission;
  try {
    stretch.check();
    admission = await frame.race(frame.gateQueue(admit(frame, call, group.byModel)));
  } catch (error) {
    stretch.check();
    stretch.failIfUnloaded(error);
    frame.report(error, call);
    return frame.append([errorResult(id, error, call.started ? "unknown" : "not_run")]);
  }

  const { tool, input, question, mended } = admission;
  const resource = tool.sequential && (tool.resource?.(input) ?? EVERYTHING);
  const mustQueue =
    resource && blocked.size && (resource === EVERYTHING || blocked.has(EVERYTHING) || blocked.has(resource));
  if (question || mustQueue) {
    if (resource) blocked.add(resource);
    // A person may decide ahead of time, but a page runs a call as soon as it is asked.
    const asks = question && question !== call.pending && !(mustQueue && question.handout);
    return asks && frame.append([question]);
  }
  if (decision?.action === "answer")
    return storeResult(
      group,
      call,
      tool,
      toolOutput(id, tool, decision.value, (error) => frame.report(error, call)),
    );
  if (decision?.action === "fail")
    return storeResult(group, call, tool, errorResult(id, decision.reason || "It failed.", decision.outcome));

  stretch.checkTime();
  if (admission.background) return frame.append(() => startJob(frame, call, admission));
  if (!call.started) {
    const harmless = isHarmless(tool, input) || undefined;
    const repeatable = mayRepeat(tool, input) || undefined;
    const { history } = stretch.host.journal;
    const marks = { mended, harmless, repeatable, hidden: tool.hidden };
    const start = (key?: string): Entry[] => [{ type: "tool_start", id, key, ...marks }];
    // A spare key is for one call, so it is chosen in the journal's turn.
    await frame.append(
      history.spareKeys.size ? () => start(history.keyFor(call.name, mended ?? call.input)) : start(),
    );
  }
  await execute(group, call, admission);
  if (resource && !call.result) blocked.add(resource);
  return undefined;
}

/** The job and the model's receipt for it are one commit, so there is never one without the other. */
function startJob({ stretch, setting }: Frame, call: CallRecord, { tool, mended }: Admission): Entry[] {
  const { id, name } = call;
  const { spec, depth } = setting;
  const { jobs, inbox } = stretch.host.journal.history;
  const { maxJobs, maxWakes } = stretch.host.setup.limits;
  const wakes = (stretch.record.start.wakes ?? 0) + 1;
  const refusal = (message: string) => [errorResult(id, message, "not_run")];
  if (wakes > maxWakes)
    return refusal("No more jobs can start until the user has written again. Tell them so.");
  if (jobs.size + [...inbox.values()].filter(({ fromJob }) => fromJob).length >= maxJobs)
    return refusal(`At most ${maxJobs} jobs can be open. Wait for one to end.`);
  return [
    {
      type: "job_start",
      id,
      name,
      input: mended ?? call.input,
      key: randomId(),
      giver: stretch.giver,
      wakes,
      depth,
      delegates: tool.delegates,
      tools: spec.confined ? [...spec.tools.keys()] : undefined,
    },
    valueResult(
      id,
      `Started as the background job ${id}. Its outcome will come as a message, so do not wait for it.`,
    ),
  ];
}
