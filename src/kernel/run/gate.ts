// The gate: may this call run? Every call comes through `admit`, whoever makes it and wherever it runs.
// It asks, in this order: is the tool this caller's, is the input valid, and does a rule hold the call.

import { jsonForm } from "../base/json.ts";
import type { ApprovalPolicy } from "../contracts/options.ts";
import { ToolError } from "../contracts/outcome.ts";
import type { Pending } from "../contracts/result.ts";
import { check, jsonOf } from "../contracts/schema.ts";
import type { BranchOptions } from "../contracts/strategy.ts";
import type { Tool } from "../contracts/tool.ts";
import type { CallRecord } from "../fold/call-record.ts";
import { callStep, stepPath } from "../fold/paths.ts";
import type { Entry } from "../fold/recorded.ts";
import type { Frame } from "./frame.ts";
import type { AgentSpec } from "./setup.ts";
import { INTERRUPTED } from "./tool-output.ts";

export const TOO_DEEP = "Subagents cannot nest deeper. Do the work yourself.";

/** A call that is safe to repeat is given up when this many pages have died in it. */
const MAX_LAPSES = 3;

/** A call with valid input. It may run now, unless it has a `question` or becomes a job. */
export interface Admission {
  tool: Tool;
  input: unknown;
  /** The arguments as JSON, if they had to be mended. */
  mended?: unknown;
  /** What someone must decide first. */
  question?: Entry;
  /** It becomes a job, which comes through the gate again and asks for its approval itself. */
  background?: boolean;
}

/** `byModel` is for a call whose name a model chose. What this throws is shown in place of a result. */
export async function admit(frame: Frame, call: CallRecord, byModel?: boolean): Promise<Admission> {
  const { job, record } = frame.stretch;
  const { pending, decision } = call;
  if (call.error) throw refusal(call, call.error);
  if (decision?.action === "reject" && !call.started) {
    if (call.expired) throw new ToolError("expired", "Nobody answered in time, so this call did not run.");
    throw new ToolError("rejected", `The user rejected this call. ${decision.reason ?? ""}`.trim());
  }
  // A page had claimed it, and then a person gave up on it, or one page after another died.
  if (decision?.action === "reject" && (!call.expired || call.lapses === MAX_LAPSES))
    throw new ToolError("unknown", INTERRUPTED);

  const valid = await validate(frame, await ownTool(frame, call, byModel), call);
  const { tool, input } = valid;
  const rules = rulesOf(frame, tool, input);
  if (call.imported && rules.some(([{ role }]) => role))
    throw refusal(call, "An import cannot approve this call. Make it again.");

  if (decision?.action === "answer" || decision?.action === "fail") return valid;
  // A question once asked stays asked, whatever the rules say by now.
  if (pending && !decision) return { ...valid, question: pending };
  if (call.started && !mayRepeat(tool, input) && !isFinishing(frame, tool, call))
    throw new ToolError("unknown", INTERRUPTED);

  if (!decision && !call.started) {
    const isTheJob = job && frame.scope === record.root;
    if (!isTheJob && holdsFor(tool.background, input)) return { ...valid, background: true };
    const policy = await holdingRule(frame, rules);
    if (policy) return ask(frame, call, valid, "approval", policy);
  }
  if (tool.run || tool.steps) return valid;
  // A rule that never asks for approval can only mean its role for the answer.
  const { when, role, expiresIn } = frame.stretch.host.setup.approvals.get(tool.name) ?? {};
  const timeout = tool.timeout && tool.timeout < Infinity ? tool.timeout : undefined;
  const harmless = isHarmless(tool, input) || undefined;
  const handout = { input, timeout, idempotent: mayRepeat(tool, input), harmless };
  return ask(frame, call, valid, "answer", { expiresIn, role: when === false ? role : undefined }, handout);
}

/** The gate's own refusals are outcomes, and not errors for the app's logs. */
const refusal = ({ started }: CallRecord, message: string) =>
  new ToolError(started ? "unknown" : "not_run", message);

/** Reads a tool's flag that may be a function of the input. */
export const holdsFor = (flag: Tool["idempotent"], input: unknown): boolean =>
  Boolean(typeof flag === "function" ? flag(input as never) : flag);

/** Whether a call leaves nothing behind that a rewind cannot take back. */
export const isHarmless = (tool: Tool, input: unknown): boolean =>
  tool.readOnly || holdsFor(tool.undoable, input);

/** Steps are replayed, not repeated, so starting them again is always safe. */
export const mayRepeat = (tool: Tool, input: unknown): boolean =>
  Boolean(tool.steps) || holdsFor(tool.idempotent, input);

/** Whether the tool's `run` has handed the call over to its `finish`, whose steps are replayed too. */
export const isFinishing = ({ stretch, scope }: Frame, { finish }: Tool, { id }: CallRecord): boolean =>
  Boolean(finish) && stretch.record.steps.has(stepPath(scope, callStep(id, false)));

