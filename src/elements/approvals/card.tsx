/** @jsxImportSource preact */
// What an approval and a question have in common: the frame, the draft, and the sending of a decision.

import type { ComponentChildren } from "preact";
import { useLayoutEffect, useRef } from "preact/hooks";
import type { Decision, Pending } from "../../kernel/contracts/result.ts";
import { useChat } from "../context.ts";
import { useDraft } from "../drafts.ts";
import { Countdown } from "../notices.tsx";
import { submitting } from "../ui/controls.tsx";
import { useOnce } from "../ui/hooks.ts";
import { Icon } from "../ui/icon.tsx";

export interface Asking {
  pending: Pending;
  /** The card goes away whenever the run goes on, and comes back, so what was typed in it is kept under this name. */
  draftName: string;
  /** A decision is on its way to the server. Another would come too late. */
  isUnsent?: boolean;
}

export function useDecision<Draft>({ draftName }: Asking) {
  const { commands } = useChat();
  const [draft, setDraft] = useDraft<Draft>(draftName);
  const [decide] = useOnce(
    async (decision: Decision) => (await commands.decide(decision)) && setDraft(undefined),
  );
  return { draft, setDraft, decide };
}

interface Props extends Asking {
  title: string;
  /** When this changes, the first field gets the focus. */
  mode?: string;
  corner?: ComponentChildren;
  children: ComponentChildren;
  actions: ComponentChildren;
  onSubmit(): unknown;
}

export function Card({
  pending: { agent, role, expiresAt },
  isUnsent,
  title,
  mode,
  corner,
  children,
  actions,
  onSubmit,
}: Props) {
  const { t, toolName, element } = useChat();
  const form = useRef<HTMLFormElement>(null);
  const shownMode = useRef(mode);
  useLayoutEffect(() => {
    const card = form.current as HTMLFormElement;
    const hasChanged = shownMode.current !== mode;
    shownMode.current = mode;
    if (hasChanged) (card.querySelector<HTMLElement>("input, textarea") ?? card).focus();
    // After one decision, the focus goes to the next card. Not to Approve, so that a stray Enter approves nothing.
    else if (element.shadowRoot?.activeElement?.matches(".scroller")) card.focus({ preventScroll: true });
  }, [mode]);

  const facts = [
    agent !== "main" && t("askedBy", { name: toolName(agent) }),
    role && t("needsRole", { role }),
  ];
  return (
    <form
      ref={form}
      class="card approval"
      part="card approval"
      aria-label={title}
      tabIndex={-1}
      onSubmit={submitting(onSubmit)}
    >
      <div class="card-head">
        <strong class="plain" dir="auto">
          {title}
        </strong>
        {!isUnsent && corner}
        <p class="aside">
          {[...facts, expiresAt && t("expires")].filter(Boolean).join(" · ")}{" "}
          {expiresAt && <Countdown to={expiresAt} />}
        </p>
      </div>
      {children}
      {isUnsent ? (
        <p class="working">
          <Icon name="spinner" /> {t("sending")}
        </p>
      ) : (
        <div key={mode} class="actions">
          {actions}
        </div>
      )}
    </form>
  );
}
