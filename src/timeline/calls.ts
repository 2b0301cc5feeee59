// Follows each tool call, job and checkpoint through its events.

import type { ToolCall } from "../kernel/contracts/model.ts";
import { textOf } from "../kernel/contracts/parts.ts";
import type { Recorded } from "../kernel/fold/recorded.ts";
import type { Fields, Node } from "./node.ts";

/** A call that has no result yet. Its status depends on the thread's, so it is worked out for each state. */
export interface OpenCall {
  node: Node<"call">;
  /** The id in its events. A job makes its call again, under an id of its own. */
  id: string;
  job?: string;
  started?: boolean;
  asked?: boolean;
}

const NO_RESULT = { text: undefined, files: undefined, result: undefined, outcome: undefined };
const NOT_LIVE = { pending: undefined, progress: undefined, waits: undefined };

export const callKey = (id: string): string => `call ${id}`;

export class Calls {
  readonly open = new Map<string, OpenCall>();
  /** The checkpoints that nobody has decided. */
  readonly checkpoints = new Map<string, Node<"checkpoint">>();
  /** The calls that became jobs, by the job's id. */
  readonly jobs = new Map<string, OpenCall>();
  /** The calls that the run's end left without a result. They open again if it goes on. */
  #unfinished: OpenCall[] = [];

  add(parent: Node, { agent, job }: Recorded, { id, name, input }: ToolCall): void {
    const asJob = this.jobs.get(job as string);
    if (asJob && asJob.id === job) {
      this.open.delete(asJob.id);
      this.open.set(id, Object.assign(asJob, { id }));
      return;
    }
    const node = parent.add({ type: "call", key: callKey(id), agent, id, name, input, status: "queued" });
    this.open.set(id, { node, id, job });
  }

  apply(event: Recorded, parent: Node): void {
    const id = event.type === "decision" ? event.decision.id : "id" in event ? event.id : "";
    const call = this.open.get(id);
    switch (event.type) {
      case "run_start":
        this.#unfinished = [];
        for (const [id, node] of this.checkpoints) if (!node.fields.pending?.job) this.#settle(id);
        break;
      case "run_resume":
        for (const call of this.#unfinished.splice(0)) {
          call.node.set(NO_RESULT);
          this.open.set(call.id, call);
        }
        break;
      case "pending": {
        const { agent, name, input } = event;
        if (call) call.asked = true;
        if (call) call.node.set({ input });
        else
          this.checkpoints.set(
            id,
            parent.add({ type: "checkpoint", key: callKey(id), agent, id, name, input }),
          );
        break;
      }
      case "decision": {
        const { decision, actor, expired } = event;
        if (call) call.asked = false;
        call?.node.set({
          decision,
          actor,
          expired,
          ...(decision.action === "edit" && { input: decision.input }),
        });
        this.#settle(id, { decision, actor });
        break;
      }
      case "tool_start":
        if (call) call.started = true;
        call?.node.set({ input: event.input });
        break;
      case "tool_result":
        // A job's first result is only the model's receipt.
        if (call && !this.jobs.has(id)) this.#finish(call, event);
        break;
      case "job_start":
        if (call) this.jobs.set(id, Object.assign(call, { job: id }));
        call?.node.set({ job: true, input: event.input });
        break;
      case "job_end":
        this.#endJob(event.job as string, event.outcome);
        break;
      case "copy":
        if (!event.by) for (const job of this.jobs.keys()) this.#endJob(job, "unknown");
        break;
    }
  }

  #settle(id: string, outcome?: Partial<Fields<"checkpoint">>): void {
    this.checkpoints.get(id)?.set({ ...outcome, pending: undefined });
    this.checkpoints.delete(id);
  }

  #finish(call: OpenCall, event: Recorded<"tool_result">): void {
    const { node } = call;
    const { content, isError, outcome, unfinished, evicted } = event;
    const failure = node.fields.decision?.action === "reject" ? "rejected" : "failed";
    node.set({
      ...NOT_LIVE,
      status: unfinished ? "stopped" : isError ? failure : "done",
      text: textOf(content),
      files: content.filter((part) => part.type === "file"),
      result: isError ? undefined : resultOf(event, node.fields.decision?.action === "edit"),
      outcome,
      evicted,
    });
    this.open.delete(call.id);
    if (unfinished && !call.job) this.#unfinished.push(call);
  }

  /** `outcome` is for a job whose call got no result of its own. */
  #endJob(job: string, outcome: Recorded<"job_end">["outcome"]): void {
    const status = outcome === "failed" || outcome === "unknown" ? "failed" : "stopped";
    const own = this.jobs.get(job);
    if (own && (this.open.delete(own.id) || own.node.fields.status === "stopped"))
      own.node.set({ ...NOT_LIVE, status, ...(outcome === "unknown" && { ...NO_RESULT, outcome }) });
    for (const call of this.open.values()) {
      if (call.job !== job) continue;
      call.node.set({ ...NOT_LIVE, status: "stopped" });
      this.open.delete(call.id);
    }
    this.jobs.delete(job);
  }
}

/** What the tool returned, in its JSON form. */
function resultOf(event: Recorded<"tool_result">, edited: boolean): unknown {
  if ("value" in event || event.evicted) return event.value;
  // The kernel tells the model of an edit in a last part of its own.
  const parts = edited && event.content.length > 1 ? event.content.slice(0, -1) : event.content;
  if (parts.length > 1 || parts[0]?.type === "file") return parts;
  return event.json ? JSON.parse(textOf(parts)) : textOf(parts);
}
