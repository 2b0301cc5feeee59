// The paths of scopes and steps. A child scope is a step of its parent, so its path is the parent's, a slash and:
//   3        the number of an `ask` or a `map`, or the index of an item
//   :plan    the key of a branch
//   @id      a call that is a subagent at work
//   $id      the steps of any other call
//   &id      a background job, which has no parent

export type StepId = number | string;

export const stepPath = (scope: string, step: StepId): string => `${scope}/${step}`;

/** A user's key is escaped and marked, so it cannot clash with a step number or reach into another path. */
export const branchStep = (key: string): string => `:${encodeURIComponent(key)}`;

/** The key that a step was made from, if it is a branch's. */
export const branchKey = (step?: StepId): string | undefined =>
  typeof step === "string" && step.startsWith(":") ? decodeURIComponent(step.slice(1)) : undefined;

export const callStep = (callId: string, isSubagent: boolean): string => (isSubagent ? "@" : "$") + callId;

export const jobScope = (id: string): string => `/&${id}`;

/** One subagent at work: its own scope, the call that started it, and the scope which made that call. */
export interface Invocation {
  scope: string;
  callId: string;
  caller: string;
}

/** The innermost subagent that a scope belongs to. A resumed run does not announce its open subagents again. */
export function invocationOf(path: string): Invocation | undefined {
  const [scope, caller = "", callId = ""] = /^(.*)\/@([^/]+)/.exec(path) ?? [];
  return scope === undefined ? undefined : { scope, callId, caller };
}

/** The innermost call whose steps a scope belongs to, be it a subagent or not. */
export function enclosingCall(path: string): (Invocation & { isSubagent: boolean }) | undefined {
  const [scope, caller = "", mark, callId = ""] = /^(.*)\/([@$])([^/]+)/.exec(path) ?? [];
  return scope === undefined ? undefined : { scope, callId, caller, isSubagent: mark === "@" };
}

/** The ids of all the calls whose steps a scope belongs to, outermost first. */
export const callsAround = (path: string): string[] => path.match(/(?<=\/[@$])[^/]+/g) ?? [];
