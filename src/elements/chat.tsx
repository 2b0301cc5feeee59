/** @jsxImportSource preact */
// The whole chat: the conversation, what can be done next, and the box to write in.

import { useMemo, useState } from "preact/hooks";
import type { ThreadState } from "../kernel/contracts/state.ts";
import type { Thread } from "../kernel/contracts/thread.ts";
import { timeline } from "../timeline/timeline.ts";
import { Approvals } from "./approvals/approvals.tsx";
import { fitting, MAX_ATTACHED } from "./attachments.ts";
import type { Commands } from "./commands.ts";
import { type Chat, ChatContext, useChat } from "./context.ts";
import { Background, Todos } from "./dock/background.tsx";
import { Composer } from "./dock/composer.tsx";
import { Follow } from "./log/follow.tsx";
import { Lane } from "./log/lane.tsx";
import { Outage, ProblemNotice, RunNotice } from "./notices.tsx";
import { usePageTools } from "./page-tools.ts";
import { Problem } from "./problem.ts";
import type { SeleChat } from "./types.ts";
import { fileSize } from "./ui/format.ts";
import { isRunning, useFileDrop, useThreadState } from "./ui/hooks.ts";
import { Icon } from "./ui/icon.tsx";
import { localeOf, wordsOf } from "./words.ts";

interface Props {
  element: SeleChat;
  thread: Thread;
  commands: Commands;
  problem?: Problem;
}

export function ChatView({ element, thread, commands, problem }: Props) {
  const { labels, renderers = {}, detailed, readonly } = element;
  const locale = localeOf(element);
  // A framework gives new objects at each of its renders, so what they say is compared.
  const chat = useMemo<Chat>(
    () => ({ element, thread, commands, locale, detailed, readonly, ...wordsOf(labels, detailed) }),
    [commands, locale, detailed, readonly, JSON.stringify([labels, Object.keys(renderers)])],
  );
  usePageTools(element, thread, commands.report);
  const state = useThreadState(thread);
  const [files, setFiles] = useState<File[]>([]);

  function attach(added: File[]) {
    const { fit, tooLarge } = fitting(files, added);
    const name = tooLarge.map(({ name }) => name).join(", ");
    setFiles([...files, ...fit]);
    commands.report(
      name ? new Problem("fileTooLarge", { name, size: fileSize(MAX_ATTACHED, locale) }) : undefined,
    );
  }
  const [dropping, dragging] = useFileDrop(!readonly && attach);

  return (
    <ChatContext.Provider value={chat}>
      <div class={detailed ? "root detailed" : "root"} part="root" {...dropping}>
        {state && <Conversation state={state} />}
        {state && (
          <div class="dock" part="dock">
            <Todos state={state} />
            <Background state={state} />
            <Outage connection={state.connection} />
            {problem && <ProblemNotice problem={problem} />}
            <slot name="dock" />
            {!readonly && <Composer state={state} files={files} onAttach={attach} onFiles={setFiles} />}
          </div>
        )}
        {dragging && <div class="drop">{chat.t("drop")}</div>}
      </div>
    </ChatContext.Provider>
  );
}

function Conversation({ state }: { state: ThreadState }) {
  const { t, readonly } = useChat();
  const { status, retry, drafts, calls, earlier, connection } = state;
  const items = timeline(state);
  const latestAsked = items.findLast(
    (item) => item.type === "message" && item.role === "user" && !item.fromJob,
  );
  const isQuiet = isRunning(state) && !retry && !drafts.length && calls.every(({ job }) => job);
  const isOffline = connection?.reachable === false;

  return (
    <Follow returnOn={latestAsked?.key}>
      {status === "idle" && !items.length && (
        <slot name="empty">
          {!readonly && (
            <p class="welcome" part="welcome">
              <Icon name="chat" />
              {t("welcome")}
            </p>
          )}
        </slot>
      )}
      {earlier && <p class="aside">{t("earlier")}</p>}
      {/* A log that is put in the page with its history in it does not read that out. */}
      {status !== "loading" && (
        <div role="log">
          <Lane items={items} />
        </div>
      )}
      {(isQuiet || status === "loading") && !isOffline && (
        <p class="working" part="working">
          <Icon name="spinner" />
          {t(isQuiet ? "working" : "loading")}
        </p>
      )}
      <RunNotice state={state} />
      <div class="approvals" aria-live="polite">
        {!readonly && <Approvals state={state} />}
      </div>
      <slot name="footer" />
    </Follow>
  );
}
