// A person's decisions on what is pending. If any of them is wrong, none is taken.

import { messageOf, SeleError } from "../base/errors.ts";
import { givenJson } from "../base/json.ts";
import { MAIN } from "../contracts/events.ts";
import { textOf, textPart } from "../contracts/parts.ts";
import type { Decision, Pending } from "../contracts/result.ts";
import { check } from "../contracts/schema.ts";
import type { ThreadOptions } from "../contracts/thread.ts";
import type { Entry } from "../fold/recorded.ts";
import { pass, screenData } from "../run/hooks.ts";
import type { Agents } from "../run/setup.ts";
import { Stretch } from "../run/stretch.ts";
import type { Writer } from "./writer.ts";

const ACTIONS = { approval: ["approve", "edit", "reject"], answer: ["answer", "fail", "reject"] };
const OUTCOMES: unknown[] = [undefined, "failed", "rejected", "expired", "not_run", "unknown"];
/** An answer may be a file. */
const MAX_SIZE = 48_000_000;

type Loose = {
  id: string;
  action: string;
  input?: unknown;
  value?: unknown;
  reason?: unknown;
  outcome?: unknown;
};

const refuse = (message: string) => new SeleError("invalid_decision", message);

/** Decisions are checked in the form in which they will be stored, which has no other fields. */
export function readDecisions(given: readonly Decision[]): Decision[] {
  if (!Array.isArray(given)) throw refuse("Decisions must be a list.");
  const known = given.map((decision) => {
    const { id, action, input, value, reason, outcome }: Partial<Loose> = decision ?? {};
    if (typeof id !== "string" || typeof (reason ?? "") !== "string")
      throw refuse("A decision's id, and its reason, must be text.");
    if (!OUTCOMES.includes(outcome)) throw refuse(`An outcome must be one of:${OUTCOMES.join(" ")}.`);
    return { id, action, input, value, reason, outcome };
  });
  try {
    return givenJson("A decision", known as Decision[], MAX_SIZE);
  } catch (error) {
    throw refuse(messageOf(error));
  }
}

/** For each edit, the agents of the work that asked, whose tools it must fit. `run` is the stretch that may follow. */
export async function agentsForEdits(
  writer: Writer,
  run: Stretch,
  user: ThreadOptions,
  decisions: readonly Decision[],
): Promise<Map<string, Agents>> {
  const agents = new Map<string, Agents>();
  for (const record of await writer.read(() => writer.journal.history.open)) {
    const { start, asking } = record;
    const stretch = start.type === "run_start" ? run : new Stretch(writer);
    for (const { id, action } of decisions) {
      if (action !== "edit" || !asking.has(id)) continue;
      writer.contexts.renew(record, user);
      stretch.giver = start.giver;
      agents.set(id, await stretch.findAgents());
    }
  }
  return agents;
}

/** The entries for the decisions that are new. */
export async function acceptDecisions(
  writer: Writer,
  user: ThreadOptions,
  decisions: readonly Decision[],
  agentsFor?: ReadonlyMap<string, Agents>,
): Promise<Entry[]> {
  const { journal, setup, address } = writer;
  const { history } = journal;
  const accepted = new Map<string, Entry & { type: "decision" }>();
  const context = { ...address, context: user.context, agent: MAIN };
  const screened = async (value: unknown) =>
    typeof value === "string" && value
      ? textOf(await pass(setup, "input", [textPart(value)], context))
      : screenData(setup, "decision", value, context);

  for (const given of decisions as readonly Loose[]) {
    const { id } = given;
    const decision = {
      ...given,
      input: await screened(given.input),
      value: await screened(given.value),
      reason: await screened(given.reason),
    } as Decision;
    const call = history.jobQuestions.get(id) ?? history.run?.calls.get(id);
    const earlier = call?.decision ?? accepted.get(id)?.decision;
    // A second click, or a retried request, changes nothing.
    if ([earlier, call?.approval].some((each) => each && gist(each) === gist(decision))) continue;
    const pending = history.open.find(({ asking }) => asking.has(id))?.asking.get(id);
    // What a page did is worth knowing even when it comes late.
    const isLate = !pending?.claimedBy && (pending?.expiresAt ?? Infinity) <= setup.now();
    if (!pending || earlier || isLate) {
      throw refuse(`Nothing is pending with the id "${id}". Take the ids from result.pending.`);
    }

    const { name, agent, scope, job, needs, schema } = pending;
    checkRole(user, pending);
    if (!ACTIONS[needs].includes(decision.action))
      throw refuse(`The action for ${name} must be one of: ${ACTIONS[needs].join(", ")}.`);
    if (decision.action === "edit" || (decision.action === "answer" && schema)) {
      const [what, value] =
        decision.action === "edit" ? ["edited input", decision.input] : ["answer", decision.value];
      const agents = agentsFor?.get(id);
      const shape = schema ?? (agents?.get(agent) ?? agents?.get(MAIN))?.tools.get(name)?.input ?? {};
      const isFree = !("~standard" in shape) && !Object.keys(shape).length;
      const problem = isFree ? undefined : (await check(shape, value ?? null, setup.validate)).problem;
      if (problem !== undefined) throw refuse(`The ${what} for ${name} is not valid: ${problem}`);
    }
    accepted.set(id, { type: "decision", decision, actor: user.actor, agent, scope, job });
  }
  return [...accepted.values()];
}

export function checkRole({ roles }: ThreadOptions, { role, name }: Pending): void {
  if (role && roles && !roles.includes(role))
    throw new SeleError("forbidden", `Only someone with the role "${role}" may decide on ${name}.`);
}

const gist = ({ action, input, value }: Loose): string => JSON.stringify([action, input, value]);
