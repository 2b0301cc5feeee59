/** @jsxImportSource preact */
// The end of a run, and the notes on the way.

import { useLayoutEffect, useRef, useState } from "preact/hooks";
import type { EndItem, MessageItem, NoteItem } from "../../timeline/items.ts";
import { useChat } from "../context.ts";
import { reasonOf } from "../problem.ts";
import { Code } from "../ui/blocks.tsx";
import { CopyButton, IconButton } from "../ui/controls.tsx";
import { cost, count } from "../ui/format.ts";
import { AskAgain, effectsAfter } from "./ask-again.tsx";
import { Step } from "./step.tsx";
import { Checklist } from "./structures.tsx";

export function Note({ event }: Pick<NoteItem, "event">) {
  const { t, headline } = useChat();
  switch (event.type) {
    case "compaction":
      return (
        <Step kind="note" icon="list" name={t("summarised")}>
          {() => <Code text={event.text} />}
        </Step>
      );
    case "run_resume":
      return <Step kind="note" icon="reload" name={t("resumed")} />;
    case "copy":
      return <Step kind="note" icon="branch" name={t("copied")} />;
    case "warning":
      return <Step kind="note" icon="warning" name={event.message} />;
    case "run_error":
      return (
        <Step
          kind="note"
          icon="warning"
          tone="bad"
          name={headline(event.error)}
          below={reasonOf(event.error)}
        />
      );
    default:
      return null;
  }
}

/** `asked` is given if the run can be retried. */
export function End({
  item: { seq, result, models, undone },
  asked,
}: {
  item: EndItem;
  asked?: MessageItem;
}) {
  const { t, ending, thread, commands, detailed, readonly, locale } = useChat();
  const [confirming, setConfirming] = useState(false);
  const frame = useRef<HTMLDivElement>(null);
  useLayoutEffect(() => {
    if (confirming) frame.current?.querySelector<HTMLElement>("form button:last-child")?.focus();
  }, [confirming]);

  const { reason, usage, text } = result;
  const tokens = count(usage.inputTokens + usage.outputTokens, locale);
  const spent = usage.cost !== undefined && t("cost", { amount: cost(usage.cost, locale) });
  const facts = [
    reason && ending(reason),
    ...(detailed ? [...models, t("usage", { calls: usage.modelCalls, tokens }), spent] : []),
  ];

  function retry(message: MessageItem) {
    if (effectsAfter(thread.state, message).length) setConfirming(true);
    else commands.askAgain(message);
  }

  return (
    <div ref={frame} class="end" part="end">
      {undone.length > 0 && (
        <div class="undone">
          <p class="aside">{t("undone")}</p>
          <Checklist steps={undone.map((task) => ({ task, status: "pending" }))} />
        </div>
      )}
      {text && !reason && <CopyButton text={text} label={t("copy")} />}
      {asked && !readonly && (
        <IconButton icon="reload" label={t("retry")} takesFocus onClick={() => retry(asked)} />
      )}
      <span class="facts">{facts.filter(Boolean).join(" · ")}</span>
      <slot name={`end-${seq}`} />
      {asked && confirming && <AskAgain message={asked} onClose={() => setConfirming(false)} />}
    </div>
  );
}
