// An exported thread, sorted for a replay. Its events are of two sorts: inputs, which the replay gives the agent
// again, and what the agent did, which today's code must do too. Work that ran in parallel may come in another
// order, so what the agent did is compared lane by lane: one for each scope, and one for each call.

import { ignore } from "../../kernel/base/async.ts";
import type { FileContent, Files, StoredFiles } from "../../kernel/contracts/files.ts";
import type { ToolCall } from "../../kernel/contracts/model.ts";
import { callsOf } from "../../kernel/contracts/parts.ts";
import type { ThreadExport } from "../../kernel/contracts/thread.ts";
import { isJoined } from "../../kernel/fold/cut.ts";
import type { Recorded } from "../../kernel/fold/recorded.ts";
import { readVersion } from "../../kernel/journal/file-versions.ts";
import { LoadedExport } from "../request-at.ts";

/** A scope's path, which is empty or starts with a slash, or a call's id. */
export type Lane = string;

export function laneOf(event: Recorded): Lane | undefined {
  switch (event.type) {
    case "pending":
      return event.step === undefined ? event.id : event.scope;
    case "tool_start":
    case "tool_result":
    case "job_start":
      return event.id;
    case "inbox":
      return event.fromJob;
    case "scope_start":
      return event.callId ?? event.parent;
    case "reply":
    case "message":
    case "compaction":
    case "revision":
    case "scope_end":
    case "run_end":
    case "run_error":
    case "job_end":
      return event.scope;
    default:
      return event.step === undefined ? undefined : event.scope;
  }
}

/** Whether an event ends a run or a job because someone else said so. */
export const isStopped = (event: Recorded): boolean =>
  (event.type === "run_end" && (event.reason === "aborted" || event.reason === "superseded")) ||
  (event.type === "job_end" && (event.outcome === "cancelled" || event.outcome === "unknown"));

export const isLimitStop = (event: Recorded): event is Recorded<"run_end"> =>
  event.type === "run_end" && String(event.reason).startsWith("max_");

/** Whether an event is a plugin's change to a conversation. */
export const isChange = ({ type }: Recorded): boolean => type === "compaction" || type === "revision";

/** Whether an event only follows from others, so that its coming or not is no difference of its own. */
export const isSideEffect = (event: Recorded): boolean =>
  event.type === "scope_end" ||
  event.type === "step_failed" ||
  (event.type === "message" && event.step === undefined) ||
  Boolean(event.unfinished) ||
  isChange(event) ||
  isStopped(event);

export const callsIn = (event: Recorded): ToolCall[] =>
  event.type === "reply" ? callsOf(event.content) : event.type === "tool_call" ? [event.call] : [];

/** A job, or the main agent's work from the start of a run, or from a rewind, up to the next of either. */
export interface Work {
  /** Its first event. */
  start?: Recorded;
  lanes: Map<Lane, Recorded[]>;
  calls: ToolCall[];
  /** It was stopped while it was running, or the record ends there. A replay may get a little further. */
  isCutOff: boolean;
}

export const newWork = (start?: Recorded): Work => ({ start, lanes: new Map(), calls: [], isCutOff: true });

export class Recording extends LoadedExport {
  /** By the first event. */
  readonly works = new Map<Recorded, Work>();
  /** The lanes of calls, which may outlast the work that made them. */
  readonly callLanes = new Map<Lane, Recorded[]>();
  /** The failures and the stops after which a run was resumed. */
  readonly resumed = new Set<Recorded>();
  /** The failures of scopes whose process died before it had stored the outcome of the run. */
  readonly lostFailures = new Set<Recorded>();
  /** The events with which a fork or an import ended its copy. */
  readonly copyEndings = new Set<Recorded>();
  readonly #edited = new Set<string>();
  readonly #inConversation = new Set<string>();
  readonly #files: ThreadExport["files"];

  constructor(exported: ThreadExport) {
    super(exported);
    this.#files = exported.files;
    const current = new Map<string | undefined, Work>();
    const failures = new Map<Work, Recorded[]>();
    let stop: Recorded | undefined;
    for (const event of this.events) {
      const { type } = event;
      if (type === "run_start" || type === "rewind" || type === "job_start") {
        const work = newWork(event);
        this.works.set(event, work);
        current.set(type === "job_start" ? event.id : undefined, work);
      }
      if (type === "copy") for (const each of this.commitOf(event)) this.copyEndings.add(each);
      if (type === "run_resume" && stop) this.resumed.add(stop);
      if (type.startsWith("run_") || type === "rewind")
        stop = type === "run_error" || type === "run_end" ? event : undefined;

      const work = current.get(event.job) ?? newWork();
      if (/^(run|job)_(resume|pause|end|error)/.test(type) && !isStopped(event)) {
        const isResume = type.endsWith("resume");
        if (isResume && work.isCutOff)
          for (const each of failures.get(work) ?? []) this.lostFailures.add(each);
        failures.delete(work);
        work.isCutOff = isResume;
      }
      if (type === "scope_end" && event.error) failures.set(work, [...(failures.get(work) ?? []), event]);
      for (const call of callsIn(event)) {
        work.calls.push(call);
        if (type === "reply") this.#inConversation.add(call.id);
        this.callLanes.set(call.id, this.callLanes.get(call.id) ?? []);
      }
      if (type === "decision" && event.decision.action === "edit") this.#edited.add(event.decision.id);
      const lane = laneOf(event);
      if (lane === undefined) continue;
      if (!this.callLanes.has(lane) && !work.lanes.has(lane)) work.lanes.set(lane, []);
      (this.callLanes.get(lane) ?? work.lanes.get(lane))?.push(event);
    }
  }

  /** The events that were stored together with this one, and it too. */
  commitOf({ seq }: Recorded): Recorded[] {
    let [from, to] = [seq, seq];
    while (this.#isJoined(from - 1)) from--;
    while (this.#isJoined(to)) to++;
    return this.events.slice(from - 1, to);
  }

  #isJoined(seq: number): boolean {
    const [event, next] = [this.events[seq - 1], this.events[seq]];
    return Boolean(event && next && isJoined(event, next));
  }

  /** Whether a result ends with the kernel's note that a person edited the call. */
  toldOfEdit({ id, isError, content }: Recorded<"tool_result">): boolean {
    return this.#edited.has(id) && content.length > (isError ? 1 : 0) && this.#inConversation.has(id);
  }

  /** The thread's memory as a run had it. It is read again after a rewind to the start. */
  memoryIn({ start }: Work): string {
    const next = this.events.slice(start?.seq).find(({ type }) => type === "run_start");
    return this.events.slice(0, next?.seq).findLast((event) => event.type === "memory")?.text ?? "";
  }

  /** What the `file` event with this `seq` wrote. */
  file(seq: number): Promise<FileContent> {
    return readVersion({ blob: async (each) => this.#files[each] ?? "t" } as StoredFiles, seq);
  }

  /** Makes the changes to files that are among these events. */
  async write(events: Recorded[], files: Files): Promise<void> {
    for (const event of events) {
      if (event.type !== "file") continue;
      if (event.deleted) await files.delete(event.path).catch(ignore);
      else await files.write(event.path, await this.file(event.seq));
    }
  }

  /** The text of a result that was moved to a file, which is the event just before it. */
  evictedText({ evicted, seq }: Recorded<"tool_result">): string | undefined {
    return evicted && this.#files[seq - 1]?.slice(1);
  }
}
