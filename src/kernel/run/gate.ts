// Whether a call may run: its arguments must be valid, and a person must have agreed if a rule says so.

import { andThen } from "../base/async.ts";
import { jsonForm } from "../base/json.ts";
import type { Pending } from "../contracts/result.ts";
import { type Checked, check, jsonOf } from "../contracts/schema.ts";
import type { Tool } from "../contracts/tool.ts";
import type { Entry } from "../fold/recorded.ts";
import type { CallRecord } from "../fold/run-record.ts";
import { TOO_DEEP } from "./branch.ts";
import type { Frame } from "./frame.ts";
import { UNKNOWN_OUTCOME } from "./tool-output.ts";

/** A call that may run, with its validated input, once it has what it `needs`. */
export interface Admission {
  tool: Tool;
  input: unknown;
  /** The arguments as JSON, if they had to be mended. */
  mended?: unknown;
  needs?: Pending["needs"];
  /** It becomes a job, which asks for its approval itself. */
  background?: boolean;
}

/** The message of what this throws is shown to the model in place of a result. */
export function admit(frame: Frame, call: CallRecord): Admission | Promise<Admission> {
  return andThen(validInput(frame, findTool(frame, call), call), (valid) => withNeeds(frame, call, valid));
}

function withNeeds(frame: Frame, call: CallRecord, valid: Admission): Admission | Promise<Admission> {
  const { record, host, job } = frame.stretch;
  const { decision, started } = call;
  const { tool, input } = valid;

  if (started && !tool.steps && typeof tool.idempotent === "function" && !tool.idempotent(input as never))
    throw new Error(UNKNOWN_OUTCOME);
  const { when: rule, role } = host.setup.approvals.get(tool.name) ?? {};
  if (role && call.imported) throw new Error("An import cannot approve this call. Make it again.");
  if (decision || started) return valid;
  // A question once asked stays asked, whatever the rules say by now.
  if (call.pending) return { ...valid, needs: call.pending.needs };
  const isTheJob = job && frame.scope === record.root;
  const { background } = tool;
  if (!isTheJob && (typeof background === "function" ? background(input as never) : background))
    return { ...valid, background: true };
  if (!tool.run && !tool.steps) return { ...valid, needs: "answer" };

  if (!rule) return valid;
  const asks = typeof rule === "function" ? rule(input as never, frame.callContext) : rule;
  // A rule that forgets to return must not wave the call through.
  return andThen(asks, (given) => ((given ?? true) ? { ...valid, needs: "approval" } : valid));
}

function findTool(
  { setting, stretch }: Frame,
  { name, error, decision, expired, started }: CallRecord,
): Tool {
  const { tools } = setting.spec;
  const tool = tools.get(name);
  if (error) throw new Error(error);
  if (expired) throw new Error("Nobody answered in time, so this call did not run.");
  if (decision?.action === "reject")
    throw new Error(`The user rejected this call. ${decision.reason ?? ""}`.trim());
  // Steps are replayed, not repeated, so starting them again is always safe.
  if (started && !tool?.idempotent && !tool?.steps) throw new Error(UNKNOWN_OUTCOME);
  if (!tool) {
    const names = [...tools.values()].flatMap((each) => (each.hidden ? [] : each.name));
    throw new Error(`There is no tool named "${name}". The tools are: ${names.join(", ")}.`);
  }
  if (tool.delegates && setting.depth >= stretch.host.setup.limits.maxDepth) throw new Error(TOO_DEEP);
  return tool;
}

function validInput({ stretch }: Frame, tool: Tool, call: CallRecord): Admission | Promise<Admission> {
  const { validate, mend } = stretch.host.setup;
  function admitted({ value, problem }: Checked, mended?: unknown): Admission {
    if (problem !== undefined) throw new Error(`Invalid arguments for ${tool.name}: ${problem}`);
    return { tool, mended, input: tool.normalize ? tool.normalize(value) : value };
  }
  // The stored input is part of the history, so the tool gets a copy.
  return andThen(check(tool.input, jsonForm(call.input), validate), (checked) => {
    if (checked.problem === undefined || !mend) return admitted(checked);
    const mended = mend(jsonForm(call.input), jsonOf(tool.input));
    return andThen(check(tool.input, jsonForm(mended), validate), (again) => admitted(again, mended));
  });
}

/** The event that asks a person about a call. */
export function question(
  { stretch }: Frame,
  { id, name, input: given }: CallRecord,
  { tool, input, mended, needs }: Admission,
): Entry {
  const { role, expiresIn = Infinity } = stretch.host.setup.approvals.get(name) ?? {};
  const expiresAt = expiresIn < Infinity ? Date.now() + expiresIn : undefined;
  const shown = tool.normalize ? input : (mended ?? given);
  return { type: "pending", id, needs: needs as Pending["needs"], name, input: shown, role, expiresAt };
}
