// Folds a journal into the tree of a timeline. Each event is read once, and touches only the nodes that it changes.

import { isMain, MAIN, type Source, type Todo } from "../kernel/contracts/events.ts";
import type { Part } from "../kernel/contracts/model.ts";
import { callsOf, textOf, textPart } from "../kernel/contracts/parts.ts";
import { branchKey, invocationOf } from "../kernel/fold/paths.ts";
import type { Recorded } from "../kernel/fold/recorded.ts";
import { Calls } from "./calls.ts";
import type { MessageItem, TimelineItem } from "./items.ts";
import { Node } from "./node.ts";
import { Structure } from "./structure.ts";
import { undoneIn } from "./undone.ts";

/** The key of the text or the reasoning of the next reply in a node. */
export const replyKey = (node: Node, kind: "text" | "reasoning"): string =>
  `${node.fields.key}/${node.replies} ${kind}`;

export class Fold {
  readonly root = new Node<"branch">({ type: "branch", key: "", agent: MAIN, status: "running" }) as Node;
  readonly calls = new Calls();
  /** The branches that have not ended, each with its job if it has one. */
  readonly branches = new Map<Node<"branch">, string | undefined>();
  /** Where each open wait began. */
  readonly waits = new Map<string, Node>();
  readonly #structure = new Structure();
  readonly #scopes = new Map<string, Node>();
  /** `start` is the index of its first item. */
  #run = { models: new Set<string>(), todos: [] as Todo[], halted: false, start: 0 };

  /** The node that holds what happens in a scope. */
  nodeOf({ scope, job }: Pick<Source, "scope" | "job">): Node {
    return this.#scopes.get(scope) ?? (this.calls.jobs.get(job as string)?.node as Node) ?? this.root;
  }

  apply(event: Recorded): void {
    // The rest of a job whose start was taken back.
    if (event.job && !this.calls.jobs.has(event.job)) return;
    const node = this.nodeOf(event);
    this.#show(event, node);
    this.calls.apply(event, node);
    this.#structure.apply(event, node);
  }

  #show(event: Recorded, node: Node): unknown {
    const { agent, seq } = event;
    const base = { key: String(seq), agent };
    const run = this.#run;
    switch (event.type) {
      case "run_start":
        this.#stopBranches();
        this.#run = { models: new Set(), todos: [], halted: false, start: node.children.length };
        // The first part of a job's outcome is for the model, and tells it that this is not the user speaking.
        return node.add({
          ...message(event, "user", event.content.slice(event.fromJob ? 1 : 0)),
          fromJob: event.fromJob,
        });
      case "steer":
        return node.add({ ...message(event, "user", [textPart(event.text)]), steer: true });
      case "message":
        return event.source === "answer" && node.add(message(event, "assistant", event.message.content));
      case "reply":
        return this.#reply(event, node);
      case "tool_call":
        return this.calls.add(node, event, event.call);
      case "scope_start":
        return this.#scopes.set(event.scope, this.#enter(event));
      case "scope_end":
        if (!node.is("branch")) return undefined;
        this.branches.delete(node);
        return node.set({ status: event.error ? "failed" : "done", error: event.error });
      case "wait":
        return this.waits.set(event.id, node);
      case "wait_end":
        return this.waits.delete(event.id);
      case "todos":
        return isMain(event) && Object.assign(run, { todos: event.todos });
      case "run_pause":
        return Object.assign(run, { halted: true });
      case "run_resume":
        if (node.children.at(-1)?.is("end")) node.removeLast();
        if (!run.halted) node.add({ type: "note", ...base, event });
        return Object.assign(run, { halted: false });
      case "run_end":
        run.halted = true;
        return node.add({
          type: "end",
          ...base,
          seq,
          result: event.result,
          models: [...run.models],
          todos: run.todos,
          undone: undoneIn(
            node.children.slice(run.start).map(({ fields }) => fields as TimelineItem),
            run.todos,
          ),
        });
      case "job_end":
        return this.#stopBranches(event.job);
      case "copy":
        if (!event.by) for (const job of this.calls.jobs.keys()) this.#stopBranches(job);
        return node.add({ type: "note", ...base, event });
      case "warning":
      case "compaction":
      case "custom":
      case "run_error":
        return node.add({ type: "note", ...base, event });
    }
    return undefined;
  }

  #reply(event: Recorded<"reply">, node: Node): void {
    const { agent, content, cutShort } = event;
    const calls = callsOf(content);
    const thought = content.flatMap((part) => (part.type === "reasoning" && part.text) || []).join("\n\n");
    if (thought) node.add({ type: "reasoning", key: replyKey(node, "reasoning"), agent, text: thought });
    const said = message(event, "assistant", content);
    if (said.text.trim() || said.files.length)
      node.add({
        ...said,
        key: replyKey(node, "text"),
        cutShort,
        beforeCalls: calls.length > 0 || undefined,
      });
    for (const call of calls) this.calls.add(node, event, call);
    node.replies++;
    if (!event.job) this.#run.models.add(event.model);
  }

  /** The node for a new scope: its call, the trial that was just announced, or else a branch. */
  #enter({ scope, parent, job, callId, agent, seq, step, content }: Recorded<"scope_start">): Node {
    const call = this.calls.open.get(callId as string)?.node;
    if (call && invocationOf(scope)?.scope === scope) call.set({ subagent: agent });
    if (call) return call as Node;

    const above = this.nodeOf({ scope: parent, job });
    const last = above.children.at(-1);
    if (last?.is("trial") && !last.children.length) return last;
    const [name, input] = [branchKey(step), content && textOf(content)];
    const branch = above.add({ type: "branch", key: String(seq), agent, name, input, status: "running" });
    this.branches.set(branch, job);
    return branch as Node;
  }

  /** Closes the branches of a job, or else of the run. */
  #stopBranches(job?: string): void {
    for (const [branch, its] of this.branches) {
      if (its !== job) continue;
      branch.set({ status: "stopped" });
      this.branches.delete(branch);
    }
  }
}

function message({ seq, agent }: Recorded, role: MessageItem["role"], content: readonly Part[]): MessageItem {
  const files = content.filter((part) => part.type === "file");
  return { type: "message", key: String(seq), agent, role, text: textOf(content), files, seq };
}
