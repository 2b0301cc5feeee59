// Adds to the tree what only the state knows: the replies that are streaming, and how all that is open stands now.

import type { Pending, Wait } from "../kernel/contracts/result.ts";
import type { Draft, ThreadState } from "../kernel/contracts/state.ts";
import { NONE } from "../kernel/fold/table.ts";
import { callKey, type OpenCall } from "./calls.ts";
import { type Fold, replyKey } from "./fold.ts";
import type { CallStatus, TimelineItem } from "./items.ts";
import type { Node } from "./node.ts";
import { partialJson } from "./partial-json.ts";

type Pace = "running" | "waiting" | "stopped";

const byId = <Row extends { id: string }>(rows: readonly Row[]) => new Map(rows.map((row) => [row.id, row]));

export function showOpen({ calls, branches, waits }: Fold, state: ThreadState): void {
  const [pending, running, jobs] = [byId(state.pending), byId(state.calls), byId(state.jobs)];
  const ofRun = state.status.startsWith("running")
    ? "running"
    : state.status === "paused"
      ? "waiting"
      : "stopped";
  const paceOf = (job?: string): Pace => (job ? (jobs.get(job)?.status ?? "stopped") : ofRun);

  const waitsIn = new Map<Node | undefined, Wait[]>();
  for (const wait of state.waits) {
    let node = waits.get(wait.id);
    while (node && !node.is("call")) node = (node as Node).parent;
    waitsIn.set(node, [...(waitsIn.get(node) ?? []), wait]);
  }

  for (const call of calls.open.values()) {
    const { node, id } = call;
    const [now, before] = [waitsIn.get(node as Node), node.fields.waits];
    node.set({
      status: statusOf(call, paceOf(call.job), pending.get(id), Boolean(now)),
      pending: pending.get(id),
      progress: running.get(id)?.progress,
      waits: String(now?.map(({ id }) => id)) === String(before?.map(({ id }) => id)) ? before : now,
    });
  }
  for (const [id, node] of calls.checkpoints) node.set({ pending: pending.get(id) });
  for (const [node, job] of branches) node.set({ status: paceOf(job) });
}

function statusOf(call: OpenCall, pace: Pace, pending: Pending | undefined, waits: boolean): CallStatus {
  if (pending?.claimedBy) return "running";
  if (pending) return `awaiting_${pending.needs}`;
  if (call.node.fields.job) return "background";
  if (pace === "stopped") return pace;
  // A question is not offered until the rest of the run has come to a halt.
  if (waits || call.asked) return "waiting";
  return call.started ? pace : "queued";
}

/** The text that each streaming item was made from. */
const sources = new WeakMap<TimelineItem, string>();

/** The items of a reply so far. Those whose text has not grown are the ones that the node has. */
export function draftItems({ agent, reasoning, text, calls = [] }: Draft, node: Node): TimelineItem[] {
  const items: TimelineItem[] = [];
  function add(key: string, source: string, make: () => object): void {
    const item =
      node.draft.find((item) => item.key === key && sources.get(item) === source) ??
      ({ key, agent, ...make() } as TimelineItem);
    sources.set(item, source);
    items.push(item);
  }
  if (reasoning)
    add(replyKey(node, "reasoning"), reasoning, () => ({
      type: "reasoning",
      text: reasoning,
      streaming: true,
    }));
  if (text.trim())
    add(replyKey(node, "text"), text, () => ({
      type: "message",
      role: "assistant",
      text,
      files: NONE,
      streaming: true,
    }));
  for (const { id, name, text } of calls) {
    const call = { type: "call", id, name, status: "streaming", items: NONE };
    add(callKey(id), text, () => ({ ...call, input: partialJson(text) ?? {} }));
  }
  return items;
}
