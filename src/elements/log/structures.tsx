/** @jsxImportSource preact */
// What strategies show of their work: plans, trials and search trees.

import type { ComponentChildren } from "preact";
import type { PlanStep, TreeNode } from "../../kernel/contracts/events.ts";
import type { Decision } from "../../kernel/contracts/result.ts";
import type { PlanItem, TrialItem } from "../../timeline/items.ts";
import { useChat } from "../context.ts";
import { Code } from "../ui/blocks.tsx";
import { Tag } from "../ui/controls.tsx";
import { isRecord, parseJson } from "../ui/format.ts";
import { Icon } from "../ui/icon.tsx";
import { DecisionTag, gistOf, saidWith } from "./call.tsx";
import { Graph } from "./graph.tsx";
import { Step } from "./step.tsx";

const LOOKS = {
  pending: { icon: "circle", tone: "", label: "todos" },
  running: { icon: "spinner", tone: "active", label: "running" },
  done: { icon: "check", tone: "good", label: "done" },
  failed: { icon: "close", tone: "bad", label: "failed" },
} as const;

export function Checklist({ steps }: { steps: readonly Pick<PlanStep, "task" | "status">[] }) {
  const { t, toolName, detailed } = useChat();
  /** A step of ReWOO is a tool's name and then its input as JSON. */
  function inWords(task: string): string {
    const input = !detailed && parseJson(task.slice(task.indexOf(" ")));
    if (!isRecord(input)) return task;
    return [toolName(task.slice(0, task.indexOf(" "))), gistOf(input)].filter(Boolean).join(": ");
  }
  return (
    <ol class="checklist">
      {steps.map(({ task, status }, index) => (
        <li key={index}>
          <span class={`mark ${LOOKS[status].tone}`} role="img" aria-label={t(LOOKS[status].label)}>
            <Icon name={LOOKS[status].icon} />
          </span>
          <span dir="auto">{inWords(task)}</span>
        </li>
      ))}
    </ol>
  );
}

export function Plan({ item: { steps, revised }, decision }: { item: PlanItem; decision?: Decision }) {
  const { t, detailed } = useChat();
  const drawing = (
    <>
      {detailed ? <PlanGraph steps={steps} /> : <Checklist steps={steps} />}
      {saidWith(decision)}
    </>
  );
  const tag = <DecisionTag decision={decision} />;
  return <Step kind="plan" icon="list" name={t(revised ? "newPlan" : "plan")} tag={tag} below={drawing} />;
}

function PlanGraph({ steps }: { steps: readonly PlanStep[] }) {
  const { t } = useChat();
  const levels = new Map<string, number>();
  // Steps may come in any order, and a pass for each is enough to settle them.
  for (const _ of steps) {
    for (const { id, dependsOn } of steps) {
      const below = dependsOn.map((other) => (levels.get(other) ?? -1) + 1);
      levels.set(id, Math.min(steps.length - 1, Math.max(0, ...below)));
    }
  }
  const nodes = steps.map(({ id, task, dependsOn, status }) => ({
    id,
    level: levels.get(id) ?? 0,
    parents: dependsOn,
    tone: LOOKS[status].tone,
    head: [id, t(LOOKS[status].label)],
    text: task,
    relation: dependsOn.length ? t("after", { steps: dependsOn.join(", ") }) : undefined,
  }));
  return <Graph nodes={nodes} label={t("plan")} />;
}

export function PlanStepRow({ step, children: work }: { step: PlanStep; children: ComponentChildren }) {
  const { t } = useChat();
  const { id, task, status, result } = step;
  const { icon, tone, label } = LOOKS[status];
  const tag = <Tag tone={tone}>{t(label)}</Tag>;
  return (
    <Step
      kind="plan-step"
      icon={icon}
      tone={tone}
      name={t("step", { id })}
      excerpt={task}
      tag={tag}
      open={status !== "done"}
    >
      {() => work || (result && <Code text={result} />)}
    </Step>
  );
}

export function Trial({ item, children: work }: { item: TrialItem; children: ComponentChildren }) {
  const { t, detailed } = useChat();
  const { trial, score, passed, feedback, reflection } = item;
  const { icon, tone } = LOOKS[passed === undefined ? "pending" : passed ? "done" : "failed"];
  return (
    <Step
      kind="trial"
      icon={icon}
      tone={tone}
      name={t("trial", { number: trial })}
      excerpt={detailed && score !== undefined ? String(Number(score.toFixed(2))) : undefined}
      tag={passed !== undefined && <Tag tone={tone}>{t(passed ? "passed" : "failed")}</Tag>}
      open={detailed}
    >
      {() => (
        <>
          {work}
          {detailed && feedback && <p class="feedback">{feedback}</p>}
          {detailed && reflection && <p class="reflection">{reflection}</p>}
        </>
      )}
    </Step>
  );
}

export function SearchTree({ nodes }: { nodes: readonly TreeNode[] }) {
  const { t, detailed } = useChat();
  const byId = new Map(nodes.map((node) => [node.id, node]));
  const [leader] = nodes.toSorted((a, b) => b.depth - a.depth || b.score - a.score);
  const best = new Set<string>();
  for (let node = leader; node && !best.has(node.id); node = byId.get(node.parent as string))
    best.add(node.id);

  // Children follow the order of their parents, so that no edges cross.
  const ordered = nodes.toSorted((a, b) => a.id.localeCompare(b.id, "en", { numeric: true }));
  const cards = ordered.map(({ id, parent, depth, thought, score, kept }) => ({
    id,
    level: depth - 1,
    parents: parent ? [parent] : [],
    tone: best.has(id) ? "active" : kept ? "" : "pruned",
    head: [String(Number(score.toFixed(2))), t(best.has(id) ? "best" : kept ? "kept" : "pruned")],
    text: thought,
    relation: parent && t("after", { steps: byId.get(parent)?.thought ?? "" }),
  }));
  return (
    <Step kind="tree" icon="branch" name={t("search")} open={detailed}>
      {() => <Graph nodes={cards} label={t("search")} sideways />}
    </Step>
  );
}
