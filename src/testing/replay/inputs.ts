// What came to a thread from outside, and how each is given to it again.

import { ignore } from "../../kernel/base/async.ts";
import type { Agent } from "../../kernel/contracts/agent.ts";
import type { Input } from "../../kernel/contracts/parts.ts";
import type { Decision } from "../../kernel/contracts/result.ts";
import type { Thread, ThreadOptions } from "../../kernel/contracts/thread.ts";
import { firstDropped } from "../../kernel/fold/cut.ts";
import type { Recorded } from "../../kernel/fold/recorded.ts";
import type { Matcher } from "./matcher.ts";
import { isLimitStop, type Recording } from "./recording.ts";

export interface Stage {
  agent: Agent;
  thread: Thread;
  user: ThreadOptions;
  recording: Recording;
  matcher: Matcher;
  /** Moves the clock on, to this time at least. */
  skipTo(time: number): void;
  /** Forgets what was running. */
  reset(): void;
}

export interface ThreadInput {
  /** The replay's event of this type shows that it has been taken. */
  event: Recorded;
  /** It needs the run to have stopped, paused or failed. A `guidance` needs it to have got as far as it can. */
  when?: "superseding" | "deciding" | "resuming" | "guidance";
  give(stage: Stage): Promise<unknown> | undefined;
}

/** The input that a recorded event stands for, if it is one. */
export function inputOf(event: Recorded, recording: Recording): ThreadInput | undefined {
  const input = (give: ThreadInput["give"], when?: ThreadInput["when"]) => ({ event, give, when });
  const commit = () => recording.commitOf(event);
  if (recording.copyEndings.has(event))
    return event === commit()[0] ? input((stage) => copy(stage, commit())) : undefined;

  switch (event.type) {
    case "run_start":
      if (event.messageId) return input((stage) => wake(stage, event.messageId as string));
      return input(
        ({ thread }) => thread.run(event.content as Input, { id: event.runId, note: event.note }),
        "superseding",
      );
    case "decision":
      if (event.expired) return input((stage) => wake(stage, event.decision.id));
      if (commit().find(isDecided) !== event) return undefined;
      return input((stage) => decide(stage, commit()), commit().some(isForRun) ? "deciding" : undefined);
    case "run_resume":
      if (event.unattended || commit().some(isDecided)) return undefined;
      return input(({ thread }) => thread.resume([], { limits: event.limits }), "resuming");
    case "wake":
      return commit().length === 1 ? input(({ thread }) => thread.resume(), "resuming") : undefined;
    case "run_pause":
    case "job_pause":
      // Nothing is given, but what came after the pause must not come before it.
      return input(() => undefined, "resuming");
    case "wait_end":
      return event.signalId ? undefined : input((stage) => wake(stage, event.id));
    case "run_end": {
      // Without the id, it might also stop the run that the inbox starts next.
      const abort = ({ thread, matcher }: Stage) =>
        thread.abort({ runId: matcher.ownId(event.result.runId) });
      if (event.reason === "aborted") return input(abort);
      if (!isLimitStop(event) || recording.resumed.has(event)) return undefined;
      // The limit may have been reached inside a step whose work is not run.
      return input((stage) => (stage.matcher.isAwaited(event) ? undefined : abort(stage)), "guidance");
    }
    case "steer":
      return input(({ thread }) => thread.steer(event.text), "guidance");
    case "inbox":
      if (event.fromJob) return undefined;
      return input(({ thread }) =>
        thread.send(event.content as Input, { id: event.id, at: event.at, note: event.note }),
      );
    case "signal":
      return input(({ thread, skipTo }) => {
        // A signal that came after its timeout must be late again.
        skipTo(event.time);
        return thread.signal(event.name, event.data, { id: event.id });
      });
    case "cancel":
      if (commit().some(({ type }) => type === "rewind" || type === "signal")) return undefined;
      return input(({ thread, matcher }) => thread.cancel(matcher.ownId(event.id) ?? event.id));
    case "claim": {
      // It must not run out before the record says so.
      const options = { by: event.by, lease: Math.max(1, (event.until ?? Infinity) - event.time) };
      return input(({ thread, matcher }) => thread.claim(matcher.ownId(event.id) ?? "", options));
    }
    case "update":
      return input(({ thread }) => thread.update({ title: event.title, meta: event.meta }));
    case "rewind":
      return input((stage) => rewind(stage, event), "superseding");
    case "file":
      // The files of a call or a step come before its result.
      if (commit().at(-1)?.type !== "file") return undefined;
      return input(({ thread }) => recording.write([event], thread.files));
    default:
      return undefined;
  }
}

const isDecided = (event: Recorded): event is Recorded<"decision"> =>
  event.type === "decision" && !event.expired;
const isForRun = (event: Recorded): boolean => isDecided(event) && !event.job;

function decide({ thread, matcher }: Stage, commit: Recorded[]): Promise<unknown> | undefined {
  const decisions = commit.filter(isDecided).flatMap(({ decision }): Decision | [] => {
    const id = matcher.ownId(decision.id);
    return thread.state.pending.some((pending) => pending.id === id) ? { ...decision, id: id as string } : [];
  });
  return decisions.length ? thread.resume(decisions, { limits: commit.at(-1)?.limits }) : undefined;
}

/** Lets the time come for a wait, a question or a message. */
function wake({ agent, thread, matcher, skipTo }: Stage, recordedId: string): undefined {
  const { waits, pending, inbox } = thread.state;
  const isIt = ({ id }: { id: string }) => id === (matcher.ownId(recordedId) ?? recordedId);
  const time = waits.find(isIt)?.until ?? pending.find(isIt)?.expiresAt ?? inbox.find(isIt)?.at;
  if (time === undefined) return;
  skipTo(time + 1);
  // It resolves only when the work that it starts has ended.
  agent.wake({ onError: ignore });
}

/** The record says where the cut fell, and not which message was named. */
function rewind(
  { thread, matcher, recording }: Stage,
  event: Recorded<"rewind">,
): Promise<unknown> | undefined {
  const before = recording.events.slice(0, event.seq - 1);
  const recordedSeq = ({ seq }: { seq: number }) => matcher.twins.get(seq)?.seq ?? 0;
  const dropped = thread.state.messages.filter((message) => recordedSeq(message) >= event.from);
  const named =
    dropped.slice(0, 20).find((message) => firstDropped(before, recordedSeq(message)) === event.from) ??
    dropped[0];
  matcher.enter(event);
  return named && thread.rewind(named.seq);
}

/** The thread became a fork or an import here. What that did depends on the original, so its events are taken as they are. */
async function copy({ agent, thread, user, matcher, reset }: Stage, ending: Recorded[]): Promise<void> {
  const seen = thread.state.events.length;
  // The work that is under way goes on for a moment, and is no part of the copy.
  matcher.isMuted = true;
  const exported = await thread.export();
  const events = exported.events as Recorded[];
  events.length = seen && events.findIndex((event, index) => index >= seen - 1 && !event.joined) + 1;
  for (const event of ending) {
    const id = event.type === "tool_result" || event.type === "wait_end" ? event.id : event.job;
    if (id === undefined || matcher.ownId(id))
      events.push(JSON.parse(matcher.withOwnIds(JSON.stringify(event))));
  }
  try {
    await thread.delete();
    await agent.import(exported, user);
  } finally {
    reset();
    matcher.restartAt(ending[0] as Recorded);
    matcher.isMuted = false;
  }
  for (const event of (await thread.load()).events.slice(seen, events.length)) matcher.see(event);
}