/** The agent that a child scope runs as, with the tools that are its own. */
export function specFor(parent: AgentSpec, wanted: AgentSpec, options: BranchOptions): AgentSpec {
  const { model = wanted.model, system = wanted.system, tools: names } = options;
  const isOwn = ({ name, hidden, via }: Tool) =>
    // No model reaches a hidden tool, so it stays for the steps of the tools that do.
    hidden ||
    ((!parent.confined || parent.tools.has(name)) &&
      (!names || names.includes(name) || names.includes(via as string)));
  const tools = new Map<string, Tool>();
  // Two agents may have different tools under one name, and the one to hand on is the confined agent's own.
  for (const [name, tool] of wanted.tools)
    if (isOwn(tool)) tools.set(name, (parent.confined && parent.tools.get(name)) || tool);
  return { ...wanted, model, system, tools, confined: parent.confined || wanted.confined };
}

export const isListed = ({ hidden, via }: Tool): boolean => !hidden && !via;

async function ownTool(frame: Frame, call: CallRecord, byModel?: boolean): Promise<Tool> {
  const { spec, depth } = frame.setting;
  const { name, started, pending } = call;
  const tool = spec.tools.get(name);
  if (!tool || (byModel && tool.hidden)) {
    if (started || pending) {
      const message = `A call of ${name} was waiting, but the agent no longer has that tool. Was it renamed?`;
      await frame.append([{ type: "warning", code: "unknown_tool", message }]);
    }
    if (started) throw new ToolError("unknown", INTERRUPTED);
    const names = [...spec.tools.values()].filter(isListed).map((each) => each.name);
    throw refusal(call, `There is no tool named "${name}". The tools are: ${names.join(", ")}.`);
  }
  if (tool.delegates && depth >= frame.stretch.host.setup.limits.maxDepth) throw refusal(call, TOO_DEEP);
  return tool;
}

async function validate({ stretch }: Frame, tool: Tool, call: CallRecord): Promise<Admission> {
  const { validate, mend } = stretch.host.setup;
  // The stored input is part of the history, so the tool gets a copy.
  const checkCopy = (input: unknown) => check(tool.input, jsonForm(input), validate);
  let mended: unknown;
  let { value, problem } = await checkCopy(call.input);
  if (problem !== undefined && mend) {
    mended = await mend(jsonForm(call.input), jsonOf(tool.input));
    ({ value, problem } = await checkCopy(mended));
  }
  if (problem !== undefined) throw refusal(call, `Invalid arguments for ${tool.name}: ${problem}`);
  return { tool, mended, input: tool.normalize ? tool.normalize(value) : value };
}

type Rules = [ApprovalPolicy, input: unknown][];

/** A tool's own rule comes first. Without one, it is bound by the rules of the tools whose work it can do. */
function rulesOf({ stretch }: Frame, tool: Tool, input: unknown): Rules {
  const { approvals } = stretch.host.setup;
  const own = approvals.get(tool.name);
  if (own) return [[own, input]];
  if (!approvals.size || !tool.ruledBy) return [];
  return Object.entries(tool.ruledBy(input)).flatMap(([name, given]): Rules => {
    const policy = approvals.get(name);
    return policy ? [[policy, given]] : [];
  });
}

/** Of several that hold, one with a role wins. */
async function holdingRule({ callContext }: Frame, rules: Rules): Promise<ApprovalPolicy | undefined> {
  const holding: ApprovalPolicy[] = [];
  for (const [policy, input] of rules) {
    const { when } = policy;
    // A rule that forgets to return must not wave the call through.
    if (typeof when === "function" ? ((await when(input as never, callContext)) ?? true) : when)
      holding.push(policy);
  }
  return holding.find(({ role }) => role) ?? holding[0];
}

/** For a running tool that is about to do another's work: whether that one's rule would hold such a call. */
export async function needsApproval(
  frame: Frame,
  asker: { tool: Tool; call: CallRecord },
  name: string,
  input: unknown,
): Promise<boolean> {
  const { approvals } = frame.stretch.host.setup;
  const policy = approvals.get(name);
  if (!policy) return false;
  const own = asker.tool.run && approvals.get(asker.tool.name);
  if (own && (own.when === false || (asker.call.approval && own.role === policy.role))) return false;
  return holdingRule(frame, [[policy, input]]).then(Boolean, () => true);
}

function ask(
  { stretch }: Frame,
  { id, name, input: given }: CallRecord,
  valid: Admission,
  needs: Pending["needs"],
  { role, expiresIn = Infinity }: ApprovalPolicy,
  handout?: Entry["handout"],
): Admission {
  const input = valid.tool.normalize ? valid.input : (valid.mended ?? given);
  const expiresAt = expiresIn < Infinity ? stretch.host.setup.now() + expiresIn : undefined;
  const { hidden } = valid.tool;
  return {
    ...valid,
    question: { type: "pending", id, needs, name, input, role, expiresAt, handout, hidden },
  };
}
