/** One subagent at work: its own scope, the call that spawned it, and the scope which made that call. */
export interface Invocation {
  scope: string;
  callId: string;
  caller: string;
}

/**
 * The innermost subagent that a scope belongs to. This goes by the path, in which the kernel writes `@` and the
 * call's id, since a resumed run does not announce its open subagents again.
 */
export function invocationOf(path: string): Invocation | undefined {
  const [scope, caller = "", callId = ""] = /^(.*)\/@([^/]+)/.exec(path) ?? [];
  return scope === undefined ? undefined : { scope, callId, caller };
}
