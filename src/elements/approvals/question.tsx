/** @jsxImportSource preact */
// A question: the model's, with options or none, or an MCP server's, with a form to fill in or a page to visit.

import { useChat } from "../context.ts";
import { Fields } from "../log/fields.tsx";
import { Button } from "../ui/controls.tsx";
import { asText, isRecord } from "../ui/format.ts";
import { type Asking, Card, useDecision } from "./card.tsx";
import { Choices } from "./input-editor.tsx";

interface FieldSchema {
  type?: string;
  title?: string;
  description?: string;
  default?: unknown;
  enum?: unknown[];
  oneOf?: { const: unknown; title?: string }[];
  items?: FieldSchema & { anyOf?: FieldSchema["oneOf"] };
}

interface Asked {
  question?: unknown;
  options?: unknown;
  schema?: { properties?: Record<string, FieldSchema>; required?: string[] };
  url?: string;
}

export function Question(asking: Asking) {
  const { t, toolName } = useChat();
  const { id, name, input } = asking.pending;
  const { draft = {}, setDraft, decide } = useDecision<Record<string, unknown>>(asking);
  const { question, options, schema, url }: Asked =
    typeof Object(input).question === "string" ? Object(input) : {};
  const answer = (value: unknown) => decide({ id, action: "answer", value });

  const isForm = isRecord(schema) || typeof url === "string";
  const fields = isForm ? Object.entries(schema?.properties ?? {}) : [];
  const shown = (key: string, field: FieldSchema) =>
    Object.hasOwn(draft, key)
      ? draft[key]
      : (field.default ?? (field.type === "boolean" ? false : undefined));
  const filledIn = () =>
    Object.fromEntries(fields.map(([key, field]) => [key, shown(key, field) ?? undefined]));

  return (
    <Card
      {...asking}
      title={question ? asText(question) : toolName(name)}
      onSubmit={() => answer(isForm ? filledIn() : draft.text)}
      actions={
        <>
          <Button kind="primary">{t(url ? "done" : "answer")}</Button>
          <Button onClick={() => decide({ id, action: "reject" })}>{t("skip")}</Button>
        </>
      }
    >
      {!question && <Fields value={input} />}
      {Array.isArray(options) && !asking.isUnsent && (
        <Choices values={options.map((each) => asText(each))} onPick={answer} />
      )}
      {url && /^https?:\/\//i.test(url) && (
        <p class="prose">
          <a href={url} target="_blank" rel="noopener noreferrer">
            {url}
          </a>
        </p>
      )}
      {(isForm ? fields : [["text", { title: t("yourAnswer") }] as const]).map(([key, field]) => (
        <Field
          key={key}
          name={key}
          schema={field}
          required={!isForm || schema?.required?.includes(key)}
          value={shown(key, field)}
          onChange={(value) => setDraft({ ...draft, [key]: value })}
        />
      ))}
    </Card>
  );
}

interface FieldProps {
  name: string;
  schema: FieldSchema;
  required?: boolean;
  value: unknown;
  /** `null` is a field that has been emptied. */
  onChange(value: unknown): void;
}

function Field({ name, schema, required, value, onChange }: FieldProps) {
  const { fieldName } = useChat();
  const { type, title = fieldName(name), description, items } = schema;
  const listed = items ?? schema;
  const choices =
    listed.oneOf ?? items?.anyOf ?? listed.enum?.map((each) => ({ const: each, title: undefined }));
  const isNumber = type === "number" || type === "integer";

  function control() {
    if (type === "boolean")
      return (
        <input
          type="checkbox"
          checked={value === true}
          onChange={(event) => onChange(event.currentTarget.checked)}
        />
      );
    if (!choices) {
      return (
        <input
          {...(isNumber ? { type: "number", step: type === "number" ? "any" : 1 } : { type: "text" })}
          dir="auto"
          required={required}
          defaultValue={asText(value ?? "")}
          onInput={({ currentTarget: { value: text } }) =>
            onChange(text === "" ? null : isNumber ? Number(text) : text)
          }
        />
      );
    }
    function pick({ currentTarget }: { currentTarget: HTMLSelectElement }) {
      const picked = Array.from(
        currentTarget.selectedOptions,
        (option) => choices?.[Number.parseInt(option.value, 10)]?.const,
      );
      onChange(items ? picked : (picked[0] ?? null));
    }
    return (
      <select required={required} multiple={Boolean(items)} onChange={pick}>
        {!items && <option value="" />}
        {choices.map((choice, index) => (
          <option key={index} value={index} selected={[value].flat().includes(choice.const)}>
            {choice.title ?? asText(choice.const)}
          </option>
        ))}
      </select>
    );
  }

  return (
    // biome-ignore lint/a11y/noLabelWithoutControl: `control` gives one
    <label class={type === "boolean" ? "check" : "field"}>
      <span>{title}</span>
      {control()}
      {description && <small>{description}</small>}
    </label>
  );
}
