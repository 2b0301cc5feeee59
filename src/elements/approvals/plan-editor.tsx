/** @jsxImportSource preact */
// A line for each step of a plan, which can be reworded, removed or added.

import { useLayoutEffect, useRef } from "preact/hooks";
import type { PlanStep } from "../../kernel/contracts/events.ts";
import { useChat } from "../context.ts";
import { Button, IconButton } from "../ui/controls.tsx";
import { Icon } from "../ui/icon.tsx";
import { Choices } from "./input-editor.tsx";

interface Plan {
  steps: Pick<PlanStep, "id" | "task" | "dependsOn">[];
}

export function isPlan(input: unknown): input is Plan {
  const { steps } = Object(input) as Plan;
  return (
    Array.isArray(steps) &&
    steps.every((step) => typeof step?.task === "string" && Array.isArray(step.dependsOn))
  );
}

interface Props {
  value: Plan;
  /** The ids of this run's earlier steps, which a new step must not use. */
  taken: string[];
  choices?: readonly string[];
  onChange(value: Plan): void;
}

export function PlanEditor({ value: { steps }, taken, choices, onChange }: Props) {
  const { t } = useChat();
  const list = useRef<HTMLUListElement>(null);
  const count = useRef(steps.length);
  useLayoutEffect(() => {
    if (steps.length > count.current) list.current?.querySelectorAll("input")[steps.length - 1]?.focus();
    count.current = steps.length;
  }, [steps.length]);

  const reword = (id: string, task: string) =>
    onChange({ steps: steps.map((step) => (step.id === id ? { ...step, task } : step)) });
  const remove = (id: string) =>
    onChange({
      steps: steps
        .filter((step) => step.id !== id)
        .map((step) => ({ ...step, dependsOn: step.dependsOn.filter((other) => other !== id) })),
    });
  function append(task: string) {
    const ids = [...taken, ...steps.map(({ id }) => id)];
    const id = `${Math.max(0, ...ids.map((id) => Number(id) || 0)) + 1}`;
    onChange({ steps: [...steps, { id, task, dependsOn: steps.slice(-1).map(({ id }) => id) }] });
  }

  return (
    <>
      <ul ref={list} class="plan-lines">
        {steps.map(({ id, task }) => (
          <li key={id}>
            <input
              type="text"
              dir="auto"
              required
              aria-label={t("step", { id })}
              value={task}
              onInput={(event) => reword(id, event.currentTarget.value)}
            />
            <IconButton
              icon="trash"
              label={t("remove", { name: t("step", { id }) })}
              onClick={() => remove(id)}
            />
          </li>
        ))}
      </ul>
      <div class="actions">
        <Button kind="quiet" onClick={() => append("")}>
          <Icon name="plus" /> {t("addStep")}
        </Button>
      </div>
      <Choices values={choices} onPick={append} />
    </>
  );
}
