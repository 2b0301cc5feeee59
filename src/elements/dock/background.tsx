/** @jsxImportSource preact */
// What a thread has going on besides its reply: its todos, its jobs, and the messages that wait for their turn.

import { textOf } from "../../kernel/contracts/parts.ts";
import type { ThreadState } from "../../kernel/contracts/state.ts";
import { useChat } from "../context.ts";
import { gistOf } from "../log/call.tsx";
import { Checklist } from "../log/structures.tsx";
import { Countdown } from "../notices.tsx";
import { Fold, IconButton } from "../ui/controls.tsx";
import { isRunning } from "../ui/hooks.ts";
import { Icon } from "../ui/icon.tsx";

const AS_STEP = { pending: "pending", in_progress: "running", completed: "done" } as const;

export function Todos({ state }: { state: ThreadState }) {
  const { t } = useChat();
  const { todos, plan, status } = state;
  const done = todos.filter(({ status }) => status === "completed").length;
  // A plan is drawn in the conversation, and so is what a run left undone.
  if (plan.length || done === todos.length || !(isRunning(state) || status === "paused")) return null;
  const summary = (
    <>
      <Icon name="list" />
      <span class="name">{t("todos")}</span>
      <span class="excerpt grow">{todos.find(({ status }) => status === "in_progress")?.task}</span>
      <small>{t("progress", { done, total: todos.length })}</small>
    </>
  );
  return (
    <div class="panel" part="todos">
      <Fold summary={summary}>
        {() => <Checklist steps={todos.map(({ task, status }) => ({ task, status: AS_STEP[status] }))} />}
      </Fold>
    </div>
  );
}

export function Background({ state: { jobs, inbox, waits, asleep } }: { state: ThreadState }) {
  const { t, toolName, headline, commands, readonly } = useChat();
  const entries = [
    ...jobs.map(({ id, name, input, error }) => ({
      id,
      name: toolName(name),
      text: error ? headline(error) : gistOf(input),
      due: waits.find(({ job }) => job === id)?.until,
    })),
    ...inbox.map(({ id, content, at, fromJob }) => ({
      id,
      name: t("queued"),
      text: fromJob ? t("jobReported") : textOf(content) || t("file"),
      due: at,
    })),
  ];
  if (!entries.length) return null;
  return (
    <ul class="panel background" part="jobs" aria-label={t("inBackground")}>
      {entries.map(({ id, name, text, due }) => (
        <li key={id} class="line">
          <Icon name="clock" />
          <span class="name">{name}</span>
          <span class="excerpt grow">{text}</span>
          {asleep ? <small>{t("held")}</small> : due !== undefined && <Countdown to={due} />}
          {!readonly && (
            <IconButton icon="close" label={t("cancelJob", { name })} onClick={() => commands.cancel(id)} />
          )}
        </li>
      ))}
    </ul>
  );
}
