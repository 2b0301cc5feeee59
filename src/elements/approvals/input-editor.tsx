/** @jsxImportSource preact */
// A field for each value in a call's input. The kernel checks the result against the tool's schema.

import { useChat } from "../context.ts";
import { Button, submitOnEnter } from "../ui/controls.tsx";
import { asText, isRecord, parseJson } from "../ui/format.ts";
import { own } from "../words.ts";

/** A list or an object that is deeper or longer than this is edited as JSON. */
const MAX_DEPTH = 3;
const MAX_ENTRIES = 40;

interface Props {
  /** The value as the model gave it, which decides the kind of field. */
  original: unknown;
  value: unknown;
  name?: string;
  depth?: number;
  choices?: Record<string, readonly string[]>;
  onChange(value: unknown): void;
}

export const Choices = ({ values, onPick }: { values?: readonly string[]; onPick(value: string): void }) =>
  values && (
    <div class="actions">
      {values.map((value) => (
        <Button key={value} kind="pill" onClick={() => onPick(value)}>
          {value}
        </Button>
      ))}
    </div>
  );

export function InputEditor({ original, value, name = "", depth = 0, choices, onChange }: Props) {
  const { fieldName } = useChat();
  const label = fieldName(name);

  if (isRecord(original) && (!depth || (depth < MAX_DEPTH && Object.keys(original).length <= MAX_ENTRIES))) {
    const fields = Object.entries(original).map(([key, each]) => (
      <InputEditor
        key={key}
        name={key}
        depth={depth + 1}
        original={each}
        value={Object(value)[key]}
        choices={choices}
        onChange={(next) => onChange({ ...Object(value), [key]: next })}
      />
    ));
    return (
      <fieldset>
        {depth > 0 && <legend>{label}</legend>}
        {fields}
      </fieldset>
    );
  }
  if (typeof original === "boolean") {
    return (
      <label class="check">
        <input
          type="checkbox"
          checked={value === true}
          onChange={(event) => onChange(event.currentTarget.checked)}
        />
        {label}
      </label>
    );
  }
  if (typeof original === "number") {
    return (
      <label class="field">
        <span>{label}</span>
        <input
          type="number"
          step="any"
          required
          defaultValue={asText(value ?? "")}
          onInput={(event) => onChange(event.currentTarget.valueAsNumber)}
        />
      </label>
    );
  }

  const { shown, read } = asLines(original, value);
  const isText = typeof original === "string";
  return (
    <>
      <label class="field">
        <span>{label}</span>
        <textarea
          rows={1}
          dir="auto"
          // What is not plain text is left as it is typed, and not formatted again at each key.
          {...(isText ? { value: shown } : { defaultValue: shown })}
          onInput={(event) => onChange(read(event.currentTarget.value))}
          onKeyDown={isText && !original.includes("\n") ? submitOnEnter : undefined}
        />
      </label>
      {isText && <Choices values={own(choices, name)} onPick={onChange} />}
    </>
  );
}

/** Text as it is, a list of one-line texts a line each, and anything else as JSON. */
function asLines(original: unknown, value: unknown): { shown: string; read(text: string): unknown } {
  if (typeof original === "string") return { shown: asText(value), read: String };
  const isLine = (each: unknown) => typeof each === "string" && /^.+$/.test(each);
  if (Array.isArray(original) && original.length && original.every(isLine))
    return { shown: (value as string[]).join("\n"), read: (text) => text.split("\n").filter(Boolean) };
  return { shown: asText(value ?? "", 2), read: (text) => parseJson(text) ?? (text || null) };
}
