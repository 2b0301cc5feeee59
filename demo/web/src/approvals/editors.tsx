import { useState } from "preact/hooks";
import type { PlanStep } from "sele";
import { asText, parseJson } from "../ui/format.ts";
import { Icon, IconButton } from "../ui/icon.tsx";

export interface Plan {
  steps: Pick<PlanStep, "id" | "task" | "dependsOn">[];
}

interface EditorProps<T> {
  value: T;
  onChange(value: T): void;
}

/** A field for each argument. The kernel checks the result against the tool's schema. */
export function InputEditor({ value, onChange }: EditorProps<Record<string, unknown>>) {
  const [original] = useState(value);
  return (
    <div class="fields">
      {Object.entries(original).map(([name, initial]) => (
        <label key={name} class="field">
          <span>{name}</span>
          <textarea
            rows={1}
            spellcheck={false}
            defaultValue={asText(initial, 2)}
            onInput={({ currentTarget: { value: text } }) =>
              onChange({ ...value, [name]: typeof initial === "string" ? text : (parseJson(text) ?? text) })
            }
          />
        </label>
      ))}
    </div>
  );
}

export function PlanEditor({ value: { steps }, onChange }: EditorProps<Plan>) {
  const reword = (id: string, task: string) =>
    onChange({ steps: steps.map((step) => (step.id === id ? { ...step, task } : step)) });
  const remove = (id: string) =>
    onChange({
      steps: steps
        .filter((step) => step.id !== id)
        .map((step) => ({ ...step, dependsOn: step.dependsOn.filter((other) => other !== id) })),
    });
  const append = () => {
    const id = `${Math.max(0, ...steps.map(({ id }) => Number(id) || 0)) + 1}`;
    onChange({ steps: [...steps, { id, task: "", dependsOn: steps.slice(-1).map(({ id }) => id) }] });
  };
  return (
    <div class="fields">
      {steps.map(({ id, task }) => (
        <div key={id} class="plan-line">
          <b aria-hidden="true">{id}</b>
          <input
            type="text"
            required
            aria-label={`Step ${id}`}
            value={task}
            onInput={(event) => reword(id, event.currentTarget.value)}
          />
          <IconButton icon="trash" label={`Remove step ${id}`} onClick={() => remove(id)} />
        </div>
      ))}
      <button type="button" class="button quiet" onClick={append}>
        <Icon name="plus" /> Add a step
      </button>
    </div>
  );
}
