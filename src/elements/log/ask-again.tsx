/** @jsxImportSource preact */
// Before an edit or a retry takes words back, this says what cannot be taken back.

import type { ComponentChildren } from "preact";
import { useMemo } from "preact/hooks";
import type { ThreadState } from "../../kernel/contracts/state.ts";
import { staysDone } from "../../timeline/effects.ts";
import type { MessageItem } from "../../timeline/items.ts";
import { useChat } from "../context.ts";
import { Button, submitting, Tag } from "../ui/controls.tsx";
import { useOnce, useThreadState } from "../ui/hooks.ts";
import { gistOf } from "./call.tsx";

const MAX_LISTED = 8;

/** A signal is nothing that the assistant did, and a job's end is told by its call. */
export const effectsAfter = (state: ThreadState, { seq = 0 }: MessageItem) =>
  staysDone(state, seq).filter(({ type }) => type === "call");

interface Props {
  message: MessageItem;
  wording?: string;
  children?: ComponentChildren;
  onClose(): void;
}

export function AskAgain({ message, wording, children, onClose }: Props) {
  const { t, toolName, thread, commands } = useChat();
  // A run may still be going, and adding to the list.
  const state = useThreadState(thread);
  const effects = useMemo(() => (state ? effectsAfter(state, message) : []), [state?.events]);
  const [ask] = useOnce(async () => (await commands.askAgain(message, wording)) && onClose());
  return (
    <form
      class="card ask-again"
      part="card"
      onSubmit={submitting(ask)}
      onKeyDown={({ key }) => key === "Escape" && onClose()}
    >
      {children}
      <p class="aside">
        {t("takesBack")} {effects.length > 0 && <strong>{t("staysDone")}</strong>}
      </p>
      {effects.length > 0 && (
        <ul class="effects">
          {effects.slice(0, MAX_LISTED).map(({ name, input, outcome }, index) => (
            <li key={index} class="line">
              <span class="name">{toolName(name)}</span>
              <span class="excerpt">{gistOf(input)}</span>
              {(outcome === "unknown" || outcome === "failed") && <Tag>{t(outcome)}</Tag>}
            </li>
          ))}
          {effects.length > MAX_LISTED && (
            <li class="line">{t("more", { count: effects.length - MAX_LISTED })}</li>
          )}
        </ul>
      )}
      <div class="actions">
        <Button kind="primary">{t("askAgain")}</Button>
        <Button onClick={onClose}>{t("cancel")}</Button>
      </div>
    </form>
  );
}
