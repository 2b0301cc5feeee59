// Turns what strategies emit into plans, trials and trees. An event belongs to the nearest one in or above its scope.

import type { PlanStep } from "../kernel/contracts/events.ts";
import type { Recorded } from "../kernel/fold/recorded.ts";
import type { Node } from "./node.ts";

/** The latest of each kind in one scope. */
interface Latest {
  plan?: Node<"plan">;
  trial?: Node<"trial">;
  tree?: Node<"tree">;
  /** A person turned the plan down, so the next is a new one even if it reads the same. */
  rejected?: boolean;
}

const outline = (steps: readonly PlanStep[]) => JSON.stringify(steps.map(({ id, task }) => [id, task]));

export class Structure {
  readonly #latest = new WeakMap<Node, Latest>();
  /** The plans and the branches in which the run has begun a step. */
  readonly #begun = new Set<Node | undefined>();

  apply(event: Recorded, node: Node): void {
    const base = { key: String(event.seq), agent: event.agent };
    const own = this.#latest.get(node) ?? {};
    this.#latest.set(node, own);
    switch (event.type) {
      case "run_start":
        this.#latest.delete(node);
        break;
      case "run_end":
        this.#haltSteps();
        break;
      case "decision":
        own.rejected = event.decision.action === "reject";
        break;
      case "plan": {
        const { steps } = event;
        // A plan is sent again when its steps have ended.
        if (own.plan && !own.rejected && outline(own.plan.fields.steps) === outline(steps))
          own.plan.set({ steps });
        else own.plan = node.add({ type: "plan", ...base, steps, revised: Boolean(own.plan) });
        own.rejected = false;
        break;
      }
      case "plan_step": {
        const { id, status, result } = event;
        const plan = this.#nearest(node, "plan");
        const steps = plan?.fields.steps.map((step) => (step.id === id ? { ...step, status, result } : step));
        plan?.set({ steps });
        if (!event.job) this.#begun.add(plan as Node).add(node);
        if (node.is("branch") && !own.plan) node.set({ step: steps?.find((step) => step.id === id) });
        break;
      }
      case "trial":
        own.trial = node.add({ type: "trial", ...base, trial: event.trial });
        own.tree = undefined;
        break;
      case "score": {
        const { score, passed, feedback } = event;
        this.#nearest(node, "trial")?.set({ score, passed, feedback });
        break;
      }
      case "reflection":
        this.#nearest(node, "trial")?.set({ reflection: event.text });
        break;
      case "tree_node":
        own.tree ??= node.add({ type: "tree", ...base, nodes: [] });
        own.tree.set({ nodes: [...own.tree.fields.nodes, event.node] });
        break;
    }
  }

  /** A run that is stopped leaves its steps as they were, but none of them is running any more. */
  #haltSteps(): void {
    const halted = (step: PlanStep): PlanStep =>
      step.status === "running" ? { ...step, status: "pending" } : step;
    for (const node of this.#begun) {
      if (node?.is("plan")) node.set({ steps: node.fields.steps.map(halted) });
      else if (node?.is("branch")) node.set({ step: node.fields.step && halted(node.fields.step) });
    }
    this.#begun.clear();
  }

  #nearest<Kind extends "plan" | "trial">(node: Node | undefined, kind: Kind): Latest[Kind] | undefined {
    return node && (this.#latest.get(node)?.[kind] ?? this.#nearest(node.parent, kind));
  }
}
