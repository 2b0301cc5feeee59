/** @jsxImportSource preact */
// A call or a plan to approve, edit or reject.

import { useChat } from "../context.ts";
import { Fields } from "../log/fields.tsx";
import { Button, IconButton } from "../ui/controls.tsx";
import { isRecord } from "../ui/format.ts";
import { own } from "../words.ts";
import { type Asking, Card, useDecision } from "./card.tsx";
import { FileChange, isFileChange } from "./file-change.tsx";
import { InputEditor } from "./input-editor.tsx";
import { isPlan, PlanEditor } from "./plan-editor.tsx";

interface Draft {
  mode: "edit" | "explain";
  input?: unknown;
  reason?: string;
}

export function Approval({ stepIds, ...asking }: Asking & { stepIds: string[] }) {
  const { t, toolName, element } = useChat();
  const { id, name, input: original } = asking.pending;
  const { draft, setDraft, decide } = useDecision<Draft>(asking);
  const { mode, input = original, reason = "" } = draft ?? {};
  const plan = name === "plan" && isPlan(input) && input;
  const hasInput = isRecord(input) ? Object.keys(input).length > 0 : input !== undefined;

  const reject = () => decide({ id, action: "reject", reason: reason.trim() || undefined });
  const submit = () =>
    mode === "explain" ? reject() : decide(mode ? { id, action: "edit", input } : { id, action: "approve" });

  function body() {
    const onChange = (input: unknown) => setDraft({ mode: "edit", input });
    const choices = own(element.choices, name);
    // The plan itself is drawn just above.
    if (plan)
      return (
        mode === "edit" && (
          <PlanEditor value={plan} taken={stepIds} choices={choices?.task} onChange={onChange} />
        )
      );
    const change = isFileChange(name, input) && <FileChange input={input} />;
    if (mode !== "edit") return change || (hasInput && <Fields value={input} />);
    return (
      <>
        {change}
        <InputEditor original={original} value={input} choices={choices} onChange={onChange} />
      </>
    );
  }

  const actions = mode ? (
    <>
      <Button kind="primary">{t(mode === "edit" ? "approveEdits" : "reject")}</Button>
      <Button onClick={() => setDraft(undefined)}>{t("back")}</Button>
    </>
  ) : (
    <>
      <Button kind="primary">{t("approve")}</Button>
      <Button onClick={reject}>{t("reject")}</Button>
      <Button kind="quiet" onClick={() => setDraft({ mode: "explain" })}>
        {t("explain")}
      </Button>
    </>
  );
  return (
    <Card
      {...asking}
      title={plan ? t("runPlan") : t("allow", { name: toolName(name) })}
      mode={mode}
      corner={
        !mode &&
        hasInput &&
        isRecord(input) && (
          <IconButton icon="edit" label={t("edit")} onClick={() => setDraft({ mode: "edit" })} />
        )
      }
      actions={actions}
      onSubmit={submit}
    >
      {body()}
      {mode === "explain" && (
        <label class="field">
          <span>{t("reason")}</span>
          <input
            type="text"
            dir="auto"
            value={reason}
            onInput={(event) => setDraft({ mode, reason: event.currentTarget.value })}
          />
        </label>
      )}
    </Card>
  );
}
